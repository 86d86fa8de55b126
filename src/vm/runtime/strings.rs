//! `java.lang.String` objects, and interning.

use smallvec::SmallVec;

use super::{Env, Obj, Result, class, field};
use crate::classfile::Text;
use crate::memory::Request;

const STRING: &str = "java/lang/String";
/// The values of `String.coder`.
const LATIN1: i8 = 0;
const UTF16: i8 = 1;

impl Env {
    pub fn new_string(&mut self, units: &[u16]) -> Result<Obj> {
        self.make_string(units, false)
    }

    /// Uses Latin-1 whenever it fits, since `String.equals` compares coders.
    fn make_string(&mut self, units: &[u16], long_lived: bool) -> Result<Obj> {
        let (coder, bytes): (_, SmallVec<[u8; 128]>) = if units.iter().all(|&unit| unit < 256) {
            (LATIN1, units.iter().map(|&unit| unit as u8).collect())
        } else {
            (UTF16, units.iter().flat_map(|unit| unit.to_ne_bytes()).collect())
        };
        let (value, class) = (self.new_bytes(&bytes)?, self.class(class!(STRING))?);
        let string = self.allocate(Request { long_lived, ..Request::instance(class.id) })?;
        self.set(string, field!(STRING, "value"), value)?;
        self.set(string, field!(STRING, "coder"), coder)?;
        Ok(string)
    }

    pub fn string_units(&mut self, string: Obj) -> Result<Vec<u16>> {
        let value = self.get(string, field!(STRING, "value"))?;
        let bytes = self.all_bytes(value)?;
        Ok(match self.get(string, field!(STRING, "coder"))? {
            LATIN1 => bytes.into_iter().map(u16::from).collect(),
            _ => bytes.as_chunks().0.iter().map(|&unit| u16::from_ne_bytes(unit)).collect(),
        })
    }

    /// The interned string with this text, as a literal resolves to (JVMS §5.1).
    pub fn literal(&mut self, text: Text<'_>) -> Result<Obj> {
        let units: SmallVec<[u16; 64]> = text.utf16().collect();
        let known = self.vm.strings.lock().get(&units);
        let string = match known {
            Some(string) => string,
            None => {
                let string = self.make_string(&units, true)?;
                self.vm.strings.lock().intern(&units, self.raw(string)?, true)
            }
        };
        Ok(self.root(string))
    }

    pub fn intern(&mut self, string: Obj) -> Result<Obj> {
        let units = self.string_units(string)?;
        let interned = self.vm.strings.lock().intern(&units, self.raw(string)?, false);
        Ok(self.root(interned))
    }
}
