//! Laws of `normalize`.

use fastrand::Rng;
use serde_json::json;

use crate::{generate::pick, shell::Scratch};

#[test]
fn a_second_repair_changes_nothing() {
    #[rustfmt::skip]
    let pieces = [
        "e", "\u{301}", "\u{200b}", "\u{200d}", "\u{feff}", "\u{ad}", "ﬃ", "⻓", "⼾", "發", "ｶ", "ﾞ", "²", "½", "1",
        "，", "👩", "💻", "ی", "\u{200c}", "\u{1100}", "\u{1161}", "㎡", " ", "\u{a0}", "´",
    ];
    let mut rng = Rng::with_seed(41);
    let mut text = || (0..rng.usize(..8)).map(|_| pick(&mut rng, &pieces)).collect::<String>();
    let records: Vec<_> = (0..20_000).map(|_| json!({"text": text()})).collect();
    let scratch = Scratch::new();
    scratch.write_records("in.ndjson", &records);
    let once = scratch.records("probity normalize in.ndjson | tee once.ndjson");
    let twice = scratch.records("probity normalize once.ndjson");
    assert_eq!(twice.len(), records.len());
    assert!(once.iter().zip(&records).any(|(once, record)| once["text"] != record["text"]));
    for ((once, twice), record) in once.iter().zip(&twice).zip(&records) {
        assert_eq!(once["text"], twice["text"], "{:?}", record["text"]);
    }
}
