//! Short-lived 24-byte objects: each is stored in a ring, read 1024 steps later and dropped.

use jvmem::gc::managed::{Array, Root, Thread};

use crate::harness::{Result, Workload};

const SLOTS: usize = 1024;

jvmem::record! {
    pub struct Item { tag: i32, value: i64 }
}

pub struct Ring {
    pub steps: i32,
}

impl Workload for Ring {
    type State<'t> = Root<'t, Array<Item>>;

    fn start<'t>(&self, thread: &mut Thread<'t>, _: usize) -> Result<Self::State<'t>> {
        let (items, ring) = (thread.class(), thread.root());
        let arrays = thread.class();
        ring.set(Some(thread.allocate_array(arrays, SLOTS)?));
        for slot in 0..SLOTS {
            let item = thread.allocate(items)?;
            item.set(Item::tag, slot as i32);
            item.set(Item::value, slot as i64);
            ring.get(item.view()).unwrap().put(slot, Some(item));
        }
        Ok(ring)
    }

    fn round(&self, thread: &mut Thread<'_>, ring: &mut Self::State<'_>) -> Result<i64> {
        let (items, mut sum) = (thread.class(), 0i64);
        for step in 0..self.steps {
            let slot = step as usize % SLOTS;
            let item = thread.allocate(items)?;
            let ring = ring.get(item.view()).unwrap();
            let old = ring.at(slot).unwrap();
            sum = sum.wrapping_add(old.get(Item::value) ^ i64::from(old.get(Item::tag)));
            item.set(Item::tag, step);
            item.set(Item::value, sum);
            ring.put(slot, Some(item));
        }
        Ok(sum)
    }
}
