//! The rules that hold for every filter.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use fastrand::Rng;
use serde_json::json;

use crate::{generate, shell::Scratch};

const PER_RECORD: [&str; 4] = [
    "probity ingest",
    "probity parse-verdict",
    "probity resolve --prices prices.csv --horizon 7d",
    "probity export --to ndjson",
];
const LINE: &str = r#"{"date":"2024-01-02","asset":"A","text":"Verdict: BUY"}"#;

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("prices.csv", "date,asset,close\n2024-01-02,A,1\n2024-01-09,A,2\n");
    scratch
}

#[test]
fn other_fields_pass_byte_for_byte() {
    let (scratch, mut rng) = (scratch(), Rng::with_seed(1));
    let odd = [r#"1.10"#, r#"1E+400"#, r#""\ud83d""#, r#""\u0041""#, r#"{ "x" : [ ] }"#];
    let member = |_| {
        format!(
            r#""odd": {}, "any":{}"#,
            generate::pick(&mut rng, &odd),
            generate::value(&mut rng, 3)
        )
    };
    let members: Vec<String> = (0..500).map(member).collect();
    scratch.write(
        "in",
        members.iter().map(|member| format!("{{{member},{}\n", &LINE[1..])).collect::<String>(),
    );
    for filter in PER_RECORD {
        let out = scratch.output(&format!("{filter} < in"));
        assert_eq!(out.lines().count(), members.len());
        assert!(
            out.lines().zip(&members).all(|(line, member)| line[1..].starts_with(member)),
            "{filter}"
        );
    }
}

/// Neighbouring lines share their keys, which is what the scanner's shortcut relies on.
#[test]
fn a_line_is_a_record_exactly_when_serde_json_says_so() {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(2));
    let sound = r#"{"a":{"b":[1,{"c":2}],"d":"x"},"n":-1.5e3,"t":true,"a.e":null,"s":"q\"\n"}"#;
    let damage = |_| {
        let mut line = sound.as_bytes().to_vec();
        let (at, byte) =
            (rng.usize(..line.len()), generate::pick(&mut rng, br#"{}[]:,"\ 01aen.-"#));
        match rng.u32(..4) {
            0 => line[at] = byte,
            1 => line.insert(at, byte),
            2 => _ = line.remove(at),
            _ => {}
        }
        String::from_utf8(line).unwrap()
    };
    let lines: Vec<String> = (0..20_000).map(damage).collect();
    scratch.write("in", lines.join("\n"));
    let got =
        scratch.records("probity export in --to ndjson --columns a.b.1.c,a.d,s --rejects bad");
    let parsed =
        lines.iter().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let want: Vec<_> = parsed
        .map(|all| json!({"a.b.1.c": all["a"]["b"][1]["c"], "a.d": all["a"]["d"], "s": all["s"]}))
        .collect();
    assert!(want.len() > 5000 && want.len() < 15_000);
    crate::shell::assert_alike(&got, &want);
}

/// Python writes every Han character as an escape, and such values take a parser of their own.
#[test]
fn keys_in_any_order_and_escaped_text_read_as_serde_json_reads_them() {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(16));
    let line = |_| {
        let han: String =
            (0..rng.usize(..40)).map(|_| format!("\\u{:04x}", rng.u32(0x4e00..0x9fff))).collect();
        let flaw = generate::pick(&mut rng, &["", "", "", "\\n", "\\u4e0", "\\x", "\"", "\t"]);
        let mut members = [
            format!(r#""text": "{han}{flaw}-{han}""#),
            format!(r#""list": ["{han}", {{"k": "{han}"}}]"#),
            format!(r#""\u0069d":{}"#, rng.u32(..9)),
            format!(r#""id":{}"#, rng.u32(..9)),
        ];
        rng.shuffle(&mut members);
        format!("{{{}}}", members.join(", "))
    };
    let lines: Vec<String> = (0..4000).map(line).collect();
    scratch.write("in", lines.join("\n"));
    let want: Vec<_> = lines.iter().filter_map(|line| serde_json::from_str(line).ok()).collect();
    assert!(want.len() > 1000 && want.len() < 3000);
    for script in ["--to ndjson --columns id,text,list", "--to parquet | probity ingest"] {
        let got = scratch.records(&format!("probity export in --rejects bad {script}"));
        crate::shell::assert_alike(&got, &want);
    }
}

#[test]
fn output_is_the_same_for_any_threads_and_through_a_pipe() {
    let scratch = Scratch::new();
    scratch.write_records("in.ndjson", &generate::resolved(&mut Rng::with_seed(3), 6000));
    for filter in [
        "score verdicts,calibration --by model --period quarter",
        "score --cluster item",
        "export --to csv",
        "export --to parquet",
    ] {
        let runs =
            ["--threads 1 in.ndjson", "--threads 5 in.ndjson", "--threads 2 < <(cat in.ndjson)"];
        let sums = runs.map(|how| scratch.output(&format!("probity {filter} {how} | cksum")));
        assert!(sums.iter().all(|sum| *sum == sums[0]), "{filter}: {sums:?}");
    }
}

#[test]
fn a_slow_pipe_is_answered_line_by_line() {
    let scratch = scratch();
    for filter in PER_RECORD {
        let mut child = scratch
            .command(&format!("{filter} -q"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut input, mut output) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
        for _ in 0..3 {
            writeln!(input, "{LINE}").unwrap();
            assert!(output.next().unwrap().unwrap().contains("2024-01-02"));
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_closed_pipe_ends_a_filter_quietly() {
    let scratch = scratch();
    for filter in PER_RECORD {
        let ran = scratch.run(&format!("{filter} < <(yes '{LINE}' 2>/dev/null) | head -n 1"));
        assert_eq!((ran.status, ran.out.lines().count(), ran.err.as_str()), (0, 1, ""), "{filter}");
    }
}

#[test]
fn a_record_past_the_size_limit_is_refused_alone() {
    let scratch = Scratch::new();
    scratch.write(
        "in.ndjson",
        format!("{{\"n\":1}}\n{{\"pad\":\"{}\"}}\n{{\"n\":3}}\n[]", "x".repeat(65 << 20)),
    );
    let ran = scratch.run("probity ingest in.ndjson");
    assert_eq!((ran.status, ran.out.as_str()), (2, "{\"n\":1}\n{\"n\":3}\n"));
    assert!(
        ran.err.contains("in.ndjson:2: the record is larger than the limit of 64 MiB")
            && ran.err.contains("in.ndjson:4:")
    );
}
