//! One way of looking at a run. In a classroom, each viewer may have another.

use itertools::Itertools;
use strum::VariantArray;

use crate::engine::{Record, Timeline};
use crate::lesson::Lesson;
use crate::model::Pid;
use crate::tui::keys::{Direction, Intent};
use crate::tui::layout::{Arrangement, Pane};
use crate::tui::seat::Seat;
use crate::tui::selection::Selection;
use crate::tui::surface::Imprint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Outlook {
    pub arrangement: Arrangement,
    pub focus: Pane,
    pub selection: Option<Selection>,
    /// The one process whose log is shown.
    pub filter: Option<Pid>,
    pub seat: Seat,
    /// The process whose tree is shown.
    pub lieutenant: Option<Pid>,
    /// Of the text in the pane that has the focus. With none, the pane chooses.
    pub scroll: Option<usize>,
    /// Someone who only watches is not told which keys move the run.
    pub has_controls: bool,
}

pub fn home_pane(lesson: &Lesson) -> Pane {
    if lesson.beside.is_some() { Pane::Network } else { Pane::Processes }
}

/// Whether the pane has anything to show for this algorithm.
fn has(pane: Pane, timeline: &Timeline) -> bool {
    match pane {
        Pane::Holdings => timeline.engine().round().is_some(),
        Pane::Tree => lieutenants(timeline).next().is_some(),
        _ => true,
    }
}

fn lieutenants(timeline: &Timeline) -> impl Iterator<Item = Pid> {
    let engine = timeline.engine();
    engine.setup().roster.iter().filter(|&process| engine.evidence(process).is_some())
}

impl Outlook {
    pub fn on(focus: Pane) -> Outlook {
        Outlook {
            arrangement: Arrangement::Usual,
            focus,
            selection: None,
            filter: None,
            seat: Seat::Above,
            lieutenant: None,
            scroll: None,
            has_controls: true,
        }
    }

    pub fn logs(&self, record: &Record) -> bool {
        self.seat.sees(record) && self.filter.is_none_or(|process| record.concerns(process))
    }

    /// For an intent that only looks. Returns what to tell the user, if the screen will not show it.
    pub fn obey(
        &mut self,
        intent: Intent,
        lesson: &Lesson,
        timeline: &Timeline,
        imprint: &Imprint,
    ) -> Option<&'static str> {
        match intent {
            Intent::Select(way) => self.select(way, timeline, imprint),
            Intent::Focus(way) => self.move_focus(way, timeline, imprint),
            Intent::Zoom => self.rearrange(Arrangement::Zoomed(self.focus), lesson),
            Intent::Bring(pane) if !has(pane, timeline) => return Some("This algorithm does not run in rounds."),
            Intent::Bring(pane) => self.rearrange(Arrangement::InFront(pane), lesson),
            Intent::Tree if !has(Pane::Tree, timeline) => return Some("This algorithm keeps no tree of reports."),
            Intent::Tree => self.next_tree(lesson, timeline),
            Intent::FilterLog => self.next_filter(lesson),
            _ => self.dismiss(lesson),
        }
        None
    }

    pub fn sit(&mut self, seat: Seat) {
        *self = Outlook { seat, selection: None, filter: None, ..*self };
    }

    pub fn focus_on(&mut self, pane: Pane) {
        if pane != self.focus {
            *self = Outlook { focus: pane, scroll: None, ..*self };
        }
    }

    /// The tree of the selected process; otherwise that of each lieutenant in turn.
    fn next_tree(&mut self, lesson: &Lesson, timeline: &Timeline) {
        let is_open = matches!(self.arrangement, Arrangement::InFront(Pane::Tree) | Arrangement::Zoomed(Pane::Tree));
        let shown = self.lieutenant;
        let next = match self.selection.take() {
            Some(Selection::Process(process)) => Some(process),
            _ if is_open => lieutenants(timeline).find(|next| shown.is_some_and(|shown| next.slot() > shown.slot())),
            _ => shown,
        };
        (self.lieutenant, self.scroll) = (next.or_else(|| lieutenants(timeline).next()), None);
        if !is_open {
            self.rearrange(Arrangement::InFront(Pane::Tree), lesson);
        }
    }

    fn select(&mut self, way: Direction, timeline: &Timeline, imprint: &Imprint) {
        match Selection::moved(self, way, timeline) {
            Some(selection) => self.selection = Some(selection),
            None => self.scroll = Some(way.nudge(self.scroll.unwrap_or(imprint.scroll), imprint.most_scroll)),
        }
    }

    /// When one pane fills the screen, the next takes its place.
    fn move_focus(&mut self, way: Direction, timeline: &Timeline, imprint: &Imprint) {
        let is_zoomed = matches!(self.arrangement, Arrangement::Zoomed(_));
        let mut panes = if is_zoomed { Pane::VARIANTS.to_vec() } else { imprint.panes().sorted().dedup().collect() };
        panes.retain(|&pane| has(pane, timeline));
        let place = panes.iter().position(|&pane| pane == self.focus);
        if let Some(next) = way.cycle(place, panes.len()) {
            self.focus_on(panes[next]);
            // Otherwise Enter would act on something in the pane that was left.
            self.selection.take_if(|selection| selection.has_menu());
        }
        if is_zoomed {
            self.arrangement = Arrangement::Zoomed(self.focus);
        }
    }

    /// Asking twice for the same arrangement goes back to the usual one.
    fn rearrange(&mut self, wanted: Arrangement, lesson: &Lesson) {
        self.arrangement = if self.arrangement == wanted { Arrangement::Usual } else { wanted };
        self.focus_on(match self.arrangement {
            Arrangement::InFront(pane) | Arrangement::Zoomed(pane) => pane,
            Arrangement::Usual if self.focus > Pane::Network => home_pane(lesson),
            Arrangement::Usual => self.focus,
        });
    }

    fn dismiss(&mut self, lesson: &Lesson) {
        if self.selection.take().is_none() && self.filter.take().is_none() {
            self.rearrange(Arrangement::Usual, lesson);
        }
    }

    /// The selected process; otherwise each in turn, and then everyone again.
    fn next_filter(&mut self, lesson: &Lesson) {
        let roster = &lesson.setup.roster;
        self.filter = match (self.selection, self.filter) {
            (Some(Selection::Process(process)), filter) => (filter != Some(process)).then_some(process),
            (_, None) => Some(roster.first()),
            (_, Some(process)) => roster.iter().nth(process.slot() + 1),
        };
    }
}
