//! `gate lessons` against luck, and in any format.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::shell::Scratch;

fn trials(lessons: usize, each: usize, chance: f64) -> Scratch {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(51));
    let trial =
        |number| json!({"lesson": number % lessons, "hit": rng.f64() < chance, "base_rate": 0.5});
    scratch.write_records("trials.ndjson", &(0..lessons * each).map(trial).collect::<Vec<_>>());
    scratch
}

/// The share of 400 lessons that are ever adopted, each at an α of about 1/400.
fn adopted(each: usize, chance: f64) -> f64 {
    let standings = trials(400, each, chance)
        .records("probity gate lessons trials.ndjson --candidates 400 --alpha 0.99");
    let reached = |standing: &&Value| standing["history"] != json!([]);
    standings.iter().filter(reached).count() as f64 / 400.0
}

#[test]
fn worthless_lessons_are_rarely_adopted_and_true_ones_are() {
    assert!(adopted(300, 0.5) <= 0.01);
    assert!(adopted(300, 0.7) >= 0.99);
}

#[test]
fn trials_keep_their_order_in_any_format_and_on_any_threads() {
    let scratch = trials(3, 20_000, 0.52);
    let want = scratch.output("probity gate lessons trials.ndjson --threads 1");
    assert!(want.contains("adopted"));
    for format in ["ndjson", "json", "csv", "parquet"] {
        let script = format!(
            "probity export trials.ndjson -o t.{format} && probity gate lessons t.{format} --threads 4"
        );
        assert_eq!(scratch.output(&script), want, "{format}");
    }
}
