//! The picture of the network. A [`Plan`] says what goes where, and is then painted.

mod cards;
mod faults;
mod links;
mod paths;
mod placement;
mod room;
mod traffic;

use ratatui::layout::{Offset, Rect, Size};
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};

pub use self::room::{Label, Subject};

use self::cards::Card;
use self::paths::{Map, Path};
use self::placement::{Form, Placement};
use self::room::Room;
use self::traffic::Message;
use crate::engine::Timeline;
use crate::lesson::Lesson;
use crate::model::words;
use crate::tui::canvas::sketch::{Pen, Point, Sketch};
use crate::tui::canvas::{Pane, Surface, Target, Theme};
use crate::tui::panes::RunView;
use crate::tui::panes::kinds::Kinds;
use crate::tui::selection::Selection;
use crate::tui::view::ViewSettings;

pub(super) fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let direction = if links::is_one_way_ring(run) { ", clockwise" } else { "" };
    let title = format!("Network: {}{direction}", run.lesson.setup.topology.shape);
    let inside = run.frame(Pane::Network, &title, area, surface);
    // The notes go on the frame, or on the last row if there is none.
    let inside = Rect { height: inside.height.min(area.bottom().saturating_sub(inside.y + 1)), ..inside };
    let plan = Plan::new(run, inside.as_size(), surface.theme);
    plan.paint(inside, surface);
    plan.paint_notes(Rect { y: inside.bottom(), height: 1, ..inside }.intersection(area), surface);
}

struct Stroke {
    path: Path,
    pen: Pen,
    style: Style,
}

/// All that the picture shows. No label covers another.
#[derive(Default)]
pub struct Plan {
    pub labels: Vec<Label>,
    /// How many messages in flight have no chip.
    pub undrawn: usize,
    /// The topmost last.
    strokes: Vec<Stroke>,
    /// Between the sides of a partition.
    border: Vec<Point>,
    /// The most needed first.
    notes: Vec<Span<'static>>,
    legend: Line<'static>,
}

struct Planner<'a> {
    run: &'a RunView<'a>,
    theme: Theme,
    kinds: Kinds,
    form: Form,
    is_in_rows: bool,
    /// By slot, those of the clusters.
    colours: Vec<Option<Style>>,
    map: Map,
    room: Room,
    plan: Plan,
}

impl Planner<'_> {
    fn note_if(&mut self, is_due: bool, text: &str, style: Style) {
        self.plan.notes.extend(is_due.then(|| Span::styled(format!(" {text} "), style)));
    }
}

impl Plan {
    /// As someone who sees everything would get it, `progress` of the way to the next beat.
    pub fn of(lesson: &Lesson, timeline: &Timeline, progress: f64, size: Size, theme: Theme) -> Plan {
        Plan::new(&RunView::new(lesson, timeline, ViewSettings::on(Pane::Network), progress), size, theme)
    }

    fn new(run: &RunView, size: Size, theme: Theme) -> Plan {
        let placement = Placement::new(run.engine, size, cards::rows_wanted(run));
        let (roster, form) = (&run.lesson.setup.roster, placement.form);
        if placement.seats.is_empty() {
            let note = Span::styled(format!(" no room for {} processes ", roster.len()), theme.strong);
            return Plan { notes: vec![note], undrawn: run.in_flight_count(), ..Plan::default() };
        }
        let (colours, kinds) = (cards::cluster_colours(run, theme), Kinds::of(run.engine, theme));
        let cards = roster.iter().map(|process| Card { run, theme, process, colour: colours[process.slot()] });
        let labels: Vec<Label> = cards.zip(&placement.seats).map(|(card, &seat)| card.label(form, seat)).collect();
        let mut room = Room::new(size);
        labels.iter().for_each(|label| room.take(label.area));
        let (map, messages) = (Map::new(&placement, &labels, room.clone()), Message::all(run, &kinds, theme));
        let legend = kinds.legend(messages.iter().map(|one| &*one.label), size.width.saturating_sub(2).into(), theme);
        let plan = Plan { labels, legend, ..Plan::default() };
        let is_in_rows = placement.is_in_rows;
        let mut planner = Planner { run, theme, kinds, form, is_in_rows, colours, map, room, plan };
        planner.note_if(form == Form::Dot, "too many to label", theme.line);
        planner.draw_links(&messages);
        planner.draw_traffic(&messages);
        planner.plan
    }

    fn paint(&self, inside: Rect, surface: &mut Surface) {
        let bad = surface.theme.bad.not_bold();
        let mut sketch = Sketch::new(inside, surface);
        self.strokes.iter().for_each(|stroke| sketch.trace(&stroke.path.0, stroke.pen, stroke.style));
        self.border.iter().for_each(|&cell| sketch.put(cell, '▒', bad));
        for label in &self.labels {
            let area = label.area.offset(Offset::new(inside.x.into(), inside.y.into())).intersection(inside);
            Clear.render(area, surface.buffer);
            label.rows.iter().enumerate().for_each(|(row, line)| surface.line(area, row, line.clone()));
            let thing = match &label.subject {
                Subject::Process(process) => Some(Selection::Process(*process)),
                Subject::Messages(numbers) => numbers.first().copied().map(Selection::Message),
                Subject::Mark => None,
            };
            thing.inspect(|&thing| surface.mark(area, Target::Thing(thing)));
        }
    }

    /// Along the lower edge: the legend on the left, and notes on the right. What is not drawn is always said, and
    /// then comes any note in bold, the legend, and the other notes as far as they fit.
    fn paint_notes(&self, edge: Rect, surface: &mut Surface) {
        let undrawn = format!(" +{} in flight ", words::grouped(self.undrawn));
        let undrawn = (self.undrawn > 0).then(|| Span::styled(undrawn, surface.theme.strong));
        let is_urgent = |note: &&Span| note.style.add_modifier.contains(Modifier::BOLD);
        let (urgent, others): (Vec<_>, Vec<_>) = undrawn.iter().chain(&self.notes).partition(is_urgent);
        let mut free = edge;
        let mut write = |line: Line, is_left: bool| {
            let Some(rest) = u16::try_from(line.width()).ok().and_then(|width| free.width.checked_sub(width)) else {
                return;
            };
            let width = free.width - rest;
            let area = Rect { x: free.x + if is_left { 0 } else { rest }, width, ..free };
            free = Rect { x: free.x + if is_left { width } else { 0 }, width: rest, ..free };
            Clear.render(area.intersection(surface.buffer.area), surface.buffer);
            surface.line(area, 0, line);
        };
        urgent.into_iter().for_each(|note| write(note.clone().into(), false));
        if self.legend.width() > 0 {
            write([vec![Span::raw(" ")], self.legend.spans.clone(), vec![Span::raw(" ")]].concat().into(), true);
        }
        others.into_iter().for_each(|note| write(note.clone().into(), false));
    }
}
