//! Tuples of codes, numbered or counted in a dense table while their ranges are small.

use std::ops::Range;

use foldhash::HashMap;

/// The most entries of a table.
const DENSE_LIMIT: usize = 1 << 21;

/// So few counts under one code are not worth adding up.
const UNSORTED: usize = 256;

/// A column's codes for some rows.
#[derive(Clone, Copy)]
pub struct Coded<'a> {
    /// Empty when all are 0.
    pub values: &'a [u32],
    /// Above every code so far.
    pub bound: u32,
}

impl Coded<'_> {
    pub fn at(self, row: usize) -> u32 {
        self.values.get(row).copied().unwrap_or(0)
    }
}

/// Where each tuple stands in a table.
#[derive(Clone, Default)]
struct Layout {
    /// The codes of each column that there is room for.
    ranges: Vec<Range<u32>>,
    /// The column with the most codes, such as the dates. Its stride is the largest, so it can
    /// grow without moving an entry, and rows that are near in it are near in memory.
    longest: usize,
}

impl Layout {
    /// Makes room for the columns' codes, and says whether entries have moved.
    fn widen(&mut self, columns: &[Coded<'_>]) -> bool {
        self.ranges.resize(columns.len(), 1..1);
        let mut moved = false;
        for (index, (range, column)) in self.ranges.iter_mut().zip(columns).enumerate() {
            // Leaving out null where it never occurs makes the table several times smaller.
            if range.start > 0 && (column.values.is_empty() || column.values.contains(&0)) {
                (range.start, moved) = (0, true);
            }
            if range.end < column.bound {
                // A column that grows little by little must not move everything each time.
                range.end =
                    column.bound + if index == self.longest { 0 } else { column.bound / 16 * 4 };
                moved |= index != self.longest;
            }
        }
        if moved {
            self.longest =
                (0..columns.len()).max_by_key(|&column| self.ranges[column].len()).unwrap_or(0);
        }
        moved
    }

    /// `None` when the table would be too large.
    fn size(&self) -> Option<usize> {
        self.ranges.iter().try_fold(1_usize, |size, range| {
            size.checked_mul(range.len()).filter(|&size| size <= DENSE_LIMIT)
        })
    }

    /// The columns, from the smallest stride to the largest.
    fn order(&self) -> impl Iterator<Item = usize> {
        let all = 0..self.ranges.len();
        all.clone()
            .filter(|&column| column != self.longest)
            .chain(all.filter(|&column| column == self.longest))
    }

    /// Replaces `places` with that of each row.
    fn place(&self, columns: &[Coded<'_>], rows: usize, places: &mut Vec<u32>) {
        places.clear();
        places.resize(rows, 0);
        let mut stride = 1;
        for column in self.order() {
            let Range { start, end } = self.ranges[column];
            if end - start > 1 {
                places
                    .iter_mut()
                    .zip(columns[column].values)
                    .for_each(|(place, code)| *place += (code - start) * stride);
            }
            stride *= end - start;
        }
    }

    fn tuple_at<const N: usize>(&self, mut place: u32) -> [u32; N] {
        let mut tuple = [0; N];
        for column in self.order() {
            let Range { start, end } = self.ranges[column];
            (tuple[column], place) = (start + place % (end - start), place / (end - start));
        }
        tuple
    }
}

/// Gives each row the code of its tuple, asking for most codes only once.
#[derive(Default)]
pub struct TupleCodes {
    layout: Layout,
    /// 0 where the code is not known yet.
    table: Vec<u32>,
    known: HashMap<Vec<u32>, u32>,
    codes: Vec<u32>,
    bound: u32,
}

impl TupleCodes {
    /// `code` must not return 0.
    pub fn map(&mut self, columns: &[Coded<'_>], rows: usize, mut code: impl FnMut(&[u32]) -> u32) {
        let mut tuple = Vec::new();
        let mut look_up = |row| {
            tuple.clear();
            tuple.extend(columns.iter().map(|column| column.at(row)));
            self.known.get(&tuple).copied().unwrap_or_else(|| {
                let code = code(&tuple);
                self.known.insert(tuple.clone(), code);
                self.bound = self.bound.max(code + 1);
                code
            })
        };
        if self.layout.widen(columns) {
            self.table.clear();
        }
        let Some(size) = self.layout.size() else {
            self.codes.clear();
            return self.codes.extend((0..rows).map(look_up));
        };
        self.table.resize(size, 0);
        self.layout.place(columns, rows, &mut self.codes);
        let table = &mut self.table[..];
        for (row, place) in self.codes.iter_mut().enumerate() {
            let entry = &mut table[*place as usize];
            if *entry == 0 {
                *entry = look_up(row);
            }
            *place = *entry;
        }
    }

    /// The codes of the rows that were mapped last.
    pub fn coded(&self) -> Coded<'_> {
        Coded { values: &self.codes, bound: self.bound }
    }
}

/// Rows that share the second and third code of a triple.
#[derive(Clone, Copy)]
pub struct Counted {
    pub codes: [u32; 2],
    pub count: u64,
}

/// Counts in no order. Appending is far kinder to the cache than a large hash table.
#[derive(Clone, Default)]
struct Heap {
    counts: Vec<Counted>,
    /// How many there were when equal ones were last added up.
    distinct: usize,
}

impl Heap {
    #[inline]
    fn add(&mut self, codes: [u32; 2], count: u64) {
        // Sorting only after each doubling keeps the time linear, and the memory flat.
        if self.counts.len() >= UNSORTED + 2 * self.distinct {
            self.add_up();
        }
        self.counts.push(Counted { codes, count });
    }

    fn add_up(&mut self) {
        self.counts.sort_unstable_by_key(|&Counted { codes: [a, b], .. }| {
            u64::from(a) << 32 | u64::from(b)
        });
        self.counts.dedup_by(|later, first| {
            first.count += if later.codes == first.codes { later.count } else { 0 };
            later.codes == first.codes
        });
        self.distinct = self.counts.len();
    }
}

/// Counts rows by triples of codes.
#[derive(Default)]
pub struct TripleCounts {
    layout: Layout,
    table: Vec<u64>,
    /// By the first code: what earlier layouts counted, and all once the table would be too large.
    sparse: Vec<Heap>,
    places: Vec<u32>,
}

impl TripleCounts {
    pub fn add(&mut self, columns: [Coded<'_>; 3], rows: usize) {
        let before = self.layout.clone();
        self.sparse.resize(self.sparse.len().max(columns[0].bound as usize), Heap::default());
        if self.layout.widen(&columns) || self.layout.size().is_none() {
            self.empty_table(&before);
        }
        let Some(size) = self.layout.size() else {
            return (0..rows).for_each(|row| {
                let [first, codes @ ..] = columns.map(|column| column.at(row));
                self.sparse[first as usize].add(codes, 1);
            });
        };
        self.table.resize(size, 0);
        self.layout.place(&columns, rows, &mut self.places);
        let table = &mut self.table[..];
        self.places.iter().for_each(|&place| table[place as usize] += 1);
    }

    pub fn add_counted(&mut self, [first, codes @ ..]: [u32; 3], count: u64) {
        self.sparse.resize(self.sparse.len().max(first as usize + 1), Heap::default());
        self.sparse[first as usize].add(codes, count);
    }

    fn empty_table(&mut self, layout: &Layout) {
        for (place, count) in
            (0..).zip(std::mem::take(&mut self.table)).filter(|&(_, count)| count > 0)
        {
            let [first, codes @ ..] = layout.tuple_at::<3>(place);
            self.sparse[first as usize].counts.push(Counted { codes, count });
        }
    }

    /// The counts under each first code, from 0. A triple may come several times.
    pub fn into_counts(mut self) -> impl Iterator<Item = Vec<Counted>> {
        self.empty_table(&self.layout.clone());
        self.sparse.into_iter().map(|heap| heap.counts)
    }
}
