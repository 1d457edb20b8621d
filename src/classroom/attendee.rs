//! What one connection shows: a course of its own, or the presenter's.

use std::sync::Arc;

use crossterm::event::Event;
use ratatui::layout::Rect;

use super::display::Picture;
use super::hall::Hall;
use super::member::Member;
use super::pace::Pace;
use super::private::Private;
use crate::engine::Pool;
use crate::lesson::Lesson;
use crate::tui::{Glyphs, Guest, Reaction};

/// What the server offers.
pub enum Programme {
    /// The course to each connection privately, opened at this lesson.
    SelfStudy(Option<Box<Lesson>>, Glyphs, Arc<Pool>),
    Lecture(Arc<Hall>),
}

pub enum Attendee {
    Alone(Box<Private>),
    InClass(Box<Member>),
}

impl Attendee {
    pub async fn arrive(programme: &Programme, name: &str, pace: &mut Pace) -> Attendee {
        match programme {
            Programme::SelfStudy(lesson, glyphs, pool) => {
                Attendee::Alone(Private::new(pace.work_apart(|| Guest::new(lesson.as_deref(), *glyphs, pool.clone()))))
            }
            Programme::Lecture(hall) => Attendee::InClass(Box::new(Member::join(hall, name).await)),
        }
    }

    pub async fn pictures(&mut self, window: Rect, pace: &mut Pace) -> Vec<Arc<Picture>> {
        match self {
            Attendee::Alone(private) => vec![private.picture(window, pace)],
            Attendee::InClass(member) => member.pictures(window, pace).await,
        }
    }

    pub async fn handle(&mut self, event: Event, pace: &mut Pace) -> Reaction {
        match self {
            Attendee::Alone(private) => private.handle(event, pace),
            Attendee::InClass(member) => member.handle(event, pace).await,
        }
    }

    pub async fn await_change(&mut self, pace: &mut Pace) {
        match self {
            Attendee::Alone(private) => private.await_change(pace).await,
            Attendee::InClass(member) => member.await_change(pace).await,
        }
    }
}
