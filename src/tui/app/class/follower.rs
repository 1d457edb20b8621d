//! A viewer who follows the shared run, and can change nothing in it.

use std::sync::Arc;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::draw::rows;
use super::{Room, View, full_name};
use crate::course::{Poll, Voter};
use crate::engine::Setup;
use crate::tui::app::draw::{draw_page, draw_too_small, page_width};
use crate::tui::app::questions::MOST_TYPED;
use crate::tui::app::{Overlay, Snapshot};
use crate::tui::help;
use crate::tui::keys::{self, Direction, Intent, Role};
use crate::tui::layout::Pane;
use crate::tui::panes::{status, task};
use crate::tui::player::Outlook;
use crate::tui::surface::{Imprint, Surface, Target};

pub struct Follower {
    voter: Voter,
    own: Option<OwnOutlook>,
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
struct OwnOutlook {
    outlook: Outlook,
    setup: Arc<Setup>,
    position: usize,
}

/// What a key asks for that a look at the room cannot give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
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
        if let (Some(OwnOutlook { outlook, position, .. }), Some(player)) = (&mut self.own, room.player()) {
            if outlook.seat != player.outlook.seat {
                outlook.sit(player.outlook.seat);
            }
            outlook.selection.take_if(|selection| !selection.exists_in(&player.timeline));
            outlook.scroll.take_if(|_| *position != player.timeline.position());
            *position = player.timeline.position();
        }
        match room.open_poll() {
            Some(poll) if self.asked != Some(poll.serial) => {
                (self.asked, self.entry, self.notice) = (Some(poll.serial), Some(Input::default()), None);
                self.is_refused = false;
            }
            // A word that is half typed keeps the keys, or its q would quit. Any other line comes back with the poll.
            None if self.entry.take_if(|entry| self.is_refused || entry.value().is_empty()).is_some() => {
                (self.asked, self.notice) = (None, None);
            }
            _ => {}
        }
    }

    /// The imprint is that of this viewer's last picture of the run.
    pub fn handle(&mut self, event: &Event, room: &Room, imprint: &Imprint) -> Option<Wish> {
        self.catch_up(room);
        self.notice = None;
        match *event {
            Event::Key(key) if key.modifiers == KeyModifiers::CONTROL => {
                (key.code == KeyCode::Char('c')).then_some(Wish::Leave)
            }
            Event::Key(key) => self.on_key(key, room, imprint),
            Event::Mouse(mouse) => {
                self.on_mouse(mouse, room, imprint);
                None
            }
            _ => None,
        }
    }

    fn on_key(&mut self, key: KeyEvent, room: &Room, imprint: &Imprint) -> Option<Wish> {
        let intent = Role::Follower.intent(key.code).or(keys::intent(key.code));
        match (self.help.take(), intent) {
            (Some(scroll), Some(Intent::Select(way))) => self.help = Some(way.nudge(scroll, imprint.most_scroll)),
            (Some(_), None | Some(Intent::Dismiss | Intent::Help | Intent::Continue)) => {}
            (None, Some(Intent::Continue)) if self.entry.is_some() => return Some(Wish::Vote),
            (None, _) if self.is_taken_as_answer(key, room.open_poll()) => {}
            (_, Some(Intent::Quit)) => return Some(Wish::Leave),
            (_, Some(Intent::Fork)) => return Some(Wish::Fork),
            (_, Some(Intent::Controls)) => return Some(Wish::Controls),
            (_, Some(Intent::Help)) => self.help = Some(0),
            (_, Some(Intent::Continue)) if room.open_poll().is_some() => self.entry = Some(Input::default()),
            (_, Some(Intent::Dismiss)) if self.sees_finding(room) => _ = self.own_outlook(room),
            (_, Some(Intent::Dismiss)) => self.own = None,
            (_, Some(intent)) if intent.only_looks() => self.look(intent, room, imprint),
            (_, Some(_)) => self.notice = Some("You are watching: y gives you a copy of your own to try that.".into()),
            (_, None) => {}
        }
        None
    }

    fn sees_finding(&self, room: &Room) -> bool {
        self.own.is_none() && matches!(room.stage().overlay, Some(Overlay::Finding { .. }))
    }

    /// The poll, if ↑ and ↓ go through its choices. They scroll for a viewer who has turned to the lesson's text.
    fn choosing_in<'a>(&self, poll: Option<&'a Poll>) -> Option<&'a Poll> {
        let is_reading = self.own.as_ref().is_some_and(|own| own.outlook.focus == Pane::Lesson);
        poll.filter(|poll| !poll.question.choices.is_empty() && !is_reading)
    }

    fn is_taken_as_answer(&mut self, key: KeyEvent, poll: Option<&Poll>) -> bool {
        let poll = self.choosing_in(poll);
        let Some(entry) = &mut self.entry else { return false };
        if std::mem::take(&mut self.is_refused) && matches!(key.code, KeyCode::Char(_)) {
            entry.reset();
        }
        match (key.code, keys::intent(key.code), poll) {
            (KeyCode::Esc, ..) => self.entry = None,
            (_, Some(Intent::Select(way)), Some(poll)) => {
                let choice = way.cycle(poll.choice(entry.value()), poll.question.choices.len());
                *entry = Input::new(poll.question.label(choice.unwrap_or(0)));
            }
            (KeyCode::Char('?'), ..) if entry.value().is_empty() => return false,
            (KeyCode::Char(c), ..) if c.is_control() || entry.value().len() > MOST_TYPED => {}
            (KeyCode::Char(_) | KeyCode::Backspace | KeyCode::Delete | KeyCode::Left | KeyCode::Right, ..) => {
                entry.handle_event(&Event::Key(key));
            }
            _ => return false,
        }
        true
    }

    fn on_mouse(&mut self, mouse: MouseEvent, room: &Room, imprint: &Imprint) {
        let Some(outlook) = self.help.take().is_none().then(|| self.own_outlook(room)).flatten() else { return };
        // The picture may be of a lesson that has just been left, so no process is taken from it.
        if let Some(Target::Pane(pane)) = imprint.under(Position::new(mouse.column, mouse.row)).last() {
            outlook.focus_on(pane);
        }
        match mouse.kind {
            MouseEventKind::ScrollUp => self.look(Intent::Select(Direction::Back), room, imprint),
            MouseEventKind::ScrollDown => self.look(Intent::Select(Direction::Forward), room, imprint),
            _ => outlook.selection = None,
        }
    }

    /// It starts as the presenter's.
    fn own_outlook(&mut self, room: &Room) -> Option<&mut Outlook> {
        let player = room.player()?;
        let (setup, position) = (player.lesson.setup.clone(), player.timeline.position());
        Some(&mut self.own.get_or_insert(OwnOutlook { outlook: player.outlook, setup, position }).outlook)
    }

    fn look(&mut self, intent: Intent, room: &Room, imprint: &Imprint) {
        if let (Some(outlook), Some(player)) = (self.own_outlook(room), room.player()) {
            self.notice = outlook.obey(intent, &player.lesson, &player.timeline, imprint).map(str::to_string);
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
            Snapshot::of(room.stage(), Role::Forker, Some(&room.pool)).map_err(|why| self.tell(why)).ok()?;
        if let (Some(own), Some((bookmark, _))) = (self.own.take(), &mut snapshot.run) {
            bookmark.outlook = own.outlook;
        }
        Some(snapshot)
    }

    /// The part of the window that others may share, if there is one, and the part that `paint` fills.
    pub fn divide(&mut self, room: &Room, window: Rect) -> (Option<View>, Rect) {
        self.catch_up(room);
        match rows(window) {
            Some([screen, hints, strip]) if self.help.is_none() => (Some(self.view(screen)), hints.union(strip)),
            _ => (None, window),
        }
    }

    fn view(&self, area: Rect) -> View {
        View { area, outlook: self.own.as_ref().map(|own| own.outlook) }
    }

    pub fn paint(&self, room: &Room, window: Rect, buffer: &mut Buffer) -> Imprint {
        Surface::paint(buffer, room.viewers_theme(), |surface| {
            let Some([screen, upper, lower]) = rows(window) else { return draw_too_small(window, surface) };
            if let Some(scroll) = self.help {
                room.draw_shared(self.view(screen), surface);
                let is_usable = |intent| Role::Follower.allows(intent);
                let lines = help::lines(page_width(screen), Role::Follower, is_usable, surface.theme);
                draw_page("Keys", lines, scroll, screen, surface);
            }
            let hints = if self.entry.is_some() { lower } else { upper };
            match &self.notice {
                Some(notice) => status::notice(notice, hints, surface),
                None => status::hints(&self.hints(room), hints, surface),
            }
            match &self.entry {
                Some(entry) => draw_entry(entry, room.open_poll(), upper, surface),
                None => status::strip(&self.standing(room), &full_name(&self.voter), lower, surface),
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
        hints.extend([("↑↓", "scroll"), ("d", "diagram"), ("r", "rules"), ("z", "zoom"), ("?", "help")]);
        hints
    }

    fn standing(&self, room: &Room) -> String {
        let vote = room.poll().and_then(|poll| Some((poll.is_revealed, poll.vote_of(self.voter.number)?)));
        let has_asked = room.roll.get(&self.voter.number).is_some_and(|attendance| attendance.wants_controls);
        match (vote, &room.loan) {
            (Some((true, (answer, Some(true)))), _) => format!("✓ Right. You answered: {answer}"),
            (Some((true, (answer, Some(false)))), _) => format!("✗ Not so. You answered: {answer}"),
            (Some((_, (answer, _))), _) => format!("You answered: {answer}"),
            _ if room.open_poll().is_some() => "A poll is open.".to_string(),
            _ if has_asked => "You have asked for the controls.".to_string(),
            (_, Some(loan)) => format!("{} has the controls.", full_name(&loan.borrower)),
            _ => "Following the presenter".to_string(),
        }
    }
}

fn draw_entry(entry: &Input, poll: Option<&Poll>, row: Rect, surface: &mut Surface) {
    let lead = if poll.is_some() { " Poll. Your answer: " } else { " The poll has closed: " };
    let choice = poll.and_then(|poll| Some(poll.question.choices[poll.choice(entry.value())?].as_str()));
    let lead = Line::from(Span::styled(lead, surface.theme.accent.bold()));
    surface.imprint.cursor = Some(task::entry_line(lead, entry, choice, row, surface));
}
