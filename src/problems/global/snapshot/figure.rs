//! The recorded money, added up beside the money as it stands.

use itertools::Itertools;

use super::ledger::{Account, Ledger, sum};
use crate::model::{Figure, FigureBody, GridCell, GridRow, RowLabel, Tone};

pub fn of(ledger: &Ledger) -> Figure {
    let cell = |text: String, tone, is_final| GridCell { text, tone, is_final };
    let row = |account: &Account| GridRow {
        label: RowLabel::Process(account.process),
        cells: vec![
            cell(account.balance.to_string(), Tone::Faint, false),
            cell(account.recorded.iter().join(""), Tone::Plain, account.recorded.is_some()),
            cell(channels(account), Tone::Plain, account.is_complete),
        ],
    };
    let (now, (balances, channels)) = (sum(ledger.accounts.iter().map(|account| account.balance)), ledger.recorded());
    let sums = [(now, Tone::Faint), (balances, Tone::Plain), (channels, Tone::Plain)];
    let sums = sums.map(|(sum, tone)| cell(sum.to_string(), tone, false));
    let rows =
        ledger.accounts.iter().map(row).chain([GridRow { label: RowLabel::Text("sum".into()), cells: sums.into() }]);
    let headings = ["now", "recorded", "on its way"].map(String::from).into();
    Figure {
        title: "Snapshot".into(),
        body: FigureBody::Grid { headings, rows: rows.collect() },
        caption: Some(caption(ledger)),
    }
}

/// As in "10+5 from p2".
pub fn channels(account: &Account) -> String {
    let lists = account.in_transit.iter().map(|(from, amounts)| format!("{} from {from}", amounts.iter().join("+")));
    if account.is_complete && account.in_transit.is_empty() { "0".into() } else { lists.format(", ").to_string() }
}

pub fn caption(ledger: &Ledger) -> (String, Tone) {
    let (total, (balances, channels)) = (ledger.total, ledger.recorded());
    match sum([balances, channels]) {
        _ if !ledger.has_started => (format!("There is {total} in all, and nothing is recorded yet."), Tone::Faint),
        found if ledger.accounts.iter().any(|account| !account.is_complete) => {
            (format!("So far the snapshot has {balances} + {channels} = {found}, of {total}."), Tone::Plain)
        }
        found if found == total => {
            (format!("The snapshot has {balances} + {channels} = {total}: all the money."), Tone::Good)
        }
        found => (format!("The snapshot has {balances} + {channels} = {found}, but there is {total}."), Tone::Bad),
    }
}
