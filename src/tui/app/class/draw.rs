//! The shared run as the presenter, a viewer with the controls, and everyone else see it.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::{Room, full_name};
use crate::model::words;
use crate::tui::app::draw::{draw_page, draw_too_small, is_too_small, page_width};
use crate::tui::app::{Guest, Overlay, course};
use crate::tui::layout::split_bottom;
use crate::tui::menu::Choice;
use crate::tui::panes::{poll, status};
use crate::tui::player::Outlook;
use crate::tui::prompt::Purpose;
use crate::tui::surface::{Imprint, Surface, wrapped};
use crate::tui::theme::Theme;

const WAITING: &str = "The presenter is choosing a lesson.\n\nMeanwhile, y lets you browse the course on your own.";

/// Within one edition, viewers with the same view see the same picture of the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct View {
    pub area: Rect,
    /// With none, it is that of whoever has the controls.
    pub(super) outlook: Option<Outlook>,
}

/// The screen, the hints and the classroom's line; or nothing, in a window that is too small.
pub(super) fn rows(window: Rect) -> Option<[Rect; 3]> {
    let (upper, strip) = split_bottom(window, 1);
    let (screen, hints) = split_bottom(upper, 1);
    (!is_too_small(upper)).then_some([screen, hints, strip])
}

impl Overlay {
    /// Whether the class sees it as it is. What is not listed here may name the presenter's files.
    fn is_public(&self) -> bool {
        match self {
            Overlay::Menu(menu) => {
                !menu.items.iter().any(|item| matches!(item.choice, Choice::Replace(_) | Choice::Lend(_)))
            }
            Overlay::Prompt(prompt) => prompt.purpose == Purpose::Act,
            Overlay::Page { title: course::COSTS, .. } => true,
            _ => false,
        }
    }
}

impl Room {
    /// The server's own settings say nothing about viewers' terminals.
    pub(super) fn viewers_theme(&self) -> Theme {
        Theme::coloured(self.app.theme.glyphs)
    }

    pub fn paint_presenter(&self, buffer: &mut Buffer) -> Imprint {
        let window = buffer.area;
        Surface::paint(buffer, self.app.theme, |surface| {
            let Some([screen, hints, strip]) = rows(window) else { return draw_too_small(window, surface) };
            self.stage().draw_screen(screen, surface, self.moment);
            self.player().inspect(|player| self.draw_histogram(player.outlook, screen, surface));
            if self.loan.is_some() {
                self.draw_public_overlay(screen, surface);
            }
            self.app.draw_overlay(screen, surface);
            match &self.loan {
                Some(loan) if self.app.overlay.is_none() && self.app.notice.is_none() => {
                    let text = format!("{} has the controls: g takes them back.", full_name(&loan.borrower));
                    status::notice(&text, hints, surface);
                }
                _ => self.app.draw_hints(hints, surface),
            }
            self.draw_presenters_strip(strip, surface);
        })
    }

    fn draw_presenters_strip(&self, strip: Rect, surface: &mut Surface) {
        let viewers = words::count(self.roll.len(), "viewer");
        let keys = match self.roll.values().filter(|attendance| attendance.wants_controls).count() {
            _ if self.loan.is_some() => "j join  g take back".to_string(),
            0 => "j join  g hand over".to_string(),
            hands => format!("g hand over: {hands} asking"),
        };
        status::strip(&format!("{viewers}  {}", self.join_line), &keys, strip, surface);
    }

    pub fn paint_borrower(&self, buffer: &mut Buffer) -> Imprint {
        let (window, app) = (buffer.area, self.loan.as_ref().map(|loan| &loan.guest.app));
        Surface::paint(buffer, self.viewers_theme(), |surface| {
            let (Some([screen, hints, strip]), Some(app)) = (rows(window), app) else {
                return draw_too_small(window, surface);
            };
            self.draw_run(View { area: screen, outlook: None }, true, surface);
            app.draw_overlay(screen, surface);
            app.draw_hints(hints, surface);
            status::strip("You have the controls, and everyone is watching.", "g give them back", strip, surface);
        })
    }

    /// The line under a private copy.
    pub fn paint_forks_strip(&self, guest: &Guest, buffer: &mut Buffer) -> Imprint {
        let text = if self.open_poll().is_some() { "Your own copy. The class has a poll!" } else { "Your own copy" };
        let keys = if guest.app.takes_letters() { "f2 rejoin the class" } else { "y rejoin the class" };
        let area = buffer.area;
        Surface::paint(buffer, self.viewers_theme(), |surface| status::strip(text, keys, area, surface))
    }

    pub fn paint_view(&self, view: View, buffer: &mut Buffer) -> Imprint {
        Surface::paint(buffer, self.viewers_theme(), |surface| self.draw_shared(view, surface))
    }

    /// Menus do not cover the panes that a viewer has chosen.
    pub(super) fn draw_shared(&self, view: View, surface: &mut Surface) {
        self.draw_run(view, false, surface);
        if view.outlook.is_none() {
            self.draw_public_overlay(view.area, surface);
        }
    }

    fn draw_public_overlay(&self, screen: Rect, surface: &mut Surface) {
        match &self.stage().overlay {
            Some(Overlay::Finding { report, scroll }) => report.draw(false, *scroll, screen, surface),
            Some(overlay) if overlay.is_public() => self.stage().draw_overlay(screen, surface),
            _ => return,
        }
        surface.imprint.cursor = None;
    }

    /// Viewers see the votes only with the answer, so a vote costs them no frame.
    fn draw_run(&self, View { area, outlook }: View, has_controls: bool, surface: &mut Surface) {
        let Some(player) = self.player() else {
            return draw_page("Jeton", wrapped(WAITING, page_width(area), surface.theme.strong), 0, area, surface);
        };
        let outlook = Outlook { has_controls, ..outlook.unwrap_or(player.outlook) };
        player.draw(outlook, area, surface, self.moment);
        if self.poll().is_some_and(|poll| poll.is_revealed) {
            self.draw_histogram(outlook, area, surface);
        }
    }

    fn draw_histogram(&self, outlook: Outlook, screen: Rect, surface: &mut Surface) {
        let Some(poll) = self.poll() else { return };
        let title = match self.open_poll() {
            Some(_) => format!("Poll: {} of {} answered", poll.turnout(), self.roll.len().max(poll.turnout())),
            None => format!("Poll: {}", words::count(poll.turnout(), "answer")),
        };
        poll::draw(poll, &title, outlook, screen, surface);
    }
}
