//! The whole screen as a state machine: input goes in, frames come out.

mod asking;
mod class;
mod course;
mod disk;
mod draw;
mod faults;
mod guest;
mod mouse;
mod questions;
mod searching;
mod sitting;
mod traitor;

use std::time::Instant;

pub use class::{Follower, Request, Room, Ticket, Viewport};
pub use guest::{Guest, Snapshot, Trail};

use super::Disk;
use super::canvas::{FrameInfo, Theme};
use super::catalogue::Catalogue;
use super::input::{Event, Intent, Key, KeyCode, Role, keys};
use super::overlays::{Menu, Output, Prompt, Purpose, offers};
use super::player::{Player, search};
use super::selection::Selection;
use super::view::Seat;
use crate::check::Method;
use crate::course::{Paper, Polls, Progress};
use crate::lesson::Lesson;
use crate::lesson::library::folder::Shelved;

const PAGE_LINES: usize = 16;

/// What lies over the screen and takes the keys.
#[derive(Clone)]
enum Overlay {
    Menu(Menu),
    Prompt(Prompt),
    Help { scroll: usize },
    Invitation(crate::tui::overlays::Invitation),
    Mistake { text: String, scroll: usize },
    Finding { report: searching::Report, scroll: usize },
    Page { title: &'static str, lines: Vec<String>, scroll: usize, is_public: bool },
}

/// What the screen shows first.
pub enum Opening {
    Course,
    Review,
    Paper(Paper),
    Lesson(Box<Lesson>),
    /// A lesson that the user must be asked about first.
    File(std::path::PathBuf),
    Folder(Vec<Shelved>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reaction {
    None,
    Redraw,
    /// Every cell again, whatever the terminal is thought to show.
    Repaint,
    Quit,
}

pub struct App {
    theme: Theme,
    role: Role,
    /// Without it, the keys that touch files do not exist, and progress lasts as long as the app.
    disk: Option<Disk>,
    progress: Progress,
    /// Only a presenter has any.
    polls: Polls,
    /// The name last given for an answer file.
    student: String,
    catalogue: Catalogue,
    /// With none, the catalogue is on screen.
    player: Option<Player>,
    /// The run that was left for the catalogue, to go back to.
    parked: Option<Player>,
    /// While there is one, the player shows its present question.
    sitting: Option<sitting::Sitting>,
    overlay: Option<Overlay>,
    /// Takes the place of the key hints until the next key.
    notice: Option<String>,
    history: Vec<String>,
    /// Picked from a menu, for the room to hand the controls to.
    chosen_viewer: Option<u32>,
    frame_info: FrameInfo,
    /// How much a search may use.
    search_method: Method,
    /// If there are any, a search needs one.
    pub search_permits: Option<&'static search::Permits>,
}

impl App {
    pub fn new(opening: Opening, disk: Option<Disk>, theme: Theme) -> App {
        let mut app = App {
            theme,
            role: Role::Alone,
            disk,
            progress: Progress::default(),
            polls: Polls::default(),
            student: String::new(),
            catalogue: Catalogue::built_in(),
            player: None,
            parked: None,
            sitting: None,
            overlay: None,
            notice: None,
            history: Vec::new(),
            chosen_viewer: None,
            frame_info: FrameInfo::default(),
            search_method: search::FULL_SEARCH,
            search_permits: None,
        };
        app.sync_progress();
        match opening {
            Opening::Course => {}
            Opening::Review => app.begin_review(),
            Opening::Paper(paper) => app.sit_paper(paper),
            Opening::Lesson(lesson) => app.player = Some(Player::new(*lesson)),
            Opening::File(path) => {
                let overrides = app.disk.as_ref().map(|disk| disk.overrides.clone());
                app.open_with(&path, overrides.unwrap_or_default());
            }
            Opening::Folder(shelf) => app.catalogue = Catalogue::of_folder(shelf),
        }
        app.catalogue.cursor = app.catalogue.upcoming(&app.progress).unwrap_or(0);
        app
    }

    pub fn handle(&mut self, event: Event, now: Instant) -> Reaction {
        let reaction = match event {
            Event::Key(key) => self.on_key(key, now),
            Event::Mouse(mouse, position) => self.on_mouse(mouse, position, now),
            Event::Resize => Reaction::Redraw,
        };
        self.ask_for_wording();
        self.note_progress();
        reaction
    }

    pub fn tick(&mut self, now: Instant) {
        if let Some(notice) = self.player.as_mut().and_then(|player| player.tick(now)) {
            self.notice = Some(notice.to_string());
        }
        self.collect_search();
        self.ask_for_wording();
        self.note_progress();
    }

    /// Whether a long jump is under way.
    pub fn is_jumping(&self) -> bool {
        self.player.as_ref().is_some_and(|player| player.jump.is_some())
    }

    /// Returns whether there was a jump to stop.
    fn stop_jump(&mut self) -> bool {
        self.player.as_mut().and_then(|player| player.jump.take()).is_some()
    }

    /// `None` while nothing moves.
    pub fn next_frame(&self, now: Instant) -> Option<Instant> {
        self.player.as_ref()?.next_frame(now).into_iter().chain(self.next_poll(now)).min()
    }

    fn cover_with(&mut self, mut overlay: Overlay) {
        let challenge = self.player.as_ref().and_then(|player| player.lesson.challenge.as_ref());
        if let (Overlay::Menu(menu), Some(challenge)) = (&mut overlay, challenge) {
            menu.keep_allowed(challenge);
            if menu.items.is_empty() {
                self.notice = Some("This challenge allows nothing there.".to_string());
                return;
            }
        }
        self.overlay = Some(overlay);
        if let Some(player) = &mut self.player {
            player.playback.pause();
        }
        self.stop_jump();
    }

    fn on_key(&mut self, key: Key, now: Instant) -> Reaction {
        match key {
            Key::CTRL_C => return Reaction::Quit,
            Key::CTRL_L => return Reaction::Repaint,
            // Ctrl-Z is not z.
            _ if key.is_chord() && !self.is_typing() => return Reaction::None,
            _ => self.notice = None,
        }
        if self.stop_jump() && keys::intent(key.code) != Some(Intent::Quit) {
            self.notice = Some("Stopped on the way.".to_string());
            return Reaction::Redraw;
        }
        if self.overlay.is_none() && self.is_taken_as_text(key, now) {
            return Reaction::Redraw;
        }
        let intent = keys::intent(key.code).filter(|&intent| self.allows(intent));
        match (self.overlay.take(), intent) {
            (Some(Overlay::Prompt(prompt)), _) => self.on_prompt_key(prompt, key),
            (_, Some(Intent::Quit)) => return Reaction::Quit,
            (Some(Overlay::Menu(menu)), _) => self.on_menu_key(menu, key.code, now),
            (Some(mut page), Some(intent @ (Intent::Select(way) | Intent::Scene(way) | Intent::Extreme(way)))) => {
                if let Overlay::Help { scroll }
                | Overlay::Mistake { scroll, .. }
                | Overlay::Page { scroll, .. }
                | Overlay::Finding { scroll, .. } = &mut page
                {
                    let lines = match intent {
                        Intent::Select(_) => 1,
                        Intent::Scene(_) => PAGE_LINES,
                        _ => self.frame_info.most_scroll,
                    };
                    (0..lines).for_each(|_| *scroll = way.nudge(*scroll, self.frame_info.most_scroll));
                }
                self.overlay = Some(page);
            }
            (None, Some(intent)) => self.perform(intent, now),
            (None, None) if keys::intent(key.code).is_some_and(|intent| !self.role.allows(intent)) => {
                self.notice = Some("Only the presenter can search, or leave the lesson.".to_string());
            }
            _ => {}
        }
        Reaction::Redraw
    }

    fn allows(&self, intent: Intent) -> bool {
        self.role.allows(intent) && (self.disk.is_some() || !intent.needs_disk())
    }

    /// What the event means, if it is one of the role's own keys and nothing else is taking it.
    fn class_intent(&self, event: &Event) -> Option<Intent> {
        let key = event.key().filter(|key| !key.has_ctrl())?;
        self.role.intent(key.code).filter(|_| !self.takes_letters() || !matches!(key.code, KeyCode::Char(_)))
    }

    fn takes_letters(&self) -> bool {
        self.is_typing() || matches!(self.overlay, Some(Overlay::Menu(_)))
    }

    fn is_typing(&self) -> bool {
        match (&self.overlay, &self.player) {
            (Some(overlay), _) => matches!(overlay, Overlay::Prompt(_)),
            (None, Some(player)) => player.open_question().is_some() && !player.study.is_looking_around,
            (None, None) => self.catalogue.is_searching(),
        }
    }

    fn is_taken_as_text(&mut self, key: Key, now: Instant) -> bool {
        if self.player.is_some() {
            self.on_question_key(key, now)
        } else {
            self.catalogue.on_search_key(key) || self.on_catalogue_key(key)
        }
    }

    fn perform(&mut self, intent: Intent, now: Instant) {
        if self.perform_in_sitting(intent) {
            return;
        }
        match (intent, &mut self.player) {
            (Intent::Explain, _) => self.ask(Purpose::Explain, String::new()),
            (Intent::Help, _) => self.cover_with(Overlay::Help { scroll: 0 }),
            (Intent::Open, _) => self.ask(Purpose::Open, String::new()),
            (Intent::Continue | Intent::PlayOrPause, None) => self.open_chosen(),
            (Intent::Dismiss, None) => {
                self.player = self.parked.take();
                self.reload();
            }
            (_, None) => self.catalogue.perform(intent),
            (Intent::Catalogue, _) => self.leave_for_catalogue(),
            (Intent::NextLesson, _) => self.open_next(),
            (Intent::Continue, Some(player)) if player.settings.selection.is_some_and(Selection::has_menu) => {
                self.open_menu()
            }
            (Intent::Seat, Some(player)) => match (player.settings.seat, player.settings.selection) {
                (seat, Some(Selection::Process(process))) if seat != Seat::Of(process) => player.sit(Seat::Of(process)),
                (Seat::Of(_), _) => player.sit(Seat::Above),
                (Seat::Above, _) => {
                    let menu = offers::seats(&player.lesson.setup.roster);
                    self.cover_with(Overlay::Menu(menu));
                }
            },
            (Intent::Dismiss, Some(player)) if player.search.is_some() => self.cancel_search(),
            (Intent::Search, Some(player)) if player.lesson.challenge.is_some() => {
                self.notice = Some("A search would give the challenge away.".to_string());
            }
            (Intent::Search, Some(player)) if !player.settings.seat.sees_all() => {
                self.notice = Some("A process cannot see a violation: h shows everything again.".to_string());
            }
            (Intent::Search, Some(player)) => {
                let menu = offers::searches(&player.lesson, &player.timeline);
                self.cover_with(Overlay::Menu(menu));
            }
            (Intent::Hide, Some(player)) => {
                let menu = offers::kinds(&player.lesson, player.timeline.engine());
                self.cover_with(Overlay::Menu(menu));
            }
            (Intent::CrashLeader, _) => self.crash_leader(),
            (Intent::SplitOrHeal, _) => self.split_or_heal(),
            (Intent::Menu, _) => self.open_menu(),
            (Intent::Prompt, _) => self.ask(Purpose::Act, String::new()),
            (Intent::Save, _) => self.ask_where_to_save(Output::Run),
            (Intent::Export, _) => self.ask_where_to_save(Output::Export),
            (Intent::SaveAnswers, Some(player)) if player.study.has_tasks(&player.lesson) => {
                self.ask(Purpose::Name, self.student.clone())
            }
            (Intent::SaveAnswers, _) => self.notice = Some("There is no question or challenge here.".to_string()),
            (Intent::Branches, Some(player)) => {
                let menu = offers::branches(&player.timeline, player.settings.seat);
                self.cover_with(Overlay::Menu(menu));
            }
            (_, Some(player)) => self.notice = player.perform(intent, &self.frame_info, now).map(str::to_string),
        }
    }
}
