//! What following the verdicts would have earned: excess returns, and gains on amounts.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{
    census::Rows,
    coding::{Coding, Declared},
    partial::IN_A_LINE,
    scores::{Scores, Spread},
    settings::Settings,
};
use crate::{
    figures::Ledger,
    records::batch::NumberColumn,
    stats::{
        ExactSum, Interval, Moments, Proportion, SlotSum, is_summable, mean_interval, ratio, wilson,
    },
};

/// Values, with the count and sum of those under each slot's code.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SlottedValues {
    pub moments: Moments,
    #[serde(skip)]
    slots: HashMap<u32, (u64, ExactSum)>,
}

impl SlottedValues {
    pub fn add(&mut self, slot: u32, value: f64) {
        self.moments.add(value);
        let (n, sum) = self.slots.entry(slot).or_default();
        *n += 1;
        sum.add(value);
    }

    /// Adds a whole number so many times.
    pub fn add_many(&mut self, slot: u32, value: i8, times: u64) {
        if times > 0 {
            self.moments.add_many(value, times);
            let (n, sum) = self.slots.entry(slot).or_default();
            *n += times;
            sum.add(f64::from(value) * times as f64);
        }
    }

    fn merge(&mut self, other: &Self) {
        self.moments.merge(&other.moments);
        for (&slot, (n, sum)) in &other.slots {
            let own = self.slots.entry(slot).or_default();
            own.0 += n;
            own.1.merge(sum);
        }
    }

    pub fn slots<'a>(&'a self, scores: &'a Scores) -> impl Iterator<Item = i32> + Clone + 'a {
        self.slots.keys().map(|&code| scores.slot_of_code[code as usize])
    }

    /// The interval of their mean, and the independent windows behind it.
    pub fn interval(&self, scores: &Scores, spread: Spread) -> (Option<Interval>, Option<u64>) {
        let mut slots: BTreeMap<i32, (u64, ExactSum)> = BTreeMap::new();
        for (&code, (n, sum)) in &self.slots {
            let slot =
                slots.entry(scores.slot_of_code[code as usize].max(spread.first_slot)).or_default();
            slot.0 += n;
            slot.1.merge(sum);
        }
        let windows = spread.dependence.windows(&slots.keys().copied().collect::<Vec<_>>());
        let slots: Vec<_> = slots
            .into_iter()
            .map(|(slot, (n, sum))| SlotSum { slot, n, sum: sum.value() })
            .collect();
        (mean_interval(&self.moments, &slots, spread.dependence), windows)
    }
}

/// A row's excess, gain and amount, each of which may be unusable.
#[derive(Clone, Copy)]
pub struct Earnings([f64; 3]);

impl Earnings {
    pub fn is_empty(self) -> bool {
        !is_summable(self.0[0]) && !is_summable(self.0[1])
    }
}

#[derive(Clone, Copy)]
pub struct LedgerColumns([NumberColumn; 3]);

impl LedgerColumns {
    pub fn new(settings: &Settings, declared: &mut Declared) -> Self {
        let fields = [("excess", None), ("pnl", None), ("amount", settings.amount.as_ref())];
        Self(fields.map(|(name, flag)| declared.optional_number(name, flag)))
    }

    /// Whether any row of the batch may have earned something.
    pub fn occur_in(self, rows: &Rows<'_>) -> bool {
        self.0[..2].iter().any(|&column| !rows.batch.numbers(column).is_empty())
    }

    #[inline]
    pub fn read(self, rows: &Rows<'_>, row: usize) -> Earnings {
        Earnings(self.0.map(|column| rows.number(column, row)))
    }
}

/// The earnings of some scored rows.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sums {
    pub excess: SlottedValues,
    beats: u64,
    wins: Proportion,
    /// Over the rows that have both.
    pnl: ExactSum,
    amount: ExactSum,
}

/// Part of some [`Sums`] in a shard's tallies.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Piece {
    Totals(Box<Sums>),
    /// The count and sum of the excess returns of some dates or clusters.
    Excess(Vec<(Option<String>, u64, ExactSum)>),
}

impl Sums {
    pub fn pack(self, scores: &Scores) -> Vec<Piece> {
        let spelled = |(&code, (n, sum)): (&u32, &(u64, ExactSum))| {
            (scores.slot_spellings[code as usize].clone(), *n, sum.clone())
        };
        let mut slots: Vec<_> = self.excess.slots.iter().map(spelled).collect();
        slots.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let excess = slots.chunks(IN_A_LINE).map(|slots| Piece::Excess(slots.into()));
        excess.chain([Piece::Totals(self.into())]).collect()
    }

    pub fn unpack(piece: Piece, coding: &Coding) -> Self {
        match piece {
            Piece::Totals(sums) => *sums,
            Piece::Excess(slots) => {
                let coded = |(slot, n, sum): (Option<String>, _, _)| {
                    (coding.slot_code(slot.as_deref()), (n, sum))
                };
                let slots = slots.into_iter().map(coded).collect();
                Self {
                    excess: SlottedValues { slots, ..SlottedValues::default() },
                    ..Self::default()
                }
            }
        }
    }

    pub fn add(&mut self, slot: u32, Earnings([excess, pnl, amount]): Earnings) {
        if is_summable(excess) {
            self.excess.add(slot, excess);
            self.beats += u64::from(excess > 0.0);
        }
        if is_summable(pnl) {
            self.wins += Proportion::of(pnl > 0.0, 1);
            if is_summable(amount) {
                self.pnl.add(pnl);
                self.amount.add(amount.abs());
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.excess.merge(&other.excess);
        self.beats += other.beats;
        self.wins += other.wins;
        self.pnl.merge(&other.pnl);
        self.amount.merge(&other.amount);
    }

    pub fn ledger(&self, scores: &Scores, spread: Spread) -> Ledger {
        let ((excess, _), wins) = (self.excess.interval(scores, spread), wilson(self.wins));
        let excess_n = self.excess.moments.n();
        Ledger {
            excess_n,
            excess_mean: self.excess.moments.mean(),
            excess_lo: excess.map(|interval| interval.lo),
            excess_hi: excess.map(|interval| interval.hi),
            beat_rate: Proportion { hits: self.beats, n: excess_n }.rate(),
            pnl_n: self.wins.n,
            pnl_rate: ratio(self.pnl.value(), self.amount.value()),
            win_rate: self.wins.rate(),
            win_lo: wins.map(|interval| interval.lo),
            win_hi: wins.map(|interval| interval.hi),
        }
    }
}
