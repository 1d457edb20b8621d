//! The judge of a snapshot.

use itertools::Itertools;

use super::ledger::Ledger;
use super::{AMOUNT, COMPLETE, CONSISTENT_CUT, CREDIT, Input, RECORD, TERMINATION, TRANSFER, asked, figure, money};
use crate::model::words::Mistake;
use crate::model::*;

impl Ledger {
    fn invoke(&mut self, process: Pid, input: Input) -> Option<String> {
        self.has_started |= matches!(input, Input::Start);
        let Input::Transfer { to, amount } = input else { return None };
        self.pay(process, self.find(to)?, amount)
    }

    fn hear(&mut self, process: Pid, Output { kind, value }: &Output) -> Option<String> {
        let (slot, malformed) =
            (process.slot(), |form| format!("{process} gives `{kind}` as {value}, and not as {form}"));
        if **kind == COMPLETE {
            return self.accounts[slot].complete();
        }
        if **kind == RECORD {
            self.has_started = true;
            let Some(balance) = money(value) else { return Some(malformed("a whole number")) };
            return self.accounts[slot].record(balance);
        }
        let Some((from, amount)) = self.transfer_in(value) else {
            return Some(malformed("a sender's id under `from` and a whole number under `amount`"));
        };
        if **kind == CREDIT {
            self.accounts[slot].credit(from, amount);
            return None;
        }
        self.accounts[slot].list(from, amount)
    }

    fn transfer_in(&self, value: &Datum) -> Option<(Pid, u64)> {
        let from = Id(money(value.field("from")?)?.try_into().ok()?);
        Some((self.find(from)?, money(value.field(AMOUNT.name)?)?))
    }

    fn incomplete(&self) -> impl Iterator<Item = Pid> {
        let late = self.accounts.iter().filter(|account| self.has_started && account.is_up && !account.is_complete);
        late.map(|account| account.process)
    }
}

impl Judge for Ledger {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        let account = match fact {
            Fact::Invoked { process, invocation, .. } => self.invoke(*process, invocation.clone().into()),
            Fact::Output { process, output } => self.hear(*process, output),
            Fact::Crashed(process) | Fact::Recovered(process) => {
                self.accounts[process.slot()].is_up = matches!(fact, Fact::Recovered(_));
                None
            }
            _ => None,
        };
        violations.extend(account.map(|account| CONSISTENT_CUT.violation(account)));
    }

    fn debts(&self) -> Vec<Violation> {
        let late: PidSet = self.incomplete().collect();
        Vec::from_iter(
            (!late.is_empty()).then(|| TERMINATION.violation(format!("the snapshot is incomplete at {late}"))),
        )
    }

    fn is_owed(&self) -> bool {
        self.incomplete().next().is_some()
    }

    fn is_ready(&self, process: Pid, operation: &Operation) -> bool {
        *operation != TRANSFER || self.accounts[process.slot()].balance > 0
    }

    fn refusal(&self, process: Pid, invocation: &Invocation, _: u64) -> Option<Mistake> {
        let (balance, amount) = (self.accounts[process.slot()].balance, asked(invocation));
        let remedy = "pay no more than it has, or give it a larger `input`";
        (amount > balance).then(|| Mistake::new(format!("{process} has {balance}, and cannot pay {amount}"), remedy))
    }
}

impl Results for Ledger {
    fn fields(&self, process: Pid) -> Vec<(&'static str, Datum)> {
        let (account, number) = (&self.accounts[process.slot()], |sum: &u64| Datum::number(*sum as f64));
        let channel = |from| (from, Datum::list(account.in_transit.get(&from).into_iter().flatten().map(number)));
        let snapshot = |balance| {
            let channels = Datum::record(account.neighbours.iter().map(channel));
            ("snapshot", Datum::record([("balance", number(balance)), ("channels", channels)]))
        };
        account.recorded.iter().map(snapshot).collect()
    }

    fn absence(&self, process: &str, field: &str) -> Option<String> {
        words::same(field, "snapshot").then(|| format!("{process} has not recorded"))
    }

    fn columns(&self, process: Pid) -> Vec<(&'static str, String)> {
        let account = &self.accounts[process.slot()];
        vec![("recorded", account.recorded.iter().join("")), ("in transit", figure::channels(account))]
    }

    fn captions(&self, process: Pid, _: Option<&str>) -> Vec<String> {
        let account = &self.accounts[process.slot()];
        let has = account.balance;
        match account.recorded {
            None => vec![format!("balance {has}"), has.to_string()],
            Some(recorded) => vec![format!("balance {has}, recorded {recorded}"), format!("{has} ■{recorded}")],
        }
    }

    fn figure(&self, _: &Scene) -> Option<Figure> {
        Some(figure::of(self))
    }

    fn summary(&self, _: &Ending) -> Option<(&'static str, String)> {
        let (balances, channels) = self.recorded();
        Some((
            "recorded",
            format!("{balances} in balances and {channels} in transit, of the {} that exist", self.total),
        ))
    }

    fn conclusion(&self) -> Option<String> {
        self.has_started.then(|| figure::caption(self).0)
    }
}
