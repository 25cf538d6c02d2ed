//! Counting one group's ballots.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::{domain::Label, stats::Moments};

/// Conviction above this is a strong consensus. The slack keeps a mean of 0.7s from passing by rounding.
const STRONG: f64 = 0.7 + 1e-12;
/// A split must never look more convinced than a bare majority that is sure.
const MOST_IN_A_SPLIT: f64 = 0.45;

pub struct Ballot {
    /// Its seat or run, or else its number.
    pub voter: Box<RawValue>,
    /// `None` where the call failed, or gave no label.
    pub verdict: Option<String>,
    pub call_failed: bool,
    pub confidence: Option<f64>,
    /// Whether it states one that is no number from 0 to 1.
    pub is_confidence_unusable: bool,
    pub amount: Option<f64>,
    /// Whether each field of `--require` is filled.
    pub filled: Vec<bool>,
    pub warnings: Vec<Box<RawValue>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Consensus {
    Strong,
    Weak,
    Split,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum VoteStatus {
    Ok,
    Degraded,
}

#[derive(Serialize)]
pub struct Outcome<'a> {
    verdict: Option<&'a str>,
    confidence: Option<f64>,
    amount: Option<f64>,
    pub vote: Book<'a>,
}

#[derive(Serialize)]
pub struct Book<'a> {
    pub status: VoteStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    pub consensus: Consensus,
    conviction: f64,
    ballots: usize,
    counts: IndexMap<&'a str, usize>,
    dissent: Vec<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    warnings: Option<Vec<&'a RawValue>>,
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some(values[values.len().checked_sub(1)? / 2].midpoint(values[values.len() / 2]))
}

/// `required` names the fields of [`Ballot::filled`].
pub fn count<'a>(
    ballots: &'a [Ballot],
    required: &[String],
    carries_warnings: bool,
) -> Outcome<'a> {
    let mut camps: IndexMap<Label, (&str, Vec<&Ballot>)> = IndexMap::new();
    for (verdict, ballot) in
        ballots.iter().filter_map(|ballot| Some((ballot.verdict.as_deref()?, ballot)))
    {
        let (spelling, camp) = camps.entry(Label::new(verdict)).or_insert((verdict, Vec::new()));
        *spelling = verdict.min(spelling);
        camp.push(ballot);
    }
    let most = camps.values().map(|(_, camp)| camp.len()).max().unwrap_or(0);
    let leaders = || camps.values().filter(|(_, camp)| camp.len() == most);
    let majority = leaders().find(|_| 2 * most > ballots.len());
    let stated: Moments =
        leaders().flat_map(|(_, camp)| camp).filter_map(|ballot| ballot.confidence).collect();
    let share = most as f64 / ballots.len() as f64;
    let conviction = share * stated.mean().unwrap_or(1.0);

    let all_failed = ballots.iter().all(|ballot| ballot.call_failed);
    let (consensus, reason) = match majority {
        None if all_failed => (Consensus::Split, Some("every call failed".into())),
        None => (Consensus::Split, Some("no verdict has more than half of the ballots".into())),
        Some((_, camp)) => {
            let is_lacking =
                |&(field, _): &(usize, _)| !camp.iter().any(|ballot| ballot.filled[field]);
            let lacking: Vec<_> = required
                .iter()
                .map(String::as_str)
                .enumerate()
                .filter(is_lacking)
                .map(|(_, name)| name)
                .collect();
            let reason = (!lacking.is_empty())
                .then(|| format!("no ballot of the majority has {}", lacking.join(", ")));
            let is_unusable = camp.iter().any(|ballot| ballot.is_confidence_unusable);
            let reason =
                reason.or(is_unusable.then(|| "a confidence is no number from 0 to 1".into()));
            (
                if conviction > STRONG && reason.is_none() {
                    Consensus::Strong
                } else {
                    Consensus::Weak
                },
                reason,
            )
        }
    };
    let dissents = |ballot: &&Ballot| {
        majority
            .zip(ballot.verdict.as_ref())
            .is_some_and(|((winner, _), own)| Label::new(own) != Label::new(winner))
    };
    Outcome {
        verdict: majority.map(|(spelling, _)| *spelling),
        confidence: (most > 0).then_some(share),
        amount: majority
            .and_then(|(_, camp)| median(camp.iter().filter_map(|ballot| ballot.amount).collect())),
        vote: Book {
            status: if all_failed { VoteStatus::Degraded } else { VoteStatus::Ok },
            reason,
            consensus,
            conviction: if majority.is_some() {
                conviction
            } else {
                conviction.min(MOST_IN_A_SPLIT)
            },
            ballots: ballots.len(),
            counts: camps.values().map(|(spelling, camp)| (*spelling, camp.len())).collect(),
            dissent: ballots.iter().filter(dissents).map(|ballot| &*ballot.voter).collect(),
            warnings: carries_warnings.then(|| {
                ballots
                    .iter()
                    .flat_map(|ballot| &ballot.warnings)
                    .map(|warning| &**warning)
                    .collect()
            }),
        },
    }
}
