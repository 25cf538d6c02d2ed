//! Short byte strings that are compared and looked up millions of times.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// Up to this length, the two ends of some bytes are all of them.
const SHORT: usize = 16;

/// Bytes that compare in a few instructions, where the C library would need a call.
#[derive(Clone, Default)]
pub struct Literal {
    length: usize,
    ends: (u64, u64),
    /// Empty while the ends say it all.
    long: Box<[u8]>,
}

/// The first and last bytes.
#[inline(always)]
fn ends(bytes: &[u8]) -> (u64, u64) {
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from_le_bytes(first), u64::from_le_bytes(last))
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into())
    } else if let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) {
        (u16::from_le_bytes([first, bytes[bytes.len() / 2]]).into(), last.into())
    } else {
        (0, 0)
    }
}

/// `a == b`, sooner.
#[inline(always)]
pub fn same(a: &str, b: &str) -> bool {
    a.len() == b.len() && ends(a.as_bytes()) == ends(b.as_bytes()) && (a.len() <= SHORT || a == b)
}

/// Whether any of the wanted bytes, none of them 0, is among these.
#[inline(always)]
pub fn has_any<const N: usize>(bytes: &[u8], wanted: [u8; N]) -> bool {
    const ONES: u64 = u64::MAX / 255;
    if bytes.len() > SHORT {
        return wanted.into_iter().any(|byte| memchr::memchr(byte, bytes).is_some());
    }
    // Most keys and labels are too short to repay a call. Subtracting borrows only from a zero byte.
    let zeros = |word: u64| word.wrapping_sub(ONES) & !word & (ONES << 7);
    let (first, last) = ends(bytes);
    let patterns = wanted.into_iter().map(|byte| ONES * u64::from(byte));
    patterns.fold(0, |found, pattern| found | zeros(first ^ pattern) | zeros(last ^ pattern)) != 0
}

impl Literal {
    pub fn new(bytes: &[u8]) -> Self {
        let long = if bytes.len() > SHORT { bytes.into() } else { Box::default() };
        Self { length: bytes.len(), ends: ends(bytes), long }
    }

    #[inline(always)]
    fn is(&self, other: &[u8]) -> bool {
        self.length == other.len()
            && self.ends == ends(other)
            && (other.len() <= SHORT || *self.long == *other)
    }

    /// The place after these bytes, if they stand at `at`.
    #[inline(always)]
    pub fn end_in(&self, text: &[u8], at: usize) -> Option<usize> {
        let end = at + self.length;
        self.is(text.get(at..end)?).then_some(end)
    }
}

/// The most that [`Spellings`] remembers. Timestamps and ids would otherwise pile up.
pub const MOST_SPELLINGS: usize = 1 << 16;
/// Longer values seldom come twice, and would take much memory.
const LONGEST_SPELLING: usize = 256;

/// What one thread has worked out from each spelling so far.
pub struct Spellings<T> {
    known: HashTable<(Literal, T)>,
    hasher: RandomState,
}

impl<T> Default for Spellings<T> {
    fn default() -> Self {
        Self { known: HashTable::new(), hasher: RandomState::default() }
    }
}

#[inline(always)]
fn hash(state: &RandomState, ends: (u64, u64), long: &[u8]) -> u64 {
    let mut hasher = state.build_hasher();
    if long.len() > SHORT {
        hasher.write(long);
    } else {
        hasher.write_u64(ends.0);
        hasher.write_u64(ends.1);
    }
    hasher.finish()
}

impl<T> Spellings<T> {
    pub fn len(&self) -> usize {
        self.known.len()
    }

    #[inline(always)]
    pub fn get(&self, bytes: &[u8]) -> Option<&T> {
        let hash = hash(&self.hasher, ends(bytes), bytes);
        let (length, ends) = (bytes.len(), ends(bytes));
        let found = if length > SHORT {
            self.known.find(hash, |(known, _)| *known.long == *bytes)
        } else {
            self.known.find(hash, |(known, _)| (known.length, known.ends) == (length, ends))
        };
        found.map(|(_, value)| value)
    }

    /// Remembers a spelling that is not known yet, perhaps by forgetting all others.
    #[inline(never)]
    pub fn insert(&mut self, bytes: &[u8], value: T) {
        if bytes.len() > LONGEST_SPELLING {
            return;
        }
        if self.known.len() >= MOST_SPELLINGS {
            self.known.clear();
        }
        let hash = |(known, _): &(Literal, T)| hash(&self.hasher, known.ends, &known.long);
        let entry = (Literal::new(bytes), value);
        self.known.insert_unique(hash(&entry), entry, hash);
    }

    #[inline(always)]
    pub fn get_or(&mut self, bytes: &[u8], work_out: impl FnOnce() -> T) -> T
    where
        T: Clone,
    {
        if let Some(known) = self.get(bytes) {
            return known.clone();
        }
        let value = work_out();
        self.insert(bytes, value.clone());
        value
    }
}
