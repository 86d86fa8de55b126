//! A large live set (36 MiB a thread): an LRU list whose old entries keep getting young neighbours and values.

use jvmem::gc::managed::{Array, Class, Gc, Root, Thread};

use crate::harness::{Result, Workload, next};

const KEY_BITS: u32 = 20;
const CAPACITY: usize = 1 << 19;

jvmem::record! {
    pub struct Entry { key: i32, prev: Entry, next: Entry, value: Array<i64> }
}

pub struct Cache {
    pub steps: i32,
}

pub struct Lru<'t> {
    entries: Class<'t, Entry>,
    values: Class<'t, Array<i64>>,
    index: Root<'t, Array<Entry>>,
    /// Of a circular list: its `next` is the newest entry, and its `prev` the oldest.
    head: Root<'t, Entry>,
    /// The entry that waits for its new value.
    current: Root<'t, Entry>,
    seed: u64,
}

impl Lru<'_> {
    /// Gives the current entry a new value.
    #[inline(always)]
    fn fill<'a>(&self, thread: &'a mut Thread<'_>, content: i64) -> Result<Gc<'a, Entry>> {
        let value = thread.allocate_array(self.values, 2)?;
        value.put(0, content);
        let entry = self.current.get(value.view()).unwrap();
        entry.set(Entry::value, Some(value));
        Ok(entry)
    }

    #[inline(always)]
    fn insert(&self, thread: &mut Thread<'_>, key: usize, content: i64) -> Result<()> {
        let entry = thread.allocate(self.entries)?;
        entry.set(Entry::key, key as i32);
        self.current.set(Some(entry));
        let entry = self.fill(thread, content)?;
        self.index.get(entry.view()).unwrap().put(key, Some(entry));
        self.push_front(entry);
        Ok(())
    }

    #[inline(always)]
    fn push_front(&self, entry: Gc<'_, Entry>) {
        let head = self.head.get(entry.view()).unwrap();
        let newest = head.get(Entry::next).unwrap();
        entry.set(Entry::prev, Some(head));
        entry.set(Entry::next, Some(newest));
        newest.set(Entry::prev, Some(entry));
        head.set(Entry::next, Some(entry));
    }
}

#[inline(always)]
fn unlink(entry: Gc<'_, Entry>) {
    let (prev, next) = (entry.get(Entry::prev), entry.get(Entry::next));
    prev.unwrap().set(Entry::next, next);
    next.unwrap().set(Entry::prev, prev);
}

impl Workload for Cache {
    type State<'t> = Lru<'t>;

    fn start<'t>(&self, thread: &mut Thread<'t>, number: usize) -> Result<Lru<'t>> {
        let (index, head, current) = (thread.root(), thread.root(), thread.root());
        let lru =
            Lru { entries: thread.class(), values: thread.class(), index, head, current, seed: number as u64 + 1 };
        let arrays = thread.class();
        lru.index.set(Some(thread.allocate_array(arrays, 1 << KEY_BITS)?));
        let head = thread.allocate(lru.entries)?;
        head.set(Entry::prev, Some(head));
        head.set(Entry::next, Some(head));
        lru.head.set(Some(head));
        (0..CAPACITY).try_for_each(|key| lru.insert(thread, key, key as i64))?;
        Ok(lru)
    }

    fn round(&self, thread: &mut Thread<'_>, lru: &mut Lru<'_>) -> Result<i64> {
        let (mut seed, mut sum) = (lru.seed, 0);
        for step in 0..self.steps {
            seed = next(seed);
            // Half of the requests go to the first 1/256 of the keys.
            let key = (seed >> (64 - KEY_BITS)) as usize >> if seed & 1 << 40 == 0 { 8 } else { 0 };
            let index = lru.index.get(thread.view()).unwrap();
            if let Some(entry) = index.at(key) {
                sum += entry.get(Entry::value).unwrap().at(0);
                lru.current.set(Some(entry));
                let entry = lru.fill(thread, step.into())?;
                unlink(entry);
                lru.push_front(entry);
            } else {
                let oldest = lru.head.get(thread.view()).unwrap().get(Entry::prev).unwrap();
                unlink(oldest);
                oldest.set(Entry::prev, None);
                oldest.set(Entry::next, None);
                index.put(oldest.get(Entry::key) as usize, None);
                sum += i64::from(oldest.get(Entry::key));
                lru.insert(thread, key, step.into())?;
            }
        }
        lru.seed = seed;
        Ok(sum)
    }
}
