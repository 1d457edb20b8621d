//! One viewer of a lecture, who follows it, has a private copy, or has the controls.

use std::sync::Arc;
use std::time::Instant;

use ratatui::layout::Rect;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::task::block_in_place;

use super::display::Picture;
use super::private_copy::PrivateCopy;
use super::shared_room::SharedRoom;
use super::throttle::Throttle;
use crate::tui::{Event, Follower, Reaction, Request, Room, Ticket};

pub struct LectureViewer {
    shared: Arc<SharedRoom>,
    versions: watch::Receiver<u64>,
    follower: Follower,
    fork: Option<Box<PrivateCopy>>,
    /// The last picture of the shared run, to which keys and clicks refer.
    seen: Arc<Picture>,
    /// Whether that picture said so. Keys typed before it are not meant for the shared run.
    has_controls: bool,
    runtime: Handle,
}

impl LectureViewer {
    pub async fn join(shared: &Arc<SharedRoom>, ticket: Ticket) -> LectureViewer {
        LectureViewer {
            follower: shared.change(|room| room.join(ticket)).await,
            shared: shared.clone(),
            versions: shared.versions(),
            fork: None,
            seen: Picture::new(Rect::ZERO, |_| Default::default()),
            has_controls: false,
            runtime: Handle::current(),
        }
    }

    pub async fn pictures(&mut self, window: Rect, throttle: &mut Throttle) -> Vec<Arc<Picture>> {
        let (shared, upper) = (self.shared.clone(), Rect { height: window.height - 1, ..window });
        let mut pictures = shared.read(|room| throttle.work(|| self.pictures_of(room, window))).await;
        pictures.extend(self.fork.as_mut().map(|fork| fork.picture(upper, throttle)));
        pictures
    }

    /// All but a private copy, which is painted without holding the room.
    fn pictures_of(&mut self, room: &Room, window: Rect) -> Vec<Arc<Picture>> {
        self.versions.mark_unchanged();
        let had_controls = std::mem::replace(&mut self.has_controls, room.is_controlled_by(self.follower.number()));
        if had_controls && !self.has_controls {
            self.follower.tell("You no longer have the controls.");
        }
        self.fork.take_if(|_| self.has_controls);
        if let Some(fork) = &self.fork {
            let last_row = Rect { y: window.height - 1, height: 1, ..window };
            return vec![Picture::new(last_row, |cells| room.paint_forks_strip(&fork.guest, cells))];
        }
        let pictures = if self.has_controls {
            vec![Picture::new(window, |cells| room.paint_controller(cells))]
        } else {
            let (viewport, rest) = self.follower.divide(room, window);
            let own = Picture::new(rest, |cells| self.follower.paint(room, window, cells));
            viewport.map(|viewport| self.shared.picture(room, viewport)).into_iter().chain([own]).collect()
        };
        self.seen = pictures[0].clone();
        pictures
    }

    pub async fn handle(&mut self, event: Event, throttle: &mut Throttle) -> Reaction {
        let (viewer, frame_info) = (self.follower.number(), &self.seen.frame_info);
        if self.has_controls {
            let Some(turn) = self.shared.read(|room| room.turn_of(viewer)).await else { return Reaction::None };
            let outcome = throttle.work_apart(|| turn.take(event, frame_info, Instant::now()));
            return self.shared.change(|room| room.accept(&turn, outcome)).await;
        }
        match &mut self.fork {
            Some(fork) if fork.guest.is_given_up(&event) => self.fork = None,
            Some(fork) => return fork.handle(event, throttle),
            None => return self.follow(&event, throttle).await,
        }
        Reaction::Redraw
    }

    async fn follow(&mut self, event: &Event, throttle: &mut Throttle) -> Reaction {
        let LectureViewer { shared, follower, seen, .. } = self;
        match shared.read(|room| throttle.work(|| follower.handle(event, room, &seen.frame_info))).await {
            Some(Request::Leave) => return Reaction::Quit,
            Some(Request::Fork) => {
                let snapshot = shared.read(|room| throttle.work(|| follower.fork(room))).await;
                self.fork = snapshot.map(|snapshot| PrivateCopy::new(throttle.work_apart(|| snapshot.replay())));
            }
            Some(Request::Vote) => shared.change(|room| throttle.work(|| follower.vote(room))).await,
            Some(Request::Controls) => shared.change(|room| room.ask_for_controls(follower.number())).await,
            None => {}
        }
        Reaction::Redraw
    }

    pub async fn await_change(&mut self, throttle: &mut Throttle) {
        let Some(fork) = &mut self.fork else { return self.versions.changed().await.unwrap_or_default() };
        tokio::select! {
            _ = self.versions.changed() => {}
            () = fork.await_change(throttle) => {}
        }
    }
}

/// However its last session ends, the viewer leaves the roll and gives back the controls.
impl Drop for LectureViewer {
    fn drop(&mut self) {
        let (shared, viewer) = (self.shared.clone(), self.follower.number());
        self.runtime.spawn(async move {
            if let Some(turn) =
                shared.read(|room| room.turn_of(viewer).filter(|_| room.connections_of(viewer) == 1)).await
            {
                let outcome = block_in_place(|| turn.give_back());
                shared.change(|room| room.accept(&turn, outcome)).await;
            }
            shared.change(|room| room.leave(viewer)).await;
        });
    }
}
