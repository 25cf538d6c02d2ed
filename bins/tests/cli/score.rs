//! `score` against scipy and statsmodels, and against luck.

use std::fs;

use fastrand::Rng;
use probity_core::stats::{ExactSum, t_quantile};
use serde_json::{Value, json};

use crate::{
    generate::{self, normal},
    shell::{Scratch, assert_figures, records, root},
};

/// Rows that `scripts/make_score_oracle.py` wrote.
fn oracle(name: &str) -> Vec<Value> {
    records(&fs::read_to_string(root().join(format!("testdata/score/{name}.ndjson"))).unwrap())
}

#[test]
fn lifts_and_means_agree_with_scipy() {
    let (scratch, mut rows) = (Scratch::new(), oracle("rows"));
    scratch.write_records("undated.ndjson", &rows);
    assert_figures(&scratch.records("probity score undated.ndjson"), &oracle("independent"));
    rows.iter_mut().for_each(|row| row["horizon"] = json!("10d"));
    scratch.write_records("dated.ndjson", &rows);
    assert_figures(&scratch.records("probity score dated.ndjson"), &oracle("dated"));
    assert_figures(
        &scratch.records("probity score dated.ndjson --cluster item"),
        &oracle("clustered"),
    );
}

#[test]
fn calibration_agrees_with_scipy() {
    let rows = Scratch::new().records("probity score calibration testdata/score/rows.ndjson");
    assert_figures(&rows[10..], &oracle("calibration"));
}

#[test]
fn smaller_reports_agree_with_scipy_and_scoringrules() {
    for case in oracle("reports") {
        let arguments = case["arguments"].as_str().unwrap();
        let got = Scratch::new()
            .records(&format!("probity score {arguments} testdata/score/forecasts.ndjson"));
        assert_figures(&got, case["rows"].as_array().unwrap());
    }
}

#[test]
fn of_repeated_answers_the_last_counts_on_any_threads() {
    let answer = |row: usize| {
        let (arm, verdict) =
            (["old", "new"][row % 2], if row >= 59_800 && row % 2 == 1 { "A" } else { "B" });
        json!({"id": row / 2 % 100, "arm": arm, "verdict": verdict, "truth": "A"})
    };
    let scratch = Scratch::new();
    scratch.write_records("in.ndjson", &(0..60_000).map(answer).collect::<Vec<_>>());
    scratch.output("probity export in.ndjson -o in.parquet");
    for file in ["in.ndjson", "in.parquet"] {
        let rows = scratch
            .records(&format!("probity score compare --control old --key id --threads 4 {file}"));
        assert_figures(&rows[..1], &[json!({"n": 100, "more": 100, "conclusion": "MORE"})]);
    }
}

#[test]
fn student_quantiles_agree_with_scipy() {
    let want = oracle("student");
    let got: Vec<_> = want.iter().map(|row| json!({"freedom": row["freedom"], "t": t_quantile(row["freedom"].as_u64().unwrap())})).collect();
    assert_figures(&got, &want);
}

#[test]
fn exact_sums_agree_with_integers_in_any_order() {
    let mut rng = Rng::with_seed(8);
    for _ in 0..500 {
        let terms: Vec<i128> = (0..rng.usize(..30))
            .map(|_| i128::from(rng.i32(..) >> rng.u32(..31)) << rng.u32(..85))
            .collect();
        let mut halves = [ExactSum::default(), ExactSum::default()];
        terms.iter().for_each(|&term| halves[rng.usize(..2)].add(term as f64));
        let [mut sum, other] = halves;
        sum.merge(&other);
        assert_eq!(sum.value(), terms.iter().sum::<i128>() as f64);
    }
}

#[test]
fn a_margin_is_what_its_rows_give_alone() {
    let scratch = Scratch::new();
    scratch.write_records("in.ndjson", &generate::resolved(&mut Rng::with_seed(9), 2000));
    let grouped = scratch.records("probity score verdicts,calibration in.ndjson --by model,late");
    for (model, flags) in [("*", ""), ("a", "--where model=a")] {
        let margin: Vec<_> = grouped
            .iter()
            .filter(|row| row["model"] == model && row["late"] == "*")
            .cloned()
            .collect();
        assert_figures(
            &margin,
            &scratch.records(&format!("probity score verdicts,calibration in.ndjson {flags}")),
        );
    }
}

/// The shares of 200 forecasters that are called skilful: by `conclusion`, and by a Wilson bound.
///
/// Each makes a year of daily 30-day calls on a random walk. Its view drifts slowly, and is mixed
/// with this much of the coming return.
fn called_skilful(skill: f64) -> [f64; 2] {
    let (mut rng, mut rows) = (Rng::with_seed(10), String::new());
    for run in 0..200 {
        let steps: Vec<f64> = (0..366).map(|_| normal(&mut rng)).collect();
        let mut whim = normal(&mut rng);
        for day in 0..336 {
            whim = 0.95 * whim + 0.31 * normal(&mut rng);
            let change = steps[day..day + 30].iter().sum::<f64>() / 30_f64.sqrt();
            let [verdict, truth] =
                [whim + skill * change, change].map(|sign| if sign > 0.0 { "BUY" } else { "SELL" });
            let date = generate::date(day);
            rows += &format!(
                "{{\"run\":{run},\"date\":\"{date}\",\"horizon\":\"30d\",\"verdict\":\"{verdict}\",\"truth\":\"{truth}\"}}\n"
            );
        }
    }
    let cells = Scratch::new().write("in.ndjson", rows).records("probity score --by run in.ndjson");
    let totals = || cells.iter().filter(|cell| cell["verdict"] == "*" && cell["run"] != "*");
    let supported = totals().filter(|cell| cell["conclusion"] == "SUPPORTED").count();
    [
        supported,
        totals().filter(|cell| cell["hit_lo"].as_f64() > cell["base_rate"].as_f64()).count(),
    ]
    .map(|count| count as f64 / 200.0)
}

#[test]
fn luck_is_seldom_called_skill_where_wilson_often_would() {
    let [ours, wilson] = called_skilful(0.0);
    assert!(ours < 0.05 && wilson > 0.15, "{ours} against {wilson}");
}

#[test]
fn real_skill_is_found() {
    let [ours, _] = called_skilful(2.0);
    assert!(ours > 0.7, "{ours}");
}
