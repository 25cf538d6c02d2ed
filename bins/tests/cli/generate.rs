//! Random input for the tests of laws.

use fastrand::Rng;
use serde_json::{Value, json};

const PIECES: [&str; 22] = [
    "a", "Zed", " ", ",", ";", "\"", "'", "\\", "\n", "\t", "{", "}", "[", ":", "|", "/", "~",
    "茅台", "，", "é", "😀", "1",
];

pub fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

/// Text that is full of characters with a meaning in JSON, CSV or Markdown.
pub fn text(rng: &mut Rng) -> String {
    (0..rng.usize(..7)).map(|_| pick(rng, &PIECES)).collect()
}

/// Any JSON value. Keys come from a few, so that records share some.
pub fn value(rng: &mut Rng, depth: u32) -> Value {
    match rng.u32(..if depth == 0 { 6 } else { 9 }) {
        0 => Value::Null,
        1 => json!(rng.bool()),
        2 => json!(rng.i64(..) >> rng.u32(..64)),
        3 => json!(f64::from(rng.i32(-99_999..99_999)) / 1000.0),
        4 | 5 => json!(text(rng)),
        6 => (0..rng.usize(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => object(rng, depth - 1),
    }
}

pub fn object(rng: &mut Rng, depth: u32) -> Value {
    let keys = ["a", "b", "a/b", "a.b", "*", "名", "_absent", "", "~0"];
    Value::Object(
        (0..rng.usize(..5)).map(|_| (pick(rng, &keys).into(), value(rng, depth))).collect(),
    )
}

/// A day of 2024 and later, in a calendar whose months all have 28 days.
pub fn date(offset: usize) -> String {
    format!("{}-{:02}-{:02}", 2024 + offset / 336, offset / 28 % 12 + 1, offset % 28 + 1)
}

/// Roughly normal, with mean 0 and variance 1.
pub fn normal(rng: &mut Rng) -> f64 {
    (0..12).map(|_| rng.f64()).sum::<f64>() - 6.0
}

/// Resolved verdicts with every field that `score` reads, some of them spoiled.
pub fn resolved(rng: &mut Rng, count: usize) -> Vec<Value> {
    let row = |_| {
        let change = normal(rng) / 20.0;
        let truth = match (change > 0.0, change.abs() < 0.02) {
            (true, flat) => &["BUY", "HOLD"][..1 + usize::from(flat)],
            (false, flat) => &["SELL", "HOLD"][..1 + usize::from(flat)],
        };
        json!({
            "date": date(rng.usize(..300)),
            "model": pick(rng, &[Some("a"), Some("b"), Some("青云"), None]),
            "item": rng.u32(..500),
            "horizon": pick(rng, &["7d", "30d"]),
            "verdict": pick(rng, &[Some("BUY"), Some("buy "), Some("HOLD"), Some("SELL"), None]),
            "confidence": f64::from(rng.u32(..110)) / 100.0,
            "truth": (rng.u32(..20) > 0).then_some(truth),
            "excess": change,
            "pnl": rng.bool().then_some(change * 300.0),
            "amount": 300,
            "forced": rng.u32(..9) == 0,
            "late": rng.bool(),
            "parse": rng.bool().then(|| json!({"status": "ok"})),
            "resolve": {"status": pick(rng, &["ok", "ok", "ok", "skipped"])},
        })
    };
    (0..count).map(row).collect()
}
