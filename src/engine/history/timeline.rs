//! A run that can be walked both ways and branched. Going back is a checkpoint plus a replay.

use std::sync::Arc;

use crate::engine::{
    Action, Command, CommandProgress, Engine, Halt, MAX_NUMBER, Record, Report, RunState, Setup, Share, Trace,
};
use crate::model::words::Mistake;
use crate::model::{Outcome, Ticks};

/// Beats between checkpoints, at the least.
const LEAST_SPACING: usize = 512;
/// A large state is copied less often, so that checkpoints take about this much memory for each beat.
const BYTES_PER_BEAT: usize = 128;
/// A record with its words, or a cue with the step that it comes from.
const LINE_BYTES: usize = 400;

/// One line of a run's plan.
#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    /// From this step of the lesson. A step that only speaks has no command.
    Scripted(usize, Option<Command>),
    /// Given by the user.
    Given(Command),
    /// Added once the plan ran out, to let the run go on by itself.
    Unprompted(Command),
}

impl Cue {
    pub fn command(&self) -> Option<&Command> {
        match self {
            Cue::Scripted(_, command) => command.as_ref(),
            Cue::Given(command) | Cue::Unprompted(command) => Some(command),
        }
    }

    pub fn scene(&self) -> Option<usize> {
        match self {
            Cue::Scripted(scene, _) => Some(*scene),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub plan: Vec<Cue>,
    /// How many beats into it the user was when last there.
    position: usize,
    /// How far it had been explored by then.
    explored: usize,
    /// The time and the command with which it parted from another. The first branch has none.
    pub fork: Option<(Ticks, Command)>,
}

/// All that is needed to replay a timeline. It is quick to take, however long the run.
pub struct Route {
    branches: Vec<Branch>,
    current: usize,
}

/// The run between two beats.
#[derive(Clone)]
struct Cursor {
    engine: Engine,
    position: usize,
    cue: usize,
    progress: CommandProgress,
    /// Beats spent on the cue so far.
    beats_in_cue: u64,
}

/// How much had been written at a position, and the cue that led there.
#[derive(Clone, Copy, Default)]
struct Mark {
    records: usize,
    outcomes: usize,
    cue: Option<usize>,
}

/// Only the current branch keeps a log and checkpoints: the others are replayed when entered.
#[derive(Clone)]
pub struct Timeline {
    branches: Vec<Branch>,
    current: usize,
    cursor: Cursor,
    /// By position, as far as the branch has been explored.
    marks: Vec<Mark>,
    records: Vec<Record>,
    outcomes: Vec<Outcome>,
    checkpoints: Vec<Cursor>,
    /// By checkpoint, the memory that it and the earlier ones take.
    checkpoint_bytes: Vec<usize>,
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
            branches: vec![Branch { plan: script, position: 0, explored: 0, fork: None }],
            current: 0,
            cursor: Cursor { engine, position: 0, cue: 0, progress: CommandProgress::NotBegun, beats_in_cue: 0 },
            marks: Vec::new(),
            records: Vec::new(),
            outcomes: Vec::new(),
            checkpoints: Vec::new(),
            checkpoint_bytes: Vec::new(),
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
        let lines = self.records.len() + self.branches[0].plan.len();
        self.engine().bytes(self.most_in_flight)
            + self.checkpoint_bytes[self.checkpoints.len() - 1]
            + lines * LINE_BYTES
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
        self.position() + 1 < self.marks.len()
    }

    /// The log up to the present position.
    pub fn records(&self) -> &[Record] {
        &self.records[..self.marks[self.position()].records]
    }

    /// What the latest beat added to the log.
    pub fn fresh_records(&self) -> &[Record] {
        &self.records()[self.position().checked_sub(1).map_or(0, |before| self.marks[before].records)..]
    }

    pub fn report(&self) -> Report<'_> {
        Report { engine: self.engine(), outcomes: &self.outcomes[..self.marks[self.position()].outcomes] }
    }

    pub fn branches(&self) -> &[Branch] {
        &self.branches
    }

    pub fn current_branch(&self) -> usize {
        self.current
    }

    fn plan(&self) -> &[Cue] {
        &self.branches[self.current].plan
    }

    /// The cue of the beat that led here.
    pub fn last_cue(&self) -> Option<&Cue> {
        self.marks[self.position()].cue.map(|cue| &self.plan()[cue])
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
        let trace = std::mem::take(&mut self.cursor.engine.trace);
        self.records.extend(trace.records);
        self.outcomes.extend(trace.outcomes);
        self.marks.push(Mark { records: self.records.len(), outcomes: self.outcomes.len(), cue });
        self.most_in_flight = self.most_in_flight.max(self.engine().in_flight_count());
        let bytes = self.engine().bytes(self.most_in_flight);
        let spacing = LEAST_SPACING.max(bytes / BYTES_PER_BEAT);
        if self.checkpoints.last().is_none_or(|last| last.position + spacing <= self.position()) {
            self.checkpoint_bytes.truncate(self.checkpoints.len());
            self.checkpoint_bytes.push(self.checkpoint_bytes.last().unwrap_or(&0) + bytes);
            self.checkpoints.push(self.cursor.clone());
        }
        self.note_size();
    }

    /// The position just after the beat that wrote this record.
    pub fn position_of(&self, record: usize) -> usize {
        self.marks.partition_point(|mark| mark.records <= record)
    }

    /// Goes to that position, or as near as the run gets.
    pub fn seek(&mut self, position: usize) {
        let nearest = &self.checkpoints[self.checkpoints.partition_point(|cursor| cursor.position <= position) - 1];
        if position < self.position() || nearest.position > self.position() {
            self.cursor = nearest.clone();
        }
        while self.position() < position && self.forward() {}
    }

    /// The furthest position reached on this branch.
    pub fn explored(&self) -> usize {
        self.marks.len() - 1
    }

    /// Where the user is on that branch, or was when last there.
    pub fn position_on(&self, branch: usize) -> usize {
        if branch == self.current { self.position() } else { self.branches[branch].position }
    }

    pub fn is_mid_command(&self) -> bool {
        self.cursor.beats_in_cue > 0
    }

    /// The last position so far that a cue passing the test led to; 0 if there is none.
    pub fn last_position_before(&self, end: usize, test: impl Fn(&Cue) -> bool) -> usize {
        self.marks[..end].iter().rposition(|mark| mark.cue.is_some_and(|cue| test(&self.plan()[cue]))).unwrap_or(0)
    }

    /// Carries out a command here. If that would overwrite a future or a script, it starts a branch.
    pub fn act(&mut self, command: Command) -> Result<(), Mistake> {
        self.engine().check_failure().map_err(Halt::into_mistake)?;
        self.try_out(&command)?;
        let mut plan = self.plan_so_far();
        let is_script = self.current == 0 && self.plan().iter().any(|cue| cue.scene().is_some());
        let cue = plan.len();
        plan.push(Cue::Given(command.clone()));
        if is_script || self.is_in_past() {
            self.fork(plan, Some(command));
        } else {
            self.branches[self.current].plan = plan;
        }
        self.replan_from_here(cue);
        while self.cursor.cue == cue && self.forward() {}
        Ok(())
    }

    /// Carries out the command on a copy, which counts against the pool while it lasts.
    fn try_out(&self, command: &Command) -> Result<(), Mistake> {
        let (mut trial, mut share) = (self.engine().clone(), self.share.clone());
        let mut progress = CommandProgress::default();
        trial.trace = Trace::default();
        while progress != CommandProgress::Done {
            if let Some(share) = &mut share {
                share.resize(trial.bytes(trial.in_flight_count()));
                share.check()?;
            }
            match trial.beat(command, &mut progress) {
                Ok(()) => {}
                Err(Halt::Failed(_)) => break,
                Err(Halt::Refused(why) | Halt::Limit(why)) => return Err(why),
            }
        }
        Ok(())
    }

    /// Starts a branch there that will carry out these commands, which must be possible. The old one keeps its place.
    pub fn branch_off(&mut self, position: usize, commands: Vec<Command>) {
        let (trunk, resume) = (self.current, self.position());
        self.seek(position);
        let (mut plan, first) = (self.plan_so_far(), commands.first().cloned());
        let cue = plan.len();
        plan.extend(commands.into_iter().map(Cue::Given));
        self.fork(plan, first);
        self.branches[trunk].position = resume;
        self.replan_from_here(cue);
    }

    fn fork(&mut self, plan: Vec<Cue>, command: Option<Command>) {
        self.leave_branch();
        let fork = Some((self.engine().now(), command.unwrap_or(Action::Settle(None).into())));
        self.branches.push(Branch { plan, position: 0, explored: 0, fork });
        self.current = self.branches.len() - 1;
    }

    /// Forgets the future, and makes `cue` the next.
    fn replan_from_here(&mut self, cue: usize) {
        let first_of_cue = self.position() - self.cursor.beats_in_cue as usize;
        self.forget_after(self.position());
        // A checkpoint within a command that was cut short would carry on with the whole of it.
        self.checkpoints.retain(|cursor| cursor.position <= first_of_cue);
        (self.cursor.cue, self.cursor.progress, self.cursor.beats_in_cue) = (cue, CommandProgress::NotBegun, 0);
    }

    fn forget_after(&mut self, position: usize) {
        self.marks.truncate(position + 1);
        self.records.truncate(self.marks[position].records);
        self.outcomes.truncate(self.marks[position].outcomes);
        self.checkpoints.retain(|cursor| cursor.position <= position);
        (self.halt, self.shortage) = (None, None);
        self.note_size();
    }

    /// A plan that leads exactly here. Each beat of an unfinished command was one due event.
    pub fn plan_so_far(&self) -> Vec<Cue> {
        let mut plan = self.plan()[..self.cursor.cue].to_vec();
        if self.cursor.beats_in_cue > 0 {
            let steps = Action::Step(self.cursor.beats_in_cue).into();
            plan.push(match self.next_cue().and_then(Cue::scene) {
                Some(scene) => Cue::Scripted(scene, Some(steps)),
                None => Cue::Given(steps),
            });
        }
        plan
    }

    /// The whole branch, as a plan that a file can hold.
    pub fn plan_to_save(&self) -> Vec<Cue> {
        let mut plan = self.plan().to_vec();
        if plan.last() == Some(&endless()) {
            let beats = self.marks.iter().rev().take_while(|mark| mark.cue == Some(plan.len() - 1)).count();
            plan.pop();
            plan.push(Cue::Given(Action::Step(beats as u64).into()));
        }
        plan
    }

    /// Enters a branch where it was left.
    pub fn switch_to(&mut self, branch: usize) {
        self.leave_branch();
        self.seek(0);
        self.forget_after(0);
        self.enter(branch);
    }

    pub fn route(&self) -> Route {
        let mut branches = self.branches.clone();
        let branch = &mut branches[self.current];
        (branch.position, branch.explored) = (self.position(), self.explored());
        Route { branches, current: self.current }
    }

    /// Takes a new timeline to where another one of the same script stood, with all its branches.
    pub fn retrace(&mut self, route: Route) {
        self.branches = route.branches;
        self.enter(route.current);
    }

    fn enter(&mut self, branch: usize) {
        self.current = branch;
        self.seek(self.branches[branch].explored);
        self.seek(self.branches[branch].position);
    }

    fn leave_branch(&mut self) {
        let (position, explored) = (self.position(), self.explored());
        let branch = &mut self.branches[self.current];
        (branch.position, branch.explored) = (position, explored);
    }
}

/// Keeps a token circling for as long as someone watches.
fn endless() -> Cue {
    Cue::Unprompted(Action::Step(MAX_NUMBER).into())
}

impl Cursor {
    fn beat(&mut self, cue: &Cue) -> Result<(), Halt> {
        match cue.command() {
            Some(command) => self.engine.beat(command, &mut self.progress)?,
            None => self.progress = CommandProgress::Done,
        }
        self.position += 1;
        self.beats_in_cue += 1;
        if self.progress == CommandProgress::Done {
            (self.cue, self.progress, self.beats_in_cue) = (self.cue + 1, CommandProgress::NotBegun, 0);
        }
        Ok(())
    }
}
