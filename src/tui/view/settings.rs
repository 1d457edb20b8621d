//! Which panes show a run, and what is selected in them. In a classroom, each viewer may have another.

use itertools::Itertools;
use strum::VariantArray;

use super::seat::Seat;
use crate::engine::{Record, Timeline};
use crate::lesson::Lesson;
use crate::model::Pid;
use crate::tui::canvas::{Arrangement, FrameInfo, Pane};
use crate::tui::input::{Direction, Intent};
use crate::tui::selection::Selection;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViewSettings {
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
        Pane::Figure | Pane::Sequence => false,
        Pane::Tree => lieutenants(timeline).next().is_some(),
        _ => true,
    }
}

fn lieutenants(timeline: &Timeline) -> impl Iterator<Item = Pid> {
    let engine = timeline.engine();
    engine.setup().roster.iter().filter(|&process| engine.evidence(process).is_some())
}

impl ViewSettings {
    pub fn on(focus: Pane) -> ViewSettings {
        ViewSettings {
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
    pub fn perform(
        &mut self,
        intent: Intent,
        lesson: &Lesson,
        timeline: &Timeline,
        frame_info: &FrameInfo,
    ) -> Option<&'static str> {
        match intent {
            Intent::Select(way) => self.select(way, timeline, frame_info),
            Intent::Focus(way) => self.move_focus(way, timeline, frame_info),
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
        *self = ViewSettings { seat, selection: None, filter: None, ..*self };
    }

    pub fn focus_on(&mut self, pane: Pane) {
        if pane != self.focus {
            *self = ViewSettings { focus: pane, scroll: None, ..*self };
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

    fn select(&mut self, way: Direction, timeline: &Timeline, frame_info: &FrameInfo) {
        match self.next_selection(way, timeline) {
            Some(selection) => self.selection = Some(selection),
            None => self.scroll = Some(way.nudge(self.scroll.unwrap_or(frame_info.scroll), frame_info.most_scroll)),
        }
    }

    /// The next thing in the pane. `None` if it has nothing to select.
    fn next_selection(&self, way: Direction, timeline: &Timeline) -> Option<Selection> {
        let engine = timeline.engine();
        let things: Vec<Selection> = match self.focus {
            Pane::Processes | Pane::Network => engine.setup().roster.iter().map(Selection::Process).collect(),
            Pane::Flight => engine
                .in_flight()
                .filter(|message| self.seat.sees_in_flight(message))
                .map(|message| Selection::Message(message.key.number))
                .collect(),
            Pane::Log | Pane::Diagram => return self.next_record(way, timeline),
            _ => return None,
        };
        let place = things.iter().position(|&thing| Some(thing) == self.selection);
        way.cycle(place, things.len()).map(|place| things[place])
    }

    /// Starts from the latest record, and stops at either end.
    fn next_record(&self, way: Direction, timeline: &Timeline) -> Option<Selection> {
        let records = timeline.records();
        let is_shown = |&index: &usize| self.logs(&records[index]);
        let next = match (self.selection, way) {
            (Some(Selection::Record(index)), Direction::Forward) => {
                (index + 1..records.len()).find(is_shown).or(Some(index))
            }
            (Some(Selection::Record(index)), Direction::Back) => (0..index).rfind(is_shown).or(Some(index)),
            _ => (0..records.len()).rfind(is_shown),
        };
        next.map(Selection::Record)
    }

    /// When one pane fills the screen, the next takes its place.
    fn move_focus(&mut self, way: Direction, timeline: &Timeline, frame_info: &FrameInfo) {
        let is_zoomed = matches!(self.arrangement, Arrangement::Zoomed(_));
        let mut panes = if is_zoomed { Pane::VARIANTS.to_vec() } else { frame_info.panes().sorted().dedup().collect() };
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
