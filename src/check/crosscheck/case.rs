//! A program with the options of its two runs.

use std::io::{self, BufRead, Write};
use std::path::Path;

use arbitrary::{Arbitrary, Result, Unstructured};
use serde_json::{Value, json};

use crate::check::generate::{Plan, Program, write_file};
use crate::classfile::Bytes;

/// The version of `case.json`.
const FORMAT: u64 = 1;
const DESCRIPTION: &str = "case.json";

/// The options of each machine, as `jvmem run` takes them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Settings {
    pub model: Vec<String>,
    pub fast: Vec<String>,
}

impl<'a> Arbitrary<'a> for Settings {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Settings> {
        const HEAPS: &[&str] = &["-Xmx256k", "-Xmx512k", "-Xmx1m"];
        const TLABS: &[&str] = &["", "", "", "-XX:-UseTLAB"];
        const COMPACT: &str = "-XX:+UseCompactObjectHeaders";
        let seed = format!("--seed={}", input.arbitrary::<u16>()?);
        let mut draw = |first: &str, rows: &[&[&str]]| -> Result<Vec<String>> {
            let drawn = rows.iter().map(|row| input.choose(row).copied()).collect::<Result<Vec<_>>>()?;
            Ok([first, "-Xss32k", &seed]
                .into_iter()
                .chain(drawn)
                .flat_map(str::split_whitespace)
                .map(String::from)
                .collect())
        };
        let model: &[&[&str]] = &[
            HEAPS,
            TLABS,
            &["--gc-stress=41", "--gc-stress=59", "--gc-stress=83"],
            &["", "--allocator=free-list"],
            &["", "--references=handles"],
            &["", "--native-stack=separate"],
            &["", "--stack-allocation"],
            &["", "", "--stack-allocation"],
            &["", "", COMPACT, "-XX:-UseCompressedClassPointers"],
            &["", "", "-XX:-UseCompressedOops"],
            &["", "", "-XX:ObjectAlignmentInBytes=16", "-XX:ObjectAlignmentInBytes=32"],
        ];
        // Stress collects at places that a full eden seldom finds. Without it, allocation takes its fast path.
        let pressure = &[
            "-Xmx256k -Xmn4k",
            "-Xmx256k -Xmn4k",
            "-Xmx192k -Xmn3k",
            "-Xmx128k -Xmn2k",
            "-Xmx512k -Xmn8k --gc-stress=3",
            "-Xmx256k --gc-stress=7",
            "-Xmx1m --gc-stress=19",
        ];
        let fast: &[&[&str]] = &[pressure, TLABS, &["", COMPACT], &["", "", "", "", "", "", "", "-XX:+VerifyAfterGC"]];
        Ok(Settings { model: draw("--checked", model)?, fast: draw("", fast)? })
    }
}

/// What one seed, or one input of a fuzzer, stands for.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Recipe {
    pub plan: Plan,
    pub settings: Settings,
}

impl<'a> Arbitrary<'a> for Recipe {
    /// The settings come from the end of the input, so that the plan is the one that `jvmem gen` writes.
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Recipe> {
        let bytes = input.bytes(input.len())?;
        let tail = &bytes[bytes.len().saturating_sub(32)..];
        Ok(Recipe { plan: Unstructured::new(bytes).arbitrary()?, settings: Unstructured::new(tail).arbitrary()? })
    }
}

impl Recipe {
    /// Writes its program.
    pub fn case(&self) -> Case {
        Case { program: self.plan.program(), settings: self.settings.clone() }
    }
}

/// All that a check needs. It does not depend on the generator, so a saved case outlives changes to that.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Case {
    pub program: Program,
    pub settings: Settings,
}

impl Case {
    fn description(&self) -> Value {
        let classes: Vec<_> = self.program.classes.iter().map(|(name, _)| name).collect();
        json!({ "format": FORMAT, "model": self.settings.model, "fast": self.settings.fast, "classes": classes })
    }

    fn described(description: &[u8], mut class: impl FnMut(&str) -> io::Result<Bytes>) -> io::Result<Case> {
        let description: Value = serde_json::from_slice(description)?;
        if description["format"] != FORMAT {
            let found = &description["format"];
            return Err(io::Error::other(format!("its format is {found}, and this jvmem reads format {FORMAT}")));
        }
        let words = |key: &str| {
            let words = serde_json::from_value::<Vec<String>>(description[key].clone());
            words.map_err(|_| io::Error::other(format!("{key:?} is not a list of strings")))
        };
        let classes = words("classes")?.into_iter().map(|name| class(&name).map(|bytes| (name, bytes)));
        let program = Program { classes: classes.collect::<io::Result<_>>()? };
        Ok(Case { program, settings: Settings { model: words("model")?, fast: words("fast")? } })
    }

    /// Writes the class files, `listing.txt`, and `case.json` with the difference that was found.
    pub fn save(&self, folder: &Path, difference: &str) -> io::Result<()> {
        let mut description = self.description();
        description["difference"] = difference.into();
        self.program.write(folder)?;
        write_file(folder, "listing.txt", self.program.listing().as_bytes())?;
        write_file(folder, DESCRIPTION, format!("{description:#}\n").as_bytes())
    }

    /// Reads what [`Case::save`] wrote.
    pub fn load(folder: &Path) -> io::Result<Case> {
        let read = |name: &str| {
            std::fs::read(folder.join(name)).map_err(|error| io::Error::new(error.kind(), format!("{name:?}: {error}")))
        };
        let class = |name: &str| match name.contains(['/', '\\', '.']) {
            true => Err(io::Error::other(format!("{name:?} is not the name of a class in the folder"))),
            false => read(&format!("{name}.class")).map(Bytes::from),
        };
        let case = read(DESCRIPTION).and_then(|description| Case::described(&description, class)).and_then(|case| {
            for words in [&case.settings.model, &case.settings.fast] {
                super::machine::options(&case.program, words).map_err(io::Error::other)?;
            }
            Ok(case)
        });
        case.map_err(|error| io::Error::other(format!("cannot read the case in {}: {error}", folder.display())))
    }

    /// Writes it to a stream: the description on one line, then each class after its length.
    pub(super) fn send(&self, out: &mut impl Write) -> io::Result<()> {
        let mut message = format!("{}\n", self.description()).into_bytes();
        for (_, bytes) in &self.program.classes {
            message.extend((bytes.len() as u32).to_be_bytes());
            message.extend_from_slice(bytes);
        }
        out.write_all(&message)
    }

    /// Reads what `send` wrote, unless the stream has ended.
    pub(super) fn receive(input: &mut impl BufRead) -> io::Result<Option<Case>> {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let class = |_: &str| {
            let mut length = [0; 4];
            input.read_exact(&mut length)?;
            let mut bytes = vec![0; u32::from_be_bytes(length) as usize];
            input.read_exact(&mut bytes).map(|()| bytes.into())
        };
        Case::described(&line, class).map(Some)
    }
}
