//! A viewer who follows the shared run, and can change nothing in it.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use tui_input::Input;

use super::draw::rows;
use super::{Room, Viewport, full_name};
use crate::course::{Poll, Voter};
use crate::engine::Setup;
use crate::tui::app::draw::{draw_page, draw_too_small, page_width};
use crate::tui::app::{Overlay, Snapshot};
use crate::tui::canvas::{FrameInfo, Pane, Surface, Target, bars};
use crate::tui::input::{Direction, Event, Intent, Key, KeyCode, Mouse, Role, keys, line};
use crate::tui::overlays::help;
use crate::tui::view::ViewSettings;

pub struct Follower {
    voter: Voter,
    own: Option<OwnSettings>,
    /// The latest poll that this viewer has been asked.
    asked: Option<usize>,
    /// The answer being typed.
    entry: Option<Input>,
    /// Whether that answer has just been refused, so that typing starts another.
    is_refused: bool,
    /// How far the help has scrolled, while it is open.
    help: Option<usize>,
    notice: Option<String>,
}

/// It holds only for the lesson in which it was chosen, and its scroll only until the run moves.
struct OwnSettings {
    settings: ViewSettings,
    setup: Arc<Setup>,
    position: usize,
}

/// What a key asks for that needs more than reading the room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Vote,
    Controls,
    Fork,
    Leave,
}

impl Follower {
    pub(super) fn new(voter: Voter) -> Follower {
        Follower { voter, own: None, asked: None, entry: None, is_refused: false, help: None, notice: None }
    }

    pub fn number(&self) -> u32 {
        self.voter.number
    }

    pub fn tell(&mut self, notice: &str) {
        self.notice = Some(notice.to_string());
    }

    fn catch_up(&mut self, room: &Room) {
        self.own.take_if(|own| room.player().is_none_or(|player| !Arc::ptr_eq(&own.setup, &player.lesson.setup)));
        if let (Some(OwnSettings { settings, position, .. }), Some(player)) = (&mut self.own, room.player()) {
            if settings.seat != player.settings.seat {
                settings.sit(player.settings.seat);
            }
            settings.selection.take_if(|selection| !selection.exists_in(&player.timeline));
            settings.scroll.take_if(|_| *position != player.timeline.position());
            *position = player.timeline.position();
        }
        match room.open_poll() {
            Some(poll) if self.asked != Some(poll.serial) => {
                // Someone who has rejoined may have voted already.
                let entry = poll.vote_of(self.voter.number).is_none().then(Input::default);
                (self.asked, self.entry, self.notice) = (Some(poll.serial), entry, None);
                self.is_refused = false;
            }
            // A word that is half typed keeps the keys, or its q would quit. Any other line comes back with the poll.
            None if self.entry.take_if(|entry| self.is_refused || entry.value().is_empty()).is_some() => {
                (self.asked, self.notice) = (None, None);
            }
            _ => {}
        }
    }

    /// `frame_info` is that of this viewer's last picture of the run.
    pub fn handle(&mut self, event: &Event, room: &Room, frame_info: &FrameInfo) -> Option<Request> {
        self.catch_up(room);
        self.notice = None;
        match *event {
            Event::Key(Key::CTRL_C) => Some(Request::Leave),
            Event::Key(key) => self.on_key(key, room, frame_info),
            Event::Mouse(mouse, position) => {
                self.on_mouse(mouse, position, room, frame_info);
                None
            }
            Event::Resize => None,
        }
    }

    fn on_key(&mut self, key: Key, room: &Room, frame_info: &FrameInfo) -> Option<Request> {
        let intent = Role::Follower.intent(key.code).or(keys::intent(key.code)).filter(|_| !key.is_chord());
        match (self.help.take(), intent) {
            (Some(scroll), Some(Intent::Select(way))) => self.help = Some(way.nudge(scroll, frame_info.most_scroll)),
            (Some(_), None | Some(Intent::Dismiss | Intent::Help | Intent::Continue)) => {}
            (None, Some(Intent::Continue)) if self.entry.is_some() => return Some(Request::Vote),
            (None, _) if self.is_taken_as_answer(key, room.open_poll()) => {}
            (_, Some(Intent::Quit)) => return Some(Request::Leave),
            (_, Some(Intent::Fork)) => return Some(Request::Fork),
            (_, Some(Intent::Controls)) => return Some(Request::Controls),
            (_, Some(Intent::Help)) => self.help = Some(0),
            (_, Some(Intent::Continue)) if room.open_poll().is_some() => self.entry = Some(Input::default()),
            (_, Some(Intent::Dismiss)) if self.sees_finding(room) => _ = self.own_settings(room),
            (_, Some(Intent::Dismiss)) => self.own = None,
            (_, Some(intent)) if intent.only_looks() => self.look(intent, room, frame_info),
            (_, Some(_)) => self.notice = Some("You are watching: y gives you a copy of your own to try that.".into()),
            (_, None) => {}
        }
        None
    }

    fn sees_finding(&self, room: &Room) -> bool {
        self.own.is_none() && matches!(room.shared_app().overlay, Some(Overlay::Finding { .. }))
    }

    /// The poll, if ↑ and ↓ go through its choices. They scroll for a viewer who has turned to the lesson's text.
    fn choosing_in<'a>(&self, poll: Option<&'a Poll>) -> Option<&'a Poll> {
        let is_reading = self.own.as_ref().is_some_and(|own| own.settings.focus == Pane::Lesson);
        poll.filter(|poll| !poll.question.choices.is_empty() && !is_reading)
    }

    fn is_taken_as_answer(&mut self, key: Key, poll: Option<&Poll>) -> bool {
        let poll = self.choosing_in(poll);
        let Some(entry) = &mut self.entry else { return false };
        if std::mem::take(&mut self.is_refused) && matches!(key.code, KeyCode::Char(_)) && !key.is_chord() {
            entry.reset();
        }
        let choosing = poll.map(|poll| (&poll.question, poll.choice(entry.value())));
        match key.code {
            KeyCode::Esc => self.entry = None,
            KeyCode::Char('?') if entry.value().is_empty() => return false,
            KeyCode::Delete | KeyCode::Left | KeyCode::Right => _ = line::edit_among_keys(entry, key),
            _ => return line::edit_answer(entry, key, choosing),
        }
        true
    }

    fn on_mouse(&mut self, mouse: Mouse, position: Position, room: &Room, frame_info: &FrameInfo) {
        let Some(settings) = self.help.take().is_none().then(|| self.own_settings(room)).flatten() else { return };
        // The picture may be of a lesson that has just been left, so no process is taken from it.
        if let Some(Target::Pane(pane)) = frame_info.under(position).last() {
            settings.focus_on(pane);
        }
        match mouse {
            Mouse::ScrollUp => self.look(Intent::Select(Direction::Back), room, frame_info),
            Mouse::ScrollDown => self.look(Intent::Select(Direction::Forward), room, frame_info),
            Mouse::Click => settings.selection = None,
        }
    }

    /// It starts as the presenter's.
    fn own_settings(&mut self, room: &Room) -> Option<&mut ViewSettings> {
        let player = room.player()?;
        let (setup, position) = (player.lesson.setup.clone(), player.timeline.position());
        Some(&mut self.own.get_or_insert(OwnSettings { settings: player.settings, setup, position }).settings)
    }

    fn look(&mut self, intent: Intent, room: &Room, frame_info: &FrameInfo) {
        if let (Some(settings), Some(player)) = (self.own_settings(room), room.player()) {
            self.notice = settings.perform(intent, &player.lesson, &player.timeline, frame_info).map(str::to_string);
        }
    }

    pub fn vote(&mut self, room: &mut Room) {
        let Some(entry) = self.entry.take() else { return };
        self.is_refused = false;
        let serial = room.open_poll().map(|poll| poll.serial).filter(|&serial| self.asked == Some(serial));
        let outcome = match serial.and_then(|serial| room.app.polls.get_mut(serial)) {
            None => {
                self.asked = None;
                return self.tell("Too late: the poll has closed.");
            }
            Some(_) if entry.value().trim().is_empty() => Err("Type your answer, and then press enter.".to_string()),
            Some(poll) => poll.vote(&self.voter, entry.value().trim()).map_err(|mistake| mistake.to_string()),
        };
        if let Err(why) = outcome {
            (self.entry, self.notice, self.is_refused) = (Some(entry), Some(why), true);
        }
    }

    /// For a private copy of the run, seen as this viewer sees it.
    pub fn fork(&mut self, room: &Room) -> Option<Snapshot> {
        self.catch_up(room);
        let mut snapshot =
            Snapshot::of(room.shared_app(), Role::Forker, Some(&room.pool)).map_err(|why| self.tell(why)).ok()?;
        if let (Some(own), Some((bookmark, _))) = (self.own.take(), &mut snapshot.run) {
            bookmark.settings = own.settings;
        }
        Some(snapshot)
    }

    /// The part of the window that others may share, if there is one, and the part that `paint` fills.
    pub fn divide(&mut self, room: &Room, window: Rect) -> (Option<Viewport>, Rect) {
        self.catch_up(room);
        match rows(window) {
            Some([screen, hints, strip]) if self.help.is_none() => (Some(self.viewport(screen)), hints.union(strip)),
            _ => (None, window),
        }
    }

    fn viewport(&self, area: Rect) -> Viewport {
        Viewport { area, settings: self.own.as_ref().map(|own| own.settings) }
    }

    pub fn paint(&self, room: &Room, window: Rect, buffer: &mut Buffer) -> FrameInfo {
        Surface::paint(buffer, room.viewers_theme(), |surface| {
            let Some([screen, upper, lower]) = rows(window) else { return draw_too_small(window, surface) };
            if let Some(scroll) = self.help {
                room.draw_shared(self.viewport(screen), surface);
                let is_usable = |intent| Role::Follower.allows(intent);
                let lines = help::lines(page_width(screen), Role::Follower, is_usable, surface.theme);
                draw_page("Keys", lines, scroll, screen, surface);
            }
            let hints = if self.entry.is_some() { lower } else { upper };
            let keys = self.hints(room);
            surface.frame_info.controls.offer_keys(&keys);
            match &self.notice {
                Some(notice) => bars::notice(notice, hints, surface),
                None => bars::hints(&keys, hints, surface),
            }
            match &self.entry {
                Some(entry) => draw_entry(entry, room.open_poll(), upper, surface),
                None => bars::strip(&self.standing(room), &full_name(&self.voter), lower, surface),
            }
        })
    }

    fn hints(&self, room: &Room) -> Vec<(&'static str, &'static str)> {
        let poll = room.open_poll();
        let mut hints = match (&self.entry, self.help) {
            (_, Some(_)) => return vec![("esc", "close"), ("q", "quit")],
            (Some(_), _) if poll.is_none() => return vec![("esc", "use the other keys")],
            (Some(_), _) => {
                let choose = self.choosing_in(poll).map(|_| ("↑↓", "choose"));
                return choose.into_iter().chain([("enter", "vote"), ("esc", "use the other keys")]).collect();
            }
            _ if room.player().is_none() => return vec![("y", "browse the course"), ("q", "quit"), ("?", "help")],
            _ => Vec::from_iter(poll.map(|_| ("enter", "answer"))),
        };
        hints.extend(self.own.as_ref().map(|_| ("esc", "presenter's view")));
        hints.extend(self.sees_finding(room).then_some(("esc", "close")));
        hints.extend([("y", "your own copy"), ("q", "quit"), ("g", "ask for the controls"), ("tab", "pane")]);
        hints.extend([
            ("↑↓", "scroll"),
            ("m", "sequence"),
            ("d", "diagram"),
            ("r", "rules"),
            ("z", "zoom"),
            ("?", "help"),
        ]);
        hints
    }

    fn standing(&self, room: &Room) -> String {
        let vote = room.poll().and_then(|poll| Some((poll.is_revealed, poll.vote_of(self.voter.number)?)));
        let has_asked = room.roll.get(&self.voter.number).is_some_and(|entry| entry.wants_controls);
        match (vote, &room.handover) {
            (Some((true, (answer, Some(true)))), _) => format!("✓ Right. You answered: {answer}"),
            (Some((true, (answer, Some(false)))), _) => format!("✗ Not so. You answered: {answer}"),
            (Some((_, (answer, _))), _) => format!("You answered: {answer}"),
            _ if room.open_poll().is_some() => "A poll is open.".to_string(),
            _ if has_asked => "You have asked for the controls.".to_string(),
            (_, Some(handover)) => format!("{} has the controls.", full_name(&handover.controller)),
            _ => "Following the presenter".to_string(),
        }
    }
}

fn draw_entry(entry: &Input, poll: Option<&Poll>, row: Rect, surface: &mut Surface) {
    let lead = if poll.is_some() { " Poll. Your answer: " } else { " The poll has closed: " };
    let choice = poll.and_then(|poll| Some(poll.question.choices[poll.choice(entry.value())?].as_str()));
    let lead = Line::from(Span::styled(lead, surface.theme.accent.bold()));
    poll.inspect(|poll| surface.frame_info.controls.offer_choices(&poll.question));
    surface.frame_info.cursor = Some(bars::entry_line(lead, entry, choice, row, surface));
}
