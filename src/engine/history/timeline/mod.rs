//! A run that can be walked both ways and branched. Going back is a checkpoint plus a replay.

mod branches;
mod cue;
mod cursor;
mod log;

use std::sync::Arc;

pub use branches::Route;
pub use cue::Cue;

use crate::engine::{Action, Condition, Engine, Halt, Record, Report, RunState, Setup, Share, Trace};
use crate::model::words::Mistake;
use crate::model::{Pid, Ticks};
use branches::Branch;
use cue::endless;
use cursor::{Checkpoints, Cursor};
use log::Log;

/// A record with its words, or a cue with the step that it comes from.
const LINE_BYTES: usize = 400;

/// Only the current branch keeps a log and checkpoints: the others are replayed when entered.
#[derive(Clone)]
pub struct Timeline {
    branches: Vec<Branch>,
    current: usize,
    cursor: Cursor,
    log: Log,
    checkpoints: Checkpoints,
    /// The engine keeps room for the most messages that it has ever had in flight.
    most_in_flight: usize,
    /// Why the branch cannot be explored further.
    halt: Option<Mistake>,
    is_refused: bool,
    /// If it has one, the run grows only while there is room in the pool.
    share: Option<Share>,
    /// Why it did not grow when last asked to. Unlike a halt, this may pass.
    shortage: Option<Mistake>,
}

impl Timeline {
    pub fn new(setup: Arc<Setup>, script: Vec<Cue>) -> Timeline {
        let engine = Engine::new(setup, Trace::full());
        let mut timeline = Timeline {
            branches: vec![Branch::new(script, None)],
            current: 0,
            cursor: Cursor::new(engine),
            log: Log::default(),
            checkpoints: Checkpoints::default(),
            most_in_flight: 0,
            halt: None,
            is_refused: false,
            share: None,
            shortage: None,
        };
        timeline.keep_trail(None);
        timeline
    }

    pub fn within(self, share: Option<Share>) -> Timeline {
        let mut timeline = Timeline { share, ..self };
        timeline.note_size();
        timeline
    }

    /// An estimate of the memory that it takes.
    pub fn bytes(&self) -> usize {
        let lines = self.log.records(self.explored()).len() + self.branches[0].plan.len();
        self.engine().bytes(self.most_in_flight) + self.checkpoints.bytes() + lines * LINE_BYTES
    }

    pub fn is_short_of_memory(&self) -> bool {
        self.share.as_ref().is_some_and(|share| share.check().is_err())
    }

    fn note_size(&mut self) {
        if let Some(mut share) = self.share.take() {
            share.resize(self.bytes());
            self.share = Some(share);
        }
    }

    pub fn engine(&self) -> &Engine {
        &self.cursor.engine
    }

    pub fn position(&self) -> usize {
        self.cursor.position
    }

    /// Whether the branch has been explored beyond the present position.
    pub fn is_in_past(&self) -> bool {
        self.position() < self.explored()
    }

    /// The log up to the present position.
    pub fn records(&self) -> &[Record] {
        self.log.records(self.position())
    }

    /// What the latest beat added to the log.
    pub fn fresh_records(&self) -> &[Record] {
        &self.records()[self.position().checked_sub(1).map_or(0, |before| self.log.records(before).len())..]
    }

    /// That of the process just before that record.
    pub fn condition(&self, process: Pid, record: usize) -> Condition {
        let first = || Condition::at_start(process, self.engine().setup());
        self.log.condition(process, record.min(self.records().len())).unwrap_or_else(first)
    }

    pub fn report(&self) -> Report<'_> {
        Report { engine: self.engine(), outcomes: self.log.outcomes(self.position()) }
    }

    fn plan(&self) -> &[Cue] {
        &self.branches[self.current].plan
    }

    /// The cue of the beat that led here.
    pub fn last_cue(&self) -> Option<&Cue> {
        self.log.cue(self.position()).map(|cue| &self.plan()[cue])
    }

    /// The cue of the next beat, if one is planned.
    pub fn next_cue(&self) -> Option<&Cue> {
        self.plan().get(self.cursor.cue)
    }

    /// Why the run cannot go on from here.
    pub fn halt(&self) -> Option<&Mistake> {
        self.halt.as_ref().or(self.shortage.as_ref()).filter(|_| !self.is_in_past())
    }

    /// Whether it has halted at an action that is impossible.
    pub fn is_refused(&self) -> bool {
        self.halt.is_some() && !self.is_in_past() && self.is_refused
    }

    /// Whether the plan is carried out and the run has come to rest. A token may still circle.
    pub fn is_over(&self) -> bool {
        let is_left = self.next_cue().is_some_and(|cue| *cue != endless());
        self.halt().is_some()
            || (!is_left && (self.engine().run_state() != RunState::Moving || self.engine().has_looped()))
    }

    /// Whether the run has gone past its rest, and only goes round and round.
    pub fn is_endless(&self) -> bool {
        self.last_cue() == Some(&endless())
    }

    /// The time that the next beat will move to.
    pub fn next_time(&self) -> Ticks {
        let cue = self.next_cue().cloned().or_else(|| self.sequel());
        let command = cue.as_ref().and_then(Cue::command);
        command.map_or(self.engine().now(), |command| self.engine().time_of_beat(command, self.cursor.progress))
    }

    /// What happens when the plan has run out.
    fn sequel(&self) -> Option<Cue> {
        match self.engine().run_state() {
            _ if self.engine().has_looped() => None,
            RunState::Moving => Some(Cue::Unprompted(Action::Settle(None).into())),
            _ => self.engine().next_time().map(|_| endless()),
        }
    }

    /// Plays one beat, and returns whether there was one.
    pub fn forward(&mut self) -> bool {
        self.shortage = self.share.as_ref().and_then(|share| share.check().err());
        if self.halt().is_some() {
            return false;
        }
        if self.next_cue().is_none() {
            let Some(sequel) = self.sequel() else { return false };
            self.branches[self.current].plan.push(sequel);
        }
        let (cue, is_new) = (self.cursor.cue, !self.is_in_past());
        self.cursor.engine.trace = if is_new { Trace::full() } else { Trace::default() };
        if let Err(halt) = self.cursor.beat(&self.branches[self.current].plan[cue]) {
            self.is_refused = matches!(halt, Halt::Refused(_));
            self.halt = Some(halt.into_mistake());
            return false;
        }
        if is_new {
            self.keep_trail(Some(cue));
        }
        true
    }

    fn keep_trail(&mut self, cue: Option<usize>) {
        self.log.append(std::mem::take(&mut self.cursor.engine.trace), cue);
        self.most_in_flight = self.most_in_flight.max(self.engine().in_flight_count());
        self.checkpoints.offer(&self.cursor, self.cursor.engine.bytes(self.most_in_flight));
        self.note_size();
    }

    /// The position just after the beat that wrote this record.
    pub fn position_of(&self, record: usize) -> usize {
        self.log.position_of(record)
    }

    /// Goes to that position, or as near as the run gets.
    pub fn seek(&mut self, position: usize) {
        let nearest = self.checkpoints.nearest(position);
        if position < self.position() || nearest.position > self.position() {
            self.cursor = nearest.clone();
        }
        while self.position() < position && self.forward() {}
    }

    /// Goes on until so many of the lesson's steps are over.
    pub fn finish_steps(&mut self, count: usize) {
        while self.next_cue().and_then(Cue::scene).is_some_and(|scene| scene < count) && self.forward() {}
    }

    /// The furthest position reached on this branch.
    pub fn explored(&self) -> usize {
        self.log.last_position()
    }

    pub fn is_mid_command(&self) -> bool {
        self.cursor.beats_in_cue > 0
    }

    /// The last position so far that a cue passing the test led to; 0 if there is none.
    pub fn last_position_before(&self, end: usize, test: impl Fn(&Cue) -> bool) -> usize {
        let cues = end.checked_sub(1).and_then(|last| self.log.cue(last)).map_or(0, |cue| cue + 1);
        self.plan()[..cues].iter().rposition(test).map_or(0, |cue| self.log.start_of(cue + 1).min(end) - 1)
    }
}
