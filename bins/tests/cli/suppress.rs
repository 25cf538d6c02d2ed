//! `suppress` against a reader who subtracts, and the page against one who reads its source.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::shell::Scratch;

/// Rows of a model that says UP, and is right so many times.
fn calls(model: &str, n: usize, hits: usize) -> Vec<Value> {
    let call = |row| json!({"model": model, "verdict": "UP", "truth": if row < hits { "UP" } else { "DOWN" }, "confidence": 0.7});
    (0..n).map(call).collect()
}

/// Whether a row is a linear combination of others, by Gaussian elimination.
fn is_derivable(mut known: Vec<Vec<f64>>, mut wanted: Vec<f64>) -> bool {
    while let Some(pivot) = known.pop() {
        let Some(column) = pivot.iter().position(|weight| weight.abs() > 1e-9) else { continue };
        for row in known.iter_mut().chain([&mut wanted]) {
            let factor = row[column] / pivot[column];
            row.iter_mut().zip(&pivot).for_each(|(weight, by)| *weight -= factor * by);
        }
    }
    wanted.iter().all(|weight| weight.abs() < 1e-9)
}

#[test]
fn no_small_cell_or_small_pair_can_be_derived() {
    let (mut rng, mut shown_in_all) = (Rng::with_seed(61), 0);
    for _ in 0..40 {
        let counts: Vec<u64> =
            (0..12).map(|_| if rng.bool() { rng.u64(1..5) } else { rng.u64(5..60) }).collect();
        let holds = |row: usize, column: usize| -> Vec<f64> {
            (0..12)
                .map(|cell| {
                    f64::from([cell / 4, 3].contains(&row) && [cell % 4, 4].contains(&column))
                })
                .collect()
        };
        let places: Vec<_> =
            (0..4).flat_map(|row| (0..5).map(move |column| (row, column))).collect();
        let record = |&(row, column): &(usize, usize)| {
            let level = |at: usize, total| if at == total { json!("*") } else { json!(at) };
            let n: u64 =
                holds(row, column).iter().zip(&counts).map(|(&weight, n)| weight as u64 * n).sum();
            json!({"a": level(row, 3), "b": level(column, 4), "n": n})
        };
        let (scratch, records) = (Scratch::new(), places.iter().map(record).collect::<Vec<_>>());
        let public = scratch
            .write_records("in.ndjson", &records)
            .records("probity suppress --dims a,b --count n --min-n 5 in.ndjson");
        assert!(
            public
                .iter()
                .zip(&records)
                .all(|(got, was)| got["n"].is_null() || got["n"] == was["n"])
        );
        let shown = places.iter().zip(&public).filter(|(_, record)| !record["n"].is_null());
        let known: Vec<_> = shown.map(|(&(row, column), _)| holds(row, column)).collect();
        shown_in_all += known.len();
        for (one, other) in (0..12).flat_map(|one| (0..=one).map(move |other| (one, other))) {
            for sign in [1.0, -1.0] {
                let mut wanted = vec![0.0; 12];
                (wanted[other], wanted[one]) = (sign, 1.0);
                let rows = counts[one] + if one == other { 0 } else { counts[other] };
                assert!(
                    rows >= 5 || !is_derivable(known.clone(), wanted),
                    "{counts:?}: {one}, {other}"
                );
            }
        }
    }
    assert!(shown_in_all > 40 * 8, "{shown_in_all}");
}

#[test]
fn hidden_figures_leave_no_trace_in_any_report() {
    let report = |hits: [usize; 2], flags: &str| {
        let rows = [calls("a", 200, 120), calls("b", 47, hits[0]), calls("c", 7, hits[1])].concat();
        let script = format!("probity score verdicts,calibration --by model in.ndjson {flags}");
        Scratch::new().write_records("in.ndjson", &rows).output(&script)
    };
    for format in ["html", "html --lang zh", "markdown", "json"] {
        let public = format!("| probity suppress | probity export --public --to {format}");
        assert_eq!(report([30, 2], &public), report([27, 5], &public), "{format}");
    }
    // 30 of 47 is 63.8%, and 2 of 7 is 28.6%.
    let [private, public] =
        ["| probity export --to html", "| probity suppress | probity export --to html"]
            .map(|flags| report([30, 2], flags));
    assert!(
        ["63.8%", "28.6%", "Private"]
            .iter()
            .all(|text| private.contains(text) && !public.contains(text))
    );
    assert!(public.contains("60.0%") && public.contains(">hidden<"));
}

#[test]
fn a_series_waits_for_enough_rows_and_a_failure_publishes_nothing() {
    let scratch = Scratch::new();
    scratch.write("log.ndjson", "");
    let publish = |rows: &[Value]| {
        scratch
            .write_records("in.ndjson", rows)
            .run("pipelines/publish.sh in.ndjson log.ndjson site")
            .status
    };
    let rows = [calls("a", 60, 40), calls("a", 4, 3), calls("a", 30, 11)].concat();
    assert!([60, 64, 94].iter().all(|&count| publish(&rows[..count]) == 0));
    let totals =
        scratch.records("probity export log.ndjson --to ndjson --where 'verdict=*' --columns hits");
    assert_eq!(totals, [json!({"hits": 40}), json!({"hits": null}), json!({"hits": 54})]);

    let everything = || scratch.output("cat log.ndjson site/*; ls -A . site");
    let before = everything();
    assert!(before.contains("(Release 3.)"));
    assert_eq!((publish(&rows[..80]), publish(&calls("a", 94, 55))), (2, 2));
    assert_eq!(everything(), before);
}

#[test]
fn a_log_of_the_first_format_still_protects() {
    let scratch = Scratch::new();
    let script =
        "probity score in.ndjson | probity suppress --previous testdata/files/release-log-1.ndjson";
    let release = scratch.write_records("in.ndjson", &calls("a", 64, 43)).records(script);
    assert!(release.iter().all(|row| row["hits"].is_null() && row["suppress"]["release"] == 2));
}

#[test]
fn a_perfect_group_with_small_verdicts_shows_no_base_figure() {
    // With U never missed or mistaken, the base figures would give D's hits less F's.
    let mut rows = Vec::new();
    for (model, verdict, truth, times) in [
        ("a", "D", "D", 15),
        ("a", "F", "F", 9),
        ("a", "U", "U", 40),
        ("b", "D", "D", 20),
        ("b", "F", "D", 20),
        ("b", "F", "U", 20),
        ("b", "D", "F", 20),
        ("b", "U", "F", 20),
        ("b", "U", "U", 50),
    ] {
        rows.extend(vec![json!({"model": model, "verdict": verdict, "truth": truth}); times]);
    }
    let script = "probity score --by model in.ndjson | probity suppress | probity export --to ndjson --where model=a";
    let group = Scratch::new().write_records("in.ndjson", &rows).records(script);
    assert!(
        group.iter().any(|row| row["hits"] == 40)
            && group.iter().all(|row| row["base_rate"].is_null())
    );
}

#[test]
fn a_perfect_cell_that_whole_numbers_pin_gives_no_cover() {
    // With m2's HOLD shown too, m0's last 58 SELL calls could only all be hits, which would give
    // away the difference between its first 7 BUY calls and one SELL call.
    let (scratch, series) = (Scratch::new(), Scratch::new().records("cat testdata/series.ndjson"));
    scratch.write("log.ndjson", "");
    for release in 0..3 {
        let arrived = series.iter().filter(|row| row["release"].as_u64().unwrap() <= release);
        let rows: Vec<_> = arrived
            .flat_map(|row| vec![row.clone(); row["times"].as_u64().unwrap() as usize])
            .collect();
        scratch
            .write_records("in.ndjson", &rows)
            .output("pipelines/publish.sh in.ndjson log.ndjson site --by m");
    }
    let shown = scratch.records("probity export log.ndjson --to ndjson --where suppress.release=3 --where suppress.status=partial --columns m,verdict");
    assert!(
        shown.contains(&json!({"m": "m0", "verdict": "SELL"}))
            && !shown.contains(&json!({"m": "m2", "verdict": "HOLD"}))
    );
}
