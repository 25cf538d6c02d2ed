//! Parquet keeps every value, and reads the same by columns as by lines.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    generate,
    shell::{Scratch, assert_alike},
};

#[test]
fn any_records_come_back_as_they_were() {
    let scratch = Scratch::new();
    for seed in 0..120 {
        let mut rng = Rng::with_seed(seed);
        // Few records leave fields with one type each; many make them mixed.
        let records: Vec<Value> = (0..generate::pick(&mut rng, &[0, 1, 2, 3, 5, 40]))
            .map(|_| generate::object(&mut rng, 3))
            .collect();
        scratch.write_records("in.ndjson", &records);
        assert_alike(
            &scratch.records("probity export in.ndjson --to parquet | probity ingest"),
            &records,
        );
    }
}

#[track_caller]
fn assert_round_trip(records: &[Value]) {
    let script = "probity export in --to parquet | probity ingest";
    assert_alike(&Scratch::new().write_records("in", records).records(script), records);
}

#[test]
fn a_late_field_or_type_is_kept() {
    let mut records = vec![json!({"n": 1, "o": {"a": null}}); 30_000];
    records.push(json!({"n": 0.5, "o": {"b": [1]}, "late": "x"}));
    assert_round_trip(&records);
}

#[test]
fn a_record_of_very_many_fields_is_kept() {
    let records = [
        Value::Object((0..1500).map(|n| (format!("k{n}"), json!(n))).collect()),
        json!({"k1": "x"}),
    ];
    assert_round_trip(&records);
}

#[test]
fn scores_are_the_same_from_columns_as_from_lines() {
    let mut records = generate::resolved(&mut Rng::with_seed(5), 3000);
    let scratch = Scratch::new();
    for mixed in [false, true] {
        // A truth that is no list makes its column JSON text, which only lines can read.
        records[0]["truth"] = if mixed { json!("BUY") } else { json!([]) };
        scratch
            .write_records("in.ndjson", &records)
            .output("probity export in.ndjson -o in.parquet");
        for flags in [
            "verdicts,calibration --by model,late",
            "--cluster item --where model=a,null",
            "--period month",
        ] {
            let score = |file| scratch.output(&format!("probity score {flags} {file}"));
            assert_eq!(score("in.parquet"), score("in.ndjson"), "{flags}");
        }
    }
}

#[test]
fn a_damaged_file_is_an_error_and_never_a_crash() {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(6));
    for name in ["pyarrow.parquet", "calls.xlsx"] {
        let sound = std::fs::read(scratch.path("testdata/files").join(name)).unwrap();
        let mut refused = 0;
        for _ in 0..40 {
            let mut bytes = sound.clone();
            (0..6).for_each(|_| bytes[rng.usize(4..sound.len())] = rng.u8(..));
            let ran = scratch.write(name, bytes).run(&format!("probity ingest {name} > /dev/null"));
            assert!(
                ran.status == 0
                    || ran.status == 2 && ran.err.contains(name) && !ran.err.contains("panicked"),
                "{}",
                ran.err
            );
            refused += i32::from(ran.status == 2);
        }
        assert!(refused > 0);
    }
}
