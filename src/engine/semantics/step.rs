//! What each move means, without time or history, however the world is stored.

use std::sync::Arc;

use super::health::{Health, HealthChange, Loss, Omission};
use crate::engine::Strategy;
use crate::model::machine::Stimulus;
use crate::model::words::Mistake;
use crate::model::{Datum, Effect, Fact, Invocation, Mask, Phase, Pid, PidSet, Round, Ticks, Timer, TimerKind};

/// One thing that can happen next. `H` picks out a message in flight.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Move<H> {
    Boot(Pid),
    Invoke(Pid, Invocation),
    /// An event that only moves the clocks, and sends a `tell` to each of these.
    Local(Pid, PidSet),
    Deliver(H),
    Timeout(Pid, Timer),
    Round(Pid, Round),
    /// With a set, the messages that it has in flight to anyone else are lost.
    Crash(Pid, Option<PidSet>),
    Recover(Pid),
    Drop(H),
    /// The process, which is at one end of the message, omits that one.
    Miss(Pid, H),
    Duplicate(H),
    Cut(Vec<(Pid, Pid)>),
    Heal,
    Omit(Pid, Omission),
    Suspect(Pid, Pid),
    Betray(Pid, Strategy),
}

/// Storage for processes, messages and timers. It takes no decisions: [`step`] does.
pub trait World {
    type Handle: Copy;
    type Body;

    fn health(&self) -> &Health;
    /// May be true only if no message can be lost to a fault of [`World::health`].
    #[inline(always)]
    fn is_known_healthy(&self) -> bool {
        false
    }
    fn change_health(&mut self, change: HealthChange);

    /// Sender and recipient.
    fn ends(&self, message: Self::Handle) -> (Pid, Pid);
    /// The messages in flight whose ends pass the test.
    fn between(&self, test: impl Fn(Pid, Pid) -> bool) -> Vec<Self::Handle>;
    fn is_quiet(&self) -> bool;
    fn tell(&mut self) -> Self::Body;
    /// Counts the message as sent, and puts it in flight unless it is lost already.
    fn post(&mut self, from: Pid, to: Pid, body: Self::Body, loss: Option<Loss>);
    fn lose(&mut self, message: Self::Handle, loss: Loss);
    fn duplicate(&mut self, message: Self::Handle);

    /// Runs a handler, whose effects then come from [`World::next_effect`].
    fn call(&mut self, process: Pid, stimulus: Stimulus<Self::Body>);
    /// Takes the message out of flight, and calls its recipient with it.
    fn receive(&mut self, message: Self::Handle);
    fn next_effect(&mut self) -> Option<Effect<Self::Body>>;
    fn suspect(&mut self, process: Pid, suspect: Pid);
    /// The handler just called has failed, and nothing may happen after this move.
    fn fail(&mut self, process: Pid, mistake: Arc<Mistake>);

    fn set_timer(&mut self, process: Pid, timer: Timer, after: Ticks);
    fn cancel_timer(&mut self, process: Pid, timer: Timer);
    fn cancel_timers(&mut self, process: Pid);

    /// Notes that the process has just begun to wait, and returns those whose latest wait began before that.
    fn order_request(&mut self, process: Pid) -> Mask;
    /// As [`Judge::notices`](crate::model::Judge::notices).
    fn notices(&self, process: Pid, invocation: &Invocation) -> Vec<(Pid, Invocation)>;
    fn observe(&mut self, fact: Fact);

    /// Whether the judge hears of sends, receipts and states. Only then are the next three called.
    fn shows_internals(&self) -> bool;
    fn body(&self, message: Self::Handle) -> Self::Body;
    fn contents(&self, body: &Self::Body) -> Datum;
    fn state(&self, process: Pid) -> Datum;
}

/// The caller has checked that the move is possible.
#[inline(always)]
pub fn step<W: World>(world: &mut W, next: Move<W::Handle>) {
    match next {
        Move::Deliver(message) => deliver(world, message),
        Move::Boot(process) => handle(world, process, Stimulus::Boot),
        Move::Invoke(process, invocation) => invoke(world, process, invocation),
        Move::Local(process, told) => {
            world.call(process, Stimulus::Local);
            for to in told.iter() {
                let body = world.tell();
                send(world, process, to, body);
            }
        }
        Move::Timeout(process, timer) => time_out(world, process, timer),
        Move::Round(process, round) => handle(world, process, Stimulus::Round(round)),
        Move::Crash(process, reaching) => crash(world, process, reaching),
        Move::Recover(process) => {
            world.change_health(HealthChange::Recover(process));
            world.observe(Fact::Recovered(process));
            handle(world, process, Stimulus::Restart);
        }
        Move::Drop(message) => {
            let is_withheld = world.health().strategy(world.ends(message).0).is_some();
            lose(world, message, if is_withheld { Loss::Withheld } else { Loss::Dropped });
        }
        Move::Miss(process, message) => {
            world.observe(Fact::Omits(process));
            let is_sender = world.ends(message).0 == process;
            lose(world, message, if is_sender { Loss::OmittedBySender } else { Loss::OmittedByRecipient });
        }
        Move::Duplicate(message) => {
            world.duplicate(message);
            world.observe(Fact::Disturbed);
        }
        Move::Cut(links) => links.into_iter().for_each(|(from, to)| world.change_health(HealthChange::Cut(from, to))),
        Move::Heal => world.change_health(HealthChange::Heal),
        Move::Omit(process, omission) => omit(world, process, omission),
        Move::Suspect(process, suspect) => world.suspect(process, suspect),
        Move::Betray(process, strategy) => {
            world.change_health(HealthChange::Betray(process, strategy));
            world.observe(Fact::Betrays(process));
        }
    }
}

#[inline(always)]
fn deliver<W: World>(world: &mut W, message: W::Handle) {
    let (from, to) = world.ends(message);
    let loss = if world.is_known_healthy() { None } else { world.health().loss_on_arrival(from, to) };
    match loss {
        Some(loss) => lose(world, message, loss),
        None => {
            if world.shows_internals() {
                world.observe(Fact::Received { from, to, message: world.contents(&world.body(message)) });
            }
            world.receive(message);
            apply_effects(world, to);
        }
    }
}

pub fn lose<W: World>(world: &mut W, message: W::Handle, loss: Loss) {
    world.lose(message, loss);
    world.observe(Fact::Disturbed);
}

fn time_out<W: World>(world: &mut W, process: Pid, timer: Timer) {
    world.cancel_timer(process, timer);
    if timer.kind == TimerKind::TimeOut {
        world.observe(if world.is_quiet() { Fact::TimedOut } else { Fact::Disturbed });
    }
    handle(world, process, Stimulus::Timeout(timer));
}

fn handle<W: World>(world: &mut W, process: Pid, stimulus: Stimulus<W::Body>) {
    world.call(process, stimulus);
    apply_effects(world, process);
}

/// The judge hears of the input before any output that it brings about.
fn invoke<W: World>(world: &mut W, process: Pid, invocation: Invocation) {
    for (other, notice) in world.notices(process, &invocation) {
        handle(world, other, Stimulus::Input(notice));
    }
    world.call(process, Stimulus::Input(invocation.clone()));
    let waits = invocation.operation.begins == Some(Phase::Waiting);
    let after = if waits { world.order_request(process) } else { Mask::default() };
    world.observe(Fact::Invoked { process, invocation, after });
    apply_effects(world, process);
}

#[inline(always)]
fn apply_effects<W: World>(world: &mut W, process: Pid) {
    while let Some(effect) = world.next_effect() {
        match effect {
            Effect::Send { to, message } => send(world, process, to, message),
            Effect::SetTimer { timer, after } => world.set_timer(process, timer, after),
            Effect::CancelTimer(timer) => world.cancel_timer(process, timer),
            Effect::Output(output) => world.observe(Fact::Output { process, output }),
            Effect::Fail(mistake) => world.fail(process, mistake),
        }
    }
    if world.shows_internals() {
        world.observe(Fact::Handled { process, state: world.state(process) });
    }
}

#[inline(always)]
pub fn send<W: World>(world: &mut W, from: Pid, to: Pid, body: W::Body) {
    if world.shows_internals() {
        world.observe(Fact::Sent { from, to, message: world.contents(&body) });
    }
    let loss = if world.is_known_healthy() { None } else { world.health().loss_on_sending(from, to) };
    world.post(from, to, body, loss);
}

fn crash<W: World>(world: &mut W, process: Pid, reaching: Option<PidSet>) {
    world.change_health(HealthChange::Crash(process));
    world.cancel_timers(process);
    world.observe(Fact::Crashed(process));
    if let Some(reached) = reaching {
        lose_between(world, Loss::SenderCrashed, |from, to| from == process && !reached.contains(to));
    }
}

fn omit<W: World>(world: &mut W, process: Pid, omission: Omission) {
    world.change_health(HealthChange::Omit(process, omission));
    if omission != Omission::default() {
        world.observe(Fact::Omits(process));
    }
    lose_between(world, Loss::OmittedBySender, |from, to| from == process && omission.to.contains(to));
    lose_between(world, Loss::OmittedByRecipient, |from, to| to == process && omission.from.contains(from));
}

fn lose_between<W: World>(world: &mut W, loss: Loss, test: impl Fn(Pid, Pid) -> bool) {
    for message in world.between(test) {
        world.lose(message, loss);
    }
}
