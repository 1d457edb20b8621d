//! Lock-step rounds of one tick: every process takes its turn, then everything arrives.

use super::Engine;
use super::semantics::step::{Move, step};
use crate::model::{MAX_ROUNDS, Pid, Round, Ticks};

#[derive(Clone, Debug, Default)]
pub struct Rounds {
    /// The latest to have begun.
    current: Round,
    began: Ticks,
    /// The process that last took its turn in it, until all have.
    turn: Option<Pid>,
    /// How many earlier rounds had a message in them.
    spoken: Round,
    sent_earlier: u64,
}

impl Engine {
    /// The latest round to have begun. `None` unless the algorithm runs in rounds.
    pub fn round(&self) -> Option<Round> {
        self.rounds.as_ref().map(|rounds| rounds.current)
    }

    /// How many rounds have had a message in them.
    pub fn rounds_spoken(&self) -> Option<Round> {
        self.rounds.as_ref().map(|rounds| rounds.spoken + Round::from(self.counters.sent() > rounds.sent_earlier))
    }

    /// The process that last took its turn, if others have still to take theirs.
    pub fn last_turn(&self) -> Option<Pid> {
        self.rounds.as_ref()?.turn.filter(|&turn| self.live_after(Some(turn)).is_some())
    }

    pub(super) fn next_round_time(&self) -> Ticks {
        self.rounds.as_ref().map_or(self.now, |rounds| self.now.max(rounds.began + 1))
    }

    /// Whose turn comes next, and when.
    pub(super) fn next_turn(&self) -> Option<(Ticks, Pid)> {
        let current = self.round()?;
        match self.last_turn() {
            Some(turn) => Some((self.now, self.live_after(Some(turn))?)),
            None if current < MAX_ROUNDS && self.awaits_round() => {
                Some((self.next_round_time(), self.live_after(None)?))
            }
            None => None,
        }
    }

    /// Whether the latest round has had a message in it.
    pub fn has_spoken(&self) -> bool {
        self.rounds.as_ref().is_some_and(|rounds| self.counters.sent() > rounds.sent_earlier)
    }

    fn awaits_round(&self) -> bool {
        self.judge.awaits_round() || (self.has_spoken() && !self.setup.spec.problem.has_decisions())
    }

    fn live_after(&self, turn: Option<Pid>) -> Option<Pid> {
        self.setup.roster.by_id().iter().find(|&process| Some(process) > turn && self.health.is_up(process))
    }

    pub(super) fn take_turn(&mut self, process: Pid) {
        let (Some(mut rounds), Some(spoken)) = (self.rounds.clone(), self.rounds_spoken()) else { return };
        if self.last_turn().is_none() {
            let sent_earlier = self.counters.sent();
            rounds = Rounds { current: rounds.current + 1, began: self.now, turn: None, spoken, sent_earlier };
        }
        let round = rounds.current;
        self.rounds = Some(Rounds { turn: self.live_after(Some(process)).and(Some(process)), ..rounds });
        step(self, Move::Round(process, round));
    }

    pub(super) fn open_first_round(&mut self) {
        let mut turn = None;
        while let Some(process) = self.live_after(turn) {
            self.take_turn(process);
            turn = Some(process);
        }
    }
}
