//! Laws of `ground`.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{generate::pick, shell::Scratch};

#[rustfmt::skip]
const WORDS: [&str; 24] = [
    "proﬁt", "İstanbul", "oﬃce", "demand", "**exports**", "<b>prices</b>", "R&amp;D", "café", "cafe\u{301}s",
    "ＦＵＬＬ", "didn’t", "1,200", "4.5%", "30㎡", "divi-\ndend", "收入", "增⻓", "用⼾", "發展", "😀", "𠮷野家",
    "zero\u{200b}width", "quarter[12]", "factory",
];

/// A numbered sentence, so that no two are alike.
fn sentence(rng: &mut Rng, number: usize) -> String {
    let word = |rng: &mut Rng| [pick(rng, &WORDS), pick(rng, &[" ", " ", ", ", "\r\n"])].concat();
    format!("Item {number} {}ends", (0..rng.usize(4..12)).map(|_| word(rng)).collect::<String>())
}

/// The text of each span, which must be the same by code points and by bytes.
fn slices(source: &str, spans: &Value) -> Vec<String> {
    let slice = |span: &Value| {
        let at = |name: &str| span[name].as_u64().unwrap() as usize;
        let text: String = source.chars().take(at("end")).skip(at("start")).collect();
        assert_eq!(text, source[at("byte_start")..at("byte_end")]);
        let before = &source[..at("byte_start")];
        assert_eq!(at("line"), 1 + before.matches('\n').count());
        assert_eq!(at("page"), 1 + before.matches('\u{c}').count());
        text
    };
    spans.as_array().into_iter().flatten().map(slice).collect()
}

#[test]
fn spans_slice_the_original_to_the_reported_quote() {
    let mut rng = Rng::with_seed(31);
    let claim = |_| {
        let sentences: Vec<_> = (0..6).map(|number| sentence(&mut rng, number)).collect();
        let source = sentences.join(pick(&mut rng, &[". ", "。", ".\n\n", ".\u{c}"]));
        let at = rng.usize(..4);
        let (quote, honest) = match rng.usize(..5) {
            0 => (sentences[at].clone(), true),
            1 => (sentences[at].replace('ﬁ', "fi").replace("**", "").replace("\r\n", " "), true),
            2 => (sentences[at].replace('⻓', "长").replace("didn’t", "did not"), true),
            3 => (format!("{} ... {}", sentences[at], sentences[at + 2]), true),
            _ => (sentences[at].replacen(&at.to_string(), "77", 1), false),
        };
        json!({"source": source, "quote": quote, "honest": honest})
    };
    let claims: Vec<_> = (0..1500).map(claim).collect();
    let scratch = Scratch::new();
    let grounded = scratch
        .write_records("claims.ndjson", &claims)
        .records("probity ground --source source claims.ndjson");
    assert_eq!(grounded.len(), claims.len());
    for record in grounded {
        let ground = &record["ground"];
        assert_eq!(ground["grounded"], record["honest"], "{record}");
        let text = slices(record["source"].as_str().unwrap(), &ground["spans"]).join(" … ");
        let reported = if record["honest"] == true { &record["quote"] } else { &ground["passage"] };
        assert_eq!(reported.as_str().unwrap_or_default(), text, "{record}");
    }
}

#[test]
fn labelled_quotes_get_their_status() {
    let records = Scratch::new().records("probity ground --source source testdata/quotes.ndjson");
    assert!(records.len() >= 50);
    for record in records {
        let field = if record["expected"].is_boolean() { "grounded" } else { "status" };
        assert_eq!(record["ground"][field], record["expected"], "{record}");
    }
}
