//! Zeroed byte arrays that replace random slots of a table: 1-128 bytes, 1 in 16 up to 4 KiB, 1 in 4096 up to 256 KiB.

use jvmem::gc::managed::{Array, Root, Thread};

use crate::harness::{Result, Workload, next};

const SLOTS: usize = 2048;

pub struct MixedArrays {
    pub steps: i32,
}

impl Workload for MixedArrays {
    type State<'t> = (Root<'t, Array<Array<i8>>>, u64);

    fn start<'t>(&self, thread: &mut Thread<'t>, number: usize) -> Result<Self::State<'t>> {
        let (bytes, table) = (thread.class(), thread.root());
        let arrays = thread.class();
        table.set(Some(thread.allocate_array(arrays, SLOTS)?));
        for slot in 0..SLOTS {
            let array = thread.allocate_array(bytes, 1)?;
            table.get(array.view()).unwrap().put(slot, Some(array));
        }
        Ok((table, number as u64 + 1))
    }

    fn round(&self, thread: &mut Thread<'_>, (table, state): &mut Self::State<'_>) -> Result<i64> {
        let (bytes, mut seed, mut sum) = (thread.class::<Array<i8>>(), *state, 0);
        for step in 0..self.steps {
            seed = next(seed);
            let limit = match seed >> 52 {
                0 => 1 << 18,
                1..256 => 1 << 12,
                _ => 1 << 7,
            };
            let (length, slot) = (1 + ((seed >> 34) as usize & (limit - 1)), (seed >> 23) as usize % SLOTS);
            let old = table.get(thread.view()).unwrap().at(slot).unwrap();
            let size = old.len();
            sum += size as i64 + i64::from(old.at(0)) + i64::from(old.at(size / 2)) + i64::from(old.at(size - 1));
            let fresh = thread.allocate_array(bytes, length)?;
            fresh.put(0, step as i8);
            fresh.put(length - 1, (step >> 8) as i8);
            table.get(fresh.view()).unwrap().put(slot, Some(fresh));
        }
        *state = seed;
        Ok(sum)
    }
}
