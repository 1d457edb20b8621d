//! One viewer of a lecture, who follows it, has a private copy, or has the controls.

use std::sync::Arc;
use std::time::Instant;

use crossterm::event::Event;
use ratatui::layout::Rect;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::task::block_in_place;

use super::display::Picture;
use super::hall::Hall;
use super::pace::Pace;
use super::private::Private;
use crate::tui::{Follower, Reaction, Room, Wish};

pub struct Member {
    hall: Arc<Hall>,
    news: watch::Receiver<u64>,
    follower: Follower,
    fork: Option<Box<Private>>,
    /// The last picture of the shared run, to which keys and clicks refer.
    seen: Arc<Picture>,
    /// Whether that picture said so. Keys typed before it are not meant for the shared run.
    has_controls: bool,
    runtime: Handle,
}

impl Member {
    pub async fn join(hall: &Arc<Hall>, name: &str) -> Member {
        Member {
            follower: hall.change(|room| room.join(name.to_string())).await,
            hall: hall.clone(),
            news: hall.news(),
            fork: None,
            seen: Picture::new(Rect::ZERO, |_| Default::default()),
            has_controls: false,
            runtime: Handle::current(),
        }
    }

    pub async fn pictures(&mut self, window: Rect, pace: &mut Pace) -> Vec<Arc<Picture>> {
        let (hall, upper) = (self.hall.clone(), Rect { height: window.height - 1, ..window });
        let mut pictures = hall.look(|room| pace.work(|| self.pictures_of(room, window))).await;
        pictures.extend(self.fork.as_mut().map(|fork| fork.picture(upper, pace)));
        pictures
    }

    /// All but a private copy, which is painted without holding the room.
    fn pictures_of(&mut self, room: &Room, window: Rect) -> Vec<Arc<Picture>> {
        self.news.mark_unchanged();
        let had_controls = std::mem::replace(&mut self.has_controls, room.is_lent_to(self.follower.number()));
        if had_controls && !self.has_controls {
            self.follower.tell("You no longer have the controls.");
        }
        self.fork.take_if(|_| self.has_controls);
        if let Some(fork) = &self.fork {
            let last_row = Rect { y: window.height - 1, height: 1, ..window };
            return vec![Picture::new(last_row, |cells| room.paint_forks_strip(&fork.guest, cells))];
        }
        let pictures = if self.has_controls {
            vec![Picture::new(window, |cells| room.paint_borrower(cells))]
        } else {
            let (view, rest) = self.follower.divide(room, window);
            let own = Picture::new(rest, |cells| self.follower.paint(room, window, cells));
            view.map(|view| self.hall.picture(room, view)).into_iter().chain([own]).collect()
        };
        self.seen = pictures[0].clone();
        pictures
    }

    pub async fn handle(&mut self, event: Event, pace: &mut Pace) -> Reaction {
        let (viewer, imprint) = (self.follower.number(), &self.seen.imprint);
        if self.has_controls {
            let Some(turn) = self.hall.look(|room| room.turn_of(viewer)).await else { return Reaction::None };
            let deed = pace.work_apart(|| turn.take(event, imprint, Instant::now()));
            return self.hall.change(|room| room.accept(&turn, deed)).await;
        }
        match &mut self.fork {
            Some(fork) if fork.guest.is_given_up(&event) => self.fork = None,
            Some(fork) => return fork.handle(event, pace),
            None => return self.follow(&event, pace).await,
        }
        Reaction::Redraw
    }

    async fn follow(&mut self, event: &Event, pace: &mut Pace) -> Reaction {
        let Member { hall, follower, seen, .. } = self;
        match hall.look(|room| pace.work(|| follower.handle(event, room, &seen.imprint))).await {
            Some(Wish::Leave) => return Reaction::Quit,
            Some(Wish::Fork) => {
                let snapshot = hall.look(|room| pace.work(|| follower.fork(room))).await;
                self.fork = snapshot.map(|snapshot| Private::new(pace.work_apart(|| snapshot.replay())));
            }
            Some(Wish::Vote) => hall.change(|room| pace.work(|| follower.vote(room))).await,
            Some(Wish::Controls) => hall.change(|room| room.ask_for_controls(follower.number())).await,
            None => {}
        }
        Reaction::Redraw
    }

    pub async fn await_change(&mut self, pace: &mut Pace) {
        let Some(fork) = &mut self.fork else { return self.news.changed().await.unwrap_or_default() };
        tokio::select! {
            _ = self.news.changed() => {}
            () = fork.await_change(pace) => {}
        }
    }
}

/// However the visit ends, the viewer leaves the roll and gives back the controls.
impl Drop for Member {
    fn drop(&mut self) {
        let (hall, viewer) = (self.hall.clone(), self.follower.number());
        self.runtime.spawn(async move {
            if let Some(turn) = hall.look(|room| room.turn_of(viewer)).await {
                let deed = block_in_place(|| turn.give_back());
                hall.change(|room| room.accept(&turn, deed)).await;
            }
            hall.change(|room| room.leave(viewer)).await;
        });
    }
}
