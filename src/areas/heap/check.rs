//! The walk of the whole heap.

use super::{Extent, ExtentKind, Heap};
use crate::layout::{Header, LockState, MarkWord};
use crate::memory::Ref;
use crate::rule::require;
use crate::{Checked, Rule};

impl Heap {
    /// Checks every extent, header, reference and handle. Each collection ends with this.
    pub fn check(&self) -> Checked<()> {
        let extents = self.extents()?;
        self.check_space(&extents)?;
        for extent in &extents {
            if let ExtentKind::Object { object, .. } = extent.kind {
                self.check_object(object)?;
            }
        }
        for (object, handle) in self.handles() {
            let same = handle.shape == self.shape_of(object)?;
            require!(Rule::ReferenceHandle, same, "the handle {object:?} and the header differ on the class");
        }
        Ok(())
    }

    fn check_space(&self, extents: &[Extent]) -> Checked<()> {
        let (mut end, mut used, mut after_free) = (self.space.bounds().start, 0, false);
        for extent in extents {
            let (start, is_free) = (extent.range.start, extent.kind == ExtentKind::Free);
            require!(Rule::HeapAligned, self.config.format.align(start) == start, "{extent} is misaligned");
            require!(Rule::HeapDisjoint, start >= end, "{extent} overlaps what ends at {end}");
            require!(Rule::HeapParsable, start == end, "nothing accounts for {end}..{start}");
            require!(Rule::HeapCoalesced, !(is_free && after_free), "{extent} follows another free block");
            used += if is_free { 0 } else { extent.range.len() };
            (end, after_free) = (extent.range.end, is_free);
        }
        let (counted, max) = (self.space.used(), self.config.max);
        require!(
            Rule::HeapLimit,
            used == counted && used <= max,
            "{used} bytes are in use, counted as {counted} of {max}"
        );
        Ok(())
    }

    fn check_object(&self, object: Ref) -> Checked<()> {
        let (found, format) = (self.find(object)?, self.config.format);
        let mark = self.mark_at(found.address);
        let class = if format.header == Header::Compact { found.shape.0 } else { 0 };
        let bare = mark.with_lock(LockState::Unlocked).with_hash(format.release, 0);
        let fresh = (0..mark.age()).fold(MarkWord::FRESH.with_class(class), |mark, _| mark.aged());
        let sound = mark.lock() != LockState::Marked && bare == fresh;
        require!(Rule::LayoutMarkWord, sound, "{object:?} has the mark word {:#x}", mark.0);

        for target in self.reference_places(found).map(|place| Ref(self.u32_at(place))) {
            let valid = target.is_null() || self.pointers.address(target).is_some();
            require!(Rule::ReferenceValid, valid, "{object:?} holds {target:?}, which refers to no object");
        }
        Ok(())
    }
}
