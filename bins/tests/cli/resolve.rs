//! `resolve` against a plain reading of its rules, on prices with gaps.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    generate,
    shell::{Scratch, assert_figures},
};

const GAP: usize = 5;
const DAYS: usize = 59;

/// January and February 2023, and on into March.
fn date(day: usize) -> String {
    let (month, first) =
        [(3, 59), (2, 31), (1, 0)].into_iter().find(|&(_, first)| day >= first).unwrap();
    format!("2023-{month:02}-{:02}", day - first + 1)
}

/// The return, or the reason that there is none, by looking at each day in turn.
fn by_hand(
    closes: &[Option<f64>],
    newest: usize,
    day: usize,
    horizon: usize,
    next: bool,
) -> Result<f64, &'static str> {
    let priced = || (0..DAYS).filter(|&day| closes[day].is_some());
    priced().find(|&first| first <= day).ok_or("no_prices")?;
    let later = priced().find(|&later| later > day);
    if !next && closes[day].is_none() && later.is_some() {
        return Err("market_closed");
    }
    let start = if next { later.unwrap_or(day) } else { day };
    let end = start + horizon;
    if priced().all(|day| day < end) {
        return Err(if newest <= end + GAP { "immature" } else { "stale_price" });
    }
    let exit = priced().rfind(|&day| day <= end).unwrap();
    if exit == start || end - exit > GAP || start - day > GAP {
        return Err("stale_price");
    }
    let (entry, exit) = (closes[start].unwrap(), closes[exit].unwrap());
    if entry <= 0.0 || exit < 0.0 { Err("bad_price") } else { Ok(exit / entry - 1.0) }
}

#[test]
fn every_window_follows_the_rules() {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(7));
    let mut history = |_| {
        let (density, delisted) = (rng.u32(2..10), rng.usize(30..80));
        (0..DAYS)
            .map(|day| {
                (rng.u32(..10) < density && day < delisted).then(|| f64::from(rng.i32(-1..30)))
            })
            .collect()
    };
    let assets: Vec<Vec<Option<f64>>> = (0..25).map(&mut history).collect();
    let newest = (0..DAYS).rfind(|&day| assets.iter().any(|closes| closes[day].is_some())).unwrap();
    let calls = || (0..assets.len()).flat_map(|asset| (0..DAYS).map(move |day| (asset, day)));
    let mut prices: Vec<_> = calls().map(|(asset, day)| json!({"Date": date(day), "Ticker": format!("a{asset}"), "Close": assets[asset][day]})).collect();
    rng.shuffle(&mut prices);
    let verdicts: Vec<_> = calls()
        .map(|(asset, day)| json!({"date": date(day), "asset": format!("A{asset}")}))
        .collect();
    scratch.write_records("prices.ndjson", &prices).write_records("calls.ndjson", &verdicts);
    for entry in ["close", "next"] {
        let mut got = scratch.records(&format!(
            "probity resolve calls.ndjson --prices prices.ndjson --horizon 9d,1d --entry {entry}"
        ));
        got.iter_mut().for_each(|row| row["reason"] = row["resolve"]["reason"].take());
        let outcome = |(asset, day): (usize, usize)| {
            [9, 1].map(|horizon| by_hand(&assets[asset], newest, day, horizon, entry == "next"))
        };
        let want: Vec<Value> = calls()
            .flat_map(outcome)
            .map(|outcome| json!({"return": outcome.ok(), "reason": outcome.err()}))
            .collect();
        assert_figures(&got, &want);
    }
}

#[test]
fn closes_are_found_across_gaps_of_any_length() {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(14));
    let (mut prices, mut calls, mut want) = (Vec::new(), Vec::new(), Vec::new());
    for asset in 0..40 {
        let longest = [3, 40, 200, 3000][asset % 4];
        let mut days = vec![0];
        (0..12).for_each(|last| days.push(days[last] + rng.usize(1..longest)));
        let close = |&day| json!({"date": generate::date(day), "asset": asset, "close": day + 1});
        prices.extend(days.iter().map(close));
        for day in days.iter().flat_map(|&day| [day.saturating_sub(1), day, day + 1]) {
            calls.push(json!({"date": generate::date(day), "asset": asset}));
            want.push(json!({"entry": days.iter().find(|&&next| next > day).map(|next| next + 1)}));
        }
    }
    scratch.write_records("prices.ndjson", &prices).write_records("calls.ndjson", &calls);
    let got = scratch
        .records("probity resolve calls.ndjson --prices prices.ndjson --horizon 1d --entry next");
    assert_figures(&Vec::from_iter(got.iter().map(|row| row["resolve"].clone())), &want);
}
