//! Which panes show a run, and what is selected in them. In a classroom, each viewer may have another.

use itertools::Itertools;
use strum::VariantArray;

use super::seat::Seat;
use crate::engine::{Engine, Record, Timeline};
use crate::lesson::{Lead, Lesson};
use crate::model::{Pid, Scene};
use crate::tui::canvas::{Arrangement, FrameInfo, Pane};
use crate::tui::input::{Direction, Intent};
use crate::tui::selection::Selection;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViewSettings {
    pub arrangement: Arrangement,
    /// The pane that has been asked for, by a key or by the lesson.
    pub lead: Pane,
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

/// Whether the pane has anything to show for this algorithm.
fn has(pane: Pane, timeline: &Timeline) -> bool {
    match pane {
        Pane::Holdings => timeline.engine().round().is_some(),
        Pane::Figure => has_figure(timeline.engine()),
        Pane::Tree => lieutenants(timeline).next().is_some(),
        _ => true,
    }
}

/// The pictures that only some problems or algorithms have.
fn figures(timeline: &Timeline) -> impl Iterator<Item = Pane> {
    [Pane::Holdings, Pane::Figure].into_iter().filter(|&pane| has(pane, timeline))
}

fn has_figure(engine: &Engine) -> bool {
    let roster = &engine.setup().roster;
    let views = roster.iter().map(|process| engine.view(process)).collect_vec();
    let scene = Scene { roster, live: roster.by_id().clone(), now: engine.now(), views: &views, outcomes: &[] };
    engine.judge().figure(&scene).is_some()
}

fn lieutenants(timeline: &Timeline) -> impl Iterator<Item = Pid> {
    let engine = timeline.engine();
    engine.setup().roster.iter().filter(|&process| engine.evidence(process).is_some())
}

impl ViewSettings {
    pub fn on(focus: Pane) -> ViewSettings {
        ViewSettings {
            arrangement: Arrangement::Usual,
            lead: Pane::Network,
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
            Intent::Select(way) => self.select(way, lesson, timeline, frame_info),
            Intent::Focus(way) => self.move_focus(way, timeline, frame_info),
            Intent::Zoom => self.rearrange(Arrangement::Zoomed),
            Intent::Projector => self.rearrange(Arrangement::Projector),
            Intent::Bring(pane) => self.bring(pane),
            Intent::Figure => return self.next_figure(timeline),
            Intent::Tree if !has(Pane::Tree, timeline) => return Some("This algorithm keeps no tree of reports."),
            Intent::Tree => self.next_tree(timeline),
            Intent::FilterLog => self.next_filter(lesson),
            _ => self.dismiss(),
        }
        None
    }

    /// Goes from one view that the lesson asks for to another. A projector that the user has asked for stays.
    pub fn follow(&mut self, before: Lead, after: Lead, timeline: &Timeline) {
        let pane = match after {
            Lead::Network | Lead::Projector => Pane::Network,
            Lead::Sequence => Pane::Sequence,
            Lead::SpaceTime => Pane::Diagram,
            Lead::Figure => figures(timeline).last().unwrap_or(Pane::Network),
            Lead::Rules => Pane::Rules,
            Lead::Properties => Pane::Properties,
        };
        self.arrangement = match (before, after) {
            (_, Lead::Projector) => Arrangement::Projector,
            (Lead::Projector, _) => Arrangement::Usual,
            _ => self.arrangement,
        };
        self.lead_with(pane);
    }

    fn lead_with(&mut self, pane: Pane) {
        self.lead = pane;
        self.focus_on(pane);
    }

    /// Whether a pane that can be brief shows all that it has.
    pub fn is_unfolded(&self, pane: Pane) -> bool {
        self.lead == pane || self.focus == pane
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
    fn next_tree(&mut self, timeline: &Timeline) {
        let is_open = self.is_in_front(Pane::Tree);
        let shown = self.lieutenant;
        let next = match self.selection.take() {
            Some(Selection::Process(process)) => Some(process),
            _ if is_open => lieutenants(timeline).find(|next| shown.is_some_and(|shown| next.slot() > shown.slot())),
            _ => shown,
        };
        (self.lieutenant, self.scroll) = (next.or_else(|| lieutenants(timeline).next()), None);
        if !is_open {
            self.bring(Pane::Tree);
        }
    }

    fn select(&mut self, way: Direction, lesson: &Lesson, timeline: &Timeline, frame_info: &FrameInfo) {
        match self.next_selection(way, lesson, timeline) {
            Some(selection) => self.selection = Some(selection),
            None => self.scroll = Some(way.nudge(self.scroll.unwrap_or(frame_info.scroll), frame_info.most_scroll)),
        }
    }

    /// The next thing in the pane. `None` if it has nothing to select.
    fn next_selection(&self, way: Direction, lesson: &Lesson, timeline: &Timeline) -> Option<Selection> {
        let engine = timeline.engine();
        let things: Vec<Selection> = match self.focus {
            Pane::Processes | Pane::Network => engine.setup().roster.iter().map(Selection::Process).collect(),
            Pane::Flight => engine
                .in_flight()
                .filter(|message| self.seat.sees_in_flight(message) && !lesson.hidden.has(engine.kind(message)))
                .map(|message| Selection::Message(message.key.number))
                .collect(),
            Pane::Log | Pane::Diagram | Pane::Sequence => return self.next_record(way, lesson, timeline),
            _ => return None,
        };
        let place = things.iter().position(|&thing| Some(thing) == self.selection);
        way.cycle(place, things.len()).map(|place| things[place])
    }

    /// Starts from the latest record, and stops at either end.
    fn next_record(&self, way: Direction, lesson: &Lesson, timeline: &Timeline) -> Option<Selection> {
        let records = timeline.records();
        let is_shown = |&index: &usize| self.logs(&records[index]) && !lesson.hidden.has_record(&records[index]);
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
        let is_zoomed = self.arrangement == Arrangement::Zoomed;
        let mut panes = if is_zoomed { Pane::VARIANTS.to_vec() } else { frame_info.panes().sorted().dedup().collect() };
        panes.retain(|&pane| has(pane, timeline));
        let place = panes.iter().position(|&pane| pane == self.focus);
        if let Some(next) = way.cycle(place, panes.len()) {
            self.focus_on(panes[next]);
            // Otherwise Enter would act on something in the pane that was left.
            self.selection.take_if(|selection| selection.has_menu());
        }
    }

    fn is_in_front(&self, pane: Pane) -> bool {
        pane == if self.arrangement == Arrangement::Zoomed { self.focus } else { self.lead }
    }

    /// Asking twice for the same pane goes back to the network.
    fn bring(&mut self, pane: Pane) {
        match self.arrangement {
            Arrangement::Zoomed => self.arrangement = Arrangement::Usual,
            _ if self.lead == pane => return self.lead_with(Pane::Network),
            _ => {}
        }
        self.lead_with(pane);
    }

    /// Each in turn, and then the network again.
    fn next_figure(&mut self, timeline: &Timeline) -> Option<&'static str> {
        let figures = figures(timeline).collect_vec();
        let next = figures.iter().position(|&pane| pane == self.lead).map_or(0, |place| place + 1);
        match figures.get(next).or(figures.last()) {
            Some(&pane) => self.bring(pane),
            None => return Some("This algorithm does not run in rounds, and its problem has no figure."),
        }
        None
    }

    /// Asking twice for the same arrangement goes back to the usual one.
    fn rearrange(&mut self, wanted: Arrangement) {
        self.arrangement = if self.arrangement == wanted { Arrangement::Usual } else { wanted };
        let stays = match self.arrangement {
            Arrangement::Zoomed => true,
            Arrangement::Usual => matches!(self.focus, Pane::Processes | Pane::Flight | Pane::Log | Pane::Lesson),
            Arrangement::Projector => false,
        };
        if !stays {
            self.focus_on(self.lead);
        }
    }

    fn dismiss(&mut self) {
        if self.selection.take().is_none() && self.filter.take().is_none() {
            self.lead = Pane::Network;
            self.rearrange(Arrangement::Usual);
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
