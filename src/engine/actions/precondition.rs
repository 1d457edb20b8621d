//! Whether an action is possible now, and the move that it makes.

use itertools::Itertools;

use crate::engine::semantics::health::Omission;
use crate::engine::semantics::step::Move;
use crate::engine::{Action, Engine, MessageKey, Order, Side};
use crate::model::words::{self, Mistake};
use crate::model::{Invocation, Mask, Pid, PidSet, Timer};

pub struct Preconditions<'a> {
    pub engine: &'a Engine,
}

impl Preconditions<'_> {
    /// `None` for an action that is about time, or about what messages say.
    pub fn move_for(&self, action: &Action) -> Result<Option<Move<MessageKey>>, Mistake> {
        Ok(Some(match action {
            Action::Invoke(process, invocation) => {
                self.check_invocation(self.live(*process)?, invocation)?;
                Move::Invoke(*process, invocation.clone())
            }
            Action::Tell(from, to) => Move::Local(self.live(*from)?, to.clone()),
            Action::Event(process) => Move::Local(self.live(*process)?, PidSet::default()),
            Action::Deliver(message) => Move::Deliver(self.deliverable(message.find(self.engine)?)?),
            Action::Timeout(process, name) => Move::Timeout(*process, self.running_timer(*process, name.as_deref())?),
            Action::Crash { process, reaching } => Move::Crash(self.live(*process)?, reaching.clone()),
            Action::Recover(process) if self.engine.health.is_up(*process) => {
                return Err(Mistake::new(format!("{process} is not down"), format!("`crash {process}` first")));
            }
            Action::Recover(process) => Move::Recover(*process),
            Action::Drop(message) => Move::Drop(message.find(self.engine)?),
            Action::Miss(process, message) => match message.find(self.engine)? {
                found if [found.from, found.to].contains(process) => Move::Miss(*process, found),
                MessageKey { number, from, to, .. } => {
                    return Err(Mistake::new(
                        format!("m{number} is neither from nor to {process}"),
                        format!("name {from} or {to}"),
                    ));
                }
            },
            Action::Duplicate(message) => Move::Duplicate(message.find(self.engine)?),
            Action::Partition(sides) => Move::Cut(links_across(sides)),
            Action::Cut(process, other) | Action::Suspect(process, other) if process == other => {
                return Err(Mistake::new(format!("{process} is named twice"), "name two different processes"));
            }
            Action::Cut(from, to) => Move::Cut(vec![(*from, *to)]),
            Action::Heal => Move::Heal,
            Action::Omit { process, side, peers } => Move::Omit(*process, omission(*side, peers)),
            Action::Suspect(process, suspect) => Move::Suspect(self.live(*process)?, *suspect),
            Action::Lie { message, .. } => return self.traitor(message.find(self.engine)?.from).map(|_| None),
            Action::Forge { from, to, .. } => return self.check_forgery(self.live(*from)?, *to).map(|()| None),
            Action::Choose(..) | Action::Delay(..) | Action::Corrupt { .. } | Action::Traitor(..) | Action::Loop => {
                return Ok(None);
            }
            Action::Step(_) | Action::Wait(_) | Action::Round | Action::Settle(_) => return Ok(None),
        }))
    }

    fn live(&self, process: Pid) -> Result<Pid, Mistake> {
        let down = || Mistake::new(format!("{process} is down"), format!("`recover {process}` first"));
        self.engine.health.is_up(process).then_some(process).ok_or_else(down)
    }

    fn check_invocation(&self, process: Pid, invocation: &Invocation) -> Result<(), Mistake> {
        let neighbours = self.engine.setup.topology.neighbours(process);
        if let Some(stranger) = invocation.processes().find(|&id| neighbours.iter().all(|other| other.id() != id)) {
            let cause = format!("{stranger} is not a neighbour of {process}");
            return Err(Mistake::new(cause, format!("{process} has a link to {neighbours}")));
        }
        self.engine.judge.refusal(process, invocation, self.engine.clients.invocations(process)).map_or(Ok(()), Err)?;
        let clock = self.engine.machines.request_clock(process);
        match invocation.stamp() {
            Some(stamp) if stamp <= clock => {
                let cause = format!("{process}'s clock is already {clock}, and clocks never go back");
                Err(Mistake::new(cause, format!("use stamp={} or more, not {stamp}", clock + 1)))
            }
            _ => Ok(()),
        }
    }

    fn running_timer(&self, process: Pid, name: Option<&str>) -> Result<Timer, Mistake> {
        let timers = self.engine.timers.of(self.live(process)?);
        match (name, timers.first()) {
            (_, None) => Err(Mistake::new(format!("{process} has no timer running"), "let it set one first")),
            (None, Some(&(soonest, _))) => Ok(soonest),
            (Some(name), _) => {
                words::pick("running timer", name, timers.iter().map(|timer| timer.0), |timer| timer.name)
            }
        }
    }

    fn deliverable(&self, message: MessageKey) -> Result<MessageKey, Mistake> {
        let oldest = self.engine.network.channel(message.from, message.to)[0].key;
        if self.engine.setup.network.order == Order::Any || oldest == message {
            return Ok(message);
        }
        let (late, early) = (message.number, oldest.number);
        Err(Mistake::new(
            format!("m{late} cannot overtake m{early} on a FIFO channel"),
            format!("deliver or drop m{early} first, or set `order = \"any\"` under [network]"),
        ))
    }

    fn traitor(&self, process: Pid) -> Result<Pid, Mistake> {
        let loyal =
            || Mistake::new(format!("{process} is loyal, and does not lie"), format!("`traitor {process}` first"));
        self.engine.health.strategy(process).map(|_| process).ok_or_else(loyal)
    }

    fn check_forgery(&self, from: Pid, to: Pid) -> Result<(), Mistake> {
        let topology = &self.engine.setup.topology;
        let remedy = || format!("{from} can send only to {}", topology.neighbours(from));
        let stray = || Mistake::new(format!("{to} is not a neighbour of {from}"), remedy());
        topology.linked(self.traitor(from)?, to).then_some(()).ok_or_else(stray)
    }
}

fn links_across(sides: &[PidSet]) -> Vec<(Pid, Pid)> {
    let pairs = sides.iter().array_combinations().flat_map(|[a, b]| a.iter().cartesian_product(b.iter()));
    pairs.flat_map(|(a, b)| [(a, b), (b, a)]).collect()
}

fn omission(side: Side, peers: &PidSet) -> Omission {
    let peers = if peers.is_empty() { Mask::EVERYONE } else { peers.iter().collect() };
    let if_side = |sides: [Side; 2]| if sides.contains(&side) { peers } else { Mask::default() };
    Omission { to: if_side([Side::Send, Side::Both]), from: if_side([Side::Receive, Side::Both]) }
}
