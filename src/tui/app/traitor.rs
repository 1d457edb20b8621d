//! Asking the user what a traitor says, and going on once it is said.

use std::time::Instant;

use super::{App, Overlay};
use crate::tui::overlays::{Wording, offers};
use crate::tui::player::PendingMessage;

impl App {
    /// If a traitor's message holds up the run, puts its menu on screen.
    pub(super) fn ask_for_wording(&mut self) {
        let Some(player) = self.player.as_mut().filter(|_| self.overlay.is_none()) else { return };
        let menu = player.pending.take().and_then(|pending| offers::wordings(player.timeline.engine(), pending));
        menu.into_iter().for_each(|menu| self.cover_with(Overlay::Menu(menu)));
    }

    pub(super) fn word(&mut self, pending: PendingMessage, wording: Wording, now: Instant) {
        let Some(player) = &mut self.player else { return };
        match wording {
            Wording::Truth => player.traitor.settle(pending.message),
            Wording::AlwaysTruth => player.traitor.settle_for_good(),
            Wording::Other(command) => {
                if let Err(mistake) = player.act(command) {
                    self.notice = Some(mistake.to_string());
                    return;
                }
            }
        }
        self.notice = player.perform(pending.intent, &self.frame_info, now).map(str::to_string);
    }
}
