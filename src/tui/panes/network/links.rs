//! The lines of the picture: links, the edges that an algorithm keeps, cuts, and the ways that messages take.

use itertools::Itertools;
use ratatui::layout::Margin;
use ratatui::style::Style;
use ratatui::text::Line;

use super::faults::Sides;
use super::paths::Path;
use super::room::around;
use super::traffic::Message;
use super::{Planner, Stroke};
use crate::model::{Pid, Shape, TOKEN, View, Wiring, words};
use crate::tui::canvas::sketch::{Pen, Point};
use crate::tui::panes::RunView;

const SOLID: [char; 4] = ['▶', '▼', '◀', '▲'];
const HOLLOW: [char; 4] = ['▷', '▽', '◁', '△'];
/// The cells that a line needs to itself to be followed by eye.
const CELLS_PER_LINE: usize = 45;

type Link = (Pid, Pid);

fn undirected((a, b): Link) -> Link {
    (a.min(b), a.max(b))
}

pub fn is_one_way_ring(run: &RunView) -> bool {
    run.lesson.setup.topology.shape == Shape::Ring && run.lesson.setup.profile.wiring == Wiring::Ring
}

impl Planner<'_> {
    /// Later lines lie on top, and earlier labels have the first choice of place.
    pub(super) fn draw_links(&mut self, messages: &[Message]) {
        let (run, setup) = (self.run, &self.run.lesson.setup);
        let pairs = setup.roster.iter().array_combinations().map(|[a, b]| (a, b));
        let links = pairs.filter(|&(a, b)| setup.topology.linked(a, b)).collect_vec();
        let per_process = if setup.topology.is_weighted() { 3 } else { 2 };
        let is_crowded = self.is_in_rows || links.len() >= per_process * setup.roster.len();
        let (cuts, whole): (Vec<Link>, Vec<Link>) =
            links.iter().partition(|&&(a, b)| run.is_cut(a, b) || run.is_cut(b, a));
        let idle = if is_crowded { Vec::new() } else { whole };
        idle.iter().for_each(|&link| self.stroke(link, Pen::Thin, self.theme.line));
        self.draw_quorum();
        let pointers = self.edges(|view| Vec::from_iter(view.points_to));
        let branches = self.edges(|view| view.branches.iter().collect());
        let waits = self.edges(|view| view.blocked_by.iter().collect());
        self.draw_cuts(&cuts, is_crowded);
        self.draw_ways(messages, pointers.is_empty() && waits.is_empty());
        self.draw_tree(&pointers, &branches);
        for &link in &waits {
            self.stroke(link, Pen::Thin, self.theme.waiting);
            self.head(link, HOLLOW, self.theme.waiting.bold());
        }
        self.note_if(!waits.is_empty(), "▷ waits for", self.theme.waiting);
        if is_one_way_ring(run) && setup.roster.len() > 2 && !is_crowded {
            setup.roster.iter().for_each(|from| self.head((from, setup.roster.after(from)), SOLID, self.theme.line));
        }
        if setup.topology.is_weighted() {
            let kept = pointers.into_iter().chain(branches).map(undirected);
            let linked = kept.filter(|&(a, b)| setup.topology.linked(a, b));
            self.draw_weights(&idle.into_iter().chain(linked).unique().collect_vec());
        }
        self.note_if(is_crowded, "idle links not drawn", self.theme.line);
    }

    /// Those that the live processes keep.
    fn edges(&self, ends: impl Fn(&View) -> Vec<Pid>) -> Vec<Link> {
        let live = self.run.lesson.setup.roster.iter().filter(|&process| !self.run.is_down(process));
        let edges = live.flat_map(|from| ends(self.run.view(from)).into_iter().map(move |to| (from, to)));
        edges.filter(|(from, to)| from != to).collect()
    }

    /// None while the processes stand in rows, where it would run through others.
    fn stroke(&mut self, (from, to): Link, pen: Pen, style: Style) {
        if !self.is_in_rows && !self.run.is_cut(from, to) {
            self.plan.strokes.push(Stroke { path: self.map.path(from, to), pen, style });
        }
    }

    fn head(&mut self, (from, to): Link, glyphs: [char; 4], style: Style) {
        if !self.is_in_rows && !self.run.is_cut(from, to) {
            let tip = self.map.path(from, to).at(1.0);
            let head = Line::styled(self.map.head(tip, to, glyphs).to_string(), style);
            self.plan.labels.extend(self.room.label(head, [tip]));
        }
    }

    fn draw_quorum(&mut self) {
        let run = self.run;
        let Some((owner, group)) = run.highlighted_process().and_then(|one| Some((one, run.view(one).group.as_ref()?)))
        else {
            return;
        };
        if run.selected_process().is_some() {
            let members = group.iter().filter(|&member| member != owner);
            members.for_each(|member| self.stroke((owner, member), Pen::Thin, self.theme.waiting));
        }
        let note = format!("{owner}'s quorum: {}", group.iter().join(" "));
        self.note_if(true, &run.named(&note), self.theme.waiting);
    }

    /// A border runs between the sides of a partition. In a crowded graph it stands for the cuts that cross it.
    fn draw_cuts(&mut self, cuts: &[Link], is_crowded: bool) {
        let (run, sides, bad) = (self.run, Sides::of(self.run), self.theme.bad);
        self.plan.border = sides.border(&self.map, self.room.size);
        let shown = cuts.iter().filter(|&&(a, b)| !(is_crowded && sides.are_apart(a, b))).collect_vec();
        let is_legible = shown.len() <= self.most_lines() && !self.is_in_rows;
        for &&(a, b) in shown.iter().filter(|_| is_legible) {
            let path = self.map.path(a, b);
            let stubs = [path.part(0.0, 0.35), path.part(0.65, 1.0)];
            self.plan.strokes.extend(stubs.map(|path| Stroke { path, pen: Pen::Thin, style: bad.not_bold() }));
            let text = match (run.is_cut(a, b), run.is_cut(b, a)) {
                (true, true) => "✗".to_string(),
                (true, _) => format!("✗ {a}→{b}"),
                _ => format!("✗ {b}→{a}"),
            };
            self.plan.labels.extend(self.room.label(Line::styled(text, bad), path.near(0.5)));
        }
        let count = format!("✗ {} cut", words::count(cuts.len(), "link"));
        let split = sides.in_words(run).map(|sides| format!("▒ split: {sides}"));
        let note = split.filter(|split| split.chars().count() + 4 <= self.room.size.width.into());
        self.note_if(!cuts.is_empty(), &note.unwrap_or(count), bad);
    }

    fn most_lines(&self) -> usize {
        (self.room.free_cells() / CELLS_PER_LINE).max(self.run.lesson.setup.roster.len())
    }

    /// Each way that is in use takes its message's colour. With too many, only those of the highlighted process.
    fn draw_ways(&mut self, messages: &[Message], has_heads: bool) {
        let mut ways =
            messages.iter().filter(|one| one.from != one.to).unique_by(|one| (one.from, one.to)).collect_vec();
        let lines = |ways: &[&Message]| ways.iter().map(|one| undirected((one.from, one.to))).unique().count();
        if lines(&ways) > self.most_lines() {
            let highlighted = self.run.highlighted_process();
            ways.retain(|one| [Some(one.from), Some(one.to)].contains(&highlighted));
        }
        for (place, message) in ways.iter().enumerate().filter(|_| !self.is_in_rows) {
            // Where messages go both ways, each has the half that it is heading for.
            let is_second = ways[..place].iter().any(|other| (other.to, other.from) == (message.from, message.to));
            let (start, end) = match self.run.is_cut(message.from, message.to) {
                true => (0.0, 0.5),
                false => (if is_second { 0.5 } else { 0.0 }, 1.0),
            };
            let path = self.map.path(message.from, message.to).part(start, end);
            self.plan.strokes.push(Stroke { path, pen: Pen::Thin, style: message.style.not_bold() });
        }
        for message in ways.into_iter().filter(|one| has_heads && one.is_in_flight()) {
            self.head((message.from, message.to), SOLID, message.style);
        }
    }

    fn draw_tree(&mut self, pointers: &[Link], branches: &[Link]) {
        let has_token = self.run.lesson.setup.spec.messages.iter().any(|message| message.kind == TOKEN)
            && self.run.views.iter().all(|view| view.branches.is_empty());
        let plain = if has_token { self.theme.token.not_bold() } else { self.theme.good };
        for &(from, to) in pointers.iter().chain(branches) {
            self.stroke((from, to), Pen::Thick, self.colours[from.slot()].unwrap_or(plain));
        }
        for &(from, to) in pointers {
            self.head((from, to), SOLID, self.colours[from.slot()].unwrap_or(plain).bold());
        }
        self.note_if(has_token && !pointers.is_empty() && !self.is_in_rows, "▲▼ point to the token", plain);
    }

    /// Each on its link, and clear of the others where it can be.
    fn draw_weights(&mut self, links: &[Link]) {
        let links = if self.is_in_rows { &[] } else { links };
        let paths = links.iter().map(|&(a, b)| self.map.path(a, b)).collect_vec();
        let is_near =
            |path: &Path, at: Point| path.0.iter().any(|on| (on.x - at.x).abs() < 2.5 && (on.y - at.y).abs() < 0.8);
        let mut missing = 0;
        for (own, (&(a, b), path)) in links.iter().zip(&paths).enumerate() {
            let is_clear =
                |&at: &Point| paths.iter().enumerate().all(|(other, path)| other == own || !is_near(path, at));
            let places = path.near(0.5).filter(is_clear).chain(path.near(0.5)).chain(around(path.at(0.5), 1));
            let weight = Line::styled(self.run.lesson.setup.topology.weight(a, b).to_string(), self.theme.strong);
            // Taken wider than it is, so that two weights never read as one number.
            match self.room.label(weight, places) {
                Some(label) => {
                    self.room.take(label.area.outer(Margin::new(1, 0)));
                    self.plan.labels.push(label);
                }
                None => missing += 1,
            }
        }
        self.note_if(missing > 0, &format!("no room for {}", words::count(missing, "weight")), self.theme.line);
    }
}
