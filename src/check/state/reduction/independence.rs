//! Finds the deliveries that commute with all that could reach their recipient before them.
//!
//! Such a delivery must change only its recipient's state and timers. Any schedule then ends as one does that makes it first.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::causes::{Causes, Events, MOST_LOCAL_STATES, each};
use crate::check::state::parts::{TimerChange, Timers};
use crate::check::state::store::Store;
use crate::check::state::table::Part;
use crate::check::state::tables::{TIMERS, Tables};
use crate::check::state::world::{Position, SearchWorld};
use crate::engine::untimed::World;
use crate::lesson::Budget;
use crate::model::machine::Stimulus;
use crate::model::{Effect, Pid};

pub struct Independence {
    causes: Causes,
    /// By event, those that may reach its process while it waits.
    rivals: Vec<Events>,
    pub answers: FxHashMap<Question, bool>,
}

/// Whether an event commutes with any series of the `rivals`, from that state of its process and those timers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Question {
    event: usize,
    machine: u32,
    timers: u32,
    rivals: Events,
}

/// One process's state, and its own timers.
type Local = (u32, Timers);

impl Independence {
    pub fn find(tables: &mut Tables, start: &[u32]) -> Option<Independence> {
        if !tables.has_only_messages_and_inputs() {
            return None;
        }
        let causes = Causes::find(tables, start)?;
        let sender =
            |stimulus: &Stimulus<u32>| if let Stimulus::Receive { from, .. } = *stimulus { Some(from) } else { None };
        let rivals = causes.events.iter().map(|(process, own)| {
            let may_overtake = |other| tables.allows_overtaking || sender(other) != sender(own);
            let places = (0..).zip(&causes.events).filter(|(_, (at, other))| at == process && may_overtake(other));
            places.map(|(place, _)| 1 << place).sum()
        });
        Some(Independence { rivals: rivals.collect(), causes, answers: FxHashMap::default() })
    }
}

impl Tables {
    /// Whether nothing else can befall a process while a message is in flight.
    fn has_only_messages_and_inputs(&self) -> bool {
        let environment = self.environments.value(0);
        (environment.budget == Budget::default() && self.setup.spec.problem.closing().is_none())
            && self.setup.roster.iter().all(|process| environment.health.strategy(process).is_none())
    }

    pub fn learn_independence(&mut self, question: Question) -> bool {
        let Some(mut independence) = self.independence.take() else { return false };
        let answer =
            *independence.answers.entry(question).or_insert_with(|| self.commutes(&independence.causes, question));
        self.independence = Some(independence);
        answer
    }

    fn commutes(&mut self, causes: &Causes, Question { event, machine, timers, rivals }: Question) -> bool {
        let event = &causes.events[event];
        let own = self.timers.value(timers).0.iter().filter(|running| running.0 == event.0);
        let (mut reached, mut place) = (IndexSet::<Local>::from_iter([(machine, Timers(own.copied().collect()))]), 0);
        while let Some(local) = reached.get_index(place).cloned() {
            let (after_event, effects) = self.outcome(&local, event);
            if !effects.is_empty() || reached.len() > MOST_LOCAL_STATES {
                return false;
            }
            for rival in each(rivals).map(|rival| &causes.events[rival]) {
                let (after_rival, effects) = self.outcome(&local, rival);
                if self.outcome(&after_event, rival) != (self.outcome(&after_rival, event).0, effects) {
                    return false;
                }
                reached.insert(after_rival);
            }
            place += 1;
        }
        true
    }

    /// With the effects that others can tell.
    fn outcome(&mut self, local: &Local, &(process, ref stimulus): &(Pid, Stimulus<u32>)) -> (Local, Vec<Effect<u32>>) {
        let (reaction, mut timers) = (self.learn_reaction(process, local.0, stimulus.clone()), local.1.clone());
        let mut outward = Vec::new();
        for place in reaction.effects {
            match self.effects[place as usize] {
                Effect::SetTimer { timer, after } => timers.apply(TimerChange::Set(process, timer, after)),
                Effect::CancelTimer(timer) => timers.apply(TimerChange::Cancel(process, timer)),
                ref other => outward.push(other.clone()),
            }
        }
        ((reaction.machine, timers), outward)
    }
}

impl<S: Store> SearchWorld<S> {
    /// The first of these deliveries that is independent.
    pub(super) fn first_independent(&mut self, mut deliveries: impl Iterator<Item = Position>) -> Option<Position> {
        let causes = &self.store.tables().independence.as_ref()?.causes;
        let in_flight = self.busy_links().flat_map(|link| self.items(link).iter().map(move |item| (link, item.body)));
        let ahead = causes.ahead(in_flight, &self.environment().inputs_left);
        deliveries.find(|&position| self.question(position, ahead).is_some_and(|one| self.store.is_independent(one)))
    }

    /// `None` if the message may be lost.
    fn question(&self, position: Position, ahead: Events) -> Option<Question> {
        let (tables, link) = (self.store.tables(), position.link);
        let independence = tables.independence.as_ref()?;
        let event = independence.causes.receipt(link, self.item(position).body);
        let (machine, timers) = (self.store.get(tables.machine_field(link.to)), self.store.get(TIMERS));
        (self.health().is_up(link.from) && self.health().loss_on_arrival(link.from, link.to).is_none())
            .then(|| Question { event, machine, timers, rivals: independence.rivals[event] & ahead })
    }
}
