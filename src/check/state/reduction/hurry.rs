//! Leaves out schedules that differ only in what no process can tell.
//!
//! An obsolete or independent message is delivered at once, rather than at every moment at which it could be. Where the algorithm itself names obsolete ones, a
//! traitor also decides what a message says only as it arrives, and which ones to withhold only as a later one arrives, or when nothing else is in flight.

use std::iter::repeat_n;

use crate::check::state::choice::{Choice, Injection};
use crate::check::state::store::Store;
use crate::check::state::tables::{Link, Tables};
use crate::check::state::world::{Position, SearchWorld};
use crate::engine::untimed::World;
use crate::lesson::{Fault, Reduction};
use crate::model::{TimerKind, Timing};

impl Tables {
    /// Not if anything but the algorithm can tell when a message arrived.
    pub fn hurries(&self) -> bool {
        (self.reduction != Reduction::Off || self.interner.knows_obsolescence())
            && !(self.has_assertions || self.shows_internals || self.tracks_causality)
    }
}

impl<S: Store> SearchWorld<S> {
    /// If a choice delivers an obsolete or independent message, leaves only that one. All the others are still open after it.
    #[inline(never)]
    pub fn hurry(&mut self, choices: &mut Vec<Choice>) {
        let deliveries =
            || choices.iter().filter_map(|&choice| if let Choice::Deliver(at) = choice { Some(at) } else { None });
        let obsolete = deliveries().find(|&position| self.is_obsolete(position));
        if let Some(only) = obsolete.or_else(|| self.first_independent(deliveries())) {
            choices.clear();
            choices.push(Choice::Deliver(only));
        }
    }

    fn is_obsolete(&mut self, position: Position) -> bool {
        let (Link { from, to, .. }, body, budget) =
            (position.link, self.item(position).body, self.environment().budget);
        let machine = self.store.get(self.store.tables().machine_field(to));
        // The state of a process that is down may have been forgotten.
        if !self.health().is_up(to) {
            return false;
        }
        // A lie could make it matter, and while it is in flight a time-out can be early.
        let may_matter = budget.allows(Fault::Traitors)
            || budget.allows(Fault::EarlyTimeouts)
            || self.health().strategy(from).is_some()
            || self.health().loss_on_arrival(from, to).is_some();
        self.store.tables().interner.is_obsolete(from, to, machine, body)
            || self.store.tables().reduction != Reduction::Off
                && !may_matter
                && self.store.receipt(position.link, machine, body).is_obsolete
    }

    /// A copy or a period could tell that a traitor had decided sooner.
    pub fn traitors_decide_late(&self) -> bool {
        let tables = self.store.tables();
        (tables.setup.profile.timing == Timing::Asynchronous && !tables.allows_overtaking)
            && (tables.interner.knows_obsolescence() && tables.hurries())
            && !self.environment().budget.allows(Fault::Duplicates)
            && self.timers().iter().all(|(_, timer, _)| timer.kind != TimerKind::Period)
    }

    /// These stand for every `Lie`, and for every `Withhold` by a traitor.
    pub fn add_late_decisions(&self, add: &mut impl FnMut(Injection)) {
        let is_traitors = |link: &Link| self.health().strategy(link.from).is_some();
        for position in self.busy_links().filter(is_traitors).flat_map(|link| self.positions(link)) {
            if position.place > 0 {
                add(Injection::Speak(position, None));
            }
            (0..self.lies_for(position)).for_each(|value| add(Injection::Speak(position, Some(value))));
        }
        if !self.is_quiet() && self.busy_links().all(|link| is_traitors(&link)) {
            add(Injection::FallSilent);
        }
    }

    /// The choices of one action each that this one is made of. `None` if it is such a choice itself.
    pub fn parts(&self, choice: Choice) -> Option<Vec<Choice>> {
        let head = |link| Position { link, place: 0 };
        let withhold = |link, count| repeat_n(Choice::Fault(Injection::Withhold(head(link))), count);
        match choice {
            Choice::Fault(Injection::Speak(Position { link, place }, lie)) => {
                let lie = lie.map(|value| Choice::Fault(Injection::Lie(head(link), value)));
                Some(withhold(link, place as usize).chain(lie).chain([Choice::Deliver(head(link))]).collect())
            }
            Choice::Fault(Injection::FallSilent) => {
                Some(self.busy_links().flat_map(|link| withhold(link, self.items(link).len())).collect())
            }
            _ => None,
        }
    }

    #[inline(never)]
    pub fn take_parts(&mut self, choice: Choice) {
        self.parts(choice).into_iter().flatten().for_each(|part| self.take_branch(part));
    }
}
