//! The `compare` report: each arm of an experiment against the control, on the items both answered.

use std::{cmp::Reverse, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use serde::Serialize;

use crate::{
    domain::{BUY_LABELS, HOLD_LABELS, Label, RowKind},
    figures::{Conclusion, FEWEST_ROWS, Figure, Unit},
    records::batch::{CodeColumn, Codebook},
    scoring::{
        census::Rows,
        coding::{Declared, Truths},
        groups::natural,
        keys::{Item, Keys, unplaced},
        ledger::{Earnings, LedgerColumns, SlottedValues, Sums},
        measure::{Measure, Place, Tally},
        report::{Report, Spec, Table},
        scores::Scores,
        settings::Settings,
    },
    stats::{Proportion, holm, sign_test},
    text::phrase::{counted, listed},
};

const SIGNIFICANCE: f64 = 0.05;

#[rustfmt::skip]
pub const SPEC: Spec = Spec {
    name: "compare",
    about: "each arm against --control, paired by item",
    title: ["Arms against the control", "实验组与对照组"],
    note: [
        "Differences are in percentage points. Hit is right, hold is HOLD, and flip is a changed verdict.",
        "差值以百分点计。",
    ],
    flags: &["key", "control", "arm"],
    keys: &["arm", "metric"],
    figures: &[
        Figure::plain("n", Unit::Count, "pairs", "配对数"),
        Figure::plain("rate", Unit::Rate, "rate", "实验组"),
        Figure::plain("control_rate", Unit::Rate, "control", "对照组"),
        Figure::plain("diff", Unit::Points, "difference", "差值"),
        Figure::plain("diff_lo", Unit::Points, "difference, low end", "差值下限"),
        Figure::plain("diff_hi", Unit::Points, "difference, high end", "差值上限"),
        Figure::plain("windows", Unit::Count, "windows", "独立窗口数"),
        Figure::plain("more", Unit::Count, "only the arm", "仅实验组"),
        Figure::plain("fewer", Unit::Count, "only the control", "仅对照组"),
        Figure::plain("p_sign", Unit::Size, "p", "p 值"),
        Figure::plain("p_holm", Unit::Size, "Holm's p", "Holm p 值"),
        Figure::plain("conclusion", Unit::Words, "conclusion", "结论"),
        Figure::plain("excess_n", Unit::Count, "with a benchmark", "有基准的判断"),
        Figure::plain("excess_mean", Unit::Return, "excess return", "平均超额收益"),
        Figure::plain("excess_lo", Unit::Return, "excess return, low end", "超额收益下限"),
        Figure::plain("excess_hi", Unit::Return, "excess return, high end", "超额收益上限"),
        Figure::plain("beat_rate", Unit::Rate, "beat the benchmark", "跑赢基准占比"),
        Figure::plain("pnl_n", Unit::Count, "trades", "交易笔数"),
        Figure::plain("pnl_rate", Unit::Return, "return on trades", "交易收益率"),
        Figure::plain("win_rate", Unit::Rate, "trades won", "胜率"),
        Figure::plain("win_lo", Unit::Rate, "trades won, low end", "胜率下限"),
        Figure::plain("win_hi", Unit::Rate, "trades won, high end", "胜率上限"),
    ],
    tables: &[
        &["n", "rate", "control_rate", "diff", "diff_lo..diff_hi", "windows", "p_holm", "conclusion"],
        &["n", "excess_mean", "excess_lo..excess_hi", "pnl_rate", "win_rate"],
    ],
    start,
    ..Spec::WITHOUT_MARGINS
};

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Metric {
    Hit,
    Hold,
    Flip,
    Unlocked,
}

#[derive(Serialize)]
struct Row<'a, F> {
    arm: &'a str,
    metric: Metric,
    n: u64,
    #[serde(flatten)]
    figures: F,
}

#[derive(Serialize)]
struct Difference {
    #[serde(skip)]
    n: u64,
    rate: Option<f64>,
    control_rate: Option<f64>,
    diff: Option<f64>,
    diff_lo: Option<f64>,
    diff_hi: Option<f64>,
    windows: Option<u64>,
    more: u64,
    fewer: u64,
    p_sign: f64,
    p_holm: f64,
    conclusion: Conclusion,
}

#[derive(Clone)]
struct Compare {
    keys: Keys,
    arm: CodeColumn,
    arms: Arc<Codebook<String>>,
    control: String,
    ledger: LedgerColumns,
    min_n: u64,
    /// After the survey, the name of each arm's code.
    names: Vec<Option<String>>,
}

#[derive(Clone)]
struct Answer {
    arm: u32,
    item: Item,
    place: u64,
    slot: u32,
    verdict: u32,
    /// `None` while it is pending.
    hit: Option<bool>,
    earnings: Earnings,
}

impl Answer {
    /// Of repeated rows the last counts, so it comes first.
    #[inline]
    fn order(&self) -> (u128, Reverse<u64>) {
        (self.item.rank() << 32 | u128::from(self.arm), Reverse(self.place))
    }
}

#[derive(Clone, Default)]
struct Answers {
    answers: Vec<Answer>,
    unplaced: u64,
}

impl Tally for Answers {
    fn merge(&mut self, other: &Self) {
        self.answers.extend_from_slice(&other.answers);
        self.unplaced += other.unplaced;
    }

    fn settle(&mut self) {
        self.answers.sort_unstable_by_key(Answer::order);
    }
}

fn start(settings: &Settings, declared: &mut Declared) -> Result<Box<dyn Report>> {
    let control = settings
        .control
        .clone()
        .context("compare needs --control, the name of the control's arm")?;
    (declared.reads_verdicts, declared.reads_slots) = (true, true);
    declared.truths = declared.truths.max(Truths::Optional);
    let (arms, field) =
        (Codebook::default(), declared.fields.redirected("arm", settings.arm.as_ref()));
    declared.fields.need(&[field], "name another with --arm");
    Compare {
        keys: Keys::new(settings, declared),
        arm: declared.columns.coded(field, arms.coder(|value| value.key().map(String::from))),
        arms: Arc::new(arms),
        control,
        ledger: LedgerColumns::new(settings, declared),
        min_n: settings.min_n.unwrap_or(FEWEST_ROWS),
        names: Vec::new(),
    }
    .boxed()
}

/// Pairs by who has what is counted: neither, the control alone, the arm alone, both.
type Sides = [u64; 4];

/// What one arm's pairs show.
#[derive(Default)]
struct Pairs<'a> {
    /// By slot, for `hit`, `hold` and `flip`.
    slots: HashMap<u32, [Sides; 3]>,
    previous: Option<[&'a Answer; 2]>,
    /// The scored rows where the arm buys and the control does not, and what they earned.
    unlocked: (u64, Sums),
}

impl Measure for Compare {
    type Tally = Answers;

    fn add(&self, rows: &Rows<'_>, row: usize, tally: &mut Answers) {
        let (outcome, arm) = (rows.outcome(row), rows.batch.coded(self.arm).at(row));
        let Some(verdict) = outcome.label() else { return };
        let Some(item) = self.keys.read(rows, row).filter(|_| arm != 0) else {
            tally.unplaced += 1;
            return;
        };
        tally.answers.push(Answer {
            arm,
            item,
            place: rows.batch.place + row as u64,
            slot: rows.slots.at(row),
            verdict,
            hit: (outcome.kind == RowKind::Scored).then_some(outcome.hit),
            earnings: self.ledger.read(rows, row),
        });
    }

    fn survey(&mut self, _: &Scores, groups: &mut [Answers]) -> Result<Vec<String>> {
        self.names = self.arms.values();
        let mut names: Vec<_> = self.names.iter().flatten().collect();
        names.sort_unstable_by(|a, b| natural(a, b));
        if !names.is_empty() && !names.contains(&&self.control) {
            bail!(
                "no arm is `{}`; check --control. Arms seen: {}",
                self.control,
                listed(names, 12)
            );
        }
        ensure!(
            self.keys.dates.as_ref().map_or(Ok(true), |dates| dates.check())?,
            "a date in --key cannot be read, so the pairs cannot be put in order; write dates as 2024-01-31"
        );
        let mut repeats = 0;
        for Answers { answers, .. } in groups.iter_mut() {
            let rows = answers.len();
            // This sort only merges the threads' sorted parts.
            answers.sort_by_key(Answer::order);
            answers.dedup_by_key(|answer| (answer.item, answer.arm));
            repeats += (rows - answers.len()) as u64;
        }
        let mut warnings =
            unplaced(groups.iter().map(|group| group.unplaced).sum(), "the arm or --key");
        warnings.extend((repeats > 0).then(|| format!("{} replaced by a later one with the same arm and --key, in which a date is a whole day", counted(repeats, "row"))));
        Ok(warnings)
    }

    fn write(&self, tally: &Answers, place: Place<'_>, table: &mut Table<'_>) -> Result<()> {
        let name = |arm: u32| self.names[arm as usize].as_deref().unwrap_or_default();
        let control = (1..self.names.len() as u32).find(|&arm| name(arm) == self.control);
        let mut arms = Vec::from_iter(pair(&tally.answers, control, place.scores));
        arms.sort_unstable_by(|(a, _), (b, _)| natural(name(*a), name(*b)));
        let mut differences = [const { Vec::new() }; 3];
        for (metric, family) in differences.iter_mut().enumerate() {
            *family = arms
                .iter()
                .map(|(_, pairs)| difference(pairs, metric, place))
                .collect::<Result<_>>()?;
            self.conclude(family);
        }
        for (index, (arm, Pairs { unlocked: (n, sums), .. })) in arms.iter().enumerate() {
            let (arm, n, Place { scores, margin }) = (name(*arm), *n, place);
            let figures = sums.ledger(scores, scores.spread(margin, sums.excess.slots(scores))?);
            for (metric, family) in
                [Metric::Hit, Metric::Hold, Metric::Flip].into_iter().zip(&differences)
            {
                table.push(&Row { arm, metric, n: family[index].n, figures: &family[index] });
            }
            table.push(&Row { arm, metric: Metric::Unlocked, n, figures });
        }
        Ok(())
    }
}

impl Compare {
    /// The sign test alone assumes independent pairs, so the interval must agree with it.
    fn conclude(&self, family: &mut [Difference]) {
        let adjusted = holm(&family.iter().map(|arm| arm.p_sign).collect::<Vec<_>>());
        for (arm, p_holm) in family.iter_mut().zip(adjusted) {
            arm.p_holm = p_holm;
            arm.conclusion = match arm.diff_lo.zip(arm.diff_hi) {
                _ if Conclusion::lacks_data(arm.more + arm.fewer, self.min_n, arm.windows) => {
                    Conclusion::TooFew
                }
                Some((lo, _)) if p_holm < SIGNIFICANCE && lo > 0.0 => Conclusion::More,
                Some((_, hi)) if p_holm < SIGNIFICANCE && hi < 0.0 => Conclusion::Fewer,
                _ => Conclusion::IndistinguishableFromLuck,
            };
        }
    }
}

/// Whether an answer is one of these labels.
fn says<'a>(scores: &'a Scores, wanted: &[&str]) -> impl Fn(&Answer) -> bool + use<'a> {
    let wanted: Vec<_> = wanted.iter().map(|label| Label::new(label)).collect();
    let is_wanted: Vec<_> =
        scores.labels.iter().map(|label| wanted.contains(&Label::new(label))).collect();
    move |answer| {
        scores.label_of_verdict[answer.verdict as usize]
            .is_some_and(|label| is_wanted[label as usize])
    }
}

/// Pairs each other arm's answers with the control's. The answers are in order of item.
fn pair<'a>(
    answers: &'a [Answer],
    control: Option<u32>,
    scores: &Scores,
) -> HashMap<u32, Pairs<'a>> {
    let (holds, buys) = (says(scores, &HOLD_LABELS), says(scores, &BUY_LABELS));
    let label = |answer: &Answer| scores.label_of_verdict[answer.verdict as usize];
    let mut arms: HashMap<u32, Pairs<'a>> = HashMap::default();
    for item in answers.chunk_by(|a, b| a.item == b.item) {
        let other = item.iter().find(|answer| Some(answer.arm) == control);
        for own in item.iter().filter(|answer| Some(answer.arm) != control) {
            let pairs = arms.entry(own.arm).or_default();
            let Some(other) = other else { continue };
            let before = pairs
                .previous
                .replace([own, other])
                .filter(|[before, _]| before.item.series == own.item.series);
            let marks = [
                own.hit.zip(other.hit),
                Some((holds(own), holds(other))),
                before.map(|[a, b]| (label(a) != label(own), label(b) != label(other))),
            ];
            for (sides, mark) in pairs.slots.entry(own.slot).or_default().iter_mut().zip(marks) {
                mark.inspect(|&(own, other)| sides[2 * usize::from(own) + usize::from(other)] += 1);
            }
            if own.hit.is_some() && buys(own) && !buys(other) {
                pairs.unlocked.0 += 1;
                pairs.unlocked.1.add(own.slot, own.earnings);
            }
        }
    }
    arms
}

fn difference(
    pairs: &Pairs<'_>,
    metric: usize,
    Place { scores, margin }: Place<'_>,
) -> Result<Difference> {
    let (mut values, mut all) = (SlottedValues::default(), Sides::default());
    for (&slot, metrics) in &pairs.slots {
        for ((all, count), value) in all.iter_mut().zip(metrics[metric]).zip([0, -1, 1, 0]) {
            *all += count;
            values.add_many(slot, value, count);
        }
    }
    let (interval, windows) = values.interval(scores, scores.spread(margin, values.slots(scores))?);
    let (n, [_, fewer, more, both]) = (all.iter().sum(), all);
    Ok(Difference {
        n,
        rate: Proportion { hits: more + both, n }.rate(),
        control_rate: Proportion { hits: fewer + both, n }.rate(),
        diff: values.moments.mean(),
        diff_lo: interval.map(|interval| interval.lo),
        diff_hi: interval.map(|interval| interval.hi),
        windows,
        more,
        fewer,
        p_sign: sign_test(more, fewer),
        p_holm: 1.0,
        conclusion: Conclusion::TooFew,
    })
}
