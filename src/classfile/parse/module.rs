//! What loading needs of a `module-info.class` (JVMS §4.7.25).

use super::{ParseOptions, Parsed, Parser};
use crate::classfile::{LinkageError, Text};

/// The packages that a module descriptor exports to every module.
pub fn exported_packages(module_info: &[u8]) -> Result<Vec<Text<'_>>, LinkageError> {
    Ok(Parser::new(module_info, None, ParseOptions::TRUSTED).exported_packages()?)
}

impl<'a> Parser<'a> {
    fn exported_packages(&mut self) -> Parsed<Vec<Text<'a>>> {
        let [_, _, _minor, major] = self.u16s()?;
        self.file.version.major = major;
        self.constant_pool()?;
        let [_flags, _this, _super, _interfaces, _fields, _methods, attributes] = self.u16s()?;
        let mut packages = Vec::new();
        for _ in 0..attributes {
            let (name, length) = (self.u16()?, self.u32()?);
            if self.text(name) != "Module" {
                self.take(length as usize)?;
                continue;
            }
            let [_name, _flags, _version] = self.u16s()?;
            let _requires = self.table::<6>()?;
            for _ in 0..self.u16()? {
                let [package, _flags] = self.u16s()?;
                if self.table::<2>()?.is_empty() {
                    packages.push(self.class_text(package));
                }
            }
            break;
        }
        Ok(packages)
    }
}
