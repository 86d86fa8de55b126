//! The cases together with their class files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::{Case, Error};
use crate::classfile::Bytes;
use crate::classpath::Jar;

include!(concat!(env!("OUT_DIR"), "/cases.rs"));

/// The folder, in each jar, of the classes that every case has.
const SUPPORT: &str = "_support";

/// Cases, ready to run.
pub struct Suite {
    cases: Vec<Case>,
    /// By area. A jar has a folder for each case.
    jars: BTreeMap<String, Jar>,
}

impl Suite {
    /// The cases of `spec/cases/`, which are compiled into the binary.
    pub fn built_in() -> Result<Suite, Error> {
        Suite::read(FILES.iter().map(|&(name, _)| name), |name| {
            let file = FILES.iter().find(|file| file.0 == name).map(|file| Bytes::from_static(file.1));
            file.ok_or_else(|| Error(format!("{name} was not built in: run scripts/compile-cases")))
        })
    }

    /// The cases of a folder that is laid out as `spec/cases/` is.
    pub fn open(folder: &Path) -> Result<Suite, Error> {
        let names = fs::read_dir(folder).and_then(|entries| {
            entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect::<Result<Vec<_>, _>>()
        });
        let mut names = names.map_err(|error| Error::at(folder, error))?;
        names.sort();
        let suite = Suite::read(names.iter().map(String::as_str), |name| {
            let path = folder.join(name);
            fs::read(&path).map(Bytes::from).map_err(|error| Error::at(&path, error))
        })?;
        if suite.cases.is_empty() { Err(Error::at(folder, "no file AREA.cases holds a case")) } else { Ok(suite) }
    }

    fn read<'a>(
        names: impl Iterator<Item = &'a str>,
        file: impl Fn(&str) -> Result<Bytes, Error>,
    ) -> Result<Suite, Error> {
        let mut suite = Suite { cases: Vec::new(), jars: BTreeMap::new() };
        for area in names.filter_map(|name| name.strip_suffix(".cases")) {
            suite.cases.extend(Case::parse_all(area, &String::from_utf8_lossy(&file(&format!("{area}.cases"))?))?);
            let name = format!("classes/{area}.jar");
            let jar = Jar::from_bytes(Path::new(&name), file(&name)?).map_err(|error| Error(error.to_string()))?;
            suite.jars.insert(area.into(), jar);
        }
        Ok(suite)
    }

    /// Every case, area by area.
    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// The class files of a case, by their paths on the class path.
    pub fn classes(&self, case: &Case) -> Result<BTreeMap<String, Bytes>, Error> {
        let mut classes = BTreeMap::new();
        if let Some(jar) = self.jars.get(case.area()) {
            for name in jar.names() {
                let Some((folder, path)) = name.split_once('/') else { continue };
                if folder != case.name() && folder != SUPPORT {
                    continue;
                }
                if !Path::new(path).components().all(|part| matches!(part, std::path::Component::Normal(_))) {
                    return Err(Error::at(jar.path(), format_args!("{name:?} leads out of its folder")));
                }
                let bytes = jar.read(name).map_err(|error| Error(error.to_string()))?;
                classes.extend(bytes.map(|bytes| (path.into(), bytes)));
            }
        }
        match classes.contains_key("Main.class") {
            true => Ok(classes),
            false => Err(Error(format!("{} is not compiled: run scripts/compile-cases", case.id))),
        }
    }

    /// Writes a case's class files into a folder, which is then its class path.
    pub fn write_classes(&self, case: &Case, folder: &Path) -> Result<(), Error> {
        self.classes(case)?.iter().try_for_each(|(name, bytes)| write(&folder.join(name), bytes))
    }

    /// Writes each case to `folder/ID`, for another harness to run, and lists them in `cases.json`.
    pub fn export(&self, cases: &[&Case], folder: &Path) -> Result<(), Error> {
        for case in cases {
            let folder = folder.join(&case.id);
            self.write_classes(case, &folder)?;
            let output: String = case.output.iter().flat_map(|line| [&line.text, "\n"]).collect();
            write(&folder.join("expected.txt"), output.as_bytes())?;
            write(&folder.join("case.txt"), format!("{}\n", case.source).as_bytes())?;
        }
        for (name, bytes) in FILES.iter().filter(|(name, _)| name.starts_with("support/")) {
            write(&folder.join(name), bytes)?;
        }
        // Last, so that an export which was cut short has no index.
        write(&folder.join("cases.json"), format!("{:#}\n", Case::index(cases)).as_bytes())
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    written.map_err(|error| Error::at(path, error))
}
