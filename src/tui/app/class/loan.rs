//! The controls in a viewer's hands. Each key is tried on a copy of the run, so that the room does not wait for it.

use std::sync::Arc;
use std::time::Instant;

use crossterm::event::Event;

use super::{Room, full_name};
use crate::course::Voter;
use crate::lesson::Lesson;
use crate::model::words::Mistake;
use crate::tui::app::{Guest, Reaction, Snapshot};
use crate::tui::crash;
use crate::tui::keys::Role;
use crate::tui::player::Player;
use crate::tui::surface::Imprint;

pub struct Loan {
    pub borrower: Voter,
    /// It stands still while a [`Turn`] shares it.
    pub guest: Arc<Guest>,
}

/// What the borrower takes away from the room to work on.
pub struct Turn {
    guest: Arc<Guest>,
    /// The presenter's, under which the run will go on.
    lesson: Lesson,
}

/// What came of a turn.
pub enum Deed {
    Acted(Box<Guest>, Reaction),
    GaveBack(Result<Option<Box<Player>>, Mistake>),
}

impl Turn {
    pub fn take(&self, event: Event, imprint: &Imprint, now: Instant) -> Deed {
        if self.guest.is_given_up(&event) {
            return self.give_back();
        }
        let mut guest = self.guest.duplicate();
        guest.app.imprint.clone_from(imprint);
        let reaction = guest.handle(event, now);
        Deed::Acted(Box::new(guest), reaction)
    }

    /// The presenter goes on from where the viewer has got to.
    pub fn give_back(&self) -> Deed {
        let lent = self.guest.app.player.as_ref();
        let retraced = |lent: &Player| Box::new(Player::retraced(lent.bookmark(), self.lesson.clone()));
        Deed::GaveBack(crash::contain(|| lent.map(retraced)))
    }
}

impl Room {
    pub(super) fn lend(&mut self, viewer: u32) {
        let Some(attendance) = self.roll.get_mut(&viewer) else { return self.tell("That viewer has left.") };
        attendance.wants_controls = false;
        let borrower = attendance.voter.clone();
        match Snapshot::of(&self.app, Role::Borrower, None) {
            Ok(snapshot) => self.loan = Some(Loan { borrower, guest: Arc::new(snapshot.replay()) }),
            Err(why) => self.tell(why),
        }
        self.app.player.iter_mut().for_each(|player| player.search = None);
    }

    pub(super) fn end_loan(&mut self) {
        let Some(turn) = self.loan.as_ref().and_then(|loan| self.turn_of(loan.borrower.number)) else { return };
        self.accept(&turn, turn.give_back());
    }

    /// After a panic in the borrower's run, the presenter goes on from where the loan began.
    pub(super) fn end_failed_loan(&mut self) {
        if let Some(bug) = self.loan.as_ref().and_then(|loan| loan.guest.failure.clone()) {
            self.loan = None;
            self.app.show_mistake(&bug.into());
        }
    }

    pub fn is_lent_to(&self, viewer: u32) -> bool {
        self.loan.as_ref().is_some_and(|loan| loan.borrower.number == viewer)
    }

    /// `None` unless that viewer has the controls.
    pub fn turn_of(&self, viewer: u32) -> Option<Turn> {
        let loan = self.loan.as_ref().filter(|_| self.is_lent_to(viewer))?;
        Some(Turn { guest: loan.guest.clone(), lesson: self.app.player.as_ref()?.lesson.clone() })
    }

    pub(super) fn is_in_a_turn(&self) -> bool {
        self.loan.as_ref().is_some_and(|loan| Arc::strong_count(&loan.guest) > 1)
    }

    /// Does nothing if the controls have been taken back meanwhile.
    pub fn accept(&mut self, turn: &Turn, deed: Deed) -> Reaction {
        let Some(loan) = self.loan.take_if(|loan| Arc::ptr_eq(&loan.guest, &turn.guest)) else { return Reaction::None };
        let reaction = match deed {
            Deed::Acted(guest, reaction) => {
                self.loan = Some(Loan { guest: guest.into(), ..loan });
                reaction
            }
            Deed::GaveBack(Err(bug)) => {
                self.app.show_mistake(&bug.into());
                Reaction::Redraw
            }
            Deed::GaveBack(Ok(player)) => {
                self.app.player = player.map(|player| *player);
                self.tell(&format!("{} no longer has the controls.", full_name(&loan.borrower)));
                Reaction::Redraw
            }
        };
        self.publish();
        reaction
    }
}
