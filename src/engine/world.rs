//! The engine as a [`World`]: what it adds to each move is time, clocks, chance and the log.

use std::sync::Arc;

use itertools::Itertools;

use super::faults::corrupt::{Forger, Forgery};
use super::semantics::health::{Health, HealthChange, Loss};
use super::semantics::step::{self, Move, World};
use super::workload::Planner;
use super::{Author, Call, Engine, Envelope, Latest, MessageKey, Record, RecordKind, Strategy, Trigger};
use crate::model::machine::{Body, Stimulus};
use crate::model::words::Mistake;
use crate::model::{
    Datum, Effect, Exchange, Fact, Invocation, Mask, Outcome, Output, OutputRole, Phase, Pid, Reason, Rule, Stamp,
    Ticks, Timer, TimerKind,
};

impl World for Engine {
    type Handle = MessageKey;
    type Body = Body;

    #[inline]
    fn health(&self) -> &Health {
        &self.health
    }

    fn change_health(&mut self, change: HealthChange) {
        self.health.apply(change);
        self.is_unharmed = false;
    }

    #[inline(always)]
    fn is_known_healthy(&self) -> bool {
        self.is_unharmed
    }

    #[inline]
    fn ends(&self, message: MessageKey) -> (Pid, Pid) {
        (message.from, message.to)
    }

    fn between(&self, test: impl Fn(Pid, Pid) -> bool) -> Vec<MessageKey> {
        self.network.keys().filter(|key| test(key.from, key.to)).sorted().collect()
    }

    fn is_quiet(&self) -> bool {
        self.network.len() == 0
    }

    fn tell(&mut self) -> Body {
        Body::TELL
    }

    #[inline(always)]
    fn post(&mut self, from: Pid, to: Pid, body: Body, loss: Option<Loss>) {
        let strategy = self.health.strategy(from);
        if strategy == Some(Strategy::Silent) {
            return self.machines.discard(body);
        }
        let event = self.latest.expect("only an event sends");
        let key = self.network.issue(from, to);
        let due = self.now + self.rng.ticks(self.setup.network.delay_between(from, to));
        let vector = self.vectors.carry(from);
        self.counters.count_send(from, body.kind());
        self.network.add(Envelope {
            key,
            sent: self.now,
            due,
            stamp: event.lamport,
            origin: event.record,
            vector,
            body,
        });
        match loss {
            Some(loss) => self.lose(self.network.newest(from, to), loss),
            None if strategy.is_none() && self.setup.network.is_reliable() => {}
            None => self.expose(self.network.newest(from, to), strategy),
        }
    }

    fn lose(&mut self, message: MessageKey, loss: Loss) {
        let envelope = self.network.take(message);
        self.counters.lost += 1;
        self.fault_log.note_loss(&envelope, loss, self.now);
        self.log(|engine| RecordKind::Lost(engine.logged(&envelope), loss));
        self.vectors.release(envelope.vector);
        self.machines.discard(envelope.body);
    }

    fn duplicate(&mut self, message: MessageKey) {
        let original = *self.network.get(message);
        self.vectors.share(original.vector);
        let copy = self.network.add_copy(original, self.machines.copy(original.body));
        self.counters.copies += 1;
        self.log_fault_on(message, |_| format!("is duplicated: the copy is m{}", copy.number));
    }

    fn call(&mut self, process: Pid, stimulus: Stimulus<Body>) {
        let trigger = self.trace.narrates.then(|| match &stimulus {
            Stimulus::Boot => Trigger::Boot,
            Stimulus::Restart => Trigger::Restart,
            Stimulus::Input(input) => Trigger::Input(input.clone()),
            Stimulus::Timeout(timer) => Trigger::Timeout(*timer),
            Stimulus::Round(round) => Trigger::Round(*round),
            Stimulus::Local | Stimulus::Receive { .. } => Trigger::Local,
        });
        match trigger {
            Some(trigger) => self.narrate(process, stimulus, trigger),
            None => _ = self.run_handler(process, stimulus, None),
        }
    }

    #[inline(always)]
    fn receive(&mut self, message: MessageKey) {
        let envelope = self.network.take(message);
        self.counters.count_receipt(message.to);
        self.vectors.merge(message.to, envelope.vector);
        let stimulus = Stimulus::Receive { from: message.from, stamp: envelope.stamp, message: Some(envelope.body) };
        if self.trace.narrates {
            self.narrate(message.to, stimulus, Trigger::Receipt(self.logged(&envelope)));
        } else {
            self.run_handler(message.to, stimulus, None);
        }
    }

    #[inline]
    fn next_effect(&mut self) -> Option<Effect<Body>> {
        self.effects.pop_front()
    }

    fn suspect(&mut self, process: Pid, suspect: Pid) {
        self.machines.suspect(process, suspect);
    }

    #[cold]
    fn fail(&mut self, process: Pid, mistake: Arc<Mistake>) {
        if self.failure.is_none() {
            let what = format!("✗ {process} fails");
            self.log(|_| RecordKind::fault(what, mistake.cause.clone(), vec![process]));
            self.failure = Some(mistake);
        }
    }

    fn set_timer(&mut self, process: Pid, timer: Timer, after: Ticks) {
        let after = if timer.kind == TimerKind::Drawn { after + self.rng.below(after + 1) } else { after };
        self.timers.set(process, timer, self.now, after);
    }

    fn cancel_timer(&mut self, process: Pid, timer: Timer) {
        self.timers.cancel(process, timer);
    }

    fn cancel_timers(&mut self, process: Pid) {
        for (timer, _) in self.timers.of(process) {
            self.timers.cancel(process, timer);
        }
    }

    fn order_request(&mut self, process: Pid) -> Mask {
        self.vectors.order_request(process, &self.setup.roster)
    }

    fn notices(&self, process: Pid, invocation: &Invocation) -> Vec<(Pid, Invocation)> {
        self.judge.notices(process, invocation)
    }

    fn observe(&mut self, fact: Fact) {
        match fact {
            Fact::Invoked { process, ref invocation, .. } => {
                if invocation.operation.begins == Some(Phase::Waiting) {
                    self.fault_log.note_request(process);
                }
                if self.setup.spec.problem.keeps_invocations() {
                    self.keep(process, || Exchange::Invocation(invocation.clone()));
                }
            }
            Fact::Output { process, ref output } => self.note_output(process, output),
            Fact::Crashed(process) => {
                self.fault_log.note_crash(process, self.view(process).has_token, self.now);
                self.log(|_| RecordKind::Crash(process));
            }
            _ => {}
        }
        let mut violations = Vec::new();
        self.judge.observe(&fact, &mut violations);
        self.clients
            .follow(&fact, Planner { now: self.now, setup: &self.setup, judge: &*self.judge, rng: &mut self.rng });
        for violation in violations {
            self.log(|_| RecordKind::Violation(violation.clone(), Vec::new()));
            self.violations.entry(violation.property).or_insert((self.now, violation));
        }
    }

    #[inline(always)]
    fn shows_internals(&self) -> bool {
        self.setup.spec.problem.sees_internals
    }

    fn body(&self, message: MessageKey) -> Body {
        self.network.get(message).body
    }

    fn contents(&self, body: &Body) -> Datum {
        self.machines.contents(*body)
    }

    fn state(&self, process: Pid) -> Datum {
        self.view(process).state()
    }
}

impl Engine {
    /// Counts a record, and builds it only if someone will read it.
    pub(super) fn log(&mut self, what: impl FnOnce(&Engine) -> RecordKind) {
        self.counters.records += 1;
        if self.trace.narrates {
            let record = Record { time: self.now, what: what(self) };
            self.trace.records.push(record);
        }
    }

    pub(super) fn log_fault_on(&mut self, message: MessageKey, effect: impl FnOnce(&Engine) -> String) {
        self.log(|engine| engine.fault_on(message, effect(engine), None));
    }

    pub(super) fn fault_on(&self, message: MessageKey, effect: String, lie: Option<MessageKey>) -> RecordKind {
        let MessageKey { from, to, .. } = message;
        let what = format!("{from} → {to}  {}", self.logged(self.network.get(message)).label);
        RecordKind::Fault { what, effect, touches: vec![from, to], message: Some(message.number), lie }
    }

    /// Returns the event's Lamport time, if it was an event.
    #[inline(always)]
    fn run_handler(&mut self, process: Pid, stimulus: Stimulus<Body>, reason: Option<&mut Reason>) -> Option<Stamp> {
        let chooser = &mut |count| self.choices.next(process, count, &mut self.rng);
        let around = self.setup.around_at(process, self.now);
        let lamport = self.machines.react(around, stimulus, &mut self.effects, reason, chooser)?;
        self.vectors.tick(process);
        self.latest = Some(Latest { process, time: self.now, lamport, record: self.counters.records });
        self.counters.events += 1;
        self.counters.records += 1;
        Some(lamport)
    }

    #[cold]
    fn narrate(&mut self, process: Pid, stimulus: Stimulus<Body>, trigger: Trigger) {
        let before = self.lamport(process);
        let sum = match stimulus {
            Stimulus::Local => Some((Rule::TICK, format!("{before} + 1"))),
            Stimulus::Receive { stamp, message: Some(Body::TELL), .. } => {
                Some((Rule::MERGE, format!("max({before}, {stamp}) + 1")))
            }
            _ => None,
        };
        let mut reason = Reason::default();
        let Some(lamport) = self.run_handler(process, stimulus, Some(&mut reason)) else {
            // A start-up that sends nothing is no event, but what a program printed in it must be seen.
            if self.setup.author == Author::User && !reason.sentence.is_empty() {
                self.log(|_| RecordKind::Aside(process, reason.sentence));
            }
            return;
        };
        if let Some((rule, sum)) = sum {
            let vector = format!(", vector [{}]", self.vector(process).iter().join(","));
            let vector = if self.setup.hides_vectors { "" } else { &vector };
            reason = Reason { rules: vec![rule], sentence: format!("clock {sum} = {lamport}{vector}"), holding: None };
        } else if reason.sentence.is_empty() {
            reason.sentence = match trigger {
                Trigger::Restart => "starts again, with only what it had stored".to_string(),
                _ => "does nothing".to_string(),
            };
        }
        let (reason, outputs) = (reason.into(), Box::default());
        let call = Call { process, trigger, lamport, reason, outputs, has_decided: false, name: None };
        self.trace.records.push(Record { time: self.now, what: RecordKind::Call(call) });
    }

    fn note_output(&mut self, process: Pid, output: &Output) {
        self.counters.grants += u64::from(output.kind.begins == Some(Phase::Holding));
        if let Some(call) = self.trace.last_call().filter(|call| call.process == process) {
            let is_decision = output.kind.role == OutputRole::Decision;
            call.has_decided |= is_decision;
            match self.health.strategy(process) {
                Some(_) if is_decision => call.reason.sentence = "is a traitor: what it decides does not count".into(),
                _ => call.outputs = std::mem::take(&mut call.outputs).into_iter().chain([output.clone()]).collect(),
            }
        }
        self.keep(process, || Exchange::Output(output.clone()));
    }

    fn keep(&mut self, process: Pid, exchange: impl FnOnce() -> Exchange) {
        if self.trace.outcomes.len() < self.trace.most_outcomes {
            self.trace.outcomes.push(Outcome { time: self.now, process, exchange: exchange() });
        }
    }

    /// Its sender's treachery and the seeded faults. Each strikes a message once, as it is sent.
    fn expose(&mut self, message: MessageKey, strategy: Option<Strategy>) {
        strategy.into_iter().for_each(|strategy| self.apply_strategy(message, strategy));
        if self.rng.happens(self.setup.network.loss) {
            return step::lose(self, message, Loss::ByChance);
        }
        if self.rng.happens(self.setup.network.corruption) {
            Forger { message, forgery: Forgery::Corruption, engine: self }.garble();
        }
        if self.rng.happens(self.setup.network.duplication) {
            step::step(self, Move::Duplicate(message));
        }
    }
}
