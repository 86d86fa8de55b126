//! The class library that a VM runs on.

use super::{Main, Options, StartError};
use crate::classfile::{Bytes, LATEST_RELEASE, Text};
use crate::classpath::{ClassPath, Jdk, ReadError, Source, embedded};
use crate::layout::Release;

pub enum Library {
    Jdk(Jdk),
    /// With the application's class path, since this library has no class loaders to read it.
    Embedded(ClassPath),
}

impl Library {
    pub fn open(options: &Options) -> Result<Library, StartError> {
        if let Some(home) = &options.jdk {
            return Ok(Library::Jdk(Jdk::open(home)?));
        }
        let paths = match (&options.main, &options.class_path) {
            (Main::Jar(jar), _) => vec![jar.clone()],
            (_, Some(path)) => ClassPath::expand(path),
            (_, None) if options.classes.is_empty() => vec![".".into()],
            (_, None) => Vec::new(),
        };
        // As `java` does, pass over what is not there.
        let sources = paths.iter().filter(|path| path.exists()).map(|path| Source::open(path));
        Ok(Library::Embedded(ClassPath::new(sources.collect::<Result<_, _>>()?, LATEST_RELEASE)))
    }

    /// Whose layout rules apply.
    pub fn release(&self) -> Result<Release, StartError> {
        let Library::Jdk(jdk) = self else { return Ok(Release::Jdk25) };
        Release::from_feature(jdk.release().into()).filter(|&release| release >= Release::Jdk17).ok_or_else(|| {
            let (home, release) = (jdk.home().display(), jdk.release());
            let advice = "Pass --jdk with the home of one of those, or --jdk embedded";
            StartError(format!("{home} is JDK {release}, and jvmem runs on JDK 17, 21 and 25. {advice}."))
        })
    }

    /// The class file of a class in one of the boot loader's modules.
    pub fn boot_bytes(&self, module: &str, name: Text<'_>) -> Result<Option<Bytes>, ReadError> {
        match self {
            Library::Jdk(jdk) => jdk.image().map_or(Ok(None), |image| image.find_class(module, name)),
            Library::Embedded(_) => Ok(embedded::find(name.as_bytes()).map(Bytes::from_static)),
        }
    }
}
