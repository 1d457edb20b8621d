//! The two faults that have a key of their own. A run that is playing goes on playing.

use itertools::Itertools;

use super::{App, Overlay};
use crate::engine::{Action, Engine};
use crate::model::{Pid, PidSet, Status};
use crate::tui::overlays::offers;

impl App {
    /// If several processes think that they lead, the user picks one.
    pub(super) fn crash_leader(&mut self) {
        let Some(engine) = self.engine_in_full_view() else { return };
        match leaders(engine).as_slice() {
            [] => self.notice = Some("Nobody leads at the moment: f crashes any process.".to_string()),
            &[process] => {
                let notice = format!("{process}, the leader, crashes. To restart it, press f.");
                self.inflict(Action::Crash { process, reaching: None }, &notice);
            }
            several => {
                let menu = offers::crashes(engine, several);
                self.cover_with(Overlay::Menu(menu));
            }
        }
    }

    pub(super) fn split_or_heal(&mut self) {
        let Some(engine) = self.engine_in_full_view() else { return };
        if engine.health().has_cuts() {
            return self.inflict(Action::Heal, "The network is whole again.");
        }
        match sides(engine) {
            [_, rest] if rest.is_empty() => self.notice = Some("One process cannot be split.".to_string()),
            [few, rest] => {
                let notice = format!("The network splits: {few} on one side, {rest} on the other. | heals it.");
                self.inflict(Action::Partition(vec![few, rest]), &notice);
            }
        }
    }

    /// `None`, with a notice, from a seat: what these keys do would tell who leads and which links are cut.
    fn engine_in_full_view(&mut self) -> Option<&Engine> {
        let player = self.player.as_ref()?;
        if !player.settings.seat.sees_all() {
            self.notice = Some("A process cannot see that: h shows everything again.".to_string());
            return None;
        }
        Some(player.timeline.engine())
    }

    fn inflict(&mut self, action: Action, notice: &str) {
        let Some(player) = &mut self.player else { return };
        self.notice = Some(match player.act(action.into()) {
            Ok(()) => player.lesson.setup.roster.named(notice),
            Err(mistake) => mistake.to_string(),
        });
    }
}

pub(super) fn leaders(engine: &Engine) -> Vec<Pid> {
    let leads = |&process: &Pid| engine.health().is_up(process) && engine.judge().status(process) == Status::Leading;
    engine.setup().roster.iter().filter(leads).collect()
}

/// The largest minority, with the leader in it, and the rest.
fn sides(engine: &Engine) -> [PidSet; 2] {
    let roster = &engine.setup().roster;
    let first = leaders(engine).first().map_or(0, |leader| leader.slot());
    let mut in_order = roster.iter().collect_vec();
    in_order.rotate_left(first);
    let (few, rest) = in_order.split_at(((roster.len() - 1) / 2).max(1));
    [few, rest].map(|side| side.iter().copied().collect())
}
