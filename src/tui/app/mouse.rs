//! Clicks and the wheel, which refer to the last frame.

use std::time::Instant;

use ratatui::layout::Position;

use super::{App, Overlay, Reaction};
use crate::tui::canvas::Target;
use crate::tui::input::{Intent, KeyCode, Mouse};
use crate::tui::overlays::Choice;

impl App {
    pub(super) fn on_mouse(&mut self, mouse: Mouse, position: Position, now: Instant) -> Reaction {
        let targets: Vec<Target> = self.frame_info.under(position).collect();
        if let (None, Some(player), Some(&Target::Pane(pane))) = (&self.overlay, &mut self.player, targets.last()) {
            player.settings.focus_on(pane);
        }
        match mouse {
            Mouse::Click => self.on_click(targets.first().copied(), now),
            Mouse::ScrollUp => _ = self.on_key(KeyCode::Up.into(), now),
            Mouse::ScrollDown => _ = self.on_key(KeyCode::Down.into(), now),
        }
        Reaction::Redraw
    }

    fn on_click(&mut self, target: Option<Target>, now: Instant) {
        self.notice = None;
        self.stop_jump();
        match (self.overlay.take(), &mut self.player, target) {
            (Some(Overlay::Menu(mut menu)), _, Some(Target::Row(row))) if row < menu.items.len() => {
                self.choose(menu.items.swap_remove(row).choice, now)
            }
            (Some(Overlay::Menu(_)), ..) => self.choose(Choice::Cancel, now),
            (Some(Overlay::Prompt(prompt)), ..) => self.overlay = Some(Overlay::Prompt(prompt)),
            (Some(_), ..) | (None, None, None | Some(Target::Pane(_) | Target::Thing(_))) => {}
            (None, None, Some(Target::Row(row))) if row == self.catalogue.cursor => self.perform(Intent::Continue, now),
            (None, None, Some(Target::Row(row))) => self.catalogue.cursor = row,
            (None, Some(_), Some(Target::Thing(thing))) if thing.has_menu() => self.choose(Choice::MenuOf(thing), now),
            (None, Some(player), Some(Target::Thing(record))) => player.settings.selection = Some(record),
            (None, Some(player), _) => player.settings.selection = None,
        }
    }
}
