//! An installed JDK, as a source of classes.

use std::env;
use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::{JImage, Jar, ReadError};
use crate::classfile::{LATEST_RELEASE, Text};

/// The class library of a JDK or JRE.
pub struct Jdk {
    home: PathBuf,
    release: u16,
    library: Library,
}

enum Library {
    Image(JImage),
    /// `rt.jar` and its companions, up to Java 8.
    Jars(Vec<Jar>),
}

impl Jdk {
    /// The home of the default JDK: `JAVA_HOME`, or else that of the `java` on `PATH`.
    pub fn locate() -> Option<PathBuf> {
        env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from).or_else(|| {
            let launcher = format!("java{}", env::consts::EXE_SUFFIX);
            env::split_paths(&env::var_os("PATH")?).find_map(|folder| {
                let home = folder.join(&launcher).canonicalize().ok()?.parent()?.parent()?.to_owned();
                // A version manager's shim has no class library beside it.
                Jdk::library_file(&home).map(|_| home)
            })
        })
    }

    fn library_file(home: &Path) -> Option<PathBuf> {
        ["lib/modules", "jre/lib/rt.jar", "lib/rt.jar"].iter().map(|file| home.join(file)).find(|file| file.is_file())
    }

    /// Opens the class library under `home`.
    pub fn open(home: &Path) -> Result<Jdk, ReadError> {
        let absent = if home.is_dir() { "not a JDK: it has no lib/modules or rt.jar" } else { "no such JDK folder" };
        let file = Jdk::library_file(home).ok_or_else(|| ReadError::new(home, absent))?;
        let library = if file.ends_with("modules") {
            Library::Image(JImage::open(&file)?)
        } else {
            let jars = ["rt.jar", "jsse.jar", "jce.jar", "charsets.jar", "jfr.jar"].map(|jar| file.with_file_name(jar));
            Library::Jars(jars.iter().filter(|jar| jar.is_file()).map(|jar| Jar::open(jar)).collect::<Result<_, _>>()?)
        };
        let mut jdk = Jdk { home: home.into(), release: 8, library };
        if jdk.image().is_some() {
            // The `release` file can be missing; the version of the classes cannot.
            jdk.release = match jdk.find_class(Text::new("java/lang/Object"))?.as_deref() {
                Some([_, _, _, _, _, _, 0, major @ 53..=255, ..]) => u16::from(major - 44),
                _ => return Err(ReadError::new(&file, "the image has no usable java.lang.Object")),
            };
        }
        if jdk.release > LATEST_RELEASE {
            let cause = format!("JDK {} is not supported; the newest that is, is {LATEST_RELEASE}", jdk.release);
            return Err(ReadError::new(home, cause));
        }
        Ok(jdk)
    }

    /// The folder that was opened.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The feature version, such as 17.
    pub fn release(&self) -> u16 {
        self.release
    }

    /// The run-time image, from Java 9 on.
    pub fn image(&self) -> Option<&JImage> {
        match &self.library {
            Library::Image(image) => Some(image),
            Library::Jars(_) => None,
        }
    }

    /// The class file for an internal name, in whichever module has its package.
    pub fn find_class(&self, name: Text<'_>) -> Result<Option<Bytes>, ReadError> {
        match &self.library {
            Library::Image(image) => {
                image.module_of(name.package()).map_or(Ok(None), |module| image.find_class(module, name))
            }
            Library::Jars(jars) => {
                jars.iter().find_map(|jar| jar.read(&format!("{name}.class")).transpose()).transpose()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::classfile::{ClassFile, ParseOptions};

    #[test]
    #[ignore = "needs a JDK"]
    fn every_class_of_java_base_is_found_and_passes_format_checking() {
        let jdk = Jdk::open(Path::new(&env::var_os("JAVA_HOME").unwrap())).unwrap();
        let image = jdk.image().unwrap();
        assert!(image.modules().contains(&"java.sql"));
        assert_eq!(image.module_of(Text::new("java/sql")), Some("java.sql"));
        assert_eq!(jdk.find_class(Text::new("java/lang/Absent")), Ok(None));
        let mut count = 0;
        for (_, path) in image.resources().filter(|(module, path)| *module == "java.base" && path.contains('/')) {
            let Some(name) = path.strip_suffix(".class") else { continue };
            let bytes = jdk.find_class(Text::new(name)).unwrap().unwrap();
            assert_eq!(ClassFile::parse(bytes, ParseOptions::CHECKED).unwrap().name(), name);
            count += 1;
        }
        assert!(count > 6000, "{count}");
    }
}
