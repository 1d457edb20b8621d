//! The controls, handed over to a viewer: the controller. Each key is tried on a copy of the run, so that the room does not wait for it.

use std::sync::Arc;
use std::time::Instant;

use super::{Room, full_name};
use crate::course::Voter;
use crate::lesson::Lesson;
use crate::model::words::Mistake;
use crate::tui::app::{Guest, Reaction, Snapshot};
use crate::tui::canvas::FrameInfo;
use crate::tui::crash;
use crate::tui::input::{Event, Role};
use crate::tui::player::Player;

pub struct Handover {
    pub controller: Voter,
    /// It does not tick while a [`Turn`] shares it.
    pub guest: Arc<Guest>,
}

/// What the controller's task needs to handle one key without holding the room.
pub struct Turn {
    guest: Arc<Guest>,
    /// The presenter's, under which the run will go on.
    lesson: Lesson,
}

pub enum TurnOutcome {
    Acted(Box<Guest>, Reaction),
    GaveBack(Result<Option<Box<Player>>, Mistake>),
}

impl Turn {
    pub fn take(&self, event: Event, frame_info: &FrameInfo, now: Instant) -> TurnOutcome {
        if self.guest.is_given_up(&event) {
            return self.give_back();
        }
        let mut guest = self.guest.duplicate();
        guest.app.frame_info.clone_from(frame_info);
        let reaction = guest.handle(event, now);
        TurnOutcome::Acted(Box::new(guest), reaction)
    }

    /// The presenter goes on from where the viewer has got to.
    pub fn give_back(&self) -> TurnOutcome {
        let controlled = self.guest.app.player.as_ref();
        let retraced = |controlled: &Player| Box::new(Player::retraced(controlled.bookmark(), self.lesson.clone()));
        TurnOutcome::GaveBack(crash::contain(|| controlled.map(retraced)))
    }
}

impl Room {
    pub(super) fn hand_over(&mut self, viewer: u32) {
        let Some(entry) = self.roll.get_mut(&viewer) else { return self.tell("That viewer has left.") };
        entry.wants_controls = false;
        let controller = entry.voter.clone();
        match Snapshot::of(&self.app, Role::Controller, None) {
            Ok(snapshot) => self.handover = Some(Handover { controller, guest: Arc::new(snapshot.replay()) }),
            Err(why) => self.tell(why),
        }
        self.app.player.iter_mut().for_each(|player| player.search = None);
    }

    pub(super) fn end_handover(&mut self) {
        let Some(turn) = self.handover.as_ref().and_then(|handover| self.turn_of(handover.controller.number)) else {
            return;
        };
        self.accept(&turn, turn.give_back());
    }

    /// After a panic in the controller's run, the presenter goes on from where the handover began.
    pub(super) fn end_failed_handover(&mut self) {
        if let Some(bug) = self.handover.as_ref().and_then(|handover| handover.guest.failure.clone()) {
            self.handover = None;
            self.app.show_mistake(&bug.into());
        }
    }

    pub fn is_controlled_by(&self, viewer: u32) -> bool {
        self.handover.as_ref().is_some_and(|handover| handover.controller.number == viewer)
    }

    /// `None` unless that viewer has the controls.
    pub fn turn_of(&self, viewer: u32) -> Option<Turn> {
        let handover = self.handover.as_ref().filter(|_| self.is_controlled_by(viewer))?;
        Some(Turn { guest: handover.guest.clone(), lesson: self.app.player.as_ref()?.lesson.clone() })
    }

    pub(super) fn is_in_a_turn(&self) -> bool {
        self.handover.as_ref().is_some_and(|handover| Arc::strong_count(&handover.guest) > 1)
    }

    /// Does nothing if the controls have been taken back meanwhile.
    pub fn accept(&mut self, turn: &Turn, outcome: TurnOutcome) -> Reaction {
        let Some(handover) = self.handover.take_if(|handover| Arc::ptr_eq(&handover.guest, &turn.guest)) else {
            return Reaction::None;
        };
        let reaction = match outcome {
            TurnOutcome::Acted(guest, reaction) => {
                self.handover = Some(Handover { guest: guest.into(), ..handover });
                reaction
            }
            TurnOutcome::GaveBack(Err(bug)) => {
                self.app.show_mistake(&bug.into());
                Reaction::Redraw
            }
            TurnOutcome::GaveBack(Ok(player)) => {
                self.app.player = player.map(|player| *player);
                self.tell(&format!("{} no longer has the controls.", full_name(&handover.controller)));
                Reaction::Redraw
            }
        };
        self.publish();
        reaction
    }
}
