//! The jumps that keys make along a timeline, and where a position stands in its lesson.

use crate::engine::{Cue, Happening, Record, Timeline};
use crate::lesson::Lesson;

/// How far a jump follows a token that only goes round and round.
const MOST_ENDLESS_BEATS: usize = 200;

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

/// To the next question or the end of a step; with no script left, to the end of an action.
pub fn next_scene(timeline: &mut Timeline, lesson: &Lesson) -> bool {
    let moved = timeline.forward();
    while moved && !is_asking(timeline, lesson) && is_mid_scene(timeline) && timeline.forward() {}
    moved
}

fn is_mid_scene(timeline: &Timeline) -> bool {
    match timeline.last_cue().and_then(Cue::scene) {
        Some(scene) => timeline.next_cue().and_then(Cue::scene) == Some(scene),
        None => timeline.is_mid_command() && !timeline.is_endless(),
    }
}

/// To the end of the step before this one.
pub fn previous_scene(timeline: &mut Timeline) {
    let scene = timeline.last_cue().map(Cue::scene);
    timeline.seek(timeline.last_position_before(timeline.position(), |cue| Some(cue.scene()) != scene));
}

pub fn to_end(timeline: &mut Timeline) {
    timeline.seek(timeline.explored());
    while !timeline.is_over() && !timeline.is_endless() && timeline.forward() {}
}

/// Stays where it is if no later record passes the test.
pub fn to_next(timeline: &mut Timeline, test: fn(&Record) -> bool) -> bool {
    let (start, mut endless_beats) = (timeline.position(), 0);
    while endless_beats < MOST_ENDLESS_BEATS && timeline.forward() {
        if timeline.fresh_records().iter().any(test) {
            return true;
        }
        endless_beats += usize::from(timeline.is_endless());
    }
    timeline.seek(start);
    false
}

pub fn has_output(record: &Record) -> bool {
    record.call().is_some_and(|call| !call.outputs.is_empty())
}

pub fn is_violation(record: &Record) -> bool {
    matches!(record.what, Happening::Breach(..))
}
