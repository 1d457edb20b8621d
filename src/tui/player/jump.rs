//! Moving along the timeline. A long jump goes in slices, so that the screen stays alive and a key can stop it.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use super::Player;
use crate::engine::{Record, Verb};
use crate::model::TimerKind;
use crate::tui::input::{Direction, Intent};
use crate::tui::view::{Place, navigation};

const SLICE: Duration = Duration::from_millis(100);
/// How far a search follows a token that only goes round and round.
const MOST_ENDLESS_BEATS: usize = 200;
/// How far a jump goes with no script, where heartbeats may keep a run from ever resting.
const MOST_PERIODIC_BEATS: usize = 2000;

/// A move forward that has not yet arrived.
#[derive(Clone, Copy, Debug)]
pub enum Jump {
    Toward(Goal),
    /// The user's action, by its place in the plan.
    Action {
        cue: usize,
    },
    /// A branch, as far as it had been explored, and then back to where it was left.
    Replay {
        explored: usize,
        position: usize,
    },
}

/// What a key asks to go on to.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    intent: Intent,
    start: usize,
    place: Place,
    endless_beats: usize,
}

/// A traitor's message that holds up the run, and what to go on with once it is worded.
#[derive(Clone, Copy, Debug)]
pub struct PendingMessage {
    pub message: u64,
    pub intent: Intent,
}

impl Player {
    /// Returns what to tell the user, if the screen will not show it.
    pub(super) fn navigate(&mut self, intent: Intent) -> Option<&'static str> {
        self.playback.pause();
        let timeline = &self.timeline;
        match intent {
            Intent::Round(_) if timeline.engine().round().is_none() => {
                return Some("This algorithm does not run in rounds.");
            }
            Intent::NextViolation if !self.settings.seat.sees_all() => {
                return Some("A process cannot see a violation: h shows everything again.");
            }
            Intent::BackToScript if self.study.attempt.is_some() => {
                self.timeline.switch_to(0);
                self.settings.selection = None;
                let end = self.timeline.explored() + 1;
                self.rewind(self.timeline.last_position_before(end, |cue| cue.scene().is_some()));
            }
            Intent::BackToScript if timeline.current_branch() == 0 => return Some("This is already the first branch."),
            Intent::BackToScript => self.switch_to(0),
            Intent::Step(Direction::Back) => {
                self.rewind(navigation::previous_beat(timeline, self.settings.seat, &self.lesson.hidden))
            }
            Intent::Scene(Direction::Back) => self.rewind(navigation::previous_scene(timeline)),
            Intent::Round(Direction::Back) => self.rewind(navigation::previous_round(timeline)),
            Intent::Extreme(Direction::Back) => self.rewind(0),
            _ => return self.start_jump(intent),
        }
        None
    }

    fn rewind(&mut self, position: usize) {
        self.timeline.seek(position);
        self.after_going_back();
    }

    fn start_jump(&mut self, intent: Intent) -> Option<&'static str> {
        if intent == Intent::Extreme(Direction::Forward) && self.timeline.position() + 1 < self.timeline.explored() {
            self.timeline.seek(self.timeline.explored() - 1);
            self.traitor.settle_all_sent(self.timeline.engine());
        }
        let (start, place) = (self.timeline.position(), Place::of(&self.timeline));
        self.begin(Jump::Toward(Goal { intent, start, place, endless_beats: 0 }))
    }

    pub(super) fn begin(&mut self, jump: Jump) -> Option<&'static str> {
        self.jump = Some(jump);
        self.continue_jump()
    }

    /// One more slice of the jump, if there is one.
    pub(super) fn continue_jump(&mut self) -> Option<&'static str> {
        let (mut jump, began) = (self.jump.take()?, Instant::now());
        let notice = loop {
            match self.beat_of(&mut jump) {
                Break(notice) => break notice,
                Continue(()) if began.elapsed() > SLICE && !self.is_done(&jump) => {
                    self.jump = Some(jump);
                    break None;
                }
                Continue(()) => {}
            }
        };
        self.after_moving();
        notice
    }

    fn is_done(&self, jump: &Jump) -> bool {
        match *jump {
            Jump::Toward(goal) => self.has_arrived(&goal),
            Jump::Action { cue } => !self.timeline.is_at_cue(cue),
            Jump::Replay { explored, .. } => self.timeline.position() >= explored,
        }
    }

    /// Breaks once the jump is over, with what to tell the user.
    fn beat_of(&mut self, jump: &mut Jump) -> ControlFlow<Option<&'static str>> {
        let is_done = self.is_done(jump);
        match jump {
            Jump::Toward(_) | Jump::Action { .. } if is_done => Break(None),
            Jump::Toward(goal) => {
                if goal.endless_beats == MOST_ENDLESS_BEATS || !self.advance(goal.intent) {
                    return Break(self.pending.is_none().then(|| self.give_up(goal)).flatten());
                }
                goal.endless_beats += usize::from(self.timeline.is_endless());
                Continue(())
            }
            _ if !is_done && self.timeline.forward() => Continue(()),
            Jump::Action { .. } => Break(None),
            Jump::Replay { position, .. } => {
                self.rewind(*position);
                Break(None)
            }
        }
    }

    /// Plays one beat, unless there is none or a traitor's message must be worded first.
    pub(super) fn advance(&mut self, intent: Intent) -> bool {
        let has_begun = navigation::is_past_script(&self.timeline);
        let may_lie = self.lesson.challenge.as_ref().is_none_or(|challenge| has_begun && challenge.allows(Verb::Lie));
        let question =
            may_lie.then(|| self.traitor.next_question(&self.timeline, &self.lesson, self.settings.seat)).flatten();
        self.pending = question.map(|message| PendingMessage { message, intent });
        self.pending.is_none() && self.timeline.forward()
    }

    fn has_arrived(&self, goal: &Goal) -> bool {
        let (timeline, seat, hidden) = (&self.timeline, self.settings.seat, &self.lesson.hidden);
        let brought = |test: fn(&Record) -> bool| {
            timeline.fresh_records().iter().any(|new| seat.sees(new) && !hidden.has_record(new) && test(new))
        };
        let has_periods = || self.lesson.setup.spec.timers.iter().any(|timer| timer.kind == TimerKind::Period);
        let is_far = timeline.position() >= goal.start + MOST_PERIODIC_BEATS && navigation::is_past_script(timeline);
        match goal.intent {
            Intent::Extreme(_) | Intent::Scene(_) | Intent::Continue if is_far && has_periods() => true,
            Intent::Extreme(_) => !timeline.is_in_past() && (timeline.is_over() || timeline.is_endless()),
            _ if timeline.position() == goal.start => false,
            _ if self.is_at_failing_point() => true,
            Intent::Step(_) | Intent::Round(_) if self.study.open_question(timeline, &self.lesson).is_some() => true,
            Intent::Step(_) if seat.sees_all() && hidden.is_empty() => true,
            Intent::Step(_) => brought(|_| true) || Place::of(timeline) != goal.place,
            Intent::Round(_) => navigation::has_opened_round(timeline),
            Intent::NextOutput => brought(navigation::has_output),
            // On the way, a replay may break a property that its test does not judge.
            Intent::NextViolation if self.is_before_failing_point() => false,
            Intent::NextViolation => brought(navigation::is_violation),
            _ => navigation::is_asking(timeline, &self.lesson) || !navigation::is_mid_scene(timeline),
        }
    }

    fn is_before_failing_point(&self) -> bool {
        self.lesson.failing_point(&self.timeline).is_some_and(|point| point.position > self.timeline.position())
    }

    /// A search that finds nothing goes back to where it began.
    fn give_up(&mut self, goal: &Goal) -> Option<&'static str> {
        let notice = match goal.intent {
            Intent::NextOutput => "No entry, new leader, decision or delivery lies ahead.",
            Intent::NextViolation => "No violation lies ahead.",
            Intent::Extreme(_) => return None,
            _ => return (self.timeline.position() == goal.start).then(|| self.nothing_more()),
        };
        self.rewind(goal.start);
        Some(notice)
    }
}
