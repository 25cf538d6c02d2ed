//! What following the verdicts would have earned: excess returns, and gains on amounts.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{census::Rows, coding::Declared, groups::Margin, report::Settings, scores::Scores};
use crate::{
    domain::RowKind,
    figures::Ledger,
    records::batch::NumberColumn,
    stats::{Dependence, ExactSum, Moments, Proportion, SlotSum, mean_interval, ratio, wilson},
};

/// Beyond this, squares and their sums would overflow. No return or amount comes near.
const LARGEST: f64 = 1e100;

/// The scored rows of one group with one verdict, or several such pooled.
#[derive(Clone, Default)]
struct Sums {
    excess: Moments,
    beats: u64,
    /// The count and sum of the excess in each slot.
    slots: HashMap<u32, (u64, ExactSum)>,
    wins: Proportion,
    /// Over the rows that have both.
    pnl: ExactSum,
    amount: ExactSum,
}

impl Sums {
    fn merge(&mut self, other: &Self) {
        self.excess.merge(&other.excess);
        self.beats += other.beats;
        self.wins += other.wins;
        self.pnl.merge(&other.pnl);
        self.amount.merge(&other.amount);
        for (&slot, (n, sum)) in &other.slots {
            let own = self.slots.entry(slot).or_default();
            own.0 += n;
            own.1.merge(sum);
        }
    }
}

/// The ledger's tallies.
#[derive(Clone)]
pub struct Ledgers {
    excess: NumberColumn,
    pnl: NumberColumn,
    amount: NumberColumn,
    /// By the codes of the group, and then of the verdict.
    groups: HashMap<u32, HashMap<u32, Sums>>,
}

impl Ledgers {
    pub fn new(settings: &Settings, Declared { fields, columns, .. }: &mut Declared) -> Self {
        let [excess, pnl] = ["excess", "pnl"].map(|name| columns.number(fields.named(name)));
        let amount = columns.number(fields.redirected("amount", settings.amount.as_ref()));
        Self { excess, pnl, amount, groups: HashMap::default() }
    }

    pub fn add(&mut self, rows: &Rows<'_>) {
        let [excesses, pnls, amounts] =
            [self.excess, self.pnl, self.amount].map(|column| rows.batch.numbers(column));
        for row in 0..excesses.len().max(pnls.len()) {
            let value =
                |values: &[f64]| values.get(row).copied().filter(|value| value.abs() <= LARGEST);
            let (excess, pnl) = (value(excesses), value(pnls));
            if excess.is_none() && pnl.is_none() {
                continue;
            }
            let outcome = rows.outcome(row);
            if outcome.kind != RowKind::Scored {
                continue;
            }
            let sums = self
                .groups
                .entry(rows.groups[row])
                .or_default()
                .entry(outcome.verdict)
                .or_default();
            if let Some(excess) = excess {
                sums.excess.add(excess);
                sums.beats += u64::from(excess > 0.0);
                let slot = sums.slots.entry(rows.slots.at(row)).or_default();
                slot.0 += 1;
                slot.1.add(excess);
            }
            if let Some(pnl) = pnl {
                sums.wins += Proportion::of(pnl > 0.0, 1);
                if let Some(amount) = value(amounts) {
                    sums.pnl.add(pnl);
                    sums.amount.add(amount.abs());
                }
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (group, verdicts) in other.groups {
            let own = self.groups.entry(group).or_default();
            verdicts
                .into_iter()
                .for_each(|(verdict, sums)| own.entry(verdict).or_default().merge(&sums));
        }
    }

    /// Slots before `first_slot` count as that one.
    pub fn of_margin<'a>(
        &self,
        scores: &'a Scores,
        margin: &Margin,
        dependence: Dependence,
        first_slot: i32,
    ) -> MarginLedgers<'a> {
        let mut labels: HashMap<Option<u32>, Sums> = HashMap::default();
        for (&verdict, sums) in
            margin.groups.iter().filter_map(|group| self.groups.get(group)).flatten()
        {
            labels.entry(scores.label_of_verdict[verdict as usize]).or_default().merge(sums);
            labels.entry(None).or_default().merge(sums);
        }
        MarginLedgers { scores, labels, dependence, first_slot }
    }
}

/// The ledgers of one margin.
pub struct MarginLedgers<'a> {
    scores: &'a Scores,
    labels: HashMap<Option<u32>, Sums>,
    dependence: Dependence,
    first_slot: i32,
}

impl MarginLedgers<'_> {
    /// The figures of one label, or of all.
    pub fn take(&mut self, label: Option<u32>) -> Ledger {
        let Some(sums) = self.labels.remove(&label) else { return Ledger::default() };
        let mut slots: BTreeMap<i32, (u64, ExactSum)> = BTreeMap::new();
        for (code, (n, sum)) in sums.slots {
            let slot = slots
                .entry(self.scores.slot_of_code[code as usize].max(self.first_slot))
                .or_default();
            slot.0 += n;
            slot.1.merge(&sum);
        }
        let slots: Vec<_> = slots
            .into_iter()
            .map(|(slot, (n, sum))| SlotSum { slot, n, sum: sum.value() })
            .collect();
        let (excess, wins) =
            (mean_interval(&sums.excess, &slots, self.dependence), wilson(sums.wins));
        Ledger {
            excess_n: sums.excess.n(),
            excess_mean: sums.excess.mean(),
            excess_lo: excess.map(|interval| interval.lo),
            excess_hi: excess.map(|interval| interval.hi),
            beat_rate: Proportion { hits: sums.beats, n: sums.excess.n() }.rate(),
            pnl_n: sums.wins.n,
            pnl_rate: ratio(sums.pnl.value(), sums.amount.value()),
            win_rate: sums.wins.rate(),
            win_lo: wins.map(|interval| interval.lo),
            win_hi: wins.map(|interval| interval.hi),
        }
    }
}
