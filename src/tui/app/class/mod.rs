//! A class round one run. The run is computed once, in the [`Room`], and each viewer only looks at it.

mod draw;
mod follower;
pub mod handover;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;

pub use draw::Viewport;
pub use follower::{Follower, Request};

use super::{App, Guest, Opening, Overlay, Reaction};
use crate::course::{Poll, Voter};
use crate::engine::Pool;
use crate::model::words;
use crate::tui::Disk;
use crate::tui::canvas::{FrameInfo, Glyphs, Theme};
use crate::tui::input::{Event, Intent, Key, Role, keys};
use crate::tui::overlays::{Choice, Invitation, Item, Menu, Output};
use crate::tui::player::Player;
use crate::tui::view::{Place, navigation};
use handover::Handover;

/// On screen. The polls keep the whole name.
const MOST_NAME_CHARS: usize = 24;
const MOST_TOKENS: usize = 20_000;

pub struct Room {
    /// The presenter's, which alone has a disk.
    app: App,
    /// While there is one, its run is the shared one, and the presenter's waits.
    handover: Option<Handover>,
    /// The memory for viewers' private copies.
    pub pool: Arc<Pool>,
    roll: BTreeMap<u32, RollEntry>,
    arrivals: u32,
    /// The numbers of the viewers who can come back as themselves.
    tokens: BTreeMap<[u32; 4], u32>,
    poll: Option<Polling>,
    invitation: Invitation,
    /// Whether the last key was one to quit, which still needs confirming.
    is_about_to_quit: bool,
    /// Rises whenever viewers may have something new to see.
    version: u64,
    /// When it last rose. Everyone sees moving messages where they were then.
    moment: Instant,
}

/// Who a viewer says that they are.
#[derive(Clone, Default)]
pub struct Ticket {
    pub name: String,
    /// Whoever joins again with the same one is the same viewer, and has the same vote.
    pub token: Option<[u32; 4]>,
}

struct RollEntry {
    voter: Voter,
    /// A lost connection may outlast the one that replaces it.
    connections: usize,
    wants_controls: bool,
}

/// The poll on the step that the run stands at.
#[derive(Clone, Copy)]
struct Polling {
    serial: usize,
    is_open: bool,
}

fn full_name(voter: &Voter) -> String {
    if voter.name.is_empty() {
        format!("Viewer {}", voter.number)
    } else {
        format!("{} ({})", words::shorten(&voter.name, MOST_NAME_CHARS), voter.number)
    }
}

/// What the presenter does.
impl Room {
    pub fn new(opening: Opening, disk: Disk, glyphs: Glyphs, invitation: Invitation) -> Room {
        // A lecture is no part of the lecturer's own progress.
        let app = App::new(opening, Some(disk), Theme::local(glyphs));
        let mut room = Room {
            app: App { role: Role::Presenter, ..app },
            handover: None,
            pool: Guest::pool(),
            roll: BTreeMap::new(),
            arrivals: 0,
            tokens: BTreeMap::new(),
            poll: None,
            invitation,
            is_about_to_quit: false,
            version: 0,
            moment: Instant::now(),
        };
        room.perform(Intent::Invite);
        room.publish();
        room
    }

    /// `frame_info` is that of the presenter's last frame.
    pub fn handle(&mut self, event: Event, frame_info: &FrameInfo, now: Instant) -> Reaction {
        let key = event.key();
        let is_quit = key.is_some_and(|key| keys::intent(key.code) == Some(Intent::Quit));
        let is_chord = key.is_some_and(Key::has_ctrl);
        let is_confirmed = key.is_some() && std::mem::take(&mut self.is_about_to_quit);
        self.app.frame_info.clone_from(frame_info);
        let reaction = match self.app.class_intent(&event) {
            Some(intent) => self.perform(intent),
            None if self.handover.is_none() || self.app.overlay.is_some() || is_quit || is_chord => {
                self.app.handle(event, now)
            }
            None if key.is_some() && self.app.notice.take().is_some() => Reaction::Redraw,
            None => Reaction::None,
        };
        self.app.chosen_viewer.take().into_iter().for_each(|viewer| self.hand_over(viewer));
        if reaction != Reaction::None {
            self.publish();
        }
        if reaction == Reaction::Quit && !is_confirmed { self.confirm_quitting() } else { reaction }
    }

    fn perform(&mut self, intent: Intent) -> Reaction {
        (self.app.overlay, self.app.notice) = (None, None);
        match intent {
            Intent::Controls if self.handover.is_some() => self.end_handover(),
            Intent::Controls if self.app.player.is_none() => self.tell("Open a lesson first."),
            Intent::Controls if self.roll.is_empty() => self.tell("Nobody has joined yet: j shows how to."),
            Intent::Controls => self.app.cover_with(Overlay::Menu(self.roll_menu())),
            Intent::SaveAnswers if self.app.polls.has_votes() => self.app.ask_where_to_save(Output::Polls),
            Intent::SaveAnswers => self.tell("Nobody has answered a poll yet."),
            _ => self.app.cover_with(Overlay::Invitation(self.invitation.clone())),
        }
        Reaction::Redraw
    }

    fn tell(&mut self, notice: &str) {
        self.app.notice = Some(notice.to_string());
    }

    fn confirm_quitting(&mut self) -> Reaction {
        match self.roll.len() {
            _ if self.app.polls.has_unsaved_votes() => {
                self.tell("The polls are not saved: a asks where to, q again saves them and quits.")
            }
            0 => return Reaction::Quit,
            viewers => self.tell(&format!("Press q again to end the class for {}.", words::count(viewers, "viewer"))),
        }
        (self.is_about_to_quit, self.app.overlay) = (true, None);
        self.publish();
        Reaction::Redraw
    }

    /// Those who have asked come first.
    fn roll_menu(&self) -> Menu {
        let item = |RollEntry { voter, wants_controls, .. }: &RollEntry| {
            Item::new(
                full_name(voter),
                if *wants_controls { "asks for them" } else { "" },
                Choice::HandOver(voter.number),
            )
        };
        let roll = self.roll.values().sorted_by_key(|entry| !entry.wants_controls);
        Menu::new("Hand the controls to which viewer?", roll.map(item).collect())
    }

    /// For the end of the class, however it comes. Returns what to tell the presenter.
    pub fn save_votes_at_exit(&mut self) -> Option<String> {
        let text = self.app.polls.has_unsaved_votes().then(|| self.app.polls.csv())?;
        self.app.polls.note_saved(&text);
        Some(match self.app.disk.as_ref()?.rescue("polls", "csv", &text) {
            Some(path) => format!("The polls are saved in {}", words::clean_line(&path.display().to_string())),
            None => format!("The polls cannot be written to a file, so here they are:\n{text}"),
        })
    }

    pub fn tick(&mut self, now: Instant) {
        match &mut self.handover {
            Some(handover) => Arc::get_mut(&mut handover.guest).into_iter().for_each(|guest| guest.tick(now)),
            None => self.app.tick(now),
        }
        self.publish();
    }

    pub fn next_frame(&self, now: Instant) -> Option<Instant> {
        self.shared_app().next_frame(now).filter(|_| !self.is_in_a_turn())
    }

    pub fn files(&self) -> [Option<PathBuf>; 2] {
        self.app.files()
    }

    pub fn reload(&mut self) {
        self.end_handover();
        self.app.reload();
        self.publish();
    }
}

/// What viewers do.
impl Room {
    pub fn join(&mut self, Ticket { name, token }: Ticket) -> Follower {
        let number = token.and_then(|token| self.tokens.get(&token).copied()).unwrap_or_else(|| {
            self.arrivals += 1;
            self.arrivals
        });
        self.tokens.extend(token.filter(|_| self.tokens.len() < MOST_TOKENS).map(|token| (token, number)));
        let voter = Voter { number, name };
        let (others, wants_controls) =
            self.roll.get(&number).map_or((0, false), |entry| (entry.connections, entry.wants_controls));
        self.roll.insert(number, RollEntry { voter: voter.clone(), connections: others + 1, wants_controls });
        Follower::new(voter)
    }

    pub fn connections_of(&self, viewer: u32) -> usize {
        self.roll.get(&viewer).map_or(0, |entry| entry.connections)
    }

    pub fn leave(&mut self, viewer: u32) {
        self.roll.entry(viewer).and_modify(|entry| entry.connections -= 1);
        self.roll.retain(|_, entry| entry.connections > 0);
        if self.is_controlled_by(viewer) && self.connections_of(viewer) == 0 {
            self.end_handover();
        }
    }

    /// Asking again withdraws the request.
    pub fn ask_for_controls(&mut self, viewer: u32) {
        self.roll.entry(viewer).and_modify(|entry| entry.wants_controls ^= true);
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    /// The app whose run is shared.
    fn shared_app(&self) -> &App {
        self.handover.as_ref().map_or(&self.app, |handover| &handover.guest.app)
    }

    fn player(&self) -> Option<&Player> {
        self.shared_app().player.as_ref()
    }

    fn poll(&self) -> Option<&Poll> {
        self.app.polls.get(self.poll?.serial)
    }

    fn open_poll(&self) -> Option<&Poll> {
        self.poll().filter(|_| self.poll.is_some_and(|polling| polling.is_open))
    }

    fn publish(&mut self) {
        self.end_failed_handover();
        (self.version, self.moment) = (self.version + 1, Instant::now());
        self.poll = self.follow_questions();
    }

    /// A poll opens when the run stops at a question, and is revealed when the run reaches the answer.
    fn follow_questions(&mut self) -> Option<Polling> {
        let controlled =
            self.handover.as_mut().and_then(|handover| Arc::get_mut(&mut handover.guest)?.app.player.as_mut());
        controlled.into_iter().chain(&mut self.app.player).for_each(|player| player.study.is_shared = true);
        // The controller's copy of the lesson has lost its name.
        let own @ Player { lesson, study, .. } = self.app.player.as_ref()?;
        let timeline =
            &self.handover.as_ref().and_then(|handover| handover.guest.app.player.as_ref()).unwrap_or(own).timeline;
        if let Some(scene) = navigation::asking_scene(timeline, lesson) {
            return Some(Polling { serial: self.app.polls.put(lesson, scene, study.item(scene))?, is_open: true });
        }
        let place = Place::of(timeline);
        let poll = place.scene().and_then(|scene| self.app.polls.answered(lesson, scene, study.item(scene)))?;
        poll.is_revealed |= matches!(place, Place::After(_));
        Some(Polling { serial: poll.serial, is_open: false })
    }
}
