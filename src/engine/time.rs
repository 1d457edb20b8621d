//! Time: what falls due next, and carrying out a command one beat at a time.

use super::history::named::NamedEvent;
use super::semantics::step::{Move, World, step};
use super::{Action, Command, Engine, MessageKey, RecordKind, RunState};
use crate::model::words::{self, Mistake};
use crate::model::{Fact, Pid, Ticks, Timer};

/// Why a command did not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// It is impossible at this moment.
    Refused(Mistake),
    Limit(Mistake),
    /// The user's program misbehaved.
    Failed(Mistake),
}

impl Halt {
    pub fn into_mistake(self) -> Mistake {
        let (Halt::Refused(mistake) | Halt::Limit(mistake) | Halt::Failed(mistake)) = self;
        mistake
    }
}

impl From<Mistake> for Halt {
    fn from(mistake: Mistake) -> Halt {
        Halt::Refused(mistake)
    }
}

/// How far a command has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CommandProgress {
    #[default]
    NotBegun,
    StepsLeft(u64),
    WaitingUntil(Ticks),
    SettlingUntil(Ticks),
    Done,
}

#[derive(Clone, Copy)]
enum Due {
    Message(MessageKey),
    Timer(Pid, Timer),
    Turn(Pid),
    Client(Pid),
}

impl Engine {
    /// Does one visible thing: a due event, an instant action, or a jump in time.
    /// The beat in which a handler fails ends well, so that it can be shown. The next one halts.
    #[inline(always)]
    pub fn beat(&mut self, command: &Command, progress: &mut CommandProgress) -> Result<(), Halt> {
        self.check_failure()?;
        let events_before = self.counters.events;
        *progress = match *progress {
            CommandProgress::NotBegun => self.begin(command)?,
            begun => self.go_on(begun)?,
        };
        if let (CommandProgress::Done, Some(name)) = (*progress, &command.name)
            && self.counters.events > events_before
        {
            self.name_latest(name);
        }
        if self.cycle.is_some() && *progress == CommandProgress::Done {
            self.try_to_close_cycle();
        }
        Ok(())
    }

    /// Carries out the whole command.
    pub fn perform(&mut self, command: &Command) -> Result<(), Halt> {
        let mut progress = CommandProgress::default();
        while progress != CommandProgress::Done {
            self.beat(command, &mut progress)?;
        }
        self.check_failure()
    }

    #[inline(always)]
    pub fn check_failure(&self) -> Result<(), Halt> {
        self.failure().map_or(Ok(()), |mistake| Err(Halt::Failed(mistake.clone())))
    }

    /// Ends the run: what is still owed will never come.
    pub fn finish(&mut self) {
        if self.is_owed() && self.run_state != RunState::Stuck && self.failure.is_none() {
            self.stick();
        }
    }

    /// Ends the run as if it were at rest, whatever the workload still has in store.
    pub fn end_here(&mut self) {
        self.observe(Fact::Rest);
        self.finish();
    }

    /// When the next thing falls due, if anything does.
    pub fn next_time(&self) -> Option<Ticks> {
        self.next_due().map(|(time, _)| time)
    }

    /// The time that the command's next beat will move to.
    pub fn time_of_beat(&self, command: &Command, progress: CommandProgress) -> Ticks {
        let (progress, now) = match (progress, command.at) {
            (CommandProgress::NotBegun, Some(time)) if self.next_time().is_some_and(|due| due <= time) => {
                (CommandProgress::WaitingUntil(time), self.now)
            }
            (CommandProgress::NotBegun, time) => {
                let now = time.unwrap_or(self.now);
                (self.opening(&command.action, now), now)
            }
            (begun, _) => (begun, self.now),
        };
        match (progress, self.next_time()) {
            (CommandProgress::WaitingUntil(end), due) => due.map_or(end, |due| due.min(end)),
            (CommandProgress::SettlingUntil(end), Some(due)) if !self.is_at_rest() => due.min(end),
            (CommandProgress::StepsLeft(1..), Some(due)) => due,
            _ => now,
        }
    }

    fn begin(&mut self, command: &Command) -> Result<CommandProgress, Halt> {
        if let Some(name) = command.name.as_ref().filter(|name| self.named.has(name)) {
            return Err(Mistake::new(format!("an event is already named `{name}`"), "choose another name").into());
        }
        let before = self.now;
        if let Some(time) = command.at {
            if time < self.now {
                let cause = format!("t={time} is past: it is already t={}", self.now);
                return Err(Mistake::new(cause, format!("use `at {}` or later", self.now)).into());
            }
            if self.run_due_by(time)? {
                return Ok(CommandProgress::NotBegun);
            }
            self.now = time;
        }
        match self.opening(&command.action, self.now) {
            CommandProgress::Done => {
                self.check_limits().and_then(|()| Ok(self.act(&command.action)?)).inspect_err(|_| self.now = before)?;
                self.run_state = RunState::Moving;
                self.after_move();
                Ok(CommandProgress::Done)
            }
            opened => self.go_on(opened),
        }
    }

    /// Looks ahead after the beat, so that a command never ends on a beat with nothing in it.
    #[inline(always)]
    fn go_on(&mut self, progress: CommandProgress) -> Result<CommandProgress, Halt> {
        Ok(match progress {
            CommandProgress::SettlingUntil(end) => {
                if !self.is_at_rest() && self.run_due_by(end)? && !self.is_at_rest() {
                    return Ok(progress);
                }
                self.come_to_rest(end);
                CommandProgress::Done
            }
            CommandProgress::StepsLeft(left @ 1..) => {
                match self.run_due_by(Ticks::MAX)? && self.next_time().is_some() {
                    true if left > 1 => CommandProgress::StepsLeft(left - 1),
                    _ => CommandProgress::Done,
                }
            }
            CommandProgress::WaitingUntil(end) => {
                if !self.run_due_by(end)? {
                    self.now = end;
                }
                let is_over = self.now == end && self.next_time().is_none_or(|due| due > end);
                if is_over { CommandProgress::Done } else { progress }
            }
            _ => CommandProgress::Done,
        })
    }

    /// Of things due together, messages come first, then timers, then a round, then the workload.
    #[inline(always)]
    fn next_due(&self) -> Option<(Ticks, Due)> {
        let mut next = self.network.next_due().map(|(time, key)| (time, Due::Message(key)));
        if let Some((time, process, timer)) = self.timers.next_due()
            && next.is_none_or(|(soonest, _)| time < soonest)
        {
            next = Some((time, Due::Timer(process, timer)));
        }
        if self.rounds.is_some()
            && let Some((time, process)) = self.next_turn()
            && next.is_none_or(|(soonest, _)| time < soonest)
        {
            next = Some((time, Due::Turn(process)));
        }
        if let Some((time, process)) = self.clients.next_due()
            && next.is_none_or(|(soonest, _)| time < soonest)
        {
            next = Some((time, Due::Client(process)));
        }
        next
    }

    /// Runs the next thing if it is due by `end`, and returns whether it was.
    #[inline]
    fn run_due_by(&mut self, end: Ticks) -> Result<bool, Halt> {
        let Some((time, due)) = self.next_due().filter(|&(time, _)| time <= end) else { return Ok(false) };
        self.check_limits()?;
        self.now = time;
        self.run_state = RunState::Moving;
        match due {
            Due::Message(key) => step(self, Move::Deliver(key)),
            Due::Timer(process, timer) => step(self, Move::Timeout(process, timer)),
            Due::Turn(process) => self.take_turn(process),
            Due::Client(process) => step(self, Move::Invoke(process, self.clients.invocation_of(process))),
        }
        self.after_move();
        Ok(true)
    }

    #[inline(always)]
    fn after_move(&mut self) {
        if !self.setup.assertions.is_empty() {
            self.check_assertions();
        }
    }

    #[inline(always)]
    pub fn is_at_rest(&self) -> bool {
        if self.setup.profile.never_rests || self.timers.has_period() {
            let is_served = self.clients.next_due().is_none() && (!self.is_owed() || self.manual_holder().is_some());
            is_served || self.next_time().is_none()
        } else {
            self.network.len() == 0 && self.next_time().is_none()
        }
    }

    fn come_to_rest(&mut self, end: Ticks) {
        if self.failure.is_some() {
            return;
        }
        if !self.is_at_rest() {
            self.now = end;
        }
        if self.run_state == RunState::Moving {
            self.run_state = RunState::AtRest;
            self.observe(Fact::Rest);
            if self.is_owed() && self.next_time().is_none() && self.manual_holder().is_none() {
                self.stick();
            }
        }
    }

    fn stick(&mut self) {
        self.run_state = RunState::Stuck;
        for debt in self.debts() {
            self.log(|engine| RecordKind::Violation(debt, engine.why_stuck()));
        }
    }

    fn name_latest(&mut self, name: &str) {
        let Some(event) = self.latest else { return };
        let vector = self.vector(event.process).to_vec();
        self.named.add(NamedEvent { name: name.to_string(), lamport: event.lamport, vector });
        if let Some(call) = self.trace.last_call() {
            call.name = Some(name.into());
        }
    }

    #[inline]
    fn check_limits(&self) -> Result<(), Halt> {
        let most = self.setup.max_events;
        if self.counters.events + self.counters.lost >= most {
            Err(self.limit("events"))
        } else if self.network.len() as u64 > most.max(super::DEFAULT_MAX_EVENTS) {
            Err(self.limit("messages at once"))
        } else {
            Ok(())
        }
    }

    #[cold]
    fn limit(&self, what: &str) -> Halt {
        let most = self.setup.max_events;
        let mut cause = format!("the run reached its limit of {most} {what} at t={}", self.now);
        if let Some((kind, sent)) = self.sent_by_kind().max_by_key(|&(_, sent)| sent) {
            let in_flight = words::count(self.network.len(), "message");
            cause += &format!(", with {sent} {kind} sent and {in_flight} in flight");
        }
        let remedy = if self.setup.network.duplication > 0.0 && self.counters.copies > 0 {
            format!("the network made {} copies, which feed a storm: lower `duplication`", self.counters.copies)
        } else {
            "if the run is meant to be this long, raise --max-events; if it never rests, end with `settle T`"
                .to_string()
        };
        Halt::Limit(Mistake::new(cause, remedy))
    }

    /// `Done` for an action that takes no time.
    fn opening(&self, action: &Action, now: Ticks) -> CommandProgress {
        match *action {
            Action::Round => CommandProgress::WaitingUntil(self.next_round_time().max(now)),
            Action::Step(count) => CommandProgress::StepsLeft(count),
            Action::Wait(ticks) => CommandProgress::WaitingUntil(now + ticks),
            Action::Settle(ticks) => {
                let ticks = ticks.or(self.setup.profile.longest_settle);
                CommandProgress::SettlingUntil(ticks.map_or(Ticks::MAX, |ticks| now + ticks))
            }
            _ => CommandProgress::Done,
        }
    }
}
