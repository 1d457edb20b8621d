//! A traitor played by hand: which of its messages the user has still to word.

use itertools::Itertools;

use crate::engine::{Action, Cue, Engine, Envelope, Strategy, Timeline, Verb};
use crate::lesson::Lesson;
use crate::tui::view::Seat;

#[derive(Clone, Debug, Default)]
pub struct ManualTraitor {
    /// Messages up to this number need no more choosing.
    settled: u64,
}

impl ManualTraitor {
    pub fn settle(&mut self, message: u64) {
        self.settled = self.settled.max(message);
    }

    /// Until the run is rewound, every message to come is true.
    pub fn settle_for_good(&mut self) {
        self.settle(u64::MAX);
    }

    pub fn settle_all_sent(&mut self, engine: &Engine) {
        self.settle(last_number(engine));
    }

    /// The message that must be worded before the next beat, if there is one.
    pub fn next_question(&mut self, timeline: &Timeline, lesson: &Lesson, seat: Seat) -> Option<u64> {
        let engine = timeline.engine();
        let only_speaks = timeline.next_cue().is_some_and(|cue| cue.command().is_none());
        if only_speaks || self.settled >= last_number(engine) {
            return None;
        }
        let is_played =
            |process| engine.health().strategy(process) == Some(Strategy::Manual) && seat.sees_into(process);
        if engine.setup().roster.iter().any(is_played) && !is_scripted(timeline, lesson) {
            let is_open = |message: &&Envelope| message.key.number > self.settled && is_played(message.key.from);
            let mut open = engine.in_flight().filter(is_open).sorted_by_key(|message| message.key.number);
            if let Some(first) = open.find(|message| !is_lie(message, timeline)) {
                return Some(first.key.number);
            }
        }
        self.settle_all_sent(engine);
        None
    }
}

/// Only the records since its sending can say so.
fn is_lie(message: &Envelope, timeline: &Timeline) -> bool {
    timeline.records().iter().skip(message.origin).any(|record| record.lie() == Some(message.key))
}

fn last_number(engine: &Engine) -> u64 {
    engine.counters().sent() + engine.counters().copies
}

/// Whether a script that changes any message, or a branch that is being replayed, chooses the traitors' messages.
fn is_scripted(timeline: &Timeline, lesson: &Lesson) -> bool {
    if timeline.current_branch() > 0 || timeline.next_cue().and_then(Cue::scene).is_none() {
        let has_acted = || timeline.branches()[timeline.current_branch()].plan.iter().any(is_given);
        return timeline.next_cue().is_some_and(is_given) || (timeline.is_in_past() && has_acted());
    }
    let mut commands = lesson.steps.iter().flat_map(|step| &step.commands);
    commands.any(|(command, _)| words_a_message(&command.action))
}

fn words_a_message(action: &Action) -> bool {
    match action {
        Action::Traitor(_, strategy) => *strategy != Strategy::Manual,
        _ => matches!(action.verb(), Verb::Lie | Verb::Drop | Verb::Miss | Verb::Omit),
    }
}

fn is_given(cue: &Cue) -> bool {
    matches!(cue, Cue::Given(_))
}
