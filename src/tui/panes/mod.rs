//! One module per pane. Each draws a [`RunView`], and changes nothing.

pub mod facts;
mod flight;
pub mod kinds;
mod lesson;
mod log;
pub mod network;
pub mod poll;
mod processes;
mod properties;
mod rules;
pub mod time;
mod tree;
pub mod verdicts;
pub mod views;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::symbols::border;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Widget};

pub use lesson::narration;

use super::canvas::{Arrangement, Pane, Surface, Theme, padded};
use super::selection::Selection;
use super::view::{Place, Seat, Study, ViewSettings, navigation};
use crate::engine::{Call, Causality, Engine, Envelope, Record, RecordKind, Relation, Timeline};
use crate::lesson::{Hidden, Lesson};
use crate::model::{Pid, View};

/// All that one frame shows.
pub struct RunView<'a> {
    pub lesson: &'a Lesson,
    pub timeline: &'a Timeline,
    pub engine: &'a Engine,
    pub settings: ViewSettings,
    /// Between two ticks while messages are moving.
    time: f64,
    views: Vec<View>,
    causality: Option<Causality>,
    study: Option<&'a Study>,
    hidden: &'a Hidden,
    is_asking: bool,
}

impl<'a> RunView<'a> {
    /// `progress` is how much of the way to the next beat has gone by, from 0 to 1.
    pub fn new(lesson: &'a Lesson, timeline: &'a Timeline, settings: ViewSettings, progress: f64) -> RunView<'a> {
        let (engine, roster) = (timeline.engine(), &lesson.setup.roster);
        let is_asking = navigation::is_asking(timeline, lesson);
        let causality = match settings.selection {
            Some(Selection::Record(index)) if settings.seat.sees_all() && !is_asking => {
                Causality::of(index, timeline.records(), roster.len())
            }
            _ => None,
        };
        let time = engine.now() as f64 + progress * timeline.next_time().saturating_sub(engine.now()) as f64;
        let view = |process| if settings.seat.sees_into(process) { engine.view(process) } else { View::default() };
        RunView {
            lesson,
            timeline,
            engine,
            settings,
            time,
            views: roster.iter().map(view).collect(),
            causality,
            study: None,
            hidden: &lesson.hidden,
            is_asking,
        }
    }

    pub fn with(self, study: &'a Study) -> RunView<'a> {
        RunView { study: Some(study), ..self }
    }

    /// A second run follows the first one's questions, and hides the same messages.
    pub fn beside(self, first: &RunView<'a>) -> RunView<'a> {
        RunView { hidden: first.hidden, is_asking: first.is_asking, ..self }
    }

    /// While a question is open, the screen shows what has happened and nothing that is made of it: no pending
    /// verdict, no account by a judge, no formula for the cost and no causal order.
    pub fn is_asking(&self) -> bool {
        self.is_asking
    }

    fn is_projected(&self) -> bool {
        self.settings.arrangement == Arrangement::Projector
    }

    fn view(&self, process: Pid) -> &View {
        &self.views[process.slot()]
    }

    pub fn seat(&self) -> Seat {
        self.settings.seat
    }

    /// The kinds of message that are left out.
    pub fn hidden(&self) -> &'a Hidden {
        self.hidden
    }

    /// Whether the seat sees it, and it tells of more than a hidden message.
    pub fn shows_record(&self, record: &Record) -> bool {
        self.seat().sees(record) && !self.hidden().has_record(record)
    }

    pub fn shows_vectors(&self) -> bool {
        self.lesson.shows_vectors
    }

    /// Those that are in sight and not hidden, in the order in which they will arrive.
    pub fn in_flight(&self) -> impl Iterator<Item = &'a Envelope> + use<'a> {
        let (seat, hidden, engine) = (self.seat(), self.hidden, self.engine);
        engine.in_flight().filter(move |message| seat.sees_in_flight(message) && !hidden.has(engine.kind(message)))
    }

    fn in_flight_count(&self) -> usize {
        let shows_all = self.seat().sees_all() && self.hidden().is_empty();
        if shows_all { self.engine.in_flight_count() } else { self.in_flight().count() }
    }

    /// Whether the lesson's present step says to look at it.
    pub fn is_looked_at(&self, process: Pid) -> bool {
        Place::of(self.timeline).scene().is_some_and(|scene| self.lesson.steps[scene].look.contains(process))
    }

    /// Whether it has just taken a step, or crashed.
    pub fn has_changed(&self, process: Pid) -> bool {
        let own = |record: &&Record| record.process() == Some(process) && !matches!(record.what, RecordKind::Lost(..));
        self.timeline.fresh_records().iter().filter(own).any(|record| self.shows_record(record))
    }

    /// The name that the lesson gives it, or else its id.
    pub fn name(&self, process: Pid) -> String {
        self.lesson.setup.roster.called(process)
    }

    /// The sentence, with names in place of ids.
    pub fn named(&self, sentence: &str) -> String {
        self.lesson.setup.roster.named(sentence)
    }

    fn is_down(&self, process: Pid) -> bool {
        self.seat().sees_into(process) && !self.engine.health().is_up(process)
    }

    fn is_traitor(&self, process: Pid) -> bool {
        self.seat().sees_into(process) && self.engine.health().strategy(process).is_some()
    }

    fn is_cut(&self, from: Pid, to: Pid) -> bool {
        self.seat().sees_all() && self.engine.health().is_cut(from, to)
    }

    fn omits(&self, process: Pid) -> bool {
        self.seat().sees_all() && self.engine.health().omits(process)
    }

    pub fn selected_process(&self) -> Option<Pid> {
        if let Some(Selection::Process(process)) = self.settings.selection { Some(process) } else { None }
    }

    fn is_selected(&self, thing: Selection) -> bool {
        self.settings.selection == Some(thing)
    }

    fn selected_record(&self) -> Option<usize> {
        if let Some(Selection::Record(index)) = self.settings.selection { Some(index) } else { None }
    }

    /// The selected event; otherwise the one that has just happened, if any has.
    fn highlighted_call(&self) -> Option<&'a Call> {
        match self.selected_record() {
            Some(index) => self.timeline.records().get(index)?.call(),
            None => self
                .timeline
                .fresh_records()
                .iter()
                .rev()
                .filter(|record| self.shows_record(record))
                .find_map(Record::call),
        }
    }

    /// The selected process; otherwise that of the highlighted event.
    fn highlighted_process(&self) -> Option<Pid> {
        self.selected_process().or(self.seat().process()).or_else(|| self.highlighted_call().map(|call| call.process))
    }

    /// How a record stands to the selected event, as a mark and its style.
    fn relation_mark(&self, record: usize, theme: Theme) -> Option<(char, Style)> {
        Some(match self.causality.as_ref()?.relation(record)? {
            Relation::Before => ('◀', theme.accent),
            Relation::Itself => ('◉', theme.strong),
            Relation::After => ('▶', theme.good),
            Relation::Concurrent => ('○', theme.token),
        })
    }

    /// Frames a pane, and returns its inside.
    fn frame(&self, pane: Pane, title: &str, area: Rect, surface: &mut Surface) -> Rect {
        let (border, style) = match self.settings.focus == pane {
            _ if self.is_projected() => (border::EMPTY, Style::new()),
            true => (border::THICK, surface.theme.accent),
            false => (border::PLAIN, surface.theme.faint),
        };
        let mut block = Block::bordered().border_set(border).border_style(style);
        if !(self.is_projected() && matches!(pane, Pane::Network | Pane::Lesson)) {
            block = block.title(Span::styled(format!(" {title} "), surface.theme.strong.not_dim()));
        }
        let inside = block.inner(area);
        block.render(area, surface.buffer);
        inside
    }

    /// A framed pane of text. It scrolls by the keys when it has the focus, and to `scroll` otherwise.
    fn text_pane(
        &self,
        pane: Pane,
        title: &str,
        area: Rect,
        surface: &mut Surface,
        text: impl FnOnce(u16) -> (Vec<Line<'static>>, usize),
    ) {
        let inside = padded(self.frame(pane, title, area, surface));
        let (lines, scroll) = text(inside.width);
        if self.settings.focus == pane {
            surface.frame_info.scroll = self.settings.scroll.unwrap_or(scroll);
            surface.frame_info.most_scroll = surface.page(inside, lines, surface.frame_info.scroll, "↓");
        } else {
            surface.page(inside, lines, scroll, "tab here, then ↓");
        }
    }
}

/// The rows that a pane would fill in a frame of that width. 0 for one that has nothing to show, or takes any size.
pub fn rows(pane: Pane, run: &RunView, width: u16, theme: Theme) -> usize {
    let (inside, padded) = (width.saturating_sub(2), width.saturating_sub(4));
    match pane {
        Pane::Lesson => lesson::lines(run, padded, theme).len(),
        Pane::Rules => rules::lines(run, padded, theme).0.len(),
        Pane::Properties => properties::lines(run, padded, theme).len(),
        Pane::Processes => run.lesson.setup.roster.len() + 1,
        Pane::Flight => run.in_flight_count().max(1),
        Pane::Log => log::rows(run, inside, theme),
        Pane::Figure => time::figure::size(run).map_or(0, |(_, height)| height.into()),
        Pane::Network | Pane::Sequence | Pane::Diagram | Pane::Holdings | Pane::Tree => 0,
    }
}

pub fn draw(pane: Pane, run: &RunView, area: Rect, surface: &mut Surface) {
    let draw = match pane {
        Pane::Processes => processes::draw,
        Pane::Flight => flight::draw,
        Pane::Log => log::draw,
        Pane::Lesson => lesson::draw,
        Pane::Network => network::draw,
        Pane::Figure => time::figure::draw,
        Pane::Sequence => time::sequence::draw,
        Pane::Diagram => time::diagram::draw,
        Pane::Rules => rules::draw,
        Pane::Properties => properties::draw,
        Pane::Holdings => time::holdings::draw,
        Pane::Tree => tree::draw,
    };
    draw(run, area, surface);
}
