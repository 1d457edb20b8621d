//! Every balance and transfer as an outside observer sees them, held against what the processes record.
//!
//! Transfers of equal amounts on one channel are not told apart. Each method that returns a text says with it how the
//! cut is inconsistent.

use std::collections::BTreeMap;

use crate::model::{Id, Pid, PidSet};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ledger {
    /// By slot.
    pub accounts: Vec<Account>,
    /// All the money that exists.
    pub total: u64,
    pub has_started: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Account {
    pub process: Pid,
    pub neighbours: PidSet,
    pub is_up: bool,
    pub balance: u64,
    pub recorded: Option<u64>,
    /// By sender, the recorded state of each channel that is not empty.
    pub in_transit: BTreeMap<Pid, Vec<u64>>,
    pub is_complete: bool,
    /// Sorted: what was paid to it before its sender recorded, and is so far neither gained nor recorded in transit.
    uncounted: Vec<(Pid, u64)>,
    /// The first gain that must not be in its recorded balance.
    excess: Option<(Pid, u64)>,
}

impl Account {
    pub fn new(process: Pid, balance: u64, neighbours: &PidSet) -> Account {
        Account {
            process,
            neighbours: neighbours.clone(),
            is_up: true,
            balance,
            recorded: None,
            in_transit: BTreeMap::new(),
            is_complete: false,
            uncounted: Vec::new(),
            excess: None,
        }
    }

    pub fn credit(&mut self, from: Pid, amount: u64) {
        self.balance = self.balance.saturating_add(amount);
        if self.recorded.is_none() && !self.count(from, amount) {
            self.excess.get_or_insert((from, amount));
        }
    }

    pub fn record(&mut self, balance: u64) -> Option<String> {
        let (process, held) = (self.process, self.balance);
        match (self.recorded.replace(balance), self.excess) {
            (Some(_), _) => Some(format!("{process} records its balance a second time")),
            _ if balance != held => Some(format!("{process} records {balance}, but it has {held}")),
            (None, Some((from, amount))) => Some(format!(
                "{process}'s recorded balance has {amount} from {from} in it that {from} had not paid when it recorded"
            )),
            (None, None) => None,
        }
    }

    pub fn list(&mut self, from: Pid, amount: u64) -> Option<String> {
        self.in_transit.entry(from).or_default().push(amount);
        let flaw = match self.count(from, amount) {
            _ if self.recorded.is_none() => "it has not recorded its balance",
            _ if self.is_complete => "it had said that its channels were complete",
            false => "no such transfer crosses the cut",
            true => return None,
        };
        Some(format!("{} records {amount} from {from} as in transit, but {flaw}", self.process))
    }

    pub fn complete(&mut self) -> Option<String> {
        self.is_complete = true;
        match self.recorded {
            None => Some(format!("{} says that it is complete, but has not recorded its balance", self.process)),
            Some(_) => self.shortfall(),
        }
    }

    /// What the recorded channels into it hold together.
    pub fn sum_in_transit(&self) -> u64 {
        sum(self.in_transit.values().flatten().copied())
    }

    /// Returns whether that transfer was still to be counted.
    fn count(&mut self, from: Pid, amount: u64) -> bool {
        self.uncounted.binary_search(&(from, amount)).map(|place| self.uncounted.remove(place)).is_ok()
    }

    fn shortfall(&self) -> Option<String> {
        let (process, (from, amount)) = (self.process, self.uncounted.first().filter(|_| self.is_complete)?);
        Some(format!(
            "{from} paid {process} {amount} before it recorded, but that is in neither {process}'s recorded balance nor the channel"
        ))
    }
}

impl Ledger {
    pub fn new(accounts: Vec<Account>) -> Ledger {
        Ledger { total: sum(accounts.iter().map(|account| account.balance)), accounts, has_started: false }
    }

    pub fn find(&self, id: Id) -> Option<Pid> {
        self.accounts.iter().map(|account| account.process).find(|process| process.id() == id)
    }

    pub fn pay(&mut self, from: Pid, to: Pid, amount: u64) -> Option<String> {
        let payer = &mut self.accounts[from.slot()];
        payer.balance = payer.balance.saturating_sub(amount);
        if payer.recorded.is_some() {
            return None;
        }
        let payee = &mut self.accounts[to.slot()];
        payee.uncounted.insert(payee.uncounted.partition_point(|&other| other < (from, amount)), (from, amount));
        payee.shortfall()
    }

    /// What is recorded so far: in balances, and in channels.
    pub fn recorded(&self) -> (u64, u64) {
        let accounts = self.accounts.iter();
        (sum(accounts.clone().filter_map(|account| account.recorded)), sum(accounts.map(Account::sum_in_transit)))
    }
}

/// A program may give any amounts.
pub fn sum(amounts: impl IntoIterator<Item = u64>) -> u64 {
    amounts.into_iter().fold(0, u64::saturating_add)
}
