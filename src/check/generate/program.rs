//! A program as class files: in memory, in a folder, and as text.

use std::fmt::Write as _;
use std::io;
use std::path::Path;

use crate::classfile::{Bytes, ClassFile, ParseOptions};

/// The methods that every program has in much the same form. A listing puts them last.
const SCAFFOLDING: [&str; 6] = ["<init>", "main", "another", "statics", "fields", "clone"];

/// Class files by name. `Main` starts it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// Each class's name and bytes.
    pub classes: Vec<(String, Bytes)>,
}

impl Program {
    /// Writes `Main.class` and its companions into a folder, which is made if need be.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        self.classes.iter().try_for_each(|(name, bytes)| write_file(folder, &format!("{name}.class"), bytes))
    }

    /// The opcodes that a probed program has executed, from its output. One program in 16 is probed.
    pub fn executed(output: &str) -> Option<impl Iterator<Item = u8>> {
        let digits = output.lines().find_map(|line| line.strip_prefix("opcodes "))?;
        Some((0..=u8::MAX).zip(digits.bytes()).filter(|&(_, digit)| digit == b'1').map(|(opcode, _)| opcode))
    }

    /// The classes that are not the same in every program.
    pub fn generated(&self) -> impl Iterator<Item = (&str, ClassFile)> {
        let own = self.classes.iter().filter(|(name, _)| name != super::world::RUN);
        own.filter_map(|(name, bytes)| Some((&**name, ClassFile::parse(bytes.clone(), ParseOptions::TRUSTED).ok()?)))
    }

    /// How many instructions it has, beside those that start it and print its checksum.
    pub fn size(&self) -> usize {
        let count = |(_, class): (&str, ClassFile)| -> usize {
            let own = class.methods().filter(|method| !SCAFFOLDING.iter().any(|&name| method.name() == name));
            own.filter_map(|method| method.code()).map(|code| code.instructions().count()).sum()
        };
        self.generated().map(count).sum()
    }

    /// The generated classes, much as `javap -c` prints them.
    pub fn listing(&self) -> String {
        let (mut own, mut scaffolding) = (String::new(), String::new());
        for (name, class) in self.generated() {
            _ = writeln!(own, "class {name} extends {}", class.super_name().unwrap_or_default());
            for field in class.fields() {
                let modifier = if field.flags().is_static() { "static " } else { "" };
                _ = writeln!(own, "  {modifier}{}:{}", field.name(), field.descriptor());
            }
            for (method, code) in class.methods().filter_map(|method| Some((method, method.code()?))) {
                let out =
                    if SCAFFOLDING.iter().any(|&name| method.name() == name) { &mut scaffolding } else { &mut own };
                _ = writeln!(out, "  {name}.{}{}", method.name(), method.descriptor());
                for (pc, _) in code.instructions() {
                    _ = writeln!(out, "  {pc:6}: {}", class.instruction_text(code.bytecode, pc));
                }
                for handler in code.handlers() {
                    let caught =
                        if handler.catch_type == 0 { "any".into() } else { class.constant_text(handler.catch_type) };
                    _ = writeln!(out, "    catch {caught} in {}..{} at {}", handler.start, handler.end, handler.target);
                }
            }
        }
        format!("{own}\nscaffolding\n{scaffolding}")
    }
}

/// Writes a file whole or not at all. An error names it.
pub(crate) fn write_file(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let path = folder.join(name);
    let write = || std::fs::create_dir_all(folder).and_then(|()| crate::os::file::replace(&path, bytes));
    write().map_err(|error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display())))
}
