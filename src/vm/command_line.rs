//! The options of `java`, and ours, as words.

use std::path::{Path, PathBuf};

use super::{MAX_STACK, MIN_STACK, Main, Options, StartError};
use crate::areas::{Allocator, References};
use crate::classpath::Jdk;
use crate::layout::parse_size;

/// The options that take the next word as their value. Those with two dashes also take `=value`.
const WITH_VALUE: [&str; 18] = [
    "-cp",
    "-classpath",
    "--class-path",
    "--jdk",
    "--seed",
    "--gc-stress",
    "--allocator",
    "--references",
    "--native-stack",
    "--source",
    "--add-opens",
    "--add-exports",
    "--add-reads",
    "--add-modules",
    "--enable-native-access",
    "--module-path",
    "-p",
    "--limit-modules",
];

/// For suggestions, besides those above.
const OTHERS: [&str; 25] = [
    "-jar",
    "-ea",
    "-da",
    "-esa",
    "--checked",
    "--stack-allocation",
    "--report",
    "--enable-preview",
    "-Xms",
    "-Xmx",
    "-Xmn",
    "-Xss",
    "-Xint",
    "-Xlog:gc",
    "-XX:MaxMetaspaceSize=",
    "-XX:MaxDirectMemorySize=",
    "-XX:+UseTLAB",
    "-XX:-UseTLAB",
    "-XX:+DisableExplicitGC",
    "-XX:+VerifyAfterGC",
    "-XX:-UseCompressedOops",
    "-XX:-UseCompressedClassPointers",
    "-XX:+UseCompactObjectHeaders",
    "-XX:ObjectAlignmentInBytes=",
    "-XX:+UseG1GC",
];

/// Choices of compiler and collector, and their tuning. A program cannot tell that they are not followed.
const IGNORED: [&str; 12] = [
    "-server",
    "-client",
    "-Xint",
    "-Xmixed",
    "-Xcomp",
    "-Xbatch",
    "-Xrs",
    "-Xshare:off",
    "-Xshare:auto",
    "-Xshare:on",
    "-Xverify:all",
    "-Xverify:remote",
];
const IGNORED_FLAGS: &[&str] = &[
    "UseSerialGC",
    "UseParallelGC",
    "UseG1GC",
    "UseZGC",
    "ZGenerational",
    "UseShenandoahGC",
    "UnlockExperimentalVMOptions",
    "UnlockDiagnosticVMOptions",
    "TieredCompilation",
    "TieredStopAtLevel",
    "CICompilerCount",
    "ReservedCodeCacheSize",
    "DoEscapeAnalysis",
    "AlwaysPreTouch",
    "UsePerfData",
    "PrintWarnings",
    "UseStringDeduplication",
    "UseTransparentHugePages",
    "OmitStackTraceInFastThrow",
    "MaxGCPauseMillis",
    "ParallelGCThreads",
    "ConcGCThreads",
    "NewRatio",
    "SurvivorRatio",
    "MetaspaceSize",
];

/// Below this not even the embedded library starts.
const MIN_HEAP: usize = 64 << 10;

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.into_iter().map(|candidate| (strsim::jaro_winkler(typed, candidate), candidate));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

impl Options {
    /// Reads a whole command line as `java` does: options, what to run, and its arguments. Without `--jdk` the JDK is
    /// that of `JAVA_HOME` or `PATH`, if there is one.
    ///
    /// `own` is asked about each option first, and says whether it has taken it.
    pub fn parse(
        words: impl IntoIterator<Item = String>,
        mut own: impl FnMut(&str) -> bool,
    ) -> Result<Options, StartError> {
        Options::parse_with(words, |option, _| Ok(own(option)))
    }

    /// As [`Options::parse`], for options of one's own that may take the next word as their value, or be wrong.
    pub fn parse_with(
        words: impl IntoIterator<Item = String>,
        mut own: impl FnMut(&str, &mut dyn FnMut() -> Option<String>) -> Result<bool, String>,
    ) -> Result<Options, StartError> {
        let mut options = Options::new(Main::Class(String::new()));
        (options.jdk, options.class_path) = (Jdk::locate(), std::env::var_os("CLASSPATH"));
        let mut words: std::collections::VecDeque<String> = words.into_iter().collect();
        let (mut launch, mut from_file) = (None::<fn(String) -> Main>, 0usize);
        let what = loop {
            let word = words
                .pop_front()
                .ok_or_else(|| StartError("there is nothing to run: name a class, -jar FILE or FILE.java".into()))?;
            // As in `java`, one file of options cannot name another.
            let is_typed = from_file == 0;
            from_file = from_file.saturating_sub(1);
            match word.strip_prefix('@') {
                Some(file) if is_typed => {
                    let read = read_words(Path::new(file))?;
                    from_file = read.len();
                    read.into_iter().rev().for_each(|word| words.push_front(word));
                }
                _ if word == "-jar" => launch = Some(|jar| Main::Jar(jar.into())),
                _ if word == "-m" || word == "--module" => launch = Some(Main::Module),
                _ if !word.starts_with('-') => break word,
                _ => {
                    let mut next = || {
                        from_file = from_file.saturating_sub(1);
                        words.pop_front()
                    };
                    if !own(&word, &mut next).map_err(StartError)? {
                        options.take(&word, &mut next)?;
                    }
                }
            }
        };
        let is_source = what.ends_with(".java") || options.property("jdk.internal.javac.source").is_some();
        options.main = match (launch, is_source) {
            (Some(launch), _) => launch(what),
            (_, true) => Main::Source(what.into()),
            _ => Main::Class(what),
        };
        options.arguments = words.into();
        Ok(options)
    }

    /// Applies options such as `-Xmx16m` or `--references`, `handles`.
    pub fn apply(&mut self, words: &[impl AsRef<str>]) -> Result<(), StartError> {
        let mut words = words.iter().map(|word| word.as_ref().to_owned());
        while let Some(word) = words.next() {
            self.take(&word, &mut || words.next())?;
        }
        Ok(())
    }

    /// The value that a system property has been given.
    pub fn property(&self, name: &str) -> Option<&str> {
        self.properties.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    fn take(&mut self, word: &str, next: &mut dyn FnMut() -> Option<String>) -> Result<(), StartError> {
        let (name, attached) =
            word.split_once('=').filter(|_| word.starts_with("--")).map_or((word, None), |(n, v)| (n, Some(v)));
        if WITH_VALUE.contains(&name) {
            let value =
                attached.map(str::to_owned).or_else(next).ok_or_else(|| StartError(format!("{name} needs a value")))?;
            return self.take_value(name, value);
        }
        self.command_line.push(word.to_owned());
        let (switch, scope) = word.split_once(':').unwrap_or((word, ""));
        match switch {
            "--checked" => self.checked = true,
            "--stack-allocation" => (self.stack_allocation, self.checked) = (true, true),
            "--enable-preview" => self.preview = true,
            "-ea" | "-enableassertions" => self.assertions.push((scope.into(), true)),
            "-da" | "-disableassertions" => self.assertions.push((scope.into(), false)),
            "-esa" | "-enablesystemassertions" => self.system_assertions = true,
            "-dsa" | "-disablesystemassertions" => self.system_assertions = false,
            "-Xlog" | "-verbose" if matches!(scope, "gc" | "gc*" | "gc:stderr") => self.log_gc = true,
            "-XX" => self.take_flag(word, scope)?,
            _ if IGNORED.contains(&word) => {}
            _ => match word.split_at_checked(4).filter(|_| word.starts_with("-X")).or(word.split_at_checked(2)) {
                Some(("-D", property)) => {
                    let (name, value) = property.split_once('=').unwrap_or((property, ""));
                    self.properties.push((name.into(), value.into()));
                }
                Some(("-Xmx", value)) => {
                    self.max_heap = Some(size(word, value, "maximum heap size", MIN_HEAP..=usize::MAX)?)
                }
                Some(("-Xms", value)) => {
                    self.initial_heap = Some(size(word, value, "initial heap size", 0..=usize::MAX)?)
                }
                Some(("-Xmn", value)) => {
                    self.young_heap = Some(size(word, value, "initial young generation size", 1..=usize::MAX)?)
                }
                Some(("-Xss", value)) => self.stack = size(word, value, "thread stack size", MIN_STACK..=MAX_STACK)?,
                _ => return Err(unrecognized(format!("Unrecognized option: {word}"), word)),
            },
        }
        Ok(())
    }

    fn take_value(&mut self, name: &str, value: String) -> Result<(), StartError> {
        let invalid = |expected: &str| StartError(format!("{name} takes {expected}, not {value:?}"));
        let choice = |names: [&str; 2]| {
            names.iter().position(|&known| known == value).ok_or_else(|| invalid(&names.join(" or ")))
        };
        match name {
            "-cp" | "-classpath" | "--class-path" => self.class_path = Some(value.into()),
            "--jdk" => self.jdk = (value != "embedded").then(|| PathBuf::from(value)),
            "--seed" => self.seed = value.parse().map_err(|_| invalid("a whole number"))?,
            "--gc-stress" => {
                self.gc_stress =
                    Some(value.parse().ok().filter(|&n| n > 0).ok_or_else(|| invalid("a number from 1 up"))?)
            }
            "--allocator" => {
                (self.allocator, self.checked) =
                    ([Allocator::Bump, Allocator::FreeList][choice(["bump", "free-list"])?], true)
            }
            "--references" => {
                (self.references, self.checked) =
                    ([References::Direct, References::Handles][choice(["direct", "handles"])?], true)
            }
            "--native-stack" => {
                (self.separate_native_stack, self.checked) = (choice(["merged", "separate"])? == 1, true)
            }
            "--source" => self.properties.push(("jdk.internal.javac.source".into(), value)),
            _ => {
                self.command_line.push(format!("{name}={value}"));
                self.add_module_option(name, value);
            }
        }
        Ok(())
    }

    /// The module system reads its options from properties, and numbers those that may repeat.
    pub(super) fn add_module_option(&mut self, name: &str, value: String) {
        let property = match name {
            "--module-path" | "-p" => "jdk.module.path".into(),
            "--limit-modules" => "jdk.module.limitmods".into(),
            repeatable => {
                let stem = match repeatable {
                    "--add-modules" => "addmods".into(),
                    "--enable-native-access" => "enable.native.access".into(),
                    other => other.replace('-', ""),
                };
                let prefix = format!("jdk.module.{stem}.");
                format!("{prefix}{}", self.properties.iter().filter(|(name, _)| name.starts_with(&prefix)).count())
            }
        };
        self.properties.push((property, value));
    }

    /// `flag` is what follows `-XX:`.
    fn take_flag(&mut self, word: &str, flag: &str) -> Result<(), StartError> {
        if self.layout.parse(word)? {
            return Ok(());
        }
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        let amount = |least| size(word, value, "size", least..=usize::MAX);
        match name {
            "+UseTLAB" | "-UseTLAB" => self.tlabs = name.starts_with('+'),
            "+DisableExplicitGC" | "-DisableExplicitGC" => self.explicit_gc = name.starts_with('-'),
            "+VerifyAfterGC" | "-VerifyAfterGC" => self.verify_heap = name.starts_with('+'),
            "MaxHeapSize" => self.max_heap = Some(amount(MIN_HEAP)?),
            "InitialHeapSize" => self.initial_heap = Some(amount(0)?),
            "MaxMetaspaceSize" => self.max_metaspace = Some(amount(0)?),
            "MaxDirectMemorySize" => self.max_direct_memory = Some(amount(0)?),
            _ if IGNORED_FLAGS.contains(&name.trim_start_matches(['+', '-'])) => {}
            _ => {
                return Err(unrecognized(
                    format!("Unrecognized VM option '{}'", flag.trim_start_matches(['+', '-'])),
                    word,
                ));
            }
        }
        Ok(())
    }
}

fn size(word: &str, value: &str, what: &str, range: std::ops::RangeInclusive<usize>) -> Result<usize, StartError> {
    let why = match parse_size(value).and_then(|bytes| usize::try_from(bytes).ok()) {
        Some(bytes) if range.contains(&bytes) => return Ok(bytes),
        Some(bytes) if bytes < *range.start() => format!("the least is {}k", range.start().div_ceil(1024)),
        Some(_) => format!("the most is {}m", range.end() >> 20),
        None => "write a number of bytes, or one that ends in k, m or g".into(),
    };
    Err(StartError(format!("Invalid {what}: {word} ({why})")))
}

fn unrecognized(message: String, word: &str) -> StartError {
    let stem = word.split_inclusive('=').next().unwrap_or(word);
    let hint = nearest(stem, WITH_VALUE.into_iter().chain(OTHERS)).map(|option| format!("\nDid you mean {option}?"));
    StartError(message + &hint.unwrap_or_else(|| "\n`jvmem run --help` lists the options.".into()))
}

/// The words of an `@file`.
fn read_words(path: &Path) -> Result<Vec<String>, StartError> {
    let failed = |cause: &dyn std::fmt::Display| StartError(format!("could not read `{}': {cause}", path.display()));
    let text = std::fs::read_to_string(path).map_err(|error| failed(&error))?;
    shlex::split(&text.trim_start_matches('\u{feff}').replace('\r', "")).ok_or_else(|| failed(&"a quote is not closed"))
}
