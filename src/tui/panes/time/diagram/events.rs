//! The events, crashes and faults of the space-time diagram, and the words round them.

use itertools::Itertools;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::geometry::Geometry;
use crate::engine::{RecordKind, vector_clocks};
use crate::export::{annotations, vector_text};
use crate::tui::canvas::sketch::{Point, Sketch};
use crate::tui::panes::RunView;
use crate::tui::panes::time::lanes;
use crate::tui::selection::Selection;

/// Vectors are worked out from the first record on, for every frame.
const MOST_RECORDS_WITH_VECTORS: usize = 5_000;

/// Which clock is written at each event.
pub enum Stamps {
    None,
    Lamport,
    /// By record, beside the Lamport time.
    Vectors(Vec<Option<String>>),
}

impl Stamps {
    /// A problem that has results of its own to show leaves no room for clocks, unless the lesson is about them.
    pub fn of(run: &RunView) -> Stamps {
        let (records, roster) = (run.timeline.records(), &run.lesson.setup.roster);
        if run.shows_vectors() && records.len() <= MOST_RECORDS_WITH_VECTORS {
            let known = vector_clocks(records, roster.len()).into_iter().zip(records);
            let texts = known.map(|(vector, record)| vector_text(&vector).filter(|_| run.seat().sees(record)));
            return Stamps::Vectors(texts.collect());
        }
        if run.engine.judge().columns(roster.first()).is_empty() { Stamps::Lamport } else { Stamps::None }
    }

    /// The room that a column must have.
    pub fn width(&self) -> usize {
        let Stamps::Vectors(texts) = self else { return 0 };
        texts.iter().flatten().map(String::len).max().unwrap_or(0)
    }

    pub fn meaning(&self) -> &'static str {
        match self {
            Stamps::None => "● event",
            Stamps::Vectors(_) if self.width() > 0 => "● event, Lamport time, [vector]",
            _ => "● event, Lamport time",
        }
    }
}

pub fn mark(geometry: &Geometry, index: usize, sketch: &mut Sketch) {
    let (run, theme, record) = (geometry.run, sketch.surface.theme, &geometry.records[index]);
    let (process, aside, (glyph, style)) = match &record.what {
        RecordKind::Call(call) => (call.process, 0.0, lanes::mark(run, index, call, theme)),
        RecordKind::Crash(process) => (*process, 0.0, ('✗', theme.bad.reversed())),
        RecordKind::Aside(process, _) => (*process, 0.0, ('·', theme.faint)),
        // Its cross ends its arrow.
        RecordKind::Lost(..) => return,
        _ if let Some(liar) = record.liar() => (liar, 1.0, ('!', theme.token)),
        RecordKind::Fault { .. } => return geometry.upright(geometry.x(index), '┆', theme.token.not_bold(), sketch),
        RecordKind::Violation(..) => return geometry.upright(geometry.x(index), '┃', theme.bad, sketch),
    };
    let this = Selection::Record(index);
    let style = if run.is_selected(this) { style.reversed() } else { style };
    if let Some(point) = geometry.point(index, process) {
        sketch.label(point.shifted(aside, 0.0), &glyph.to_string(), style, Some(this));
    }
}

/// An event's name and its clocks.
pub fn stamp(geometry: &Geometry, index: usize, stamps: &Stamps, sketch: &mut Sketch) {
    let Some(call) = geometry.records[index].call().filter(|_| geometry.lane_height() > 1) else { return };
    let Some(event) = geometry.point(index, call.process) else { return };
    let lamport = (!matches!(stamps, Stamps::None)).then(|| call.lamport.to_string());
    let text = call.name.iter().map(|name| name.to_string()).chain(lamport).join(":");
    if !text.is_empty() {
        let style = if call.name.is_some() { sketch.surface.theme.strong } else { Style::new() };
        sketch.squeeze(&around(event, &text, -1.0, geometry), &[text], style, None);
    }
    if let Stamps::Vectors(texts) = stamps
        && let Some(vector) = &texts[index]
    {
        sketch.squeeze(&around(event, vector, 1.0, geometry), std::slice::from_ref(vector), Style::new(), None);
    }
}

/// What an event means to the application, and the name of a fault.
pub fn caption(geometry: &Geometry, index: usize, sketch: &mut Sketch) {
    let (run, theme, record) = (geometry.run, sketch.surface.theme, &geometry.records[index]);
    let (texts, style) = match &record.what {
        RecordKind::Call(call) => {
            let deeds = Some(run.named(&annotations(call).join(", "))).filter(|deeds| !deeds.is_empty());
            let result = lanes::result(run, call).map(|value| run.named(&value.to_string()));
            let Some(event) = geometry.point(index, call.process) else { return };
            let style = if call.outputs.is_empty() { theme.faint } else { theme.good.bold() };
            let texts = deeds.into_iter().chain(result).filter(|text| text.width() <= geometry.width / 4).collect_vec();
            let Some(longest) = texts.first() else { return };
            return sketch.squeeze(&around(event, longest, 1.0, geometry), &texts, style, None);
        }
        RecordKind::Violation(..) => (vec![record.headline(), "✗".to_string()], theme.bad),
        RecordKind::Fault { what, .. } if record.liar().is_none() => (vec![run.named(what)], theme.token.not_bold()),
        _ => return,
    };
    let places = [0.0, 1.0, -1.0].map(|side| Point::new(geometry.x(index) + side * (texts[0].width() / 2) as f64, 0.0));
    sketch.squeeze(&places, &texts, style, None);
}

/// Places for a text about an event, first on that side of its lane. Where lanes are close, only the upper side is
/// used, so that it is clear which lane a text belongs to.
fn around(event: Point, text: &str, side: f64, geometry: &Geometry) -> Vec<Point> {
    let half = (text.width() as f64 - 1.0) / 2.0;
    let sides = match geometry.lane_height() {
        1 => return vec![event.shifted(half + 2.0, 0.0)],
        2 => vec![-1.0],
        _ => vec![side, -side],
    };
    let near = |side: f64| [0.0, half, half + 1.0, half + 2.0].map(|aside| event.shifted(aside, side));
    sides.into_iter().flat_map(near).collect()
}
