//! Promotion and demotion of lessons, by evidence that may be read after every trial.

use anyhow::{Result, bail};
use foldhash::{HashSet, fast::RandomState};
use indexmap::IndexMap;

use super::trials::{Moment, Trial};
use crate::{
    figures::{
        Change,
        LessonState::{self, Adopted, Candidate, Demoted},
        Standing,
    },
    stats::Bets,
};

/// An adopted lesson is demoted when its evidence has fallen by this factor from its peak.
const FALL: f64 = 100.0;
/// JSON has no infinity.
const LARGEST_E_VALUE: f64 = 1e300;

/// The standing of each lesson, in order of first appearance. `trials` are oldest first.
pub fn standings(trials: &[Trial], alpha: f64, candidates: Option<u64>) -> Result<Vec<Standing>> {
    let mut lessons: IndexMap<&str, Vec<&Trial>, RandomState> = IndexMap::default();
    trials.iter().for_each(|trial| lessons.entry(&trial.lesson).or_default().push(trial));
    if let Some(declared) = candidates.filter(|&declared| declared < lessons.len() as u64) {
        bail!(
            "there are {} lessons, but --candidates declares {declared}; drop the flag",
            lessons.len()
        );
    }
    // The shares α/(i(i + 1)) sum to α, however many lessons come later.
    let needed = |i: u64| candidates.unwrap_or(i * (i + 1)) as f64 / alpha;
    Ok(lessons
        .into_iter()
        .zip(1..)
        .map(|((name, trials), i)| follow(name, &trials, needed(i)))
        .collect())
}

/// A lesson whose first trial is later than its last.
pub fn newest_first(trials: &[Trial]) -> Option<&str> {
    let mut spans: IndexMap<&str, [Moment; 2], RandomState> = IndexMap::default();
    for (lesson, time) in trials.iter().filter_map(|trial| Some((&trial.lesson, trial.time?))) {
        spans.entry(lesson).or_insert([time; 2])[1] = time;
    }
    spans.into_iter().find(|(_, [first, last])| first.is_after(*last)).map(|(lesson, _)| lesson)
}

fn follow(name: &str, trials: &[&Trial], e_needed: f64) -> Standing {
    let mut standing = Standing {
        lesson: name.into(),
        state: Candidate,
        n: 0,
        hits: 0,
        skipped: 0,
        e_value: 1.0,
        e_needed,
        history: Vec::new(),
    };
    // The cases that suggested a lesson cannot confirm it, wherever they stand in the file.
    let proposed = trials.iter().filter_map(|trial| trial.proposed).reduce(Moment::stricter);
    let (mut bets, mut peak, mut ids) = (Bets::default(), 0.0, HashSet::default());
    for trial in trials {
        let is_fresh =
            proposed.is_none_or(|proposed| trial.time.is_some_and(|time| time.is_after(proposed)));
        match trial
            .outcome
            .filter(|_| is_fresh && trial.id.as_ref().is_none_or(|id| ids.insert(id)))
        {
            Some((hit, base_rate)) => {
                bets.settle(hit, base_rate);
                standing.n += 1;
                standing.hits += u64::from(hit);
            }
            None => standing.skipped += 1,
        }
        let evidence = bets.log_mean();
        peak = if standing.state == Adopted { evidence.max(peak) } else { evidence };
        match standing.state {
            Adopted if evidence <= peak - FALL.ln() => {
                change(&mut standing, Demoted, "e_value fell to a hundredth of its peak");
                bets = Bets::default();
            }
            Candidate | Demoted if evidence.exp() >= e_needed => {
                change(&mut standing, Adopted, "e_value reached e_needed")
            }
            Candidate if trial.has_tool_record => {
                change(&mut standing, Adopted, "a tool record shows it")
            }
            _ => {}
        }
    }
    Standing { e_value: bets.log_mean().exp().min(LARGEST_E_VALUE), ..standing }
}

fn change(standing: &mut Standing, state: LessonState, reason: &str) {
    standing.state = state;
    standing.history.push(Change { state, n: standing.n, reason: reason.into() });
}
