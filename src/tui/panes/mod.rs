//! One module per pane. Each draws a [`Stage`], and changes nothing.

mod columns;
mod diagram;
pub mod facts;
mod flight;
mod holdings;
mod lesson;
mod log;
mod network;
mod nodes;
mod placement;
pub mod poll;
mod processes;
mod properties;
mod rules;
mod sketch;
pub mod status;
pub mod task;
mod tree;
pub mod views;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Widget};

pub use lesson::{lines as lesson_lines, narration};

use super::layout::Pane;
use super::player::Outlook;
use super::seat::Seat;
use super::selection::Selection;
use super::study::Study;
use super::surface::{Surface, padded};
use super::theme::Theme;
use crate::engine::{Call, Causality, Engine, Envelope, Record, Relation, Timeline};
use crate::lesson::Lesson;
use crate::model::{Pid, View};

/// All that one frame shows.
pub struct Stage<'a> {
    pub lesson: &'a Lesson,
    pub timeline: &'a Timeline,
    pub engine: &'a Engine,
    pub outlook: Outlook,
    /// Between two ticks while messages are moving.
    time: f64,
    views: Vec<View>,
    causality: Option<Causality>,
    study: Option<&'a Study>,
}

impl<'a> Stage<'a> {
    /// `progress` is how much of the way to the next beat has gone by, from 0 to 1.
    pub fn new(lesson: &'a Lesson, timeline: &'a Timeline, outlook: Outlook, progress: f64) -> Stage<'a> {
        let (engine, roster) = (timeline.engine(), &lesson.setup.roster);
        let causality = match outlook.selection {
            Some(Selection::Record(index)) if outlook.seat.sees_all() => {
                Causality::of(index, timeline.records(), roster.len())
            }
            _ => None,
        };
        let time = engine.now() as f64 + progress * timeline.next_time().saturating_sub(engine.now()) as f64;
        let view = |process| if outlook.seat.sees_into(process) { engine.view(process) } else { View::default() };
        Stage {
            lesson,
            timeline,
            engine,
            outlook,
            time,
            views: roster.iter().map(view).collect(),
            causality,
            study: None,
        }
    }

    pub fn with(self, study: &'a Study) -> Stage<'a> {
        Stage { study: Some(study), ..self }
    }

    fn view(&self, process: Pid) -> &View {
        &self.views[process.slot()]
    }

    pub fn seat(&self) -> Seat {
        self.outlook.seat
    }

    /// Those that are in sight, in the order in which they will arrive.
    pub fn in_flight(&self) -> impl Iterator<Item = &'a Envelope> + use<'a> {
        let seat = self.seat();
        self.engine.in_flight().filter(move |message| seat.sees_in_flight(message))
    }

    fn in_flight_count(&self) -> usize {
        if self.seat().sees_all() { self.engine.in_flight_count() } else { self.in_flight().count() }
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
        if let Some(Selection::Process(process)) = self.outlook.selection { Some(process) } else { None }
    }

    fn is_selected(&self, thing: Selection) -> bool {
        self.outlook.selection == Some(thing)
    }

    fn selected_record(&self) -> Option<usize> {
        if let Some(Selection::Record(index)) = self.outlook.selection { Some(index) } else { None }
    }

    /// The selected event; otherwise the one that has just happened, if any has.
    fn spotlit_call(&self) -> Option<&'a Call> {
        match self.selected_record() {
            Some(index) => self.timeline.records().get(index)?.call(),
            None => self
                .timeline
                .fresh_records()
                .iter()
                .rev()
                .filter(|record| self.seat().sees(record))
                .find_map(Record::call),
        }
    }

    /// The selected process; otherwise that of the spotlit event.
    fn spotlit_process(&self) -> Option<Pid> {
        self.selected_process().or(self.seat().process()).or_else(|| self.spotlit_call().map(|call| call.process))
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
        let (border, style) = match self.outlook.focus == pane {
            true => (BorderType::Thick, surface.theme.accent),
            false => (BorderType::Plain, surface.theme.faint),
        };
        let title = Span::styled(format!(" {title} "), surface.theme.strong.not_dim());
        let block = Block::bordered().border_type(border).border_style(style).title(title);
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
        if self.outlook.focus == pane {
            surface.imprint.scroll = self.outlook.scroll.unwrap_or(scroll);
            surface.imprint.most_scroll = surface.page(inside, lines, surface.imprint.scroll, "↓");
        } else {
            surface.page(inside, lines, scroll, "tab here, then ↓");
        }
    }
}

pub fn draw(pane: Pane, stage: &Stage, area: Rect, surface: &mut Surface) {
    let draw = match pane {
        Pane::Processes => processes::draw,
        Pane::Flight => flight::draw,
        Pane::Log => log::draw,
        Pane::Lesson => lesson::draw,
        Pane::Network => network::draw,
        Pane::Diagram => diagram::draw,
        Pane::Rules => rules::draw,
        Pane::Properties => properties::draw,
        Pane::Holdings => holdings::draw,
        Pane::Tree => tree::draw,
    };
    draw(stage, area, surface);
}
