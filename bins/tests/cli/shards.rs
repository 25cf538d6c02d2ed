//! `score --partial` and `--merge` give the table of a single run, however the rows were split.

use std::fs;

use fastrand::Rng;
use serde_json::Value;

use crate::{
    generate,
    shell::{Scratch, records, root},
};

/// The tallies of five shards, of which one is empty and one has a single row.
fn tallies(scratch: &Scratch, rng: &mut Rng, rows: &[Value], arguments: &str) -> Vec<String> {
    let mut shards = vec![Vec::new(); 5];
    for (number, row) in rows.iter().enumerate() {
        shards[if number == 0 { 1 } else { rng.usize(2..5) }].push(row.clone());
    }
    let tally = |shard: &Vec<Value>| {
        let script = format!("probity score {arguments} --partial shard.ndjson");
        scratch.write_records("shard.ndjson", shard).output(&script)
    };
    shards.iter().map(tally).collect()
}

fn assert_merges(rows: &[Value], arguments: &str) {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(81));
    scratch.write_records("all.ndjson", rows);
    let single = scratch.output(&format!("probity score {arguments} all.ndjson"));
    assert!(!single.is_empty());

    let tallies = tallies(&scratch, &mut rng, rows, arguments);
    let mut lines: Vec<_> = tallies.iter().flat_map(|tally| tally.lines()).collect();
    rng.shuffle(&mut lines);
    scratch.write("shuffled", lines.join("\n"));
    assert_eq!(scratch.output("probity score --merge shuffled"), single, "{arguments}");

    scratch.write("some", tallies[..3].concat()).write("others", tallies[3..].concat());
    let in_two_steps = "probity score --merge --partial some | probity score --merge - others";
    assert_eq!(scratch.output(in_two_steps), single, "{arguments}");
}

#[test]
fn merged_verdicts_and_calibration_are_those_of_one_run() {
    let rows = generate::resolved(&mut Rng::with_seed(82), 1500);
    for arguments in [
        "verdicts,calibration",
        "verdicts,calibration --by model,late --period quarter --bins 0.3,0.5]",
        "verdicts --cluster item --min-n 5",
    ] {
        assert_merges(&rows, arguments);
    }
}

#[test]
fn the_other_counting_reports_merge_too() {
    let read = |name: &str| {
        records(&fs::read_to_string(root().join(format!("testdata/score/{name}.ndjson"))).unwrap())
    };
    let (rows, mut merged) = (read("forecasts"), 0);
    for case in read("reports") {
        let arguments = case["arguments"].as_str().unwrap();
        let counting = ["confusion", "ranked", "intervals", "thresholds", "bands", "calibration"];
        if counting.contains(&arguments.split(' ').next().unwrap()) {
            assert_merges(&rows, arguments);
            merged += 1;
        }
    }
    assert!(merged >= 3);
}

#[test]
fn tallies_are_the_same_for_any_threads() {
    let scratch = Scratch::new();
    scratch.write_records("in.ndjson", &generate::resolved(&mut Rng::with_seed(83), 6000));
    let [one, five] = [1, 5].map(|threads| {
        let score = "probity score verdicts,calibration --by model --partial in.ndjson";
        scratch.output(&format!("{score} --threads {threads}"))
    });
    assert!(one == five && one.lines().count() > 50);
}

#[test]
fn tallies_of_the_first_format_give_their_rows_table() {
    let scratch = Scratch::new();
    let stored = scratch.output("probity score --merge testdata/files/tallies-1.ndjson");
    let reports = "verdicts,calibration,confusion,ranked,intervals";
    let fresh = scratch.output(&format!("probity score {reports} testdata/files/tallied-1.ndjson"));
    assert!(stored == fresh && stored.lines().count() > 10);
}
