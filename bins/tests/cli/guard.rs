//! `guard` against an agent that tries to overspend.

use fastrand::Rng;
use serde_json::json;

use crate::shell::{Scratch, records};

#[test]
fn guards_side_by_side_spend_the_cash_once_and_to_the_cent() {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(71));
    scratch.write(
        "account.json",
        r#"{"as_of": "2024-01-08T10:00:00Z", "cash": 30.3, "positions": {}}"#,
    );
    for guard in 0..3 {
        // Enough single cents come last to take up whatever is left.
        let order = |number| {
            let cents = if number < 40 { rng.u32(1..100) } else { 1 };
            json!({"id": format!("{guard}-{number}"), "asset": "A", "side": "buy", "quantity": cents, "price": 0.01, "type": "cash"})
        };
        scratch.write_records(&format!("orders{guard}"), &(0..140).map(order).collect::<Vec<_>>());
    }
    let guard = "probity guard --account account.json --ledger ledger --now 2024-01-08T10:00:00Z --per-minute 999";
    let approved = records(
        &scratch
            .run(&format!("for n in 0 1 2; do {guard} orders$n > out$n & done; wait; cat out?"))
            .out,
    );
    assert_eq!(approved.iter().map(|order| order["quantity"].as_u64().unwrap()).sum::<u64>(), 3030);
}
