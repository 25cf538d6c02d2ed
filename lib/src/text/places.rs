//! Finding bytes that come often, or are of more kinds than `memchr` takes.

/// `text.split('\n')`, sooner.
#[inline]
pub fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// Calls `take` on the place of each mark, and on the end.
#[inline(always)]
pub fn each_place(bytes: &[u8], is_mark: impl Fn(u8) -> bool, mut take: impl FnMut(usize)) {
    find_place(bytes, is_mark, |at| {
        take(at);
        None::<()>
    });
}

/// The first thing that `look` finds at a mark or at the end. A branch on each byte would often be
/// mispredicted, so each window's marks are first gathered as bits.
#[inline(always)]
pub fn find_place<T>(
    bytes: &[u8],
    is_mark: impl Fn(u8) -> bool,
    mut look: impl FnMut(usize) -> Option<T>,
) -> Option<T> {
    /// Moves the lowest bits of a word's eight bytes into its top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let (windows, rest) = bytes.as_chunks::<64>();
    // No text holds this byte.
    let mut last = [u8::MAX; 64];
    last[..rest.len()].copy_from_slice(rest);
    for (number, window) in windows.iter().chain([&last]).enumerate() {
        let flags = window.map(|byte| u8::from(is_mark(byte)));
        let mut marks = flags.as_chunks().0.iter().rfold(0, |marks: u64, &word| {
            marks << 8 | u64::from_le_bytes(word).wrapping_mul(GATHER) >> 56
        });
        marks |= u64::from(number == windows.len()) << rest.len();
        while marks != 0 {
            if let Some(found) = look(number * 64 + marks.trailing_zeros() as usize) {
                return Some(found);
            }
            marks &= marks - 1;
        }
    }
    None
}
