//! Where each record stands. Time runs to the right, and each tick is as wide as its events need.

use super::ink::{Point, SMALL, text_width};
use crate::engine::{Call, Record, RecordKind, Trigger};
use crate::export::{Detail, Story};
use crate::model::{Phase, Pid, Round, Ticks, words};

pub const NAME_SIZE: f64 = 15.0;
/// The least room for an event on its lane.
const SLOT: f64 = 24.0;
/// The least that a message moves to the right, so that it slants.
const SLANT: f64 = 56.0;
/// The lanes share this height, as far as the bounds on their gap allow.
const HEIGHT: f64 = 520.0;
const LEAST_GAP: f64 = 84.0;
const MOST_GAP: f64 = 120.0;
/// Width over height, as on a slide. A short run is stretched toward it.
const ASPECT: f64 = 1.9;
const MOST_STRETCH: f64 = 5.0;
const HEADROOM: f64 = 64.0;
const FOOTROOM: f64 = 52.0;

pub struct Layout {
    /// By record.
    pub xs: Vec<f64>,
    /// Where each tick that has a record begins, and each round.
    pub ticks: Vec<(f64, Ticks)>,
    pub rounds: Vec<(f64, Round)>,
    /// The ends of the lanes.
    pub left: f64,
    pub right: f64,
    pub bottom: f64,
    lane_gap: f64,
}

impl Layout {
    /// A `spread` above 1 makes more room for labels.
    pub fn new(story: &Story, spread: f64) -> Layout {
        let tight = Layout::stretched(story, 1.0, 1.0);
        let stretch = (ASPECT * tight.bottom / (tight.right - tight.left)).clamp(1.0, MOST_STRETCH);
        Layout::stretched(story, stretch * spread, spread.sqrt())
    }

    fn stretched(story: &Story, stretch: f64, rise: f64) -> Layout {
        let roster = &story.setup().roster;
        let left = 30.0 + roster.iter().map(|p| text_width(&story.name(p), NAME_SIZE * 1.1)).fold(24.0, f64::max);
        let lane_gap = (HEIGHT / roster.len() as f64).clamp(LEAST_GAP, MOST_GAP) * rise;
        let bottom = HEADROOM + (roster.len() - 1) as f64 * lane_gap + FOOTROOM;
        let mut layout = Layout { xs: vec![], ticks: vec![], rounds: vec![], left, right: left, bottom, lane_gap };
        layout.place(story, stretch);
        layout.right += if story.in_flight().next().is_some() { 2.0 * SLANT * stretch } else { SLOT };
        layout
    }

    pub fn y(&self, process: Pid) -> f64 {
        HEADROOM + process.slot() as f64 * self.lane_gap
    }

    pub fn at(&self, record: usize, process: Pid) -> Point {
        Point::new(self.xs[record], self.y(process))
    }

    /// Puts each record as far left as its tick, its lane and its cause allow.
    fn place(&mut self, story: &Story, stretch: f64) {
        let mut free = vec![self.left; story.setup().roster.len()];
        let (mut floor, mut last_exit) = (self.left, self.left);
        for (index, record) in story.records.iter().enumerate() {
            if !story.shows_record(index) {
                self.xs.push(floor);
                continue;
            }
            if self.open_tick_or_round(record) {
                floor = self.right + 4.0;
            }
            let (before, after) = reach(story, index);
            let [before, after] = [before, after].map(|room| room.max(SLOT * stretch / 2.0));
            let mut x = lane(record).map_or(self.right, |process| free[process.slot()]).max(floor) + before;
            if let Some(message) = record.message() {
                x = x.max(self.xs[message.origin] + SLANT * stretch);
            }
            // Two stays inside overlap on paper only if they did in the run.
            if record.call().and_then(Call::phase) == Some(Phase::Holding) {
                x = x.max(last_exit + SLOT / 2.0);
            }
            if ends_a_stay(record) {
                last_exit = last_exit.max(x);
            }
            match lane(record) {
                Some(process) => free[process.slot()] = x + after,
                None => floor = x + after,
            }
            self.right = self.right.max(x + after);
            self.xs.push(x);
        }
    }

    fn open_tick_or_round(&mut self, record: &Record) -> bool {
        let is_new_tick = self.ticks.last().is_none_or(|&(_, time)| time != record.time);
        if is_new_tick {
            self.right = self.ticks.last().map_or(self.right, |&(x, time)| self.right.max(x + tick_width(time)));
            self.ticks.push((self.right, record.time));
        }
        match record.call().map(|call| &call.trigger) {
            Some(&Trigger::Round(round)) if self.rounds.last().is_none_or(|&(_, last)| last != round) => {
                self.rounds.push((self.right, round));
                true
            }
            _ => is_new_tick,
        }
    }
}

/// `None` for what is drawn across all the lanes.
pub fn lane(record: &Record) -> Option<Pid> {
    match &record.what {
        RecordKind::Fault { touches, .. } => touches.first().copied(),
        _ => record.process(),
    }
}

fn ends_a_stay(record: &Record) -> bool {
    match &record.what {
        RecordKind::Call(Call { trigger: Trigger::Input(invocation), .. }) => invocation.operation.is_closing(),
        other => matches!(other, RecordKind::Crash(_)),
    }
}

/// The texts round the event in that record, each with the offset of its centre: its name and clocks above, its
/// deeds below. A text stands aside if a message comes in on its side.
pub fn lettering(story: &Story, record: usize) -> Vec<(String, Point)> {
    let Some(call) = story.records[record].call().filter(|_| story.shows_record(record)) else { return Vec::new() };
    let sender = if let Trigger::Receipt(message) = &call.trigger { Some(message.from.slot()) } else { None };
    let is_hit_from_above = sender.map(|slot| slot <= call.process.slot());
    let above = stamp(call, story.detail).into_iter().chain(story.vector(record)).zip([-15.0, -28.0]);
    let place = |(text, drop): (String, f64)| {
        let aside = if is_hit_from_above == Some(drop < 0.0) { text_width(&text, SMALL) / 2.0 } else { 0.0 };
        (text, Point::new(aside, drop))
    };
    above.chain(captions(story, call).into_iter().zip([16.0, 29.0])).map(place).collect()
}

fn stamp(call: &Call, detail: Detail) -> Option<String> {
    match (call.name.as_deref().map(|name| words::shorten(name, 20)), detail) {
        (name, Detail::Blank) => name,
        (Some(name), _) => Some(format!("{name}: {}", call.lamport)),
        (None, _) => Some(call.lamport.to_string()),
    }
}

/// Two lines at most.
fn captions(story: &Story, call: &Call) -> Vec<String> {
    let mut lines = story.annotations(call);
    if lines.len() > 2 {
        let rest = lines.split_off(1).join(", ");
        lines.push(rest);
    }
    lines.iter().map(|line| words::shorten(line, 48)).collect()
}

/// How far an event's texts go to its left and to its right.
fn reach(story: &Story, record: usize) -> (f64, f64) {
    lettering(story, record).into_iter().fold((0.0, 0.0), |(before, after), (text, offset)| {
        let half = text_width(&text, SMALL) / 2.0 + 4.0;
        (before.max(half - offset.x), after.max(half + offset.x))
    })
}

fn tick_width(time: Ticks) -> f64 {
    text_width(&format!("t={time}"), SMALL) + 10.0
}
