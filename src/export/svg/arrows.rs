//! The messages: an arrow each, with its label along it and the numbers of its faults on it.

use itertools::Itertools;
use svg::node::element::{Group, Title};

use super::ink::{self, BADGE_RADIUS, BLUE, GREY, Point, RED, SMALL, Spot};
use super::lanes;
use super::layout::{self, Layout};
use super::space::Space;
use crate::engine::{LoggedMessage, RecordKind};
use crate::export::{Story, plain};
use crate::model::words;

/// How far from its recipient's lane a message stops if it does not arrive.
const SHORT: f64 = 26.0;
/// The height of the hop of a message to oneself.
const HOP: f64 = 28.0;
const MOST_CHARS: usize = 32;
/// From the middle of a badge to any arrow but its own.
const CLEARANCE: f64 = BADGE_RADIUS + 4.0;
/// An arrow is tried at this many places for a badge, and a hop is taken for this many straight pieces.
const PIECES: u32 = 24;

#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Fate {
    Delivered,
    Lost,
    InFlight,
}

pub struct Arrow {
    message: LoggedMessage,
    pub fate: Fate,
    from: Point,
    to: Point,
    /// `None` if there is no room for its label.
    pub spot: Option<Spot>,
    pub is_lie: bool,
    /// The footnote of each fault that befell it, and the place of its badge if there is room.
    pub badges: Vec<(usize, Option<Point>)>,
}

/// In the order sent.
pub fn place(story: &Story, layout: &Layout) -> Vec<Arrow> {
    let ended = story.records.iter().zip(&layout.xs).filter_map(|(record, &x)| {
        let message = record.message().filter(|message| story.shows(message))?;
        Some((message.clone(), if record.call().is_some() { Fate::Delivered } else { Fate::Lost }, x))
    });
    let flying = story.in_flight().map(|message| (message, Fate::InFlight, layout.right));
    let arrows = ended.chain(flying).map(|(message, fate, x)| {
        Arrow::new(LoggedMessage { label: story.label(&message), ..message }, fate, x, layout)
    });
    let mut arrows = arrows.sorted_by_key(|arrow| arrow.message.number).collect_vec();
    let mut space = space_of_lanes(story, layout);
    arrows.iter().map(Arrow::spine).for_each(|(from, to)| space.add_line(from, to));
    place_badges(story, &mut arrows, &mut space);
    // The shortest choose first, since they have the fewest places to choose from.
    for arrow in arrows.iter_mut().sorted_by_key(|arrow| arrow.from.distance(arrow.to) as u64) {
        let (from, to) = arrow.spine();
        arrow.spot = space.claim_beside(from, to, ink::text_width(&arrow.label(), SMALL));
    }
    arrows
}

/// A badge that touched another arrow would seem to be about that one.
fn place_badges(story: &Story, arrows: &mut [Arrow], space: &mut Space) {
    for (record, footnote) in story.records.iter().filter(|record| lanes::has_footnote(story, record)).zip(1..) {
        let RecordKind::Fault { message: Some(number), lie, .. } = record.what else { continue };
        let Ok(own) = arrows.binary_search_by_key(&number, |arrow| arrow.message.number) else { continue };
        let is_clear = |spot: &Spot| {
            let mut others = arrows.iter().filter(|other| other.message.number != number);
            space.is_free(*spot, 2.0 * BADGE_RADIUS) && others.all(|other| other.distance(spot.centre) >= CLEARANCE)
        };
        let places = (PIECES / 8..PIECES - PIECES / 8).map(|piece| arrows[own].at(piece));
        let spot = places.map(|centre| Spot { centre, angle: 0.0 }).find(is_clear);
        for drop in [-BADGE_RADIUS / 2.0, BADGE_RADIUS / 2.0] {
            let half = spot.map(|spot| Spot { centre: spot.centre.shifted(0.0, drop), ..spot });
            half.into_iter().for_each(|half| space.take(half, 2.0 * BADGE_RADIUS));
        }
        arrows[own].is_lie |= lie.is_some();
        arrows[own].badges.push((footnote, spot.map(|spot| spot.centre)));
    }
}

fn space_of_lanes(story: &Story, layout: &Layout) -> Space {
    let mut space = Space::default();
    story.setup().roster.iter().for_each(|process| space.take_lane(layout.y(process)));
    let mut take = |centre, width| space.take(Spot { centre, angle: 0.0 }, width);
    for (index, call) in story.records.iter().enumerate().filter_map(|(index, record)| Some((index, record.call()?))) {
        for (text, offset) in layout::lettering(story, index) {
            take(layout.at(index, call.process).shifted(offset.x, offset.y), ink::text_width(&text, SMALL));
        }
    }
    let uprights = story.records.iter().zip(&layout.xs).filter(|(record, _)| layout::lane(record).is_none());
    uprights.for_each(|(_, &x)| space.add_line(Point::new(x, 0.0), Point::new(x, layout.bottom)));
    for (from, to) in lanes::cut_lines(story, layout) {
        space.add_line(from, to);
    }
    space
}

impl Arrow {
    fn new(message: LoggedMessage, fate: Fate, end: f64, layout: &Layout) -> Arrow {
        let from = layout.at(message.origin, message.from);
        let mut to = Point::new(end, layout.y(message.to));
        if fate != Fate::Delivered {
            to.y += if from.y > to.y { SHORT } else { -SHORT };
        }
        Arrow { message, fate, from, to, spot: None, is_lie: false, badges: Vec::new() }
    }

    fn label(&self) -> String {
        words::shorten(&self.message.label, MOST_CHARS)
    }

    fn is_hop(&self) -> bool {
        self.message.from == self.message.to && self.fate == Fate::Delivered
    }

    fn bend(&self) -> Option<Point> {
        self.is_hop().then(|| Point::new(self.from.x.midpoint(self.to.x), self.from.y - 2.0 * HOP))
    }

    /// Where it is after that many of its [`PIECES`].
    fn at(&self, piece: u32) -> Point {
        let (share, bend) =
            (f64::from(piece) / f64::from(PIECES), self.bend().unwrap_or(self.from.toward(self.to, 0.5)));
        self.from.toward(bend, share).toward(bend.toward(self.to, share), share)
    }

    fn distance(&self, point: Point) -> f64 {
        let corners = (0..=PIECES).step_by(if self.is_hop() { 1 } else { PIECES as usize }).map(|piece| self.at(piece));
        corners.tuple_windows().map(|(from, to)| point.distance_to_segment(from, to)).fold(f64::INFINITY, f64::min)
    }

    /// The straight line that its label follows.
    fn spine(&self) -> (Point, Point) {
        let lift = if self.is_hop() { -HOP } else { 0.0 };
        (self.from.shifted(0.0, lift), self.to.shifted(0.0, lift))
    }

    pub fn shaft(&self, story: &Story) -> Group {
        let LoggedMessage { number, from, to, label, .. } = &self.message;
        let hint = Title::new(plain(&story.named(&format!("m{number} {from} → {to} {label}"))));
        let shaft = self.fate.draw(self.from, self.bend(), self.to, self.is_lie);
        shaft.set("class", format!("message {}", self.fate)).add(hint)
    }

    pub fn marks(&self) -> impl Iterator<Item = Group> {
        self.badges.iter().filter_map(|&(footnote, centre)| Some(ink::badge(footnote, centre?).set("class", "badge")))
    }

    pub fn lettering(&self) -> Option<Group> {
        Some(ink::turned_tag(&self.label(), self.spot?, self.fate.colour(self.is_lie)))
    }
}

impl Fate {
    fn colour(self, is_lie: bool) -> &'static str {
        match self {
            _ if is_lie => RED,
            Fate::Delivered => BLUE,
            Fate::Lost => RED,
            Fate::InFlight => GREY,
        }
    }

    pub fn draw(self, from: Point, bend: Option<Point>, to: Point, is_lie: bool) -> Group {
        let angle = bend.unwrap_or(from).angle_to(to);
        let path = bend.map_or_else(|| format!("M{from}L{to}"), |bend| format!("M{from}Q{bend} {to}"));
        let shaft = ink::stroke(path, self.colour(is_lie), if is_lie { 2.6 } else { 1.2 });
        let head = |short: f64| ink::arrowhead(to.moved(angle, -short, 0.0), angle, self.colour(is_lie));
        match self {
            Fate::Delivered => Group::new().add(shaft).add(head(5.0)),
            Fate::Lost => Group::new().add(shaft.set("stroke-dasharray", "6 3")).add(ink::cross(to, 4.5, 2.0)),
            Fate::InFlight => Group::new().add(shaft.set("stroke-dasharray", "2 3")).add(head(0.0).set("fill", "#fff")),
        }
    }
}
