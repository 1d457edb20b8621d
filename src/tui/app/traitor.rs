//! Asking the user what a traitor says, and going on once it is said.

use std::time::Instant;

use super::{App, Overlay};
use crate::tui::menu::Wording;
use crate::tui::offers;
use crate::tui::player::Holdup;

impl App {
    /// If a traitor's message holds up the run, puts its menu on screen.
    pub(super) fn ask_for_wording(&mut self) {
        let Some(player) = self.player.as_mut().filter(|_| self.overlay.is_none()) else { return };
        let menu = player.holdup.take().and_then(|holdup| offers::wordings(player.timeline.engine(), holdup));
        menu.into_iter().for_each(|menu| self.cover_with(Overlay::Menu(menu)));
    }

    pub(super) fn word(&mut self, holdup: Holdup, wording: Wording, now: Instant) {
        let Some(player) = &mut self.player else { return };
        match wording {
            Wording::Truth => player.hand.settle(holdup.message),
            Wording::AlwaysTruth => player.hand.settle_for_good(),
            Wording::Other(command) => {
                if let Err(mistake) = player.act(command) {
                    self.notice = Some(mistake.to_string());
                    return;
                }
            }
        }
        self.notice = player.obey(holdup.intent, &self.imprint, now).map(str::to_string);
    }
}
