//! Finds classes where a user keeps them: in a JDK, on a class path, and in files named outright.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::Source;
use crate::classfile::{Bytes, ClassFile, LATEST_RELEASE, ParseOptions, Text, TextBuf};
use crate::classpath::{self, ClassPath, Jar, Jdk, ReadError, embedded};
use crate::layout::Origin;

/// A [`Source`] that looks in the files that were added, then in the class library, then on the class path.
pub struct Search {
    jdk: Option<Jdk>,
    class_path: ClassPath,
    files: HashMap<TextBuf, Bytes>,
    /// The current folder may be anything, so it is listed only if the user named it.
    lists_folders: bool,
}

impl Search {
    /// With no JDK the embedded library stands in, and with no class path the current folder.
    pub fn new(jdk: Option<Jdk>, class_path: Option<&std::ffi::OsStr>) -> Result<Search, ReadError> {
        let release = jdk.as_ref().map_or(LATEST_RELEASE, Jdk::release);
        let opened = ClassPath::open(class_path.unwrap_or_default(), release)?;
        Ok(Search { jdk, class_path: opened, files: HashMap::default(), lists_folders: class_path.is_some() })
    }

    /// If `argument` names a class file, a jar, a folder or a module of the JDK, adds it and returns its classes.
    pub fn add(&mut self, argument: &str) -> Result<Option<Vec<TextBuf>>, ReadError> {
        let path = Path::new(argument);
        let (is_jar, is_folder) = (classpath::Source::is_jar_name(path), path.is_dir());
        let names = if argument.ends_with(".class") && path.is_file() {
            Vec::from_iter(self.add_file(path)?)
        } else if (is_jar || is_folder) && self.has_class(argument) {
            return Ok(None);
        } else if is_jar {
            let jar = classpath::Source::open(path)?;
            let names = self.names_in(&jar);
            self.put_first(jar);
            names
        } else if let Some(names) = self.module(argument) {
            names
        } else if is_folder {
            let added = class_files(path).into_iter().filter_map(|file| self.add_file(&file).transpose());
            added.collect::<Result<_, _>>()?
        } else {
            return Ok(None);
        };
        Ok(Some(names))
    }

    fn has_class(&self, typed: &str) -> bool {
        matches!(self.find(TextBuf::from(&*typed.replace('.', "/")).as_text()), Ok(Some(_)))
    }

    fn add_file(&mut self, path: &Path) -> Result<Option<TextBuf>, ReadError> {
        if path.ends_with("module-info.class") {
            return Ok(None);
        }
        let bytes = classpath::Source::read_file(path)?;
        let file =
            ClassFile::parse(bytes.clone(), ParseOptions::TRUSTED).map_err(|error| ReadError::new(path, error))?;
        // Its superclasses are probably in the same tree of packages.
        let depth = file.name().as_bytes().split(|&byte| byte == b'/').count();
        let absolute = path.canonicalize().map_err(|error| ReadError::new(path, error))?;
        if let Some(root) = absolute.ancestors().nth(depth)
            && absolute.ends_with(format!("{}.class", file.name()))
        {
            self.put_first(classpath::Source::Folder(root.into()));
        }
        self.files.insert(file.name().to_buf(), bytes);
        Ok(Some(file.name().to_buf()))
    }

    fn put_first(&mut self, source: classpath::Source) {
        let others = self.class_path.sources().iter().filter(|other| other.path() != source.path()).cloned();
        self.class_path = ClassPath::new([source.clone()].into_iter().chain(others).collect(), self.release());
    }

    fn release(&self) -> u16 {
        self.jdk.as_ref().map_or(LATEST_RELEASE, Jdk::release)
    }

    fn module(&self, name: &str) -> Option<Vec<TextBuf>> {
        let is_plausible = ["java.", "jdk.", "javafx."].iter().any(|prefix| name.starts_with(prefix))
            && !name.contains(|c: char| c.is_ascii_uppercase() || c == '[');
        is_plausible.then(|| self.library_names(Some(name))).filter(|names| !names.is_empty())
    }

    /// The classes of one module or of all. Before there were modules, `java.base` stands for `rt.jar`.
    fn library_names(&self, module: Option<&str>) -> Vec<TextBuf> {
        let wanted = |found: &str| module.is_none_or(|module| module == found);
        if let Some(image) = self.jdk.as_ref().and_then(Jdk::image) {
            return image
                .resources()
                .filter(|(found, _)| wanted(found))
                .filter_map(|(_, path)| class_name(&path))
                .collect();
        }
        match &self.jdk {
            _ if !wanted("java.base") => Vec::new(),
            Some(jdk) => {
                let jar =
                    ["jre/lib/rt.jar", "lib/rt.jar"].iter().find_map(|file| Jar::open(&jdk.home().join(file)).ok());
                jar.iter().flat_map(Jar::names).filter_map(class_name).collect()
            }
            None => embedded::names().map(TextBuf::from).collect(),
        }
    }

    fn names_in(&self, source: &classpath::Source) -> Vec<TextBuf> {
        match source {
            classpath::Source::Jar(jar) => {
                let unversioned = jar.names().filter_map(|entry| match Jar::release_of(entry) {
                    Some(_) => {
                        entry.splitn(4, '/').nth(3).filter(|name| jar.resolve(name, self.release()) == Some(entry))
                    }
                    None => Some(entry),
                });
                unversioned.filter_map(class_name).collect()
            }
            classpath::Source::Folder(_) if !self.lists_folders => Vec::new(),
            classpath::Source::Folder(folder) => {
                let relative = |file: &PathBuf| Some(file.strip_prefix(folder).ok()?.to_str()?.replace('\\', "/"));
                class_files(folder).iter().filter_map(|file| class_name(&relative(file)?)).collect()
            }
        }
    }
}

impl Source for Search {
    fn find(&self, name: Text<'_>) -> Result<Option<(Bytes, Origin)>, String> {
        if let Some(bytes) = self.files.get(name.as_bytes()) {
            let origin = if name.starts_with("java/") { Origin::Boot } else { Origin::Application };
            return Ok(Some((bytes.clone(), origin)));
        }
        let in_library = match &self.jdk {
            Some(jdk) => jdk.find_class(name).map_err(|error| error.to_string())?,
            None => embedded::find(name.as_bytes()).map(Bytes::from_static),
        };
        if let Some(bytes) = in_library {
            return Ok(Some((bytes, Origin::Boot)));
        }
        let found = self.class_path.find_class(name).map_err(|error| error.to_string())?;
        Ok(found.map(|found| (found.bytes, Origin::Application)))
    }

    fn names(&self) -> Vec<TextBuf> {
        let on_path = self.class_path.sources().iter().flat_map(|source| self.names_in(source));
        self.files.keys().cloned().chain(on_path).chain(self.library_names(None)).collect()
    }
}

fn class_name(entry: &str) -> Option<TextBuf> {
    let name = entry.strip_suffix(".class")?;
    (!name.starts_with("META-INF/") && !name.ends_with("module-info")).then(|| name.into())
}

/// The class files below a folder. Links to folders are not followed, since they may form a cycle.
fn class_files(folder: &Path) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(path);
            } else if path.extension().is_some_and(|end| end == "class") && path.is_file() {
                files.push(path);
            }
        }
    }
    files.sort();
    files
}
