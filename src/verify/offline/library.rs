//! The class library that judged classes are linked against.

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;

use super::loader::Table;
use crate::classfile::{Bytes, LATEST_RELEASE, Text, TextBuf, exported_packages};
use crate::classpath::{Jdk, ReadError, embedded};

/// A JDK's classes or the embedded ones, each parsed at most once.
#[derive(Default)]
pub struct Library {
    jdk: Option<Jdk>,
    pub(super) table: Table,
    /// By module.
    exports: Mutex<HashMap<String, HashSet<TextBuf>>>,
}

impl Library {
    /// The classes of a JDK.
    pub fn of(jdk: Jdk) -> Library {
        Library { jdk: Some(jdk), ..Library::default() }
    }

    /// The small library that is built in.
    pub fn embedded() -> Library {
        Library::default()
    }

    /// The Java release whose rules apply.
    pub fn release(&self) -> u16 {
        self.jdk.as_ref().map_or(LATEST_RELEASE, Jdk::release)
    }

    /// Whether a name is looked up here and nowhere else.
    pub(super) fn owns(&self, name: Text<'_>) -> bool {
        match self.jdk.as_ref().and_then(Jdk::image) {
            // `java` does not resolve incubator modules unless it is asked to.
            Some(image) => image.module_of(name.package()).is_some_and(|module| !module.starts_with("jdk.incubator.")),
            None => self.find(name).is_ok_and(|bytes| bytes.is_some()),
        }
    }

    pub(super) fn find(&self, name: Text<'_>) -> Result<Option<Bytes>, ReadError> {
        match &self.jdk {
            Some(jdk) => jdk.find_class(name),
            None => Ok(embedded::find(name.as_bytes()).map(Bytes::from_static)),
        }
    }

    pub(super) fn exports(&self, package: Text<'_>) -> bool {
        let Some(image) = self.jdk.as_ref().and_then(Jdk::image) else { return true };
        let Some(module) = image.module_of(package) else { return false };
        let mut exports = self.exports.lock();
        let packages = exports.entry(module.into()).or_insert_with(|| {
            let descriptor = image.find(module, "module-info.class").ok().flatten().unwrap_or_default();
            exported_packages(&descriptor).into_iter().flatten().map(Text::to_buf).collect()
        });
        packages.contains(package.as_bytes())
    }
}
