//! Two runs side by side: the second keeps pace with the first, and each gets half of the screen.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::{Player, ViewSettings};
use crate::engine::{Cue, Timeline};
use crate::lesson::{Beside, Views};
use crate::model::Pid;
use crate::tui::canvas::{Arrangement, FrameInfo, Pane, Surface, Target, layout, split_bottom, split_right};
use crate::tui::panes::{self, RunView};
use crate::tui::view::Place;

const LEAST_HEIGHT_FOR_VIEWS: u16 = 11;

/// Whether the second run owes a beat. Steps end together, and within one the runs go event for event.
fn lags(second: &Timeline, first: &Timeline) -> bool {
    let events = |timeline: &Timeline| timeline.engine().counters().events;
    let is_behind = || events(second) < events(first) && second.next_time() <= first.engine().now();
    let next = second.next_cue().and_then(Cue::scene);
    match Place::of(first) {
        Place::Start => false,
        _ if first.is_over() && !second.is_over() => true,
        Place::After(scene) => next.is_some_and(|next| next <= scene),
        Place::During(scene) => {
            let has_begun = first.last_cue().is_some_and(|cue| cue.command().is_some());
            next.is_some_and(|next| next < scene || (next == scene && has_begun && is_behind()))
        }
        Place::PastTheScript => next.is_some() || is_behind(),
        Place::OffTheScript => is_behind(),
    }
}

impl Player {
    /// Plays one beat of the second run, if it owes one.
    pub(super) fn catch_up(&mut self) -> bool {
        self.second.as_mut().is_some_and(|second| lags(second, &self.timeline) && second.forward())
    }

    /// The pane that has the focus is shown for both runs, over the watched process's views.
    pub(super) fn draw_both(
        &self,
        first: &RunView,
        beside: &Beside,
        second: &Timeline,
        area: Rect,
        surface: &mut Surface,
    ) {
        let roster = &beside.lesson.setup.roster;
        let same = |process: Pid| roster.find(process.id());
        let settings = ViewSettings {
            selection: None,
            filter: first.settings.filter.and_then(same),
            seat: first.settings.seat.process().and_then(same).into(),
            lieutenant: first.selected_process().or(first.settings.lieutenant).and_then(same),
            ..first.settings
        };
        let sides = [first, &RunView::new(&beside.lesson, second, settings, 0.0).beside(first)];
        let is_hidden = |[watched, _]: &[_; 2]| !first.settings.seat.sees_into(*watched);
        let watched = beside.watched.filter(|watched| !is_hidden(watched));
        let views = watched.map(|watched| Views::of([&self.timeline, second], watched));
        let runs = self.draw_lesson_under(first, area, surface);
        let (left, right) = split_right(runs, runs.width / 2);
        // Clicks act on the first run alone, so the second records no targets.
        let mut aside = Surface { buffer: surface.buffer, theme: surface.theme, frame_info: FrameInfo::default() };
        self.draw_side(sides[1], &beside.captions[1], views.as_ref().map(|views| (views, 1)), right, &mut aside);
        self.draw_side(sides[0], &beside.captions[0], views.as_ref().map(|views| (views, 0)), left, surface);
    }

    /// Returns the room that is left.
    fn draw_lesson_under(&self, run: &RunView, area: Rect, surface: &mut Surface) -> Rect {
        if run.settings.arrangement == Arrangement::Zoomed && run.settings.focus != Pane::Lesson {
            return area;
        }
        let lines = panes::rows(Pane::Lesson, run, area.width, surface.theme).clamp(3, 24) as u16;
        let (runs, lesson) = split_bottom(area, (lines + 2).min(area.height / 2));
        for pane in [Pane::Processes, Pane::Flight, Pane::Log, Pane::Network] {
            surface.mark(Rect::ZERO, Target::Pane(pane));
        }
        surface.mark(lesson, Target::Pane(Pane::Lesson));
        if layout::has_room(lesson) {
            panes::draw(Pane::Lesson, run, lesson, surface);
        }
        runs
    }

    fn draw_side(
        &self,
        run: &RunView,
        caption: &str,
        views: Option<(&Views, usize)>,
        area: Rect,
        surface: &mut Surface,
    ) {
        let [heading, body, verdicts] = layout::bands(area, 1);
        if run.seat().sees_all() {
            let figures = Line::from(format!(" t={}, {} sent ", run.engine.now(), run.engine.counters().sent()));
            let caption = Line::styled(format!(" {caption}"), surface.theme.accent.bold());
            let (left, corner) = split_right(heading, figures.width() as u16);
            let has_room = caption.width() <= left.width.into();
            surface.line(heading, 0, caption);
            if has_room {
                surface.line(corner, 0, figures);
            }
        }
        panes::verdicts::draw(run, verdicts, surface);
        let has_views = run.settings.arrangement == Arrangement::Usual
            && run.settings.lead == Pane::Network
            && body.height >= LEAST_HEIGHT_FOR_VIEWS;
        let views = views.filter(|_| has_views);
        let (top, bottom) = split_bottom(
            body,
            if views.is_some() {
                (body.height / 3).clamp(LEAST_HEIGHT_FOR_VIEWS / 2 + 1, 14).min(body.height / 2)
            } else {
                0
            },
        );
        let pane = if run.settings.focus == Pane::Lesson { run.settings.lead } else { run.settings.focus };
        surface.mark(top, Target::Pane(pane));
        if layout::has_room(top) {
            panes::draw(pane, run, top, surface);
        }
        views
            .into_iter()
            .for_each(|(views, side)| panes::views::draw(views, side, &self.lesson.setup.roster, bottom, surface));
    }
}
