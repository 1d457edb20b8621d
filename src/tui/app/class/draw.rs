//! The shared run as the presenter, a viewer with the controls, and everyone else see it.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::{Room, full_name};
use crate::model::words;
use crate::tui::app::draw::{draw_page, draw_too_small, is_too_small, page_width};
use crate::tui::app::{Guest, Overlay};
use crate::tui::canvas::{FrameInfo, Surface, Theme, bars, split_bottom, wrapped};
use crate::tui::overlays::{Choice, Purpose};
use crate::tui::panes::poll;
use crate::tui::view::ViewSettings;

const WAITING: &str = "The presenter is choosing a lesson.\n\nMeanwhile, y lets you browse the course on your own.";

/// Within one version, viewers with the same viewport see the same picture of the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Viewport {
    pub area: Rect,
    /// With none, it is that of whoever has the controls.
    pub(super) settings: Option<ViewSettings>,
}

/// The screen, the hints and the classroom's line; or nothing, in a window that is too small.
pub(super) fn rows(window: Rect) -> Option<[Rect; 3]> {
    let (upper, strip) = split_bottom(window, 1);
    let (screen, hints) = split_bottom(upper, 1);
    (!is_too_small(upper)).then_some([screen, hints, strip])
}

fn strip_with_key(text: &str, (key, does): (&'static str, &str), area: Rect, surface: &mut Surface) {
    surface.frame_info.controls.offer_keys(&[(key, does)]);
    bars::strip(text, &format!("{key} {does}"), area, surface);
}

impl Overlay {
    /// Whether the class sees it as it is. What is not listed here may name the presenter's files.
    fn is_public(&self) -> bool {
        match self {
            Overlay::Menu(menu) => {
                !menu.items.iter().any(|item| matches!(item.choice, Choice::Replace(_) | Choice::HandOver(_)))
            }
            Overlay::Prompt(prompt) => prompt.purpose == Purpose::Act,
            Overlay::Page { is_public, .. } => *is_public,
            _ => false,
        }
    }
}

impl Room {
    /// The server's own settings say nothing about viewers' terminals.
    pub(super) fn viewers_theme(&self) -> Theme {
        Theme::coloured(self.app.theme.glyphs)
    }

    pub fn paint_presenter(&self, buffer: &mut Buffer) -> FrameInfo {
        let window = buffer.area;
        Surface::paint(buffer, self.app.theme, |surface| {
            let Some([screen, hints, strip]) = rows(window) else { return draw_too_small(window, surface) };
            self.shared_app().draw_screen(screen, surface, self.moment);
            self.player().inspect(|player| self.draw_histogram(player.settings, screen, surface));
            if self.handover.is_some() {
                self.draw_public_overlay(screen, surface);
            }
            self.app.draw_overlay(screen, surface);
            match &self.handover {
                Some(handover) if self.app.overlay.is_none() && self.app.notice.is_none() => {
                    let text = format!("{} has the controls: g takes them back.", full_name(&handover.controller));
                    bars::notice(&text, hints, surface);
                }
                _ => self.app.draw_hints(hints, surface),
            }
            self.draw_presenters_strip(strip, surface);
        })
    }

    fn draw_presenters_strip(&self, strip: Rect, surface: &mut Surface) {
        let viewers = words::count(self.roll.len(), "viewer");
        let keys = match self.roll.values().filter(|entry| entry.wants_controls).count() {
            _ if self.handover.is_some() => "j join  g take back".to_string(),
            0 => "j join  g hand over".to_string(),
            hands => format!("g hand over: {hands} asking"),
        };
        bars::strip(&format!("{viewers}  {}", self.invitation.line), &keys, strip, surface);
    }

    pub fn paint_controller(&self, buffer: &mut Buffer) -> FrameInfo {
        let (window, app) = (buffer.area, self.handover.as_ref().map(|handover| &handover.guest.app));
        Surface::paint(buffer, self.viewers_theme(), |surface| {
            let (Some([screen, hints, strip]), Some(app)) = (rows(window), app) else {
                return draw_too_small(window, surface);
            };
            self.draw_run(Viewport { area: screen, settings: None }, true, surface);
            app.draw_overlay(screen, surface);
            app.draw_hints(hints, surface);
            strip_with_key("You have the controls, and everyone is watching.", ("g", "give them back"), strip, surface);
        })
    }

    /// The line under a private copy.
    pub fn paint_forks_strip(&self, guest: &Guest, buffer: &mut Buffer) -> FrameInfo {
        let text = if self.open_poll().is_some() { "Your own copy. The class has a poll!" } else { "Your own copy" };
        let (key, area) = (if guest.app.takes_letters() { "f2" } else { "y" }, buffer.area);
        Surface::paint(buffer, self.viewers_theme(), |surface| {
            strip_with_key(text, (key, "rejoin the class"), area, surface)
        })
    }

    pub fn paint_viewport(&self, viewport: Viewport, buffer: &mut Buffer) -> FrameInfo {
        Surface::paint(buffer, self.viewers_theme(), |surface| self.draw_shared(viewport, surface))
    }

    /// Menus do not cover the panes that a viewer has chosen.
    pub(super) fn draw_shared(&self, viewport: Viewport, surface: &mut Surface) {
        self.draw_run(viewport, false, surface);
        if viewport.settings.is_none() {
            self.draw_public_overlay(viewport.area, surface);
        }
    }

    fn draw_public_overlay(&self, screen: Rect, surface: &mut Surface) {
        match &self.shared_app().overlay {
            Some(Overlay::Finding { report, scroll }) => report.draw(false, *scroll, screen, surface),
            Some(overlay) if overlay.is_public() => self.shared_app().draw_overlay(screen, surface),
            _ => return,
        }
        surface.frame_info.cursor = None;
    }

    /// Viewers see the votes only with the answer, so a vote costs them no frame.
    fn draw_run(&self, Viewport { area, settings }: Viewport, has_controls: bool, surface: &mut Surface) {
        let Some(player) = self.player() else {
            return draw_page("Jeton", wrapped(WAITING, page_width(area), surface.theme.strong), 0, area, surface);
        };
        let settings = ViewSettings { has_controls, ..settings.unwrap_or(player.settings) };
        player.draw(settings, area, surface, self.moment);
        if self.poll().is_some_and(|poll| poll.is_revealed) {
            self.draw_histogram(settings, area, surface);
        }
    }

    fn draw_histogram(&self, settings: ViewSettings, screen: Rect, surface: &mut Surface) {
        let Some((poll, player)) = self.poll().zip(self.player()) else { return };
        let title = match self.open_poll() {
            Some(_) => format!("Poll: {} of {} answered", poll.turnout(), self.roll.len().max(poll.turnout())),
            None => format!("Poll: {}", words::count(poll.turnout(), "answer")),
        };
        poll::draw(poll, &title, &player.lesson.setup.roster, settings, screen, surface);
    }
}
