//! Numbers a set of addresses densely, in a few bits for each.

use foldhash::HashMap;

const WORDS: usize = 8;

/// The addresses in one stretch of memory: a bit for each, and how many come before each word.
#[derive(Clone, Copy, Default)]
struct Block {
    bits: [u64; WORDS],
    before: [u32; WORDS],
}

pub struct Index {
    /// How many low bits are zero in every address.
    shift: u32,
    places: HashMap<u64, u32>,
    blocks: Vec<Block>,
}

impl Index {
    /// An empty set, for addresses that have no bit but these.
    pub fn new(bits: u64) -> Index {
        Index { shift: bits.trailing_zeros().min(8), places: HashMap::default(), blocks: Vec::new() }
    }

    /// The stretch, the word and the bit.
    #[inline]
    fn split(&self, address: u64) -> (u64, usize, u64) {
        let unit = address >> self.shift;
        (unit / (64 * WORDS as u64), (unit / 64) as usize % WORDS, 1 << (unit % 64))
    }

    #[inline]
    pub fn insert(&mut self, address: u64) {
        let (stretch, word, bit) = self.split(address);
        let place = *self.places.entry(stretch).or_insert_with(|| {
            self.blocks.push(Block::default());
            self.blocks.len() as u32 - 1
        });
        self.blocks[place as usize].bits[word] |= bit;
    }

    /// Numbers the addresses from 0 in rising order, and says how many there are.
    pub fn seal(&mut self) -> usize {
        let mut places: Vec<_> = self.places.iter().collect();
        places.sort_unstable();
        let mut count = 0;
        for (_, &place) in places {
            let Block { bits, before } = &mut self.blocks[place as usize];
            for (bits, before) in bits.iter().zip(before) {
                *before = count;
                count += bits.count_ones();
            }
        }
        count as usize
    }

    #[inline]
    pub fn get(&self, address: u64) -> Option<u32> {
        let (stretch, word, bit) = self.split(address);
        let block = &self.blocks[*self.places.get(&stretch)? as usize];
        let present = block.bits[word] & bit != 0 && address.trailing_zeros() >= self.shift;
        present.then(|| block.before[word] + (block.bits[word] & (bit - 1)).count_ones())
    }
}
