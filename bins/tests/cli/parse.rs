//! Laws of `parse-verdict`.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    generate::{self, pick},
    shell::{Scratch, alike},
};

const LABELS: [&str; 5] = ["BUY", "ACCUMULATE", "HOLD", "TRIM", "SELL"];

fn parse_all(
    texts: impl IntoIterator<Item = impl AsRef<str>>,
    schema: Option<Value>,
) -> Vec<Value> {
    let scratch = Scratch::new();
    let records: Vec<_> = texts.into_iter().map(|text| json!({"text": text.as_ref()})).collect();
    let flag = schema
        .inspect(|schema| _ = scratch.write("schema.json", schema.to_string()))
        .map_or("", |_| "--schema schema.json");
    let parsed = scratch
        .write_records("in.ndjson", &records)
        .records(&format!("probity parse-verdict in.ndjson {flag}"));
    assert_eq!(parsed.len(), records.len());
    parsed
}

fn spelled(rng: &mut Rng, value: &Value) -> String {
    if rng.bool() { format!("{value:#}") } else { value.to_string() }
}

#[test]
fn valid_json_reads_as_serde_json_reads_it() {
    let mut rng = Rng::with_seed(11);
    let values: Vec<Value> = (0..3000).map(|_| generate::value(&mut rng, 3)).collect();
    let texts = values.iter().map(|value| {
        let text = spelled(&mut rng, &json!({"value": value}));
        pick(&mut rng, &["@", "```json\n@\n```", "Sure, here it is: @ Anything else?"])
            .replace('@', &text)
    });
    let parsed =
        parse_all(texts, Some(json!({"properties": {"value": {}}, "required": ["value"]})));
    parsed
        .iter()
        .zip(&values)
        .for_each(|(got, want)| assert!(alike(&got["value"], want, 0.0), "{got}"));
}

#[test]
fn a_cut_never_gives_another_label_or_number() {
    let mut rng = Rng::with_seed(12);
    let (mut cuts, mut answers) = (Vec::new(), Vec::new());
    for _ in 0..250 {
        let mut members = vec![
            ("verdict", json!(pick(&mut rng, &LABELS))),
            ("confidence", json!(f64::from(rng.u32(..1000)) / 1000.0)),
            ("amount", json!(rng.u32(..10_000_000))),
            ("analyst", json!({"verdict": pick(&mut rng, &LABELS), "amount": 7})),
            (
                "why",
                json!(format!(
                    "{}\nVerdict: SELL\n{{\"amount\": 3}} [[HOLD]]{}",
                    generate::text(&mut rng),
                    generate::text(&mut rng)
                )),
            ),
            ("more", generate::value(&mut rng, 2)),
        ];
        rng.shuffle(&mut members);
        let answer =
            Value::Object(members.into_iter().map(|(key, value)| (key.into(), value)).collect());
        let text = spelled(&mut rng, &answer);
        for end in (0..=text.len()).filter(|&end| text.is_char_boundary(end)) {
            cuts.push(text[..end].to_owned());
            answers.push(answer.clone());
        }
    }
    let mut kept = 0;
    for (got, answer) in parse_all(&cuts, None).iter().zip(&answers) {
        for field in
            ["verdict", "confidence", "amount"].into_iter().filter(|field| !got[field].is_null())
        {
            assert!(alike(&got[field], &answer[field], 0.0), "{got}");
            kept += 1;
        }
    }
    assert!(kept > cuts.len(), "what is whole before the cut is read");
}

#[test]
fn a_plain_number_reads_as_a_dressed_one_does() {
    let numbers = ["0", "1", "7", "48", "100", "101", "007", "0.5", "0.05", "0.50", "123456789012"];
    let rules = [
        json!({"type": "number"}),
        json!({"type": "integer", "maximum": 100}),
        json!({"type": "number", "minimum": 0, "maximum": 1}),
    ];
    for rule in rules {
        let texts = numbers.map(|number| [format!("n: {number}"), format!("n: **{number}**.")]);
        let parsed = parse_all(texts.as_flattened(), Some(json!({"properties": {"n": rule}})));
        assert_eq!(parsed[2]["n"], 1);
        parsed.chunks(2).for_each(|pair| assert_eq!(pair[0]["n"], pair[1]["n"], "{}", pair[0]));
    }
}

#[test]
fn a_key_is_found_whatever_it_ends_in() {
    let keys = ["VERDICT", "ｖｅｒｄｉｃｔ", "<b>verdict</b>", "verdict\u{200b}", "评级（最终）"];
    let keys = keys.into_iter().chain(["verdict_final", "Verdict REVISED", "评级最终"]);
    for got in parse_all(keys.map(|key| format!("{key}: SELL")), None) {
        assert_eq!(got["verdict"], "SELL", "{got}");
    }
}

#[test]
fn any_text_gives_a_record_whose_status_is_true() {
    let mut rng = Rng::with_seed(13);
    let pieces = [
        "verdict",
        "\"verdict\"",
        "confidence",
        "Final ",
        "评级",
        "：",
        ": ",
        "=",
        "BUY",
        "卖出",
        "not ",
        "0.8",
        "1,5",
        "万",
        "%",
        "/",
        "{",
        "}",
        "[",
        "]",
        "(",
        ")",
        "\"",
        "“",
        "'",
        "\\",
        "\n",
        " ",
        ",",
        "**",
        "# ",
        "- ",
        "|",
        "<think>",
        "</think>",
        "<verdict>",
        "</verdict>",
        "[[",
        "]]",
        "\\boxed{",
        "```",
        "【",
        "】",
        "\u{200b}",
        "//",
        "/*",
        "😀",
        "+",
    ];
    let texts: Vec<String> = (0..20_000)
        .map(|_| (0..rng.usize(..14)).map(|_| pick(&mut rng, &pieces)).collect())
        .collect();
    for got in parse_all(texts, None) {
        assert_eq!(got["verdict"].is_null(), got["parse"]["status"] == "degraded", "{got}");
        assert!(
            got["confidence"].as_f64().is_none_or(|confidence| (0.0..=1.0).contains(&confidence)),
            "{got}"
        );
    }
}

#[test]
fn labelled_answers_get_their_values() {
    let records = Scratch::new().records("probity parse-verdict testdata/answers.ndjson");
    assert!(records.len() > 400);
    for record in records {
        for (field, accepted) in record["accepted"].as_object().unwrap() {
            let fits = |value| alike(&record[field], value, 1e-12);
            assert!(accepted.as_array().unwrap().iter().any(fits), "{record}");
        }
    }
}
