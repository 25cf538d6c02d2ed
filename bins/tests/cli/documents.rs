//! From a PDF or a picture to a grounded quote with its page.

use serde_json::json;

use crate::shell::{Scratch, assert_figures};

fn page_of(file: &str, quote: &str) -> serde_json::Value {
    let script = format!(
        "probity ingest testdata/files/{file} > docs.ndjson && probity ground --docs docs.ndjson quotes.ndjson"
    );
    let found =
        Scratch::new().write_records("quotes.ndjson", &[json!({"quote": quote})]).records(&script);
    assert_figures(&[found[0]["ground"].clone()], &[json!({"grounded": true, "occurrences": 1})]);
    found[0]["ground"]["spans"][0]["page"].clone()
}

#[test]
#[ignore = "needs poppler and tesseract with Chinese"]
fn a_chinese_pdf_gives_the_page_of_a_text_layer_and_of_a_scan() {
    assert_eq!(page_of("report.pdf", "全年营业收入同比增长12.5%"), 2);
    assert_eq!(page_of("report.pdf", "管理层预计下半年毛利率将会回升"), 3);
    assert!(
        Scratch::new().output("probity ingest testdata/files/report.pdf").contains(r"10-\n15%")
    );
}

#[test]
#[ignore = "needs tesseract"]
fn a_line_on_the_seam_of_a_long_screenshot_is_read_once() {
    assert_eq!(page_of("screenshot.png", "The second message lies across the seam"), 1);
    assert_eq!(page_of("screenshot.png", "The last message ends the chat"), 1);
}

#[test]
fn a_missing_program_is_named_and_gives_no_text() {
    let script = r#"PATH=$(dirname "$(command -v probity)") probity ingest testdata/files/{report.pdf,screenshot.png}"#;
    let records = Scratch::new().records(script);
    for (record, program) in records.iter().zip(["pdftotext", "tesseract"]) {
        assert!(
            record["text"].is_null()
                && record["ingest"]["reason"].as_str().unwrap().contains(program)
        );
    }
    assert_eq!(records.len(), 2);
}
