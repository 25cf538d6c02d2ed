//! Short byte strings that are compared millions of times.

/// Bytes that compare in a few instructions, where the C library would need a call.
#[derive(Clone, Default)]
pub struct Literal {
    bytes: Vec<u8>,
    ends: (u64, u64),
}

/// The first and last bytes, which are all of them up to a length of 16.
#[inline(always)]
fn ends(bytes: &[u8]) -> (u64, u64) {
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from_le_bytes(first), u64::from_le_bytes(last))
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into())
    } else {
        (bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0)
    }
}

impl Literal {
    pub fn new(bytes: &[u8]) -> Self {
        Self { bytes: bytes.into(), ends: ends(bytes) }
    }

    /// Becomes other bytes, in the same memory.
    pub fn set(&mut self, bytes: &[u8]) {
        bytes.clone_into(&mut self.bytes);
        self.ends = ends(bytes);
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline(always)]
    pub fn is(&self, other: &[u8]) -> bool {
        self.bytes.len() == other.len()
            && self.ends == ends(other)
            && (other.len() <= 16 || self.bytes == other)
    }

    /// The place after these bytes, if they stand at `at`.
    #[inline(always)]
    pub fn end_in(&self, text: &[u8], at: usize) -> Option<usize> {
        let end = at + self.bytes.len();
        self.is(text.get(at..end)?).then_some(end)
    }
}
