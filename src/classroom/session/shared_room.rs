//! The room as the presenter's thread and the viewers' tasks share it. Nobody holds it while sending or waiting.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::Position;
use tokio::sync::{Notify, RwLock, RwLockWriteGuard, Semaphore, watch};
use tokio::time::sleep;

use super::display::Picture;
use crate::tui::{Event, FrameInfo, Reaction, Room, Screen, Viewport};

/// A burst of votes or arrivals is drawn for the presenter in few frames.
const REDRAW_GAP: Duration = Duration::from_millis(30);

pub struct SharedRoom {
    /// The lock is fair, so a long jump does not shut the viewers out.
    room: RwLock<Room>,
    /// Viewers queue here and not for the room, so the presenter waits for a few of them at most.
    turns: Semaphore,
    version: watch::Sender<u64>,
    /// Pictures that someone is showing, by version and viewport.
    pictures: Mutex<HashMap<(u64, Viewport), Weak<Picture>>>,
    viewers_acted: Notify,
}

impl SharedRoom {
    pub fn new(room: Room) -> Arc<SharedRoom> {
        let version = watch::Sender::new(room.version());
        let turns = Semaphore::new(thread::available_parallelism().map_or(1, usize::from));
        Arc::new(SharedRoom {
            room: RwLock::new(room),
            turns,
            version,
            pictures: Mutex::default(),
            viewers_acted: Notify::new(),
        })
    }

    pub(super) async fn read<T>(&self, read: impl FnOnce(&Room) -> T) -> T {
        let _turn = self.turns.acquire().await;
        read(&*self.room.read().await)
    }

    /// For what a viewer does.
    pub(super) async fn change<T>(&self, change: impl FnOnce(&mut Room) -> T) -> T {
        let _turn = self.turns.acquire().await;
        let result = self.publish(self.room.write().await, change);
        self.viewers_acted.notify_one();
        result
    }

    fn publish<T>(&self, mut room: RwLockWriteGuard<Room>, change: impl FnOnce(&mut Room) -> T) -> T {
        let before = room.version();
        let (result, version) = (change(&mut room), room.version());
        drop(room);
        if version != before {
            self.version.send_replace(version);
        }
        result
    }

    pub(super) fn versions(&self) -> watch::Receiver<u64> {
        self.version.subscribe()
    }

    /// Painted by the first viewer that needs it.
    pub(super) fn picture(&self, room: &Room, viewport: Viewport) -> Arc<Picture> {
        let (key, pictures) =
            ((room.version(), viewport), || self.pictures.lock().unwrap_or_else(PoisonError::into_inner));
        let known = pictures().get(&key).and_then(Weak::upgrade);
        known.unwrap_or_else(|| {
            let picture = Picture::new(viewport.area, |cells| room.paint_viewport(viewport, cells));
            let mut pictures = pictures();
            pictures.retain(|_, picture| picture.strong_count() > 0);
            pictures.entry(key).or_insert(Arc::downgrade(&picture)).upgrade().unwrap_or(picture)
        })
    }

    /// The lock is held until the message is written, so that no other thread can end the process first.
    pub fn save_votes_at_exit(&self) {
        let mut room = self.room.blocking_write();
        room.save_votes_at_exit().inspect(|message| _ = writeln!(io::stderr(), "{message}"));
    }

    pub async fn redraw_presenter(self: Arc<SharedRoom>, redraw: impl Fn()) {
        loop {
            self.viewers_acted.notified().await;
            redraw();
            sleep(REDRAW_GAP).await;
        }
    }
}

/// The presenter's end, for the local terminal to show.
pub struct PresenterScreen {
    shared: Arc<SharedRoom>,
    frame_info: FrameInfo,
}

impl PresenterScreen {
    pub fn new(shared: Arc<SharedRoom>) -> PresenterScreen {
        PresenterScreen { shared, frame_info: FrameInfo::default() }
    }

    fn change<T>(&self, change: impl FnOnce(&mut Room) -> T) -> T {
        self.shared.publish(self.shared.room.blocking_write(), change)
    }
}

impl Screen for PresenterScreen {
    fn handle(&mut self, event: Event, now: Instant) -> Reaction {
        self.change(|room| room.handle(event, &self.frame_info, now))
    }

    fn tick(&mut self, now: Instant) {
        self.change(|room| room.tick(now));
    }

    fn next_frame(&self, now: Instant) -> Option<Instant> {
        self.shared.room.blocking_read().next_frame(now)
    }

    fn files(&self) -> [Option<PathBuf>; 2] {
        self.shared.room.blocking_read().files()
    }

    fn reload(&mut self) {
        self.change(Room::reload);
    }

    fn draw(&mut self, buffer: &mut Buffer, _: Instant) -> Option<Position> {
        self.frame_info = self.shared.room.blocking_read().paint_presenter(buffer);
        self.frame_info.cursor
    }
}
