//! What one connection shows: a course of its own, or the presenter's.

use std::sync::Arc;

use ratatui::layout::Rect;

use super::display::Picture;
use super::lecture_viewer::LectureViewer;
use super::private_copy::PrivateCopy;
use super::shared_room::SharedRoom;
use super::throttle::Throttle;
use crate::engine::Pool;
use crate::lesson::Lesson;
use crate::tui::{Event, Glyphs, Guest, Reaction, Ticket, Trail};

/// What the server offers.
pub enum Mode {
    /// The course to each connection privately, opened at this lesson.
    SelfStudy(Option<Box<Lesson>>, Glyphs, Arc<Pool>),
    Lecture(Arc<SharedRoom>),
}

pub enum Viewer {
    Alone(Box<PrivateCopy>),
    InLecture(Box<LectureViewer>),
}

impl Viewer {
    pub async fn new(mode: &Mode, ticket: Ticket, throttle: &mut Throttle) -> Viewer {
        match mode {
            Mode::SelfStudy(lesson, glyphs, pool) => Viewer::Alone(PrivateCopy::new(
                throttle.work_apart(|| Guest::new(lesson.as_deref(), *glyphs, pool.clone())),
            )),
            Mode::Lecture(shared) => Viewer::InLecture(Box::new(LectureViewer::join(shared, ticket).await)),
        }
    }

    pub async fn pictures(&mut self, window: Rect, throttle: &mut Throttle) -> Vec<Arc<Picture>> {
        match self {
            Viewer::Alone(copy) => vec![copy.picture(window, throttle)],
            Viewer::InLecture(viewer) => viewer.pictures(window, throttle).await,
        }
    }

    pub async fn handle(&mut self, event: Event, throttle: &mut Throttle) -> Reaction {
        match self {
            Viewer::Alone(copy) => copy.handle(event, throttle),
            Viewer::InLecture(viewer) => viewer.handle(event, throttle).await,
        }
    }

    pub async fn has_open_line(&mut self, window: Rect, throttle: &mut Throttle) -> bool {
        self.pictures(window, throttle).await.iter().any(|picture| picture.frame_info.cursor.is_some())
    }

    /// Only someone who studies alone has a trail.
    pub fn resume(&mut self, trail: &Trail, throttle: &mut Throttle) {
        if let Viewer::Alone(copy) = self {
            copy.change(throttle, |guest, _| guest.resume(trail));
        }
    }

    pub fn fresh_trail(&mut self) -> Option<Trail> {
        if let Viewer::Alone(copy) = self { copy.guest.fresh_trail() } else { None }
    }

    pub async fn await_change(&mut self, throttle: &mut Throttle) {
        match self {
            Viewer::Alone(copy) => copy.await_change(throttle).await,
            Viewer::InLecture(viewer) => viewer.await_change(throttle).await,
        }
    }
}
