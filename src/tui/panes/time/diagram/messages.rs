//! The messages of the space-time diagram: an arrow each, in the colour of its kind and with its label on it.

use itertools::Itertools;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::geometry::Geometry;
use crate::engine::{Envelope, LoggedMessage, Relation};
use crate::tui::canvas::Theme;
use crate::tui::canvas::sketch::{Point, Sketch};
use crate::tui::panes::kinds::Kinds;
use crate::tui::selection::Selection;

/// How many records past the window, or messages in flight, may still draw a line into it.
const MOST_BEYOND: usize = 200;
/// Of more messages in flight than this, only the latest are drawn.
const MOST_IN_FLIGHT: usize = 24;
/// Lines longer in all than this share of the cells would run together, and labels would hide them.
const MOST_INK: f64 = 0.45;
const MOST_LETTERING: f64 = 0.12;

pub struct Arrows<'a> {
    geometry: &'a Geometry<'a>,
    /// From the selected or the latest event outward.
    arrows: Vec<Arrow>,
    /// Whether some are left out.
    pub is_partial: bool,
}

struct Arrow {
    label: String,
    from: Point,
    /// That of its head, which stands just short of the recipient's lane.
    to: Point,
    head: (char, Style),
    style: Style,
    thing: Selection,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Arrived,
    Lost,
    InFlight,
}

impl<'a> Arrows<'a> {
    /// As many as stay distinct.
    pub fn of(geometry: &'a Geometry, kinds: &Kinds, theme: Theme) -> Arrows<'a> {
        let run = geometry.run;
        let ended = ended(geometry).map(|(index, logged)| {
            // A sender cannot tell whether its message arrived.
            let is_lost = geometry.records[index].call().is_none() && run.seat().sees_all();
            let style = if is_aside(geometry, index, logged) { theme.faint } else { kinds.style(&logged.label) };
            let (fate, thing) = (if is_lost { Fate::Lost } else { Fate::Arrived }, Selection::Record(index));
            Arrow::new(geometry, logged, fate, thing, style, theme)
        });
        let is_sent = |message: &&Envelope| message.origin < geometry.window.end;
        let flying = run.in_flight().take(MOST_BEYOND).filter(is_sent).sorted_by_key(|one| one.key.number).rev();
        let count = flying.len();
        let flying = flying.take(MOST_IN_FLIGHT).map(|message| {
            let (logged, thing) = (run.engine.logged(message), Selection::Message(message.key.number));
            Arrow::new(geometry, &logged, Fate::InFlight, thing, kinds.style(&logged.label), theme)
        });
        let all = ended.interleave(flying).collect_vec();
        let (wanted, mut ink) = (all.len(), 0.0);
        let has_room = |arrow: &Arrow| {
            ink += (arrow.to.x - arrow.from.x.max(0.0)).max((arrow.to.y - arrow.from.y).abs());
            ink <= MOST_INK * (geometry.width * geometry.height) as f64
        };
        let arrows = all.into_iter().flatten().take_while(has_room).collect_vec();
        Arrows { geometry, is_partial: arrows.len() < wanted || count > MOST_IN_FLIGHT, arrows }
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.arrows.iter().map(|arrow| arrow.label.as_str())
    }

    pub fn draw_shafts(&self, sketch: &mut Sketch) {
        self.arrows.iter().rev().for_each(|arrow| sketch.line(arrow.from, arrow.to, arrow.style));
    }

    pub fn draw_heads(&self, sketch: &mut Sketch) {
        for arrow in self.arrows.iter().rev().filter(|arrow| self.is_inside(arrow.to)) {
            let (glyph, style) = arrow.head;
            let style = if self.geometry.run.is_selected(arrow.thing) { style.reversed() } else { style };
            sketch.label(arrow.to, &glyph.to_string(), style, Some(arrow.thing));
        }
    }

    /// All are shortened alike, until they leave most of the picture in sight.
    pub fn draw_labels(&self, kinds: &Kinds, sketch: &mut Sketch) {
        let texts = self.labels().map(|label| kinds.shortenings(label)).collect_vec();
        let room = MOST_LETTERING * (self.geometry.width * self.geometry.height) as f64;
        let fits = |&level: &usize| 2 * texts.iter().map(|own| own[level].width()).sum::<usize>() <= room as usize;
        let (level, mut used) = ((0..2).find(fits).unwrap_or(2), 0.0);
        for (arrow, texts) in self.arrows.iter().zip(&texts) {
            let places = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8].map(|share| arrow.from.toward(arrow.to, share));
            let is_off_lanes = |place: &Point| self.geometry.lanes().all(|(_, y)| y != place.y.round());
            let places = places.into_iter().filter(|place| self.is_inside(*place) && is_off_lanes(place)).collect_vec();
            used += texts[level].width() as f64;
            if used <= room {
                sketch.squeeze(&places, &texts[level..], arrow.style.bold(), Some(arrow.thing));
            }
        }
    }

    fn is_inside(&self, point: Point) -> bool {
        (0.0..self.geometry.width as f64).contains(&point.x.round())
    }
}

/// The messages that arrived or were lost, and whose lines come into sight, each with its record.
fn ended<'g>(geometry: &'g Geometry) -> impl Iterator<Item = (usize, &'g LoggedMessage)> {
    let (run, records, window) = (geometry.run, geometry.records, &geometry.window);
    let ends = window.start..records.len().min(window.end + MOST_BEYOND);
    let messages = ends.filter_map(|index| Some((index, records[index].message()?))).filter(|&(index, message)| {
        let is_known = run.seat().sees(&records[index]) || run.seat().sees_into(message.from);
        is_known && message.origin < window.end && !run.hidden().has_label(&message.label)
    });
    let anchor = run.selected_record().unwrap_or(records.len());
    messages.sorted_by_key(|(index, _)| index.abs_diff(anchor))
}

/// Whether the message neither leads to the selected event nor follows from it.
fn is_aside(geometry: &Geometry, end: usize, message: &LoggedMessage) -> bool {
    geometry.run.causality.as_ref().is_some_and(|causality| {
        !matches!(causality.relation(end), Some(Relation::Before | Relation::Itself))
            && !matches!(causality.relation(message.origin), Some(Relation::After | Relation::Itself))
    })
}

impl Arrow {
    /// `None` if one of its ends has no lane.
    fn new(
        geometry: &Geometry,
        message: &LoggedMessage,
        fate: Fate,
        thing: Selection,
        style: Style,
        theme: Theme,
    ) -> Option<Arrow> {
        let (from, y) = (geometry.point(message.origin, message.from)?, geometry.y(message.to)?);
        let x = if let Selection::Record(index) = thing { geometry.x(index) } else { geometry.future_x() };
        let (across, down) = ((x - from.x).max(0.0), y - from.y);
        // A message to oneself would lie along the lane, so it comes down from above.
        let side = if down < 0.0 { 1.0 } else { -1.0 };
        let (to, glyphs) = match geometry.lane_height() {
            1 => (Point::new(x - 1.0, y), ['›', '›']),
            _ => {
                let back = (across / down.abs().max(1.0)).round().min(2.0);
                (Point::new(from.x + across - back, y + side), if down < 0.0 { ['▲', '△'] } else { ['▼', '▽'] })
            }
        };
        let head = match fate {
            Fate::Arrived => (glyphs[0], style),
            Fate::InFlight => (glyphs[1], style),
            Fate::Lost => ('✗', theme.bad),
        };
        Some(Arrow { label: message.label.clone(), from, to, head, style, thing })
    }
}
