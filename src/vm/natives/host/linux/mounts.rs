//! The table of mounted file systems, from which the library makes its file stores.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::Name;
use crate::vm::natives::host::errors::{Host, errno_of};
use crate::vm::natives::host::handles::Held;
use crate::vm::runtime::{Env, NativeClass, Obj, Result, field, native};

const ENTRY: &str = "sun/nio/fs/UnixMountEntry";

pub const NATIVES: &[NativeClass] = &[NativeClass(
    "sun/nio/fs/LinuxNativeDispatcher|sun/nio/fs/UnixNativeDispatcher",
    &[
        native!("setmntent0", open),
        native!("getlinelen", |_: &mut Env, Held::<Table>(table)| Ok(table
            .lock()
            .line()
            .map_or(-1, |line| line.len() as i32))),
        native!("rewind", rewind),
        native!("getmntent0", next_entry),
        native!("endmntent", Held::<Table>::remove),
    ],
)];

struct Table {
    text: Vec<u8>,
    position: usize,
}

impl Table {
    fn line(&mut self) -> Option<&[u8]> {
        let line = self.text[self.position..].split_inclusive(|&byte| byte == b'\n').next()?;
        self.position += line.len();
        Some(line)
    }

    /// The device, the folder, the type and the options.
    fn entry(&mut self) -> Option<Vec<Vec<u8>>> {
        loop {
            let words = self.line()?.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            let words: Vec<_> = words.map(unescape).collect();
            if words.len() >= 4 && !words[0].starts_with(b"#") {
                return Some(words);
            }
        }
    }
}

/// A space in a name is written `\040`.
fn unescape(mut word: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let (byte, rest) = match *word {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ref rest @ ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, rest)
            }
            [byte, ref rest @ ..] => (byte, rest),
            [] => return bytes,
        };
        bytes.push(byte);
        word = rest;
    }
}

fn open(env: &mut Env, Name(path): Name) -> Result<Host<i64>> {
    let text = std::fs::read(OsStr::from_bytes(path.as_bytes())).map_err(errno_of);
    Ok(text.map(|text| Held::add(&env.vm, Table { text, position: 0 })))
}

fn rewind(_: &mut Env, Held(table): Held<Table>) -> Result<()> {
    table.lock().position = 0;
    Ok(())
}

fn next_entry(env: &mut Env, Held(table): Held<Table>, into: Obj) -> Result<i32> {
    let Some(words) = table.lock().entry() else { return Ok(-1) };
    let keys = [field!(ENTRY, "name"), field!(ENTRY, "dir"), field!(ENTRY, "fstype"), field!(ENTRY, "opts")];
    keys.into_iter().zip(&words).try_for_each(|(key, word)| env.set(into, key, word.as_slice())).map(|()| 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_unescaped_and_comments_are_passed_over() {
        let mut table = Table { text: b"# a b c d\n\n/dev/a /my\\040disk ext4 rw 0 0".to_vec(), position: 0 };
        assert_eq!(table.entry().unwrap()[1..3], [b"/my disk".to_vec(), b"ext4".to_vec()]);
        assert_eq!(table.entry(), None);
    }
}
