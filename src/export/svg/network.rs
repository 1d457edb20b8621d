//! The network at one moment: a card for each process, its links, and an arrow for what is in flight on each channel.

use std::f64::consts::{PI, TAU};

use itertools::Itertools;
use svg::Node;
use svg::node::element::Group;

use super::ink::{self, BLACK, BLUE, GREEN, Point, RED, SMALL, Spot};
use super::space::Space;
use super::{MARGIN, Page};
use crate::export::positions::Positions;
use crate::export::{Detail, Story};
use crate::model::{Pid, Shape, Status, Wiring, words};

const TEXT_SIZE: f64 = 13.0;
/// Allows for the widest bold font that may stand in for the one asked for.
const BOLD_WIDTH: f64 = 1.22;
const ROW: f64 = 17.0;
const MOST_ROWS: usize = 6;
const MOST_CHARS: usize = 30;
/// Between two cards, across and down.
const GAP: Point = Point { x: 170.0, y: 125.0 };
/// The idle links of a larger complete network would hide the rest.
const MOST_FULLY_LINKED: usize = 6;
const MOST_IN_A_LINE: usize = 4;

struct Drawing<'a> {
    story: &'a Story<'a>,
    /// By slot.
    centres: Vec<Point>,
    card: Point,
    space: Space,
    /// The labels that found no room.
    leftovers: Vec<String>,
}

pub fn write(story: &Story) -> String {
    let roster = &story.setup().roster;
    let rows = roster.iter().map(|process| rows(story, process)).collect_vec();
    let width = rows.iter().flatten().map(|row| ink::text_width(row, TEXT_SIZE * BOLD_WIDTH)).fold(70.0, f64::max);
    let card = Point::new(width + 20.0, rows.iter().map(Vec::len).max().unwrap_or(1) as f64 * ROW + 14.0);
    let (centres, size) = centres(story, card);
    let mut drawing = Drawing { story, centres, card, space: Space::default(), leftovers: Vec::new() };
    roster.iter().for_each(|process| drawing.reserve(process));
    let cards = roster.iter().zip(&rows).map(|(process, rows)| drawing.card(process, rows)).collect_vec();
    let whole = cards.into_iter().fold(Group::new().add(drawing.links()).add(drawing.traffic()), Group::add);
    let mut page = Page::new(size.x + 2.0 * MARGIN, story.title);
    page.place(whole, size);
    drawing.notes().iter().for_each(|note| page.paragraph(note));
    page.finish(story.title)
}

/// The name and the state, and then what else is worth saying, the most telling first.
fn rows(story: &Story, process: Pid) -> Vec<String> {
    let (engine, view, name) = (story.engine, story.engine.view(process), story.name(process));
    let own = story.in_flight().filter(|message| (message.from, message.to) == (process, process));
    let own = own.map(|message| format!("to itself: {}", story.label(&message)));
    let rows = match engine.health().strategy(process) {
        _ if !engine.health().is_up(process) => vec![format!("{name}: down")],
        Some(_) => vec![format!("{name}: traitor")],
        None if story.detail == Detail::Blank => [name].into_iter().chain(own).collect(),
        None => {
            let state = engine.judge().status(process).word(view.role);
            let caption = engine.judge().captions(process, None).into_iter().next().filter(|caption| *caption != state);
            let queue = view.queue.iter().flatten().join(" ");
            let variables = view.variables.iter().map(|(name, value)| (*name, value.to_string()));
            let clock = story.lesson.uses_clocks.then(|| ("clock", engine.lamport(process).to_string()));
            let vector = story
                .lesson
                .shows_vectors
                .then(|| ("vector", format!("[{}]", engine.vector(process).iter().join(","))));
            let facts = [("queue", queue)].into_iter().chain(clock).chain(vector).chain(variables);
            let facts = facts
                .filter(|(_, text)| !["", "no", "{}"].contains(&text.as_str()))
                .map(|(name, text)| format!("{name} {text}"));
            let facts =
                facts.filter(|fact| !caption.iter().flat_map(|caption| caption.split(", ")).contains(&fact.as_str()));
            let heading = if state == "up" { name } else { format!("{name}: {}", story.named(&state)) };
            let rest = view
                .has_token
                .then(|| "has the token".to_string())
                .into_iter()
                .chain(caption.clone())
                .chain(own)
                .chain(facts);
            [heading].into_iter().chain(rest.unique().map(|row| story.named(&row))).collect()
        }
    };
    rows.iter().take(MOST_ROWS).map(|row| words::shorten(row, MOST_CHARS)).collect()
}

/// By slot, and the size of the whole.
fn centres(story: &Story, card: Point) -> (Vec<Point>, Point) {
    let count = story.setup().roster.len();
    let points = match Positions::of(story.engine, count.div_ceil(MOST_IN_A_LINE)) {
        Positions::Fixed(points) => points,
        Positions::Oval { hub, .. } => {
            let on_rim = count - hub.iter().count();
            let radius = (0.5 / (PI / on_rim as f64).sin()).max(if hub.is_some() { 1.0 } else { 0.0 });
            let turn = if on_rim.is_multiple_of(2) { -0.5 } else { 0.0 };
            let at = |place: usize| {
                Point::default().moved(TAU * (place as f64 + turn) / on_rim as f64 - PI / 2.0, radius, 0.0)
            };
            let mut points = (0..on_rim).map(at).collect_vec();
            hub.inspect(|hub| points.insert(hub.slot(), Point::default()));
            points
        }
    };
    let range = |of: fn(&Point) -> f64| points.iter().map(of).minmax().into_option().unwrap_or_default();
    // On a large oval the messages have the middle.
    let closeness =
        if count > MOST_FULLY_LINKED && story.setup().topology.shape == Shape::Complete { 0.45 } else { 1.0 };
    let ((left, right), (top, bottom), pitch) =
        (range(|point| point.x), range(|point| point.y), card.shifted(GAP.x * closeness, GAP.y * closeness));
    let scaled = |x: f64, y: f64| Point::new((x - left) * pitch.x + card.x / 2.0, (y - top) * pitch.y + card.y / 2.0);
    (
        points.iter().map(|point| scaled(point.x, point.y)).collect(),
        scaled(right, bottom).shifted(card.x / 2.0, card.y / 2.0),
    )
}

impl Drawing<'_> {
    fn reserve(&mut self, process: Pid) {
        for row in 0..=(self.card.y / (SMALL - 2.0)) as usize {
            let centre = self.centres[process.slot()].shifted(0.0, row as f64 * (SMALL - 2.0) - self.card.y / 2.0);
            self.space.take(Spot { centre, angle: 0.0 }, self.card.x);
        }
    }

    fn card(&self, process: Pid, rows: &[String]) -> Group {
        let (engine, corner) =
            (self.story.engine, self.centres[process.slot()].shifted(-self.card.x / 2.0, -self.card.y / 2.0));
        let is_up = engine.health().is_up(process);
        let stands_out = matches!(engine.judge().status(process), Status::Holding(_) | Status::Leading);
        let (fill, colour, width, dashes) = match is_up && engine.health().strategy(process).is_none() {
            false => ("#fdeef0", RED, 1.5, if is_up { "none" } else { "5 3" }),
            true if stands_out && self.story.detail != Detail::Blank => ("#dff2e4", GREEN, 3.0, "none"),
            true => ("#fff", BLACK, 1.2, "none"),
        };
        let frame = ink::rectangle(corner, self.card.x, self.card.y, fill).set("rx", 8).set("stroke", colour);
        let mut card =
            Group::new().set("class", "process").add(frame.set("stroke-width", width).set("stroke-dasharray", dashes));
        for (place, row) in rows.iter().enumerate() {
            let text = ink::text(row, corner.shifted(10.0, 7.0 + (place as f64 + 0.5) * ROW), TEXT_SIZE, BLACK);
            card.append(if place == 0 { text.set("font-weight", "bold") } else { text });
        }
        card
    }

    /// From frame to frame, that far to the right of the line between the centres.
    fn ends(&self, from: Pid, to: Pid, aside: f64) -> (Point, Point) {
        let (start, end) = (self.centres[from.slot()], self.centres[to.slot()]);
        let angle = start.angle_to(end);
        let offset = Point::default().moved(angle, 0.0, aside);
        // How far the line runs inside a card, forward for 1 and backward for -1.
        let inside = |way: f64| {
            let to_edge =
                |side: f64, offset: f64, step: f64| (side / 2.0 - offset * (way * step).signum()) / step.abs();
            to_edge(self.card.x, offset.x, angle.cos()).min(to_edge(self.card.y, offset.y, angle.sin())) + aside / 3.0
        };
        (start.moved(angle, inside(1.0), aside), end.moved(angle, -inside(-1.0), aside))
    }

    fn hides_idle_links(&self) -> bool {
        self.story.setup().topology.shape == Shape::Complete && self.centres.len() > MOST_FULLY_LINKED
    }

    fn links(&mut self) -> Group {
        let (engine, setup, mut links) = (self.story.engine, self.story.setup(), Group::new());
        let views = setup.roster.iter().map(|process| engine.view(process)).collect_vec();
        let is_blank = self.story.detail == Detail::Blank;
        let points = |from: Pid, to| {
            !is_blank && (views[from.slot()].points_to == Some(to) || views[from.slot()].blocked_by.contains(to))
        };
        for [a, b] in setup.roster.iter().array_combinations().filter(|&[a, b]| setup.topology.linked(a, b)) {
            let (from, to) = self.ends(a, b, 0.0);
            let is_branch = !is_blank && (views[a.slot()].branches.contains(b) || views[b.slot()].branches.contains(a));
            let is_cut = engine.health().is_cut(a, b) || engine.health().is_cut(b, a);
            match is_branch || points(a, b) || points(b, a) {
                true => links.append(ink::line(from, to, BLACK, 3.0)),
                false if is_cut || !self.hides_idle_links() => links.append(ink::line(from, to, "#aaa", 1.0)),
                false => continue,
            }
            for (tip, tail) in [(to, from, points(a, b)), (from, to, points(b, a))]
                .into_iter()
                .filter(|end| end.2)
                .map(|end| (end.0, end.1))
            {
                links.append(
                    ink::arrowhead(tip.moved(tail.angle_to(tip), -4.0, 0.0), tail.angle_to(tip), BLACK)
                        .set("stroke-width", 4),
                );
            }
            if setup.topology.shape == Shape::Ring && setup.profile.wiring == Wiring::Ring {
                let (tail, tip) = if a.slot() + 1 == b.slot() { (from, to) } else { (to, from) };
                links.append(ink::arrowhead(tip, tail.angle_to(tip), "#888"));
            }
            if is_cut {
                links.append(ink::cross(from.toward(to, 0.3), 5.0, 2.5));
            }
            if setup.topology.is_weighted() {
                let (weight, centre) = (setup.topology.weight(a, b).to_string(), from.toward(to, 0.45));
                self.space.take(Spot { centre, angle: 0.0 }, ink::text_width(&weight, SMALL));
                links.append(ink::tag(&weight, centre, BLACK));
            }
        }
        links
    }

    fn traffic(&mut self) -> Group {
        let messages = self.story.in_flight().filter(|message| message.from != message.to);
        let channels = messages
            .into_group_map_by(|message| (message.from, message.to))
            .into_iter()
            .sorted_by_key(|&(ends, _)| ends)
            .collect_vec();
        let mut traffic = Group::new();
        for ((from, to), _) in &channels {
            let (start, end) = self.ends(*from, *to, 10.0);
            self.space.add_line(start, end);
            let arrow =
                Group::new().add(ink::line(start, end, BLUE, 1.4)).add(ink::arrowhead(end, start.angle_to(end), BLUE));
            traffic.append(arrow.set("class", "channel"));
        }
        for ((from, to), messages) in channels {
            let labels = messages.iter().map(|message| self.story.label(message)).join(", ");
            let (start, end) = self.ends(from, to, 10.0);
            let spot = (labels.chars().count() <= MOST_CHARS)
                .then(|| self.space.claim_right_of(start, end, ink::text_width(&labels, SMALL)));
            match spot.flatten() {
                Some(spot) => traffic.append(ink::turned_tag(&labels, spot, BLUE)),
                None => self.leftovers.push(self.story.named(&format!("{from} → {to}: {labels}"))),
            }
        }
        traffic
    }

    fn notes(&self) -> Vec<String> {
        const MOST_LISTED: usize = 24;
        let idle = self.hides_idle_links().then(|| "Every two processes are linked.".to_string());
        let rest = self.leftovers.len().checked_sub(MOST_LISTED).filter(|&rest| rest > 0);
        let rest = rest.map(|rest| format!("And {} with messages.", words::count(rest, "more channel")));
        let broken = self.story.records.iter().filter(|record| self.story.is_shown_violation(record));
        let broken = broken.map(|record| format!("At t={}, {}.", record.time, self.story.sentence(record)));
        let listed = self.leftovers.iter().take(MOST_LISTED).cloned();
        listed.chain(rest).chain(idle).chain(self.story.omission()).chain(broken).collect()
    }
}
