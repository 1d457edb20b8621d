//! The processes: a lane each, and the events, crashes and faults on it.

use itertools::Itertools;
use svg::Node;
use svg::node::element::{Group, Path, Title};

use super::ink::{self, BLACK, GREEN, GREY, Point, RED, SMALL};
use super::layout::{self, Layout, NAME_SIZE};
use crate::engine::{Call, Condition, Record, RecordKind};
use crate::export::{self, Detail, Story, plain};
use crate::model::{Phase, Pid};

/// A part of a lane in one condition.
pub struct Stretch {
    pub condition: Condition,
    from: Point,
    to: Point,
}

pub fn lane(condition: Condition, from: Point, to: Point) -> Group {
    let bar = |height: f64, fill| {
        ink::rectangle(from.shifted(0.0, -height / 2.0), to.x - from.x, height, fill).set("stroke", BLACK)
    };
    match condition {
        Condition::Up => Group::new().add(ink::line(from, to, BLACK, 1.5)),
        Condition::Waiting => Group::new().add(bar(5.0, "#fff")),
        Condition::Inside => Group::new().add(bar(13.0, "#79b98a")),
        Condition::Down => Group::new().add(ink::line(from, to, GREY, 1.5).set("stroke-dasharray", "1.5 5")),
    }
}

pub fn stretches(story: &Story, layout: &Layout) -> Vec<Stretch> {
    story.setup().roster.iter().flat_map(|process| stretches_of(process, story, layout)).collect()
}

fn stretches_of(process: Pid, story: &Story, layout: &Layout) -> Vec<Stretch> {
    let (y, mut stretches) = (layout.y(process), Vec::new());
    let from = |x, condition| Stretch { condition, from: Point::new(x, y), to: Point::new(layout.right, y) };
    let mut open = from(layout.left, Condition::at_start(process, story.setup()));
    for (record, &x) in story.records.iter().zip(&layout.xs).filter(|(record, _)| layout::lane(record) == Some(process))
    {
        let condition = match record.condition().unwrap_or(open.condition) {
            Condition::Waiting | Condition::Inside if story.detail == Detail::Blank => Condition::Up,
            condition => condition,
        };
        if condition != open.condition {
            open.to.x = x;
            stretches.push(std::mem::replace(&mut open, from(x, condition)));
        }
    }
    stretches.push(open);
    stretches
}

impl Stretch {
    pub fn draw(&self) -> Group {
        lane(self.condition, self.from, self.to).set("class", self.condition.to_string())
    }
}

pub fn names(story: &Story, layout: &Layout) -> Group {
    let mut names = Group::new().set("text-anchor", "end");
    for process in story.setup().roster.iter() {
        let at = Point::new(layout.left - 10.0, layout.y(process));
        names.append(ink::text(&story.name(process), at, NAME_SIZE, BLACK).set("font-weight", "bold"));
        if let Some(remark) = story.initial_mark(process) {
            names.append(ink::text(remark, at.shifted(0.0, 16.0), SMALL, RED));
        }
    }
    names
}

/// Faults and violations, which are told in footnotes.
pub fn has_footnote(story: &Story, record: &Record) -> bool {
    matches!(record.what, RecordKind::Fault { .. }) || story.is_shown_violation(record)
}

/// A fault that befalls one message is marked on its arrow instead.
pub fn marks(story: &Story, layout: &Layout) -> Group {
    let (mut marks, mut footnote) = (Group::new(), 0);
    for (index, (record, &x)) in story.records.iter().zip(&layout.xs).enumerate() {
        footnote += usize::from(has_footnote(story, record));
        let mark = match (&record.what, layout::lane(record).map(|process| Point::new(x, layout.y(process)))) {
            (RecordKind::Lost(..) | RecordKind::Aside(..) | RecordKind::Fault { message: Some(_), .. }, _) => continue,
            _ if !story.shows_record(index) => continue,
            (RecordKind::Call(call), Some(at)) => event(story, call, layout::lettering(story, index), at),
            (RecordKind::Crash(_), Some(at)) => Group::new().set("class", "crash").add(crash(at)),
            (_, Some(at)) => ink::badge(footnote, at),
            (_, None) => upright(record, x, layout).add(ink::badge(footnote, Point::new(x, 26.0))),
        };
        marks.append(if story.detail == Detail::Blank {
            mark
        } else {
            mark.add(Title::new(plain(&story.sentence(record))))
        });
    }
    marks
}

pub fn cuts(story: &Story) -> Vec<Vec<Option<usize>>> {
    if story.detail == Detail::Blank { Vec::new() } else { export::cuts(story.setup(), story.records) }
}

/// The straight pieces of every cut. It has gaps at the lanes of those that have not yet made their part of it.
pub fn cut_lines(story: &Story, layout: &Layout) -> Vec<(Point, Point)> {
    const OVERHANG: f64 = 34.0;
    let mut lines = Vec::new();
    for cut in cuts(story) {
        let points = story.setup().roster.iter().zip(cut).map(|(process, record)| Some(layout.at(record?, process)));
        for (above, point, below) in [None].into_iter().chain(points).chain([None]).tuple_windows() {
            let Some(point) = point else { continue };
            lines.extend(above.is_none().then(|| (point.shifted(0.0, -OVERHANG), point)));
            lines.push((point, below.unwrap_or(point.shifted(0.0, OVERHANG))));
        }
    }
    lines
}

pub fn cut(from: Point, to: Point) -> Path {
    ink::line(from, to, GREEN, 5.0).set("stroke-linecap", "round").set("opacity", 0.55)
}

pub fn crash(at: Point) -> impl Node {
    ink::cross(at, 7.0, 3.5)
}

fn event(story: &Story, call: &Call, lettering: Vec<(String, Point)>, at: Point) -> Group {
    let mut group = Group::new().set("class", "event");
    if story.detail != Detail::Blank && call.outputs.iter().any(|output| output.kind.begins != Some(Phase::Holding)) {
        group.append(ink::dot(at, 6.0, "#fff").set("stroke", BLACK));
    }
    let tags = lettering.into_iter().map(|(text, offset)| ink::tag(&text, at.shifted(offset.x, offset.y), BLACK));
    tags.fold(group.add(ink::dot(at, 3.5, BLACK)), Group::add)
}

fn upright(record: &Record, x: f64, layout: &Layout) -> Group {
    let line = |width| ink::line(Point::new(x, 26.0), Point::new(x, layout.bottom), RED, width);
    match record.what {
        RecordKind::Violation(..) => Group::new().set("class", "violation").add(line(2.5)),
        _ => Group::new().set("class", "fault").add(line(1.0).set("stroke-dasharray", "8 3 2 3")),
    }
}
