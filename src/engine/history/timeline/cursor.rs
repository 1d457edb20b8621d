//! The run between two beats, and the copies of it from which a replay starts.

use super::cue::Cue;
use crate::engine::{CommandProgress, Engine, Halt};

/// Beats between checkpoints, at the least.
const LEAST_SPACING: usize = 768;
/// A large state is copied less often, so that checkpoints take about this much memory for each beat.
const BYTES_PER_BEAT: usize = 80;

#[derive(Clone)]
pub struct Cursor {
    pub engine: Engine,
    pub position: usize,
    pub cue: usize,
    pub progress: CommandProgress,
    /// Beats spent on the cue so far.
    pub beats_in_cue: u64,
}

/// In order, each with the memory that it and the earlier ones take. The first is at position 0.
#[derive(Clone, Default)]
pub struct Checkpoints(Vec<(Cursor, usize)>);

impl Cursor {
    pub fn new(engine: Engine) -> Cursor {
        Cursor { engine, position: 0, cue: 0, progress: CommandProgress::NotBegun, beats_in_cue: 0 }
    }

    pub fn begin(&mut self, cue: usize) {
        (self.cue, self.progress, self.beats_in_cue) = (cue, CommandProgress::NotBegun, 0);
    }

    pub fn beat(&mut self, cue: &Cue) -> Result<(), Halt> {
        match cue.command() {
            Some(command) => self.engine.beat(command, &mut self.progress)?,
            None => self.progress = CommandProgress::Done,
        }
        self.position += 1;
        self.beats_in_cue += 1;
        if self.progress == CommandProgress::Done {
            self.begin(self.cue + 1);
        }
        Ok(())
    }
}

impl Checkpoints {
    /// Keeps a copy of a cursor that takes so many bytes, if the last one is far enough behind.
    pub fn offer(&mut self, cursor: &Cursor, bytes: usize) {
        let spacing = LEAST_SPACING.max(bytes / BYTES_PER_BEAT);
        if self.0.last().is_none_or(|(last, _)| last.position + spacing <= cursor.position) {
            self.0.push((cursor.clone(), self.bytes() + bytes));
        }
    }

    pub fn bytes(&self) -> usize {
        self.0.last().map_or(0, |&(_, bytes)| bytes)
    }

    /// The last that is not after the position.
    pub fn nearest(&self, position: usize) -> &Cursor {
        &self.0[self.count_until(position) - 1].0
    }

    pub fn forget_after(&mut self, position: usize) {
        self.0.truncate(self.count_until(position));
    }

    fn count_until(&self, position: usize) -> usize {
        self.0.partition_point(|(cursor, _)| cursor.position <= position)
    }
}
