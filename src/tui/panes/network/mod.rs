//! The picture of the network, with the messages on their way.

mod nodes;
mod placement;

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;

use self::nodes::{Nodes, Size};
use crate::engine::{Envelope, RecordKind};
use crate::model::{Pid, PidSet, Shape, Status, TOKEN, Wiring, words};
use crate::tui::canvas::sketch::{Label, Point, Sketch};
use crate::tui::canvas::{Pane, Surface, Theme};
use crate::tui::panes::RunView;
use crate::tui::selection::Selection;

const ARROWS: [char; 8] = ['→', '↘', '↓', '↙', '←', '↖', '↑', '↗'];
const WEDGES: [char; 4] = ['▶', '▼', '◀', '▲'];
const MOST_MESSAGES: usize = 64;
/// The cells that a link needs to itself to stay distinct.
const CELLS_PER_LINK: usize = 26;

type Link = (Pid, Pid);

struct Picture<'a> {
    run: &'a RunView<'a>,
    theme: Theme,
    nodes: Nodes<'a>,
    most_links: usize,
    whole: Vec<Link>,
    /// One way or both.
    cuts: Vec<Link>,
}

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let setup = &run.lesson.setup;
    let is_one_way = setup.topology.shape == Shape::Ring && setup.profile.wiring == Wiring::Ring;
    let title = format!("Network: {}{}", setup.topology.shape, if is_one_way { ", clockwise" } else { "" });
    let (inside, theme) = (run.frame(Pane::Network, &title, area, surface), surface.theme);
    let (cuts, whole) = links(run).partition(|&link| is_cut(run, link));
    let picture = Picture {
        run,
        theme,
        nodes: Nodes::new(run, theme, inside),
        most_links: inside.area() as usize / CELLS_PER_LINK,
        whole,
        cuts,
    };
    let mut sketch = Sketch::new(inside, surface);
    picture.links(&mut sketch);
    picture.nodes.draw(&mut sketch);
    if picture.nodes.size != Size::Dot {
        picture.directions(&mut sketch);
    }
    picture.nodes.draw_captions(&mut sketch);
    picture.traffic(&mut sketch);
    picture.cuts(&mut sketch);
    picture.weights(&mut sketch);
    if let Some((note, style)) = picture.note() {
        surface.footnote(inside, &note, style);
    }
}

fn links<'a>(run: &RunView<'a>) -> impl Iterator<Item = Link> + 'a {
    let setup = &run.lesson.setup;
    setup.roster.iter().array_combinations().map(|[a, b]| (a, b)).filter(|&(a, b)| setup.topology.linked(a, b))
}

fn is_cut(run: &RunView, (a, b): Link) -> bool {
    run.is_cut(a, b) || run.is_cut(b, a)
}

impl Picture<'_> {
    /// Whether there are too many links to tell apart. Only those in use are then drawn.
    fn is_dense(&self) -> bool {
        let is_meshed = matches!(self.run.lesson.setup.topology.shape, Shape::Complete | Shape::Custom);
        let most_links = self.most_links * if self.cuts.is_empty() { 1 } else { 2 };
        (is_meshed || self.nodes.size == Size::Dot) && self.whole.len() > most_links
    }

    fn links(&self, sketch: &mut Sketch) {
        let (run, is_dense) = (self.run, self.is_dense());
        let busy = run.in_flight().map(|message| (message.key.from, message.key.to));
        let busy = busy.take(self.most_links).chain(self.losses().map(|(link, _)| link));
        for link in self.whole.iter().copied().filter(|_| !is_dense).chain(busy).chain(self.shown_cuts()) {
            self.link(link, self.theme.faint, sketch);
        }
        if let Some((owner, quorum)) = self.quorum() {
            quorum.iter().for_each(|viewer| self.link((owner, viewer), self.theme.waiting.bold(), sketch));
        }
    }

    /// One that is cut has a gap in the middle.
    fn link(&self, (a, b): Link, style: Style, sketch: &mut Sketch) {
        let (start, end) = (self.nodes.at(a.min(b)), self.nodes.at(a.max(b)));
        if is_cut(self.run, (a, b)) {
            sketch.line(start, start.toward(end, 0.36), self.theme.bad.not_bold());
            sketch.line(end, end.toward(start, 0.36), self.theme.bad.not_bold());
        } else if a != b {
            sketch.line(start, end, style);
        }
    }

    /// None if there are too many: the links that remain then show the sides.
    fn shown_cuts(&self) -> impl Iterator<Item = Link> + '_ {
        self.cuts.iter().copied().filter(|_| self.cuts.len() <= self.most_links / 2)
    }

    fn cuts(&self, sketch: &mut Sketch) {
        for (a, b) in self.shown_cuts() {
            let middle = self.nodes.at(a).toward(self.nodes.at(b), 0.5);
            sketch.squeeze(&[middle], &["✗".to_string()], self.theme.bad, None);
        }
    }

    fn weights(&self, sketch: &mut Sketch) {
        let topology = &self.run.lesson.setup.topology;
        let is_legible = topology.is_weighted() && !self.is_dense() && self.nodes.size != Size::Dot;
        for &(a, b) in self.whole.iter().filter(|_| is_legible) {
            // Off the middle, where edges cross, and padded, so that two weights never read as one number.
            let weight = format!(" {} ", topology.weight(a, b));
            sketch.squeeze(&self.along((a, b), 0.35), &[weight], self.theme.faint, None);
        }
    }

    fn quorum(&self) -> Option<(Pid, &PidSet)> {
        self.run.highlighted_process().and_then(|owner| Some((owner, self.run.view(owner).group.as_ref()?)))
    }

    /// Places near a share of the way along a link, the nearest first.
    fn along(&self, (from, to): Link, share: f64) -> Vec<Point> {
        let (start, end) = (self.nodes.at(from), self.nodes.at(to));
        if from == to {
            let around = [(0, 1), (0, -1), (7, 0), (-7, 0), (0, 2), (0, -2), (11, 0), (-11, 0)];
            return around.map(|(x, y)| start.shifted(x.into(), y.into())).to_vec();
        }
        let shares = (0..9).flat_map(|step| [1.0, -1.0].map(|way| share + way * f64::from(step) * 0.05));
        let on_link = shares.filter(|share| (0.12..0.88).contains(share)).map(|share| start.toward(end, share));
        let (x, y) = if (start.x - end.x).abs() > 4.0 * (start.y - end.y).abs() { (0.0, 1.0) } else { (2.0, 0.0) };
        let beside = [-1.0, 1.0, -2.0, 2.0].map(|side| start.toward(end, share).shifted(side * x, side * y));
        on_link.chain(beside.into_iter().take(if y == 0.0 { 4 } else { 2 })).collect()
    }

    /// The messages that were lost just now, and their labels.
    fn losses(&self) -> impl Iterator<Item = (Link, &str)> {
        let fresh = self.run.timeline.fresh_records().iter().filter(|record| self.run.seat().sees(record));
        let lost = fresh.filter_map(|record| match &record.what {
            RecordKind::Lost(letter, _) => Some(((letter.from, letter.to), letter.label.as_str())),
            _ => None,
        });
        lost.take(self.most_links)
    }

    /// The token and the selected message get the first choice of place.
    fn traffic(&self, sketch: &mut Sketch) {
        let (run, engine) = (self.run, self.run.engine);
        let (foremost, others): (Vec<_>, Vec<_>) = run.in_flight().take(MOST_MESSAGES).partition(|message| {
            engine.kind(message) == TOKEN || run.is_selected(Selection::Message(message.key.number))
        });
        foremost.into_iter().for_each(|message| sketch.place_labels(&[self.message(message)]));
        let lost = self.losses().map(|(link, label)| Label {
            places: self.along(link, 0.6),
            texts: self.shortenings(label).map(|text| format!("✗{text}")).to_vec(),
            style: self.theme.bad,
            thing: None,
        });
        let others = others.into_iter().take(2 * self.most_links).map(|message| self.message(message));
        sketch.place_labels(&lost.chain(others).collect_vec());
    }

    /// `ELECTION 28`, `ELE 28`, `28`, and nothing. No two kinds are shortened alike.
    fn shortenings(&self, label: &str) -> [String; 4] {
        let (kind, values) = label.split_once(' ').unwrap_or((label, ""));
        let others = self.run.lesson.setup.spec.messages.iter().filter(|other| other.kind != kind);
        let shared = others.map(|other| other.kind.chars().zip(kind.chars()).take_while(|(a, b)| a == b).count());
        let short: String = kind.chars().take((shared.max().unwrap_or(0) + 1).max(3)).collect();
        // Where there is only one kind, the values say it all.
        if self.run.lesson.setup.spec.messages.len() == 1 && !values.is_empty() {
            let last = values.rsplit(':').next().unwrap_or(values);
            return [label, values, last, ""].map(str::to_string);
        }
        let least = if (1..=3).contains(&values.len()) { values } else { &short };
        [label, format!("{short} {values}").trim_end(), least, ""].map(str::to_string)
    }

    /// A message starts a little way out and stops a little short, so that it never hides a node.
    fn message(&self, message: &Envelope) -> Label {
        let (engine, from, to) = (self.run.engine, message.key.from, message.key.to);
        let (start, end) = (self.nodes.at(from), self.nodes.at(to));
        let jump = (self.run.time - message.sent as f64) / (message.due - message.sent).max(1) as f64;
        let arrow = if from == to { '↺' } else { start.pointer(end, &ARROWS) };
        let with_arrow = |text| if end.x < start.x { format!("{arrow}{text}") } else { format!("{text}{arrow}") };
        let label = engine.letter(message).label;
        let (texts, style) = match engine.kind(message) {
            TOKEN => (vec![format!("◆{label}"), format!("◆{TOKEN}"), "◆".to_string()], self.theme.token),
            _ => (self.shortenings(&label).to_vec(), self.theme.accent.bold()),
        };
        let this = Selection::Message(message.key.number);
        let bare_token = (engine.kind(message) == TOKEN).then(|| "◆".to_string());
        Label {
            places: self.along((from, to), 0.3 + 0.4 * jump.clamp(0.0, 1.0)),
            texts: texts.into_iter().map(with_arrow).chain(bare_token).collect(),
            style: if self.run.is_selected(this) { style.reversed() } else { style },
            thing: Some(this),
        }
    }

    fn directions(&self, sketch: &mut Sketch) {
        let live = self.run.lesson.setup.roster.iter().filter(|&process| self.run.engine.health().is_up(process));
        for (from, to) in live.filter_map(|process| Some((process, self.run.view(process).points_to?))) {
            let (start, end) = (self.nodes.at(from), self.nodes.at(to));
            // Between two levels, up or down says more than left or right, if there is a row between them to say it in.
            let is_steep = (start.y - end.y).abs() > 1.0;
            let wedge = start.pointer(if is_steep { Point { y: end.y, ..start } } else { end }, &WEDGES);
            let mut places = self.along((from, to), 0.2);
            places.sort_by_key(|place| is_steep && [start.y, end.y].contains(&place.y.round()));
            sketch.squeeze(&places, &[wedge.to_string()], self.theme.token.not_bold(), None);
        }
    }

    fn note(&self) -> Option<(String, Style)> {
        let has_token = self.run.lesson.setup.spec.messages.iter().any(|message| message.kind == TOKEN);
        let has_directions = has_token && self.run.views.iter().any(|view| view.points_to.is_some());
        let (roster, judge) = (&self.run.lesson.setup.roster, self.run.engine.judge());
        let is_terse = self.nodes.size == Size::Bracketed && !self.nodes.is_roomy();
        let named = roster
            .iter()
            .filter(|&process| self.run.seat().sees_into(process))
            .find_map(|process| match judge.status(process) {
                Status::Leading => Some(process.id()),
                Status::Following(leader) => Some(leader),
                _ => None,
            })
            .filter(|_| is_terse);
        match self.quorum() {
            _ if !self.cuts.is_empty() => {
                Some((format!("✗ {} cut", words::count(self.cuts.len(), "link")), self.theme.bad))
            }
            Some((owner, quorum)) => {
                Some((format!("{owner}'s quorum: {}", quorum.iter().join(" ")), self.theme.waiting))
            }
            None if self.nodes.size == Size::Dot => Some(("too many to label".to_string(), self.theme.faint)),
            None if let Some(leader) = named => Some((format!("★{leader} = names {leader}"), self.theme.faint)),
            None if self.is_dense() => Some(("idle links not drawn".to_string(), self.theme.faint)),
            None => has_directions.then(|| ("▲▼ point to the token".to_string(), self.theme.faint)),
        }
    }
}
