//! The actions that take no time: whether each is possible now, and the move that it makes.

use itertools::Itertools;

use super::corrupt::{Forgery, readings};
use super::health::Omission;
use super::step::{Move, step};
use super::{Action, Engine, Envelope, Happening, Order, Selector, Side, Ticket, Trigger};
use crate::model::words::{self, Mistake};
use crate::model::{Invocation, Mask, Pid, PidSet, Rule, Ticks, Timer};

impl Engine {
    /// Whether the action would be accepted now. It may still be refused for its values.
    pub fn allows(&self, action: &Action) -> bool {
        self.move_for(action).is_ok()
    }

    /// Changes nothing if it refuses.
    pub(super) fn act(&mut self, action: &Action) -> Result<(), Mistake> {
        match (self.move_for(action)?, action) {
            (Some(next), _) => {
                self.log_lasting_fault(action);
                step(self, next);
            }
            (None, Action::Delay(message, ticks)) => self.delay(self.find(message)?, *ticks)?,
            (None, Action::Corrupt { message, field, value }) => {
                self.rewrite_as_typed(self.find(message)?, field, value, Forgery::Corruption)?
            }
            (None, Action::Lie { message, field, value }) => self.lie(self.find(message)?, field, value)?,
            (None, Action::Traitor(process, strategy)) => {
                self.log_lasting_fault(action);
                self.turn_traitor(*process, *strategy);
            }
            (None, Action::Loop) => self.open_cycle(),
            (None, _) => {}
        }
        if let (Action::Tell(_, told), Some(call)) = (action, self.trail.last_call()) {
            call.trigger = Trigger::Tell(told.to_string());
            call.reason.rules.push(Rule::CARRY);
        }
        Ok(())
    }

    /// `None` for an action that is about time, or about what messages say.
    fn move_for(&self, action: &Action) -> Result<Option<Move<Ticket>>, Mistake> {
        Ok(Some(match action {
            Action::Invoke(process, invocation) => {
                self.check_invocation(self.live(*process)?, invocation)?;
                Move::Invoke(*process, invocation.clone())
            }
            Action::Tell(from, to) => Move::Local(self.live(*from)?, to.clone()),
            Action::Event(process) => Move::Local(self.live(*process)?, PidSet::default()),
            Action::Deliver(message) => Move::Deliver(self.deliverable(self.find(message)?)?),
            Action::Timeout(process, name) => Move::Timeout(*process, self.running_timer(*process, name.as_deref())?),
            Action::Crash { process, reaching } => Move::Crash(self.live(*process)?, reaching.clone()),
            Action::Recover(process) if self.health.is_up(*process) => {
                return Err(Mistake::new(format!("{process} is not down"), format!("`crash {process}` first")));
            }
            Action::Recover(process) => Move::Recover(*process),
            Action::Drop(message) => Move::Drop(self.find(message)?),
            Action::Miss(process, message) => match self.find(message)? {
                found if [found.from, found.to].contains(process) => Move::Miss(*process, found),
                Ticket { number, from, to, .. } => {
                    return Err(Mistake::new(
                        format!("m{number} is neither from nor to {process}"),
                        format!("name {from} or {to}"),
                    ));
                }
            },
            Action::Duplicate(message) => Move::Duplicate(self.find(message)?),
            Action::Partition(sides) => Move::Cut(links_across(sides)),
            Action::Cut(process, other) | Action::Suspect(process, other) if process == other => {
                return Err(Mistake::new(format!("{process} is named twice"), "name two different processes"));
            }
            Action::Cut(from, to) => Move::Cut(vec![(*from, *to)]),
            Action::Heal => Move::Heal,
            Action::Omit { process, side, peers } => Move::Omit(*process, omission(*side, peers)),
            Action::Suspect(process, suspect) => Move::Suspect(self.live(*process)?, *suspect),
            Action::Lie { message, .. } => return self.traitors_message(self.find(message)?).map(|_| None),
            Action::Delay(..) | Action::Corrupt { .. } | Action::Traitor(..) | Action::Loop => return Ok(None),
            Action::Step(_) | Action::Wait(_) | Action::Round | Action::Settle(_) => return Ok(None),
        }))
    }

    fn live(&self, process: Pid) -> Result<Pid, Mistake> {
        let down = || Mistake::new(format!("{process} is down"), format!("`recover {process}` first"));
        self.health.is_up(process).then_some(process).ok_or_else(down)
    }

    fn check_invocation(&self, process: Pid, invocation: &Invocation) -> Result<(), Mistake> {
        self.judge.refusal(process, invocation, self.clients.invocations(process)).map_or(Ok(()), Err)?;
        let clock = self.machines.request_clock(process);
        match invocation.stamp() {
            Some(stamp) if stamp <= clock => {
                let cause = format!("{process}'s clock is already {clock}, and clocks never go back");
                Err(Mistake::new(cause, format!("use stamp={} or more, not {stamp}", clock + 1)))
            }
            _ => Ok(()),
        }
    }

    fn running_timer(&self, process: Pid, name: Option<&str>) -> Result<Timer, Mistake> {
        let timers = self.timers.of(self.live(process)?);
        match (name, timers.first()) {
            (_, None) => Err(Mistake::new(format!("{process} has no timer running"), "let it set one first")),
            (None, Some(&(soonest, _))) => Ok(soonest),
            (Some(name), _) => {
                words::pick("running timer", name, timers.iter().map(|timer| timer.0), |timer| timer.name)
            }
        }
    }

    fn find(&self, selector: &Selector) -> Result<Ticket, Mistake> {
        let found = match selector {
            Selector::Number(number) => self.network.numbered(*number),
            Selector::Oldest { from, to, kind, fields } => {
                let matches = |message: &&Envelope| {
                    kind.as_ref().is_none_or(|kind| words::same(kind, self.kind(message)))
                        && fields.iter().all(|(name, text)| self.has_field(message, name, text))
                };
                self.network.channel(*from, *to).iter().find(matches).map(|message| message.ticket)
            }
        };
        found.ok_or_else(|| self.not_in_flight(selector))
    }

    fn has_field(&self, message: &Envelope, name: &str, text: &str) -> bool {
        let mut fields = self.fields(message).into_iter();
        fields.any(|(field, value)| words::same(&field, name) && readings(text).contains(&value))
    }

    fn not_in_flight(&self, selector: &Selector) -> Mistake {
        const MOST_LISTED: usize = 6;
        let listed = self.in_flight().take(MOST_LISTED).map(|message| {
            let letter = self.letter(message);
            format!("m{} ({}->{} {})", letter.number, letter.from, letter.to, letter.label)
        });
        let more = (self.network.len() > MOST_LISTED).then(|| format!("{} more", self.network.len() - MOST_LISTED));
        let remedy = match words::list(listed.chain(more)) {
            nothing if nothing.is_empty() => "nothing is in flight, so have a process send first".to_string(),
            listed => format!("choose from {listed}"),
        };
        Mistake::new(format!("no message `{selector}` is in flight at t={}", self.now), remedy)
    }

    fn deliverable(&self, message: Ticket) -> Result<Ticket, Mistake> {
        let oldest = self.network.channel(message.from, message.to)[0].ticket;
        if self.setup.network.order == Order::Any || oldest == message {
            return Ok(message);
        }
        let (late, early) = (message.number, oldest.number);
        Err(Mistake::new(
            format!("m{late} cannot overtake m{early} on a FIFO channel"),
            format!("deliver or drop m{early} first, or set `order = \"any\"` under [network]"),
        ))
    }

    fn delay(&mut self, message: Ticket, ticks: Ticks) -> Result<(), Mistake> {
        let sent = self.network.get(message).sent;
        if sent + ticks < self.now {
            let cause = format!("m{} was sent at t={sent}, and t={} is past", message.number, sent + ticks);
            return Err(Mistake::new(cause, format!("give it a delay of {} or more", self.now - sent)));
        }
        let due = self.network.reschedule(message, sent + ticks);
        self.log_fault_on(message, |_| format!("is delayed: it will arrive at t={due}"));
        Ok(())
    }

    /// The other faults are logged by what they do to a process or a message.
    fn log_lasting_fault(&mut self, action: &Action) {
        let (effect, touches) = match action {
            Action::Partition(_) => ("messages that fall due across it are lost".to_string(), vec![]),
            Action::Cut(from, to) => ("messages that fall due on that link are lost".to_string(), vec![*from, *to]),
            Action::Heal => ("every link works again".to_string(), vec![]),
            Action::Omit { process, side: Side::None, .. } => (format!("{process} loses no more"), vec![*process]),
            Action::Omit { process, .. } => (format!("{process} silently loses those messages"), vec![*process]),
            Action::Suspect(process, other) => (format!("{process} believes {other} dead"), vec![*process]),
            Action::Traitor(process, strategy) => (format!("{process} {}", strategy.meaning()), vec![*process]),
            _ => return,
        };
        self.log(|_| Happening::fault(action.to_string(), effect, touches));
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
