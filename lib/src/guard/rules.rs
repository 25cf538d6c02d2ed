//! The rules that an order must pass.

use anyhow::{Context, Result, ensure};
use bigdecimal::BigDecimal;
use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use super::{
    account::Account,
    ledger::{Approval, Entry},
    order::{Event, Order, Side, decimal},
};
use crate::records::json::Json;

const MINUTE: SignedDuration = SignedDuration::from_secs(60);

pub struct Limits {
    pub max_age: SignedDuration,
    pub fee_bps: BigDecimal,
    pub per_minute: usize,
}

/// The entry for one of the broker's events, or the reason for refusing it.
pub fn event(record: Json<'_>, approvals: &HashMap<String, Approval>) -> Result<Entry> {
    let (id, event) = Event::read(record)?;
    let approval = approvals.get(&id).context("no order with this id was approved")?;
    let is_whole = record
        .get("quantity")
        .is_none_or(|quantity| decimal(&quantity.shown()).as_ref() == Some(&approval.quantity));
    ensure!(is_whole, "its quantity is not the order's, and part of an order cannot be recorded");
    Ok(Entry::Event { id, event })
}

impl Limits {
    pub fn cost(&self, order: &Order) -> BigDecimal {
        let basis_point = BigDecimal::new(1.into(), 4);
        (&order.quantity * &order.price * (BigDecimal::from(1) + &self.fee_bps * basis_point))
            .normalized()
    }

    /// Fails with the reason for refusing the order.
    pub fn check(
        &self,
        order: &Order,
        account: &Account,
        approvals: &HashMap<String, Approval>,
        now: Timestamp,
    ) -> Result<()> {
        let age = now.duration_since(account.as_of);
        ensure!(age <= self.max_age, "stale: the account is as of {}", account.as_of);
        ensure!(
            age >= -MINUTE,
            "stale: the account is as of {}, which is in the future",
            account.as_of
        );
        ensure!(!approvals.contains_key(&order.id), "repeat: this id was approved before");
        let recent =
            approvals.values().filter(|approval| now.duration_since(approval.at) < MINUTE).count();
        ensure!(recent < self.per_minute, "rate: {recent} orders were approved in the last minute");

        // A fill is in the snapshot only if that was taken after it, also by a clock that runs fast.
        let skew = if age.is_negative() { MINUTE } else { SignedDuration::ZERO };
        let is_open = |approval: &&Approval| {
            // A snapshot that lay in the future at the approval shows how fast its clock runs.
            let lead =
                approval.as_of.map_or(skew, |as_of| approval.at.duration_until(as_of).max(skew));
            approval.outcome.is_none_or(|(event, at)| {
                event == Event::Filled && at.duration_until(account.as_of) <= lead
            })
        };
        let of_side = |side| approvals.values().filter(move |approval| approval.side == side);
        if order.side == Side::Buy {
            let held: BigDecimal = of_side(Side::Buy).filter(is_open).map(|buy| &buy.cost).sum();
            let (cost, free) = (self.cost(order), (&account.cash - held).normalized());
            ensure!(
                cost <= free,
                "cash: it costs {}, and {} is free",
                cost.to_plain_string(),
                free.to_plain_string()
            );
            return Ok(());
        }
        let of_asset = |side| of_side(side).filter(|approval| approval.asset == order.asset);
        let filled_at = |approval: &Approval| {
            approval.outcome.filter(|&(event, _)| event == Event::Filled).map(|(_, at)| at)
        };
        let day = |time| account.offset.to_datetime(time).date();
        ensure!(
            of_asset(Side::Buy).filter_map(filled_at).all(|at| day(at) < day(now)),
            "cash trades only: it was bought today"
        );

        let sum = |side, counts: &dyn Fn(&&Approval) -> bool| {
            of_asset(side).filter(counts).map(|approval| &approval.quantity).sum::<BigDecimal>()
        };
        let at_broker = account.positions.get(&order.asset).cloned().unwrap_or_default()
            - sum(Side::Sell, &is_open);
        let in_ledger = sum(Side::Buy, &|buy| filled_at(buy).is_some())
            - sum(Side::Sell, &|sale| sale.outcome.is_none() || filled_at(sale).is_some());
        let free = at_broker.min(in_ledger);
        ensure!(order.quantity <= free, "no naked sale: {} may be sold", free.to_plain_string());
        Ok(())
    }
}
