//! The jumps that keys make along a timeline, and where a position stands in its lesson.

use super::seat::Seat;
use crate::engine::{Command, Cue, Record, RecordKind, Timeline, Trigger};
use crate::lesson::{Hidden, Lead, Lesson};
use crate::model::Round;

/// Where the run is, as the lesson's text sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Start,
    /// In this step, whose question is not yet answered.
    During(usize),
    After(usize),
    PastTheScript,
    OffTheScript,
}

impl Place {
    pub fn of(timeline: &Timeline) -> Place {
        let is_script = timeline.current_branch() == 0;
        let next = timeline.next_cue().and_then(Cue::scene);
        match timeline.last_cue().map(Cue::scene) {
            None => Place::Start,
            // On another branch the last scripted step may have been cut short.
            Some(Some(scene)) if next == Some(scene) || (next.is_none() && !is_script) => Place::During(scene),
            Some(Some(scene)) => Place::After(scene),
            Some(None) if is_script => Place::PastTheScript,
            Some(None) => Place::OffTheScript,
        }
    }

    pub fn scene(self) -> Option<usize> {
        match self {
            Place::During(scene) | Place::After(scene) => Some(scene),
            _ => None,
        }
    }
}

/// Whether the latest beat did nothing but put a question.
pub fn is_asking(timeline: &Timeline, lesson: &Lesson) -> bool {
    let is_pause = timeline.last_cue().is_some_and(|cue| cue.command().is_none());
    is_pause && matches!(Place::of(timeline), Place::During(scene) if lesson.steps[scene].question.is_some())
}

/// The step whose question has just been put, if the script goes on to its answer.
pub fn asking_scene(timeline: &Timeline, lesson: &Lesson) -> Option<usize> {
    let scene = Place::of(timeline).scene().filter(|_| is_asking(timeline, lesson))?;
    (timeline.next_cue().and_then(Cue::scene) == Some(scene)).then_some(scene)
}

/// The view that the lesson asks for here, and the step that named it. `None` once the run has left the steps.
pub fn lesson_view(timeline: &Timeline, lesson: &Lesson) -> Option<(Option<usize>, Lead)> {
    let reached = match Place::of(timeline) {
        Place::Start => 0,
        place => place.scene()? + 1,
    };
    let named =
        lesson.steps[..reached].iter().enumerate().rev().find_map(|(scene, step)| Some((Some(scene), step.view?)));
    Some(named.unwrap_or((None, Lead::Network)))
}

/// Whether no step of the lesson is still to come.
pub fn is_past_script(timeline: &Timeline) -> bool {
    timeline.next_cue().and_then(Cue::scene).is_none()
}

/// What has led here besides the lesson's steps: the user's actions, and the time that has passed.
pub fn own_commands(timeline: &Timeline) -> Vec<Command> {
    timeline.plan_so_far().iter().filter(|cue| cue.scene().is_none()).filter_map(Cue::command).cloned().collect()
}

/// Whether a step has more to do; with no script left, whether an action has.
pub fn is_mid_scene(timeline: &Timeline) -> bool {
    match timeline.last_cue().and_then(Cue::scene) {
        Some(scene) => timeline.next_cue().and_then(Cue::scene) == Some(scene),
        None => timeline.is_mid_command() && !timeline.is_endless(),
    }
}

/// The end of the step before this one.
pub fn previous_scene(timeline: &Timeline) -> usize {
    let scene = timeline.last_cue().map(Cue::scene);
    timeline.last_position_before(timeline.position(), |cue| Some(cue.scene()) != scene)
}

/// Beats that show nothing, from this seat or with these messages hidden, are passed over.
pub fn previous_beat(timeline: &Timeline, seat: Seat, hidden: &Hidden) -> usize {
    if seat.sees_all() && hidden.is_empty() {
        return timeline.position().saturating_sub(1);
    }
    let earlier = &timeline.records()[..timeline.records().len() - timeline.fresh_records().len()];
    let noticed = earlier
        .iter()
        .rposition(|record| seat.sees(record) && !hidden.has_record(record))
        .map_or(0, |index| timeline.position_of(index));
    noticed.max(previous_scene(timeline))
}

/// Whether the latest beat was the last turn of a round, so that all its messages are now in flight.
pub fn has_opened_round(timeline: &Timeline) -> bool {
    timeline.engine().last_turn().is_none() && timeline.fresh_records().iter().any(|record| round_of(record).is_some())
}

/// The last position before this one at which a round had just been opened.
pub fn previous_round(timeline: &Timeline) -> usize {
    let engine = timeline.engine();
    let is_opening = engine.last_turn().is_some() || has_opened_round(timeline);
    let is_earlier = |round| !is_opening || Some(round) < engine.round();
    let turn = timeline.records().iter().rposition(|record| round_of(record).is_some_and(is_earlier));
    turn.map_or(0, |index| timeline.position_of(index))
}

/// The round in which this record is a process's turn.
pub fn round_of(record: &Record) -> Option<Round> {
    if let Trigger::Round(round) = record.call()?.trigger { Some(round) } else { None }
}

pub fn has_output(record: &Record) -> bool {
    record.call().is_some_and(|call| !call.outputs.is_empty())
}

pub fn is_violation(record: &Record) -> bool {
    matches!(record.what, RecordKind::Violation(..))
}
