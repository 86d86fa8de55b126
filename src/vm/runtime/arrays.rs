//! Arrays, with their bounds checked.

use super::{Abrupt, ClassKey, Env, FromJava, IntoJava, Obj, Result, raise};
use crate::Kind;

impl Env {
    pub fn length(&mut self, array: Obj) -> Result<u32> {
        self.element_kind(array)?;
        let array = self.raw(array)?;
        Ok(match self.stacks.frame_object(array) {
            Some(found) => found?.length()?,
            None => self.heap().length(array)?,
        })
    }

    pub fn element_kind(&mut self, array: Obj) -> Result<Kind> {
        self.class_of(array)?.element.ok_or_else(|| raise("IllegalArgumentException", "Argument is not an array"))
    }

    /// The kind of the elements, and the offset of `count` of them from `start` on.
    fn elements_at(&mut self, array: Obj, start: u32, count: usize) -> Result<(Kind, usize)> {
        let (kind, length) = (self.element_kind(array)?, self.length(array)?);
        if start as usize + count > length as usize {
            return Err(out_of_bounds(start.max(length) as i32, length));
        }
        Ok((kind, self.vm.format.element_offset(kind, start)))
    }

    pub fn element<T: FromJava>(&mut self, array: Obj, index: u32) -> Result<T> {
        let (kind, offset) = self.elements_at(array, index, 1)?;
        let value = self.load(array, offset, kind)?;
        T::from_java(self, value)
    }

    /// Stores an element that is known to be of the array's component type.
    pub fn set_element(&mut self, array: Obj, index: u32, value: impl IntoJava) -> Result<()> {
        let (value, (kind, offset)) = (value.into_java(self)?, self.elements_at(array, index, 1)?);
        self.store(array, offset, kind, value)
    }

    pub fn elements<T: FromJava>(&mut self, array: Obj) -> Result<Vec<T>> {
        (0..self.length(array)?).map(|index| self.element(array, index)).collect()
    }

    /// A new array of the class that `key` names, with `make(item)` for each item.
    pub fn array_from<I, T: IntoJava>(
        &mut self,
        key: &ClassKey,
        items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator>,
        mut make: impl FnMut(&mut Env, I) -> Result<T>,
    ) -> Result<Obj> {
        let (class, items) = (self.class(key)?, items.into_iter());
        let array = self.new_array(class, items.len())?;
        for (index, item) in items.enumerate() {
            self.scope(|env| {
                let value = make(env, item)?;
                env.set_element(array, index as u32, value)
            })?;
        }
        Ok(array)
    }

    pub fn array_of<T: IntoJava>(
        &mut self,
        key: &ClassKey,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> Result<Obj> {
        self.array_from(key, items, |_, item| Ok(item))
    }

    /// Copies between arrays of one kind. References must be known to fit the destination.
    pub fn copy_elements(&mut self, from: (Obj, u32), to: (Obj, u32), count: u32) -> Result<()> {
        let (kind, source) = self.elements_at(from.0, from.1, count as usize)?;
        let (_, target) = self.elements_at(to.0, to.1, count as usize)?;
        let (from, to) = (self.raw(from.0)?, self.raw(to.0)?);
        Ok(self.heap().copy((from, source), (to, target), kind, count as usize)?)
    }

    pub fn new_bytes(&mut self, bytes: &[u8]) -> Result<Obj> {
        let class = self.primitive_array_class(Kind::Byte)?;
        let array = self.new_array(class, bytes.len())?;
        self.write_bytes(array, 0, bytes)?;
        Ok(array)
    }

    /// The bytes of `count` elements of a primitive array.
    pub fn read_bytes(&mut self, array: Obj, start: i32, count: i32) -> Result<Vec<u8>> {
        let (kind, offset) = self.elements_at(array, start as u32, count as u32 as usize)?;
        let mut bytes = vec![0; count as usize * self.vm.format.size_of(kind) as usize];
        let array = self.raw(array)?;
        self.heap().read_bytes(array, offset, &mut bytes)?;
        Ok(bytes)
    }

    pub fn all_bytes(&mut self, array: Obj) -> Result<Vec<u8>> {
        let length = self.length(array)?;
        self.read_bytes(array, 0, length as i32)
    }

    /// Overwrites whole elements of a primitive array, from element `start` on.
    pub fn write_bytes(&mut self, array: Obj, start: i32, bytes: &[u8]) -> Result<()> {
        let kind = self.element_kind(array)?;
        let (_, offset) =
            self.elements_at(array, start as u32, bytes.len().div_ceil(self.vm.format.size_of(kind) as usize))?;
        let array = self.raw(array)?;
        Ok(self.heap().write_bytes(array, offset, bytes)?)
    }
}

pub(super) fn out_of_bounds(index: i32, length: u32) -> Abrupt {
    raise("ArrayIndexOutOfBoundsException", format_args!("Index {index} out of bounds for length {length}"))
}
