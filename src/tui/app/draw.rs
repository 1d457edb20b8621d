//! One frame: the screen, whatever lies over it, and the hints.

use std::time::Instant;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;

use super::{App, Overlay, faults};
use crate::tui::canvas::{Surface, Theme, bars, centred, split_bottom, wrapped};
use crate::tui::input::{KeyCode, Role, keys};
use crate::tui::overlays::{Purpose, help};
use crate::tui::player::status;

const LEAST_SIZE: (u16, u16) = (24, 8);
const MOST_PAGE_WIDTH: u16 = 80;

impl App {
    pub fn draw(&mut self, buffer: &mut Buffer, now: Instant) -> Option<Position> {
        let area = buffer.area;
        self.frame_info = Surface::paint(buffer, self.theme, |surface| self.draw_on(area, surface, now));
        self.frame_info.cursor
    }

    pub(super) fn draw_on(&self, area: Rect, surface: &mut Surface, now: Instant) {
        if is_too_small(area) {
            return draw_too_small(area, surface);
        }
        let (screen, last_row) = split_bottom(area, 1);
        self.draw_screen(screen, surface, now);
        self.draw_overlay(screen, surface);
        self.draw_hints(last_row, surface);
    }

    pub(super) fn draw_screen(&self, screen: Rect, surface: &mut Surface, now: Instant) {
        match &self.player {
            Some(player) => player.draw(player.settings, screen, surface, now),
            None => self.catalogue.draw(&self.progress, self.disk.is_some(), screen, surface),
        }
    }

    pub(super) fn draw_hints(&self, row: Rect, surface: &mut Surface) {
        let next_title = self.next_title();
        let mut hints = self.hints(next_title.as_deref(), surface.frame_info.most_scroll > 0);
        let intent = |label: &str| label.parse().ok().and_then(|letter| keys::intent(KeyCode::Char(letter)));
        hints.retain(|(label, _)| intent(label).is_none_or(|intent| self.role.allows(intent)));
        surface.frame_info.controls.offer_keys(&hints);
        match self.notice.clone().or_else(|| self.search_status()) {
            Some(notice) => bars::notice(&notice, row, surface),
            None => bars::hints(&hints, row, surface),
        }
    }

    pub(super) fn draw_overlay(&self, screen: Rect, surface: &mut Surface) {
        if self.overlay.is_some() {
            surface.frame_info.cursor = None;
            surface.frame_info.controls.withdraw_choices();
        }
        let width = page_width(screen);
        let (title, lines, scroll) = match &self.overlay {
            None => return,
            Some(Overlay::Menu(menu)) => return menu.draw(screen, surface),
            Some(Overlay::Prompt(prompt)) => return prompt.draw(screen, surface),
            Some(Overlay::Invitation(invitation)) => return invitation.draw(screen, surface),
            Some(Overlay::Help { scroll }) => {
                ("Keys", help::lines(width, self.role, |intent| self.allows(intent), surface.theme), scroll)
            }
            Some(Overlay::Page { title, lines, scroll, .. }) => {
                (*title, lines.iter().cloned().map(Line::from).collect(), scroll)
            }
            Some(Overlay::Finding { report, scroll }) => return report.draw(true, *scroll, screen, surface),
            Some(Overlay::Mistake { text, scroll }) => {
                ("A mistake in the file", mistake_lines(text, width, surface.theme), scroll)
            }
        };
        draw_page(title, lines, *scroll, screen, surface);
    }

    fn hints<'a>(&self, next_title: Option<&'a str>, can_scroll: bool) -> Vec<(&'static str, &'a str)> {
        match (&self.overlay, &self.player) {
            (Some(Overlay::Menu(_)), _) => vec![("↑↓", "choose"), ("enter", "do it"), ("esc", "close")],
            (Some(Overlay::Prompt(prompt)), _) if prompt.purpose == Purpose::Act => {
                vec![("enter", "do it"), ("tab", "complete"), ("↑↓", "history"), ("esc", "close")]
            }
            (Some(Overlay::Prompt(_)), _) => vec![("enter", "confirm"), ("tab", "complete"), ("esc", "close")],
            (Some(Overlay::Page { .. }), _) if can_scroll => {
                vec![("↑↓ pgup pgdn home end", "scroll"), ("esc", "close"), ("q", "quit")]
            }
            (Some(_), _) => vec![("esc", "close"), ("q", "quit")],
            (None, None) if self.catalogue.is_searching() => {
                vec![("↑↓", "choose"), ("enter", "open"), ("esc", "show all")]
            }
            (None, None) => {
                let back = self.parked.as_ref().map(|_| ("esc", "back"));
                let moves = [("enter", "open")].into_iter().chain(back);
                let open = self.disk.as_ref().map(|_| ("o", "open a file"));
                moves
                    .chain([("/", "search")])
                    .chain(self.catalogue.hints())
                    .chain([("q", "quit"), ("←→", "chapter")])
                    .chain(open)
                    .chain([("?", "help")])
                    .collect()
            }
            (None, Some(_)) if self.is_jumping() => vec![("any key", "stop here")],
            (None, Some(_)) if let Some(hints) = self.sitting_hints() => hints,
            (None, Some(player)) => {
                let mut hints: Vec<(_, &str)> = status::hints(player);
                if let Some(("n", next)) = hints.first_mut() {
                    *next = next_title.unwrap_or(next);
                    let can_hand_in = self.disk.is_some() && player.study.has_tasks(&player.lesson);
                    let save = match self.role {
                        Role::Presenter => self.polls.has_votes().then_some(("a", "save polls")),
                        _ => can_hand_in.then_some(("a", "save answers")),
                    };
                    hints.splice(1..1, save);
                }
                if player.lesson.steps.is_empty() && player.settings.seat.sees_all() {
                    let (engine, place) = (player.timeline.engine(), hints.len().min(3));
                    let crash = (!faults::leaders(engine).is_empty()).then_some(("k", "crash the leader"));
                    let split = ("|", if engine.health().has_cuts() { "heal" } else { "split" });
                    let is_apt = crash.is_some() || engine.health().has_cuts();
                    hints.splice(place..place, crash.into_iter().chain(is_apt.then_some(split)));
                }
                hints
            }
        }
    }
}

pub(super) fn is_too_small(area: Rect) -> bool {
    area.width < LEAST_SIZE.0 || area.height < LEAST_SIZE.1
}

pub(super) fn draw_too_small(area: Rect, surface: &mut Surface) {
    surface.page(area, wrapped("Too small: enlarge the window, or press q.", area.width, surface.theme.strong), 0, "");
}

/// Of the text inside a page's frame.
pub(super) fn page_width(screen: Rect) -> u16 {
    screen.width.min(MOST_PAGE_WIDTH).saturating_sub(4)
}

pub(super) fn draw_page(title: &str, lines: Vec<Line>, scroll: usize, screen: Rect, surface: &mut Surface) {
    let inside = surface.popup(centred(screen, MOST_PAGE_WIDTH.into(), lines.len() + 2), title);
    surface.frame_info.most_scroll = surface.page(inside, lines, scroll, "↓");
}

/// Quoted lines are not wrapped, which would part them from their carets. They slide until the carets show.
fn mistake_lines(text: &str, width: u16, theme: Theme) -> Vec<Line<'static>> {
    const LEAD_IN: usize = 20;
    let quoted = |line| str::split_once(line, '|').filter(|(gutter, _)| gutter.trim().chars().all(char::is_numeric));
    let carets = text.lines().filter_map(quoted).find(|(gutter, rest)| gutter.trim().is_empty() && rest.contains('^'));
    let is_too_far = |&(gutter, rest): &(&str, &str)| gutter.len() + rest.len() >= width.into();
    let slide = carets.filter(is_too_far).and_then(|(_, rest)| rest.find('^')).unwrap_or(0).saturating_sub(LEAD_IN);
    let shown = |line| match quoted(line) {
        Some((gutter, rest)) => vec![format!("{gutter}|{}", String::from_iter(rest.chars().skip(slide))).into()],
        None => wrapped(line, width, theme.strong),
    };
    text.lines().flat_map(shown).collect()
}
