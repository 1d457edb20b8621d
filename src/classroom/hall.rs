//! The room as the presenter's thread and the viewers' tasks share it. Nobody holds it while sending or waiting.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Position;
use tokio::sync::{Notify, RwLock, RwLockWriteGuard, Semaphore, watch};
use tokio::time::sleep;

use super::display::Picture;
use crate::tui::{Imprint, Reaction, Room, Screen, View};

/// A burst of votes or arrivals is drawn for the presenter in few frames.
const NUDGE_GAP: Duration = Duration::from_millis(30);

pub struct Hall {
    /// It serves in order of arrival, so a long jump does not shut the viewers out.
    room: RwLock<Room>,
    /// Viewers queue here and not for the room, so the presenter waits for a few of them at most.
    turns: Semaphore,
    edition: watch::Sender<u64>,
    /// Pictures that someone is showing, by edition and view.
    gallery: Mutex<HashMap<(u64, View), Weak<Picture>>>,
    viewers_acted: Notify,
}

impl Hall {
    pub fn new(room: Room) -> Arc<Hall> {
        let edition = watch::Sender::new(room.edition());
        let turns = Semaphore::new(thread::available_parallelism().map_or(1, usize::from));
        Arc::new(Hall {
            room: RwLock::new(room),
            turns,
            edition,
            gallery: Mutex::default(),
            viewers_acted: Notify::new(),
        })
    }

    pub(super) async fn look<T>(&self, look: impl FnOnce(&Room) -> T) -> T {
        let _turn = self.turns.acquire().await;
        look(&*self.room.read().await)
    }

    /// For what a viewer does.
    pub(super) async fn change<T>(&self, change: impl FnOnce(&mut Room) -> T) -> T {
        let _turn = self.turns.acquire().await;
        let result = self.publish(self.room.write().await, change);
        self.viewers_acted.notify_one();
        result
    }

    fn publish<T>(&self, mut room: RwLockWriteGuard<Room>, change: impl FnOnce(&mut Room) -> T) -> T {
        let before = room.edition();
        let (result, edition) = (change(&mut room), room.edition());
        drop(room);
        if edition != before {
            self.edition.send_replace(edition);
        }
        result
    }

    pub(super) fn news(&self) -> watch::Receiver<u64> {
        self.edition.subscribe()
    }

    /// Painted by the first viewer that needs it.
    pub(super) fn picture(&self, room: &Room, view: View) -> Arc<Picture> {
        let (key, gallery) = ((room.edition(), view), || self.gallery.lock().unwrap_or_else(PoisonError::into_inner));
        let known = gallery().get(&key).and_then(Weak::upgrade);
        known.unwrap_or_else(|| {
            let picture = Picture::new(view.area, |cells| room.paint_view(view, cells));
            let mut gallery = gallery();
            gallery.retain(|_, picture| picture.strong_count() > 0);
            gallery.entry(key).or_insert(Arc::downgrade(&picture)).upgrade().unwrap_or(picture)
        })
    }

    /// The words are written with the room held, so that no other way out can end the process before them.
    pub(super) fn rescue_votes(&self) {
        let mut room = self.room.blocking_write();
        room.rescue_votes().inspect(|words| _ = writeln!(io::stderr(), "{words}"));
    }

    pub(super) async fn keep_presenter_informed(self: Arc<Hall>, nudge: impl Fn()) {
        loop {
            self.viewers_acted.notified().await;
            nudge();
            sleep(NUDGE_GAP).await;
        }
    }
}

/// The presenter's end, for the local terminal to show.
pub struct Lectern {
    hall: Arc<Hall>,
    imprint: Imprint,
}

impl Lectern {
    pub(super) fn new(hall: Arc<Hall>) -> Lectern {
        Lectern { hall, imprint: Imprint::default() }
    }

    fn change<T>(&self, change: impl FnOnce(&mut Room) -> T) -> T {
        self.hall.publish(self.hall.room.blocking_write(), change)
    }
}

impl Screen for Lectern {
    fn handle(&mut self, event: Event, now: Instant) -> Reaction {
        self.change(|room| room.handle(event, &self.imprint, now))
    }

    fn tick(&mut self, now: Instant) {
        self.change(|room| room.tick(now));
    }

    fn next_frame(&self, now: Instant) -> Option<Instant> {
        self.hall.room.blocking_read().next_frame(now)
    }

    fn files(&self) -> [Option<PathBuf>; 2] {
        self.hall.room.blocking_read().files()
    }

    fn reload(&mut self) {
        self.change(Room::reload);
    }

    fn draw(&mut self, buffer: &mut Buffer, _: Instant) -> Option<Position> {
        self.imprint = self.hall.room.blocking_read().paint_presenter(buffer);
        self.imprint.cursor
    }
}
