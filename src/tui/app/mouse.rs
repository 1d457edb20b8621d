//! Clicks and the wheel, which refer to the last frame.

use std::time::Instant;

use crossterm::event::{KeyCode, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{App, Overlay, Reaction};
use crate::tui::canvas::surface::Target;
use crate::tui::input::keys::Intent;
use crate::tui::overlays::menu::Choice;

impl App {
    pub(super) fn on_mouse(&mut self, mouse: MouseEvent, now: Instant) -> Reaction {
        let targets: Vec<Target> = self.frame_info.under(Position::new(mouse.column, mouse.row)).collect();
        let key = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left | MouseButton::Right) => None,
            MouseEventKind::ScrollUp => Some(KeyCode::Up),
            MouseEventKind::ScrollDown => Some(KeyCode::Down),
            _ => return Reaction::None,
        };
        if let (None, Some(player), Some(&Target::Pane(pane))) = (&self.overlay, &mut self.player, targets.last()) {
            player.settings.focus_on(pane);
        }
        match key {
            Some(key) => _ = self.on_key(key.into(), now),
            None => self.on_click(targets.first().copied(), now),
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
