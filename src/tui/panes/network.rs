//! The picture of the network, with the messages on their way.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::sketch::{Point, Sketch};
use super::{Stage, facts, placement};
use crate::engine::{Envelope, Happening};
use crate::model::{Pid, Shape, TOKEN, words};
use crate::properties::Phase;
use crate::tui::layout::Pane;
use crate::tui::selection::Selection;
use crate::tui::surface::Surface;
use crate::tui::theme::Theme;

const ARROWS: [char; 8] = ['→', '↘', '↓', '↙', '←', '↖', '↑', '↗'];
const WEDGES: [char; 4] = ['▶', '▼', '◀', '▲'];
const MOST_MESSAGES: usize = 64;
/// The cells that a link needs to itself to stay distinct.
const CELLS_PER_LINK: usize = 26;
const CELLS_PER_CAPTION: usize = 30;

struct Picture<'a> {
    stage: &'a Stage<'a>,
    theme: Theme,
    /// By slot.
    points: Vec<Point>,
    middle: f64,
    cells: usize,
}

pub fn draw(stage: &Stage, area: Rect, surface: &mut Surface) {
    let setup = &stage.lesson.setup;
    let inside = stage.frame(Pane::Network, &format!("Network: {}", setup.topology.shape), area, surface);
    let cells = inside.area() as usize;
    let has_captions = inside.height >= 7 && cells / setup.roster.len() >= CELLS_PER_CAPTION;
    let border = if has_captions { 1.0 } else { 0.0 };
    let (width, height) = (f64::from(inside.width), f64::from(inside.height));
    let points = placement::place(&setup.topology, &setup.roster, width, height - 2.0 * border, 2.0 + border);
    let points = points.into_iter().map(|point| point.shifted(0.0, border)).collect();
    let picture = Picture { stage, theme: surface.theme, points, middle: (height - 1.0) / 2.0, cells };
    let mut sketch = Sketch::new(inside, surface);
    picture.links(&mut sketch);
    setup.roster.iter().for_each(|process| picture.node(process, &mut sketch));
    if has_captions {
        setup.roster.iter().for_each(|process| picture.caption(process, &mut sketch));
    }
    picture.losses(&mut sketch);
    picture.directions(&mut sketch);
    stage.engine.in_flight().take(MOST_MESSAGES).for_each(|message| picture.message(message, &mut sketch));
    picture.cuts(&mut sketch);
    if let Some((note, style)) = picture.note() {
        surface.footnote(inside, &note, style);
    }
}

impl Picture<'_> {
    fn at(&self, process: Pid) -> Point {
        self.points[process.slot()]
    }

    fn pairs(&self) -> impl Iterator<Item = (Pid, Pid)> + '_ {
        self.stage.lesson.setup.roster.iter().array_combinations().map(|[a, b]| (a, b))
    }

    fn is_cut(&self, (a, b): (Pid, Pid)) -> bool {
        self.stage.engine.health().is_cut(a, b) || self.stage.engine.health().is_cut(b, a)
    }

    /// Where there are too many links to tell apart, only those in use are drawn.
    fn links(&self, sketch: &mut Sketch) {
        let (stage, topology) = (self.stage, &self.stage.lesson.setup.topology);
        let all = self.pairs().filter(|&(a, b)| topology.linked(a, b)).collect_vec();
        let is_dense =
            matches!(topology.shape, Shape::Complete | Shape::Custom) && all.len() * CELLS_PER_LINK > self.cells;
        let busy = stage.engine.in_flight().take(MOST_MESSAGES).map(|message| (message.ticket.from, message.ticket.to));
        for (a, b) in all.into_iter().filter(|_| !is_dense).chain(busy).filter(|(a, b)| a != b) {
            let style = if self.is_cut((a, b)) { self.theme.bad.not_bold().dim() } else { self.theme.faint };
            sketch.line(self.at(a.min(b)), self.at(a.max(b)), style);
        }
        if let Some((owner, group)) =
            stage.spotlit_process().and_then(|owner| Some((owner, stage.view(owner).group.as_ref()?)))
        {
            for member in group.iter().filter(|&member| member != owner) {
                sketch.line(self.at(owner.min(member)), self.at(owner.max(member)), self.theme.waiting.bold());
            }
        }
    }

    fn node(&self, process: Pid, sketch: &mut Sketch) {
        let stage = self.stage;
        let (text, style) = match stage.engine.judge().phase(process) {
            _ if !stage.engine.health().is_up(process) => (format!("✗{process}✗"), Style::new()),
            Some(Phase::Inside) => (format!("[{process}]"), Style::new().reversed()),
            Some(Phase::Wanting) => (format!("({process}?)"), Style::new()),
            _ if facts::leads(stage, process) => (format!("({process}★)"), Style::new().reversed()),
            _ => (format!("({process})"), Style::new()),
        };
        let this = Selection::Process(process);
        let style = style.patch(facts::style(stage, process, self.theme)).bold();
        let text = if stage.is_selected(this) { format!("›{text}‹") } else { text };
        sketch.label(
            self.at(process),
            &text,
            if stage.spotlit_process() == Some(process) { style.underlined() } else { style },
            Some(this),
        );
        if facts::has_token(stage, process) {
            let beside = [2.0, 3.0, -3.0, 4.0, -4.0, 5.0, -5.0].map(|cells| self.at(process).shifted(cells, 0.0));
            sketch.squeeze(&beside, &["◆".to_string()], self.theme.token, Some(this));
        }
    }

    /// On the outer side of the node, clear of its links.
    fn caption(&self, process: Pid, sketch: &mut Sketch) {
        let (stage, node) = (self.stage, self.at(process));
        let outward = if node.y < self.middle { -1.0 } else { 1.0 };
        let state = Some(facts::state(stage, process)).filter(|state| state != "up");
        let omits = stage.engine.health().omits(process).then(|| "omits".to_string());
        let name = stage.lesson.setup.roster.name(process).map(str::to_string);
        let parts = [name, state, omits].into_iter().flatten().collect_vec();
        let texts = (0..parts.len()).map(|dropped| parts[dropped..].join(" ")).collect_vec();
        let style = Some(facts::style(stage, process, self.theme)).filter(|style| *style != Style::new());
        sketch.squeeze(
            &[node.shifted(0.0, outward)],
            &texts,
            style.unwrap_or(self.theme.faint),
            Some(Selection::Process(process)),
        );
    }

    /// Places near a share of the way along a link, the nearest first.
    fn along(&self, from: Pid, to: Pid, share: f64) -> Vec<Point> {
        let (start, end) = (self.at(from), self.at(to));
        if from == to {
            return [(0.0, 1.0), (0.0, -1.0), (7.0, 0.0), (-7.0, 0.0)].map(|(x, y)| start.shifted(x, y)).to_vec();
        }
        let on_link =
            [0.0, 0.08, -0.08, 0.16, -0.16, 0.26, -0.26].map(|more| start.toward(end, (share + more).clamp(0.1, 0.9)));
        let is_level = start.y == end.y;
        let beside = [-1.0, 1.0]
            .map(|side| on_link[0].shifted(if is_level { 0.0 } else { 2.0 * side }, if is_level { side } else { 0.0 }));
        on_link.into_iter().chain(beside).collect()
    }

    /// A message starts a little way out and stops a little short, so that it never hides a node.
    fn message(&self, message: &Envelope, sketch: &mut Sketch) {
        let (from, to, kind) = (message.ticket.from, message.ticket.to, self.stage.engine.kind(message));
        let journey = (self.stage.time - message.sent as f64) / (message.due - message.sent).max(1) as f64;
        let arrow = if from == to { '↺' } else { self.at(from).pointer(self.at(to), &ARROWS) };
        let with_arrow = |text: String| {
            if self.at(to).x < self.at(from).x { format!("{arrow}{text}") } else { format!("{text}{arrow}") }
        };
        let (names, style) = match kind {
            TOKEN => ([format!("◆{kind}"), "◆".to_string(), String::new()], self.theme.token),
            _ if self.cells > 600 => (
                [self.stage.engine.letter(message).label, kind.chars().take(3).collect(), String::new()],
                self.theme.accent.bold(),
            ),
            _ => ([kind.to_string(), kind.chars().take(3).collect(), String::new()], self.theme.accent.bold()),
        };
        let this = Selection::Message(message.ticket.number);
        let style = if self.stage.is_selected(this) { style.reversed() } else { style };
        sketch.squeeze(
            &self.along(from, to, 0.28 + 0.44 * journey.clamp(0.0, 1.0)),
            &names.map(with_arrow),
            style,
            Some(this),
        );
    }

    fn losses(&self, sketch: &mut Sketch) {
        for record in self.stage.timeline.fresh_records().iter().take(MOST_MESSAGES) {
            if let Happening::Lost(letter, _) = &record.what {
                let texts = [format!("✗{}", letter.label), "✗lost".to_string(), "✗".to_string()];
                sketch.squeeze(&self.along(letter.from, letter.to, 0.6), &texts, self.theme.bad, None);
            }
        }
    }

    fn directions(&self, sketch: &mut Sketch) {
        let live = self.stage.lesson.setup.roster.iter().filter(|&process| self.stage.engine.health().is_up(process));
        for (from, to) in live.filter_map(|process| Some((process, self.stage.view(process).points_to?))) {
            let (start, end) = (self.at(from), self.at(to));
            // Between two levels, up or down says more than left or right.
            let wedge = if start.y == end.y {
                start.pointer(end, &WEDGES)
            } else {
                start.pointer(Point { y: end.y, ..start }, &WEDGES)
            };
            sketch.squeeze(&self.along(from, to, 0.3), &[wedge.to_string()], self.theme.token.not_bold(), None);
        }
    }

    fn cuts(&self, sketch: &mut Sketch) {
        let topology = &self.stage.lesson.setup.topology;
        for (a, b) in self.pairs().filter(|&(a, b)| self.is_cut((a, b)) && topology.linked(a, b)).take(MOST_MESSAGES) {
            sketch.squeeze(&[self.at(a).toward(self.at(b), 0.5)], &["✗".to_string()], self.theme.bad, None);
        }
    }

    fn note(&self) -> Option<(String, Style)> {
        let stage = self.stage;
        let cuts = self.pairs().filter(|&pair| self.is_cut(pair)).count();
        let group = stage.spotlit_process().and_then(|owner| Some((owner, stage.view(owner).group.as_ref()?)));
        match group {
            _ if cuts > 0 => Some((format!("✗ {} cut", words::count(cuts, "link")), self.theme.bad)),
            Some((owner, group)) => Some((format!("{owner}'s quorum: {}", group.iter().join(" ")), self.theme.waiting)),
            None => stage
                .views
                .iter()
                .any(|view| view.points_to.is_some())
                .then(|| ("▲ toward the token".to_string(), self.theme.faint)),
        }
    }
}
