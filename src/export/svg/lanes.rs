//! The processes: a lane each, and the events, crashes and faults on it.

use svg::Node;
use svg::node::element::{Group, Title};

use super::ink::{self, BLACK, GREY, Point, RED, SMALL};
use super::layout::{self, Layout, NAME_SIZE};
use crate::engine::{Call, Record, RecordKind};
use crate::export::{Story, plain, sentence};
use crate::model::{self, Pid};

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Phase {
    Up,
    Waiting,
    Inside,
    Down,
}

/// A part of a lane in one phase.
pub struct Stretch {
    pub phase: Phase,
    from: Point,
    to: Point,
}

impl Phase {
    fn after(self, record: &Record) -> Phase {
        match &record.what {
            RecordKind::Crash(_) => Phase::Down,
            RecordKind::Call(call) => call.phase().map_or(self, |phase| match phase {
                model::Phase::Idle => Phase::Up,
                model::Phase::Waiting => Phase::Waiting,
                model::Phase::Holding => Phase::Inside,
            }),
            _ => self,
        }
    }

    pub fn draw(self, from: Point, to: Point) -> Group {
        let bar = |height: f64, fill| {
            ink::rectangle(from.shifted(0.0, -height / 2.0), to.x - from.x, height, fill).set("stroke", BLACK)
        };
        match self {
            Phase::Up => Group::new().add(ink::line(from, to, BLACK, 1.5)),
            Phase::Waiting => Group::new().add(bar(5.0, "#fff")),
            Phase::Inside => Group::new().add(bar(13.0, "#79b98a")),
            Phase::Down => Group::new().add(ink::line(from, to, GREY, 1.5).set("stroke-dasharray", "1.5 5")),
        }
    }
}

pub fn stretches(story: &Story, layout: &Layout) -> Vec<Stretch> {
    story.setup().roster.iter().flat_map(|process| stretches_of(process, story, layout)).collect()
}

fn stretches_of(process: Pid, story: &Story, layout: &Layout) -> Vec<Stretch> {
    let (y, mut stretches) = (layout.y(process), Vec::new());
    let from = |x, phase| Stretch { phase, from: Point::new(x, y), to: Point::new(layout.right, y) };
    let is_down = story.setup().initial_states[process.slot()].down;
    let mut open = from(layout.left, if is_down { Phase::Down } else { Phase::Up });
    for (record, &x) in story.records.iter().zip(&layout.xs).filter(|(record, _)| layout::lane(record) == Some(process))
    {
        let phase = open.phase.after(record);
        if phase != open.phase {
            open.to.x = x;
            stretches.push(std::mem::replace(&mut open, from(x, phase)));
        }
    }
    stretches.push(open);
    stretches
}

impl Stretch {
    pub fn draw(&self) -> Group {
        self.phase.draw(self.from, self.to).set("class", self.phase.to_string())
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
pub fn has_footnote(record: &Record) -> bool {
    matches!(record.what, RecordKind::Fault { .. } | RecordKind::Violation(..))
}

/// A fault that befalls one message is marked on its arrow instead.
pub fn marks(story: &Story, layout: &Layout) -> Group {
    let (mut marks, mut footnote) = (Group::new(), 0);
    for (record, &x) in story.records.iter().zip(&layout.xs) {
        footnote += usize::from(has_footnote(record));
        let mark = match (&record.what, layout::lane(record).map(|process| Point::new(x, layout.y(process)))) {
            (RecordKind::Lost(..) | RecordKind::Aside(..) | RecordKind::Fault { message: Some(_), .. }, _) => continue,
            (RecordKind::Call(call), Some(at)) => event(call, at),
            (RecordKind::Crash(_), Some(at)) => Group::new().set("class", "crash").add(crash(at)),
            (_, Some(at)) => ink::badge(footnote, at),
            (_, None) => upright(record, x, layout).add(ink::badge(footnote, Point::new(x, 26.0))),
        };
        marks.append(mark.add(Title::new(plain(&sentence(record)))));
    }
    marks
}

pub fn crash(at: Point) -> impl Node {
    ink::cross(at, 7.0, 3.5)
}

fn event(call: &Call, at: Point) -> Group {
    let mut group = Group::new().set("class", "event");
    if call.outputs.iter().any(|output| output.kind.begins != Some(model::Phase::Holding)) {
        group.append(ink::dot(at, 6.0, "#fff").set("stroke", BLACK));
    }
    let tags = layout::lettering(call).map(|(text, offset)| ink::tag(&text, at.shifted(offset.x, offset.y), BLACK));
    tags.fold(group.add(ink::dot(at, 3.5, BLACK)), Group::add)
}

fn upright(record: &Record, x: f64, layout: &Layout) -> Group {
    let line = |width| ink::line(Point::new(x, 26.0), Point::new(x, layout.bottom), RED, width);
    match record.what {
        RecordKind::Violation(..) => Group::new().set("class", "violation").add(line(2.5)),
        _ => Group::new().set("class", "fault").add(line(1.0).set("stroke-dasharray", "8 3 2 3")),
    }
}
