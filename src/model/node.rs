//! A handler's window on the world: what it may know, and what it may do.

use std::sync::Arc;

use super::words::Mistake;
use super::{
    Datum, Effect, Id, Output, OutputKind, Pid, PidSet, Roster, Rule, Stamp, Ticks, Timer, Topology, Variable,
};

/// What a process knows without being told.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub me: Pid,
    pub roster: &'a Roster,
    pub topology: &'a Topology,
    /// What its physical clock reads during an event, if its problem has such clocks.
    pub time: Option<f64>,
}

/// Why a handler did what it did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reason {
    pub rules: Vec<Rule>,
    /// One sentence whose subject, the process, is left out: "queues p3: …".
    pub sentence: String,
    /// What the process holds as a round begins, for a table or a plot of the rounds.
    pub holding: Option<Variable>,
}

/// Picks one of so many items. `None` if the pick that was asked for is not among them.
pub type Chooser<'a> = &'a mut dyn FnMut(usize) -> Option<usize>;

/// The process that is handling an event. It does no I/O: effects go into a buffer.
pub struct Node<'a, M> {
    pub me: Pid,
    around: Surroundings<'a>,
    clock: Option<Stamp>,
    suspects: &'a PidSet,
    effects: &'a mut Vec<Effect<M>>,
    reason: Option<&'a mut Reason>,
    chooser: Chooser<'a>,
}

impl<'a, M: Clone> Node<'a, M> {
    /// `reason` is `None` when nobody will read it.
    pub fn new(
        around: Surroundings<'a>,
        clock: Option<Stamp>,
        suspects: &'a PidSet,
        effects: &'a mut Vec<Effect<M>>,
        reason: Option<&'a mut Reason>,
        chooser: Chooser<'a>,
    ) -> Self {
        Node { me: around.me, around, clock, suspects, effects, reason, chooser }
    }

    /// The Lamport time of this event.
    pub fn clock(&self) -> Stamp {
        self.clock.expect("an algorithm that asks for the clock says so in `reads_clock`")
    }

    /// What its physical clock reads, in ticks.
    pub fn time(&self) -> f64 {
        self.around.time.expect("a problem whose algorithms ask the time says so in `has_physical_clocks`")
    }

    pub fn roster(&self) -> &'a Roster {
        self.around.roster
    }

    pub fn around(&self) -> Surroundings<'a> {
        self.around
    }

    /// The process that bears this id, if any does.
    pub fn find(&self, id: Id) -> Option<Pid> {
        self.around.roster.find(id)
    }

    /// Every other process, by ascending id.
    pub fn others(&self) -> PidSet {
        let mut others = self.around.roster.by_id().clone();
        others.remove(self.me);
        others
    }

    /// The successor on the ring.
    pub fn next(&self) -> Pid {
        self.around.roster.after(self.me)
    }

    /// Whether this process believes `other` dead, rightly or not.
    pub fn suspects(&self, other: Pid) -> bool {
        self.suspects.contains(other)
    }

    /// The place of one of `count` items. A run draws it from the seed, and a search tries each.
    pub fn choose(&mut self, count: usize) -> usize {
        (self.chooser)(count.max(1)).unwrap_or_else(|| {
            let cause = format!("{} was told to choose an item that it does not have: it has {count}", self.me);
            self.fail(Arc::new(Mistake::new(cause, "in `choose P N`, count the items from 0")));
            0
        })
    }

    pub fn send(&mut self, to: Pid, message: M) {
        // Unlike `push`, this builds the effect in place.
        self.effects.extend(std::iter::once_with(|| Effect::Send { to, message }));
    }

    pub fn send_to_each(&mut self, recipients: &PidSet, message: M) {
        let sends = recipients.iter().map(|to| Effect::Send { to, message: message.clone() });
        self.effects.extend(sends);
    }

    /// Starts the timer, or starts it afresh.
    pub fn set_timer(&mut self, timer: Timer, after: Ticks) {
        self.effects.push(Effect::SetTimer { timer, after });
    }

    pub fn cancel_timer(&mut self, timer: Timer) {
        self.effects.push(Effect::CancelTimer(timer));
    }

    /// Each problem adds a method for each of its outputs.
    pub fn output(&mut self, kind: &'static OutputKind, value: Datum) {
        self.effects.push(Effect::Output(Output { kind, value }));
    }

    /// Gives up on this event, which ends the run.
    pub fn fail(&mut self, mistake: Arc<Mistake>) {
        self.effects.push(Effect::Fail(mistake));
    }

    /// Says what it does, where there is no rule to name.
    pub fn remark(&mut self, sentence: impl FnOnce() -> String) {
        if let Some(reason) = &mut self.reason {
            reason.add(sentence());
        }
    }

    /// Names any number of rules at once.
    pub fn explain(&mut self, rules: &[Rule], sentence: impl FnOnce() -> String) {
        self.reason.iter_mut().for_each(|reason| reason.rules.extend(rules));
        self.remark(sentence);
    }

    /// Says what it holds as this round begins.
    pub fn holds(&mut self, holding: impl FnOnce() -> Variable) {
        if let Some(reason) = &mut self.reason {
            reason.holding = Some(holding());
        }
    }

    /// Names the rule that fired and says why. A second call continues the sentence.
    #[inline]
    pub fn because(&mut self, rule: Rule, sentence: impl FnOnce() -> String) {
        if let Some(reason) = &mut self.reason {
            reason.rules.push(rule);
            reason.add(sentence());
        }
    }

    /// Says why no rule applies, as to a message that the algorithm does not expect.
    pub fn ignore(&mut self, why: &str) {
        if let Some(reason) = &mut self.reason {
            reason.add(format!("ignores it: {why}"));
        }
    }
}

impl Reason {
    fn add(&mut self, clause: String) {
        if self.sentence.is_empty() {
            self.sentence = clause;
        } else {
            self.sentence.push_str("; ");
            self.sentence.push_str(&clause);
        }
    }
}
