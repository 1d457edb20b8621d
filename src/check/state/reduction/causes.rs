//! Works out which events can lead to which, from the handlers alone: as if each could come in any state, any number of times.

use indexmap::IndexSet;
use itertools::iproduct;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::check::state::reaction::receipt;
use crate::check::state::tables::{Link, TIMERS, Tables};
use crate::model::machine::Stimulus;
use crate::model::{Effect, Pid, Timer, TimerKind};

/// For one process. One that counts, or keeps a log, has no end of them.
pub const MOST_LOCAL_STATES: usize = 64;

/// A bit for each place in [`Causes::events`].
pub type Events = u128;

#[derive(Default)]
pub struct Causes {
    pub events: IndexSet<(Pid, Stimulus<u32>), FxBuildHasher>,
    /// By event, itself and all the receipts that it can lead to.
    consequences: Vec<Events>,
    /// By a link's field and a body.
    receipts: FxHashMap<(u32, u32), usize>,
    /// By the places of [`Tables::inputs`].
    inputs: Vec<Events>,
}

impl Causes {
    /// `None` if there are too many, or if a handler chooses, fails, passes a bound or has a timer that may fire at any moment.
    pub fn find(tables: &mut Tables, start: &[u32]) -> Option<Causes> {
        let mut causes = Causes::at_start(tables, start)?;
        let mut machines = vec![IndexSet::<u32>::from_iter([0]); tables.processes];
        // By event, in how many of its process's states it has been tried.
        let mut tried = [0; Events::BITS as usize];
        let known = |machines: &[IndexSet<u32>], process: Pid| machines[process.slot()].len();
        while let Some(event) = causes.events.iter().zip(tried).position(|(one, tried)| tried < known(&machines, one.0))
        {
            let own = &mut machines[causes.events[event].0.slot()];
            own.insert(causes.try_event(tables, event, own[tried[event]])?);
            if own.len() > MOST_LOCAL_STATES {
                return None;
            }
            tried[event] += 1;
        }
        for (middle, first) in iproduct!(0..causes.events.len(), 0..causes.events.len()) {
            if causes.consequences[first] >> middle & 1 == 1 {
                causes.consequences[first] |= causes.consequences[middle];
            }
        }
        Some(causes)
    }

    fn at_start(tables: &Tables, start: &[u32]) -> Option<Causes> {
        let mut causes = Causes::default();
        for (place, input) in tables.inputs.iter().enumerate() {
            let mut invocations = iproduct!(1..=input.times, 0..input.ways);
            let events = invocations.try_fold(0, |events, (serial, way)| {
                let event = causes.add(input.process, Stimulus::Input(tables.invocation(place, serial, way)));
                event.filter(|_| serial <= Events::BITS.into()).map(|event| events | 1 << event)
            })?;
            causes.inputs.push(events);
        }
        for &link in &tables.links {
            for item in &tables.channels.value(start[link.field as usize]).0 {
                causes.add_receipt(link, item.body)?;
            }
        }
        tables
            .timers
            .value(start[TIMERS])
            .0
            .iter()
            .try_for_each(|&(process, timer, _)| causes.add_timer(process, timer))?;
        Some(causes)
    }

    /// Returns the process's next state.
    fn try_event(&mut self, tables: &mut Tables, event: usize, machine: u32) -> Option<u32> {
        let (process, stimulus) = self.events[event].clone();
        let reaction = tables.learn_reaction(process, machine, stimulus);
        for place in reaction.effects {
            match tables.effects[place as usize] {
                Effect::Send { to, message } => {
                    let receipt = self.add_receipt(tables.link(process, to), message)?;
                    self.consequences[event] |= 1 << receipt;
                }
                Effect::SetTimer { timer, .. } => self.add_timer(process, timer)?,
                Effect::CancelTimer(_) | Effect::Output(_) => {}
                Effect::Fail(_) => return None,
            }
        }
        (reaction.branches.is_empty() && !reaction.passes_bound).then_some(reaction.machine)
    }

    fn add(&mut self, process: Pid, stimulus: Stimulus<u32>) -> Option<usize> {
        let (event, is_new) = self.events.insert_full((process, stimulus));
        if is_new {
            self.consequences.push(Events::checked_shl(1, event as u32)?);
        }
        Some(event)
    }

    fn add_receipt(&mut self, link: Link, body: u32) -> Option<usize> {
        let event = self.add(link.to, receipt(link, body))?;
        self.receipts.insert((link.field, body), event);
        Some(event)
    }

    /// A time-out is no consequence of what sets it: it waits until nothing is in flight.
    fn add_timer(&mut self, process: Pid, timer: Timer) -> Option<()> {
        self.add(process, Stimulus::Timeout(timer)).filter(|_| timer.kind == TimerKind::TimeOut).map(drop)
    }

    #[inline]
    pub fn receipt(&self, link: Link, body: u32) -> usize {
        self.receipts[&(link.field, body)]
    }

    /// All that can happen before the next time-out, given the messages in flight and how much is left of each input.
    #[inline]
    pub fn ahead(&self, in_flight: impl Iterator<Item = (Link, u32)>, inputs_left: &[u64]) -> Events {
        let inputs =
            self.inputs.iter().zip(inputs_left).filter(|(_, left)| **left > 0).flat_map(|(&events, _)| each(events));
        let pending = in_flight.map(|(link, body)| self.receipt(link, body)).chain(inputs);
        pending.fold(0, |events, event| events | self.consequences[event])
    }
}

pub fn each(events: Events) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(events), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
