//! The faults that last: who is down, which links are cut, who omits what, and who is a traitor.

use std::fmt;

use crate::engine::Strategy;
use crate::model::{Mask, Pid, Swap};

/// Why a message never arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Dropped,
    ByChance,
    RecipientDown,
    SenderCrashed,
    Cut,
    OmittedBySender,
    OmittedByRecipient,
    Withheld,
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Loss::Dropped => "it was dropped",
            Loss::ByChance => "the network lost it",
            Loss::RecipientDown => "its recipient was down",
            Loss::SenderCrashed => "its sender crashed while sending",
            Loss::Cut => "the link was cut",
            Loss::OmittedBySender => "its sender omitted it",
            Loss::OmittedByRecipient => "its recipient omitted it",
            Loss::Withheld => "a traitor kept it back",
        })
    }
}

/// The peers to and from which a process silently loses messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Omission {
    pub to: Mask,
    pub from: Mask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HealthChange {
    Crash(Pid),
    Recover(Pid),
    Cut(Pid, Pid),
    Heal,
    Omit(Pid, Omission),
    Betray(Pid, Strategy),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Health {
    down: Mask,
    /// By slot, those that a process cannot reach.
    cuts: Vec<Mask>,
    omissions: Vec<Omission>,
    strategies: Vec<Option<Strategy>>,
}

impl Health {
    pub fn new(processes: usize, down: Mask) -> Health {
        Health {
            down,
            cuts: vec![Mask::default(); processes],
            omissions: vec![Omission::default(); processes],
            strategies: vec![None; processes],
        }
    }

    #[inline]
    pub fn is_up(&self, process: Pid) -> bool {
        !self.down.contains(process)
    }

    #[inline]
    pub fn is_cut(&self, from: Pid, to: Pid) -> bool {
        self.cuts[from.slot()].contains(to)
    }

    pub fn has_cuts(&self) -> bool {
        self.cuts.iter().any(|cut| !cut.is_empty())
    }

    /// `None` unless it is a traitor.
    #[inline]
    pub fn strategy(&self, process: Pid) -> Option<Strategy> {
        self.strategies[process.slot()]
    }

    pub fn omits(&self, process: Pid) -> bool {
        self.omissions[process.slot()] != Omission::default()
    }

    #[inline]
    pub fn loss_on_sending(&self, from: Pid, to: Pid) -> Option<Loss> {
        self.omissions[from.slot()].to.contains(to).then_some(Loss::OmittedBySender)
    }

    #[inline(always)]
    pub fn loss_on_arrival(&self, from: Pid, to: Pid) -> Option<Loss> {
        if self.is_cut(from, to) {
            Some(Loss::Cut)
        } else if !self.is_up(to) {
            Some(Loss::RecipientDown)
        } else {
            self.omissions[to.slot()].from.contains(from).then_some(Loss::OmittedByRecipient)
        }
    }

    pub fn under(&self, swap: Swap) -> Health {
        let omission = |one: &Omission| Omission { to: swap.of_mask(one.to), from: swap.of_mask(one.from) };
        let mut image = Health {
            down: swap.of_mask(self.down),
            cuts: self.cuts.iter().map(|&cut| swap.of_mask(cut)).collect(),
            omissions: self.omissions.iter().map(omission).collect(),
            strategies: self.strategies.clone(),
        };
        let (one, other) = (swap.0.slot(), swap.1.slot());
        image.cuts.swap(one, other);
        image.omissions.swap(one, other);
        image.strategies.swap(one, other);
        image
    }

    pub fn apply(&mut self, change: HealthChange) {
        match change {
            HealthChange::Crash(process) => self.down.insert(process),
            HealthChange::Recover(process) => self.down.remove(process),
            HealthChange::Cut(from, to) => self.cuts[from.slot()].insert(to),
            HealthChange::Heal => self.cuts.fill(Mask::default()),
            HealthChange::Omit(process, omission) => self.omissions[process.slot()] = omission,
            HealthChange::Betray(process, strategy) => self.strategies[process.slot()] = Some(strategy),
        }
    }
}
