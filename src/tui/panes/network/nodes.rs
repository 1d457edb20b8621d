//! The processes in the picture of the network, as large as the room allows.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::placement;
use crate::model::{Pid, Status};
use crate::tui::canvas::sketch::{Label, Point, Sketch};
use crate::tui::canvas::{Theme, fitted};
use crate::tui::panes::{RunView, facts};
use crate::tui::selection::Selection;

const BOX_WIDTH: usize = 11;
const BOXES_FROM_HEIGHT: u16 = 12;
/// With less room than this for each process, only what its label cannot say gets a caption.
const CELLS_PER_CAPTION: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Three rows, with the state on the frame.
    Boxed,
    /// `(p12?)`, with a caption.
    Bracketed,
    /// `12?`
    Bare,
    /// One cell, and a label for the few that matter.
    Dot,
}

impl Size {
    /// In cells, with what it keeps clear round itself.
    fn extent(self, process: Pid) -> (f64, f64) {
        let name = process.to_string().len() as f64;
        match self {
            Size::Boxed => (BOX_WIDTH as f64 + 4.0, 5.0),
            Size::Bracketed => (name + 4.0, 1.0),
            Size::Bare => (name, 1.0),
            Size::Dot => (0.0, 0.0),
        }
    }

    /// From the edge of the picture to the middle of a node.
    fn margins(self, area: Rect) -> (f64, f64) {
        match self {
            Size::Boxed => ((BOX_WIDTH / 2 + 1) as f64, 1.0),
            Size::Bracketed => (3.0, f64::from(area.height >= 7)),
            Size::Bare | Size::Dot => (1.0, 0.0),
        }
    }
}

/// What sets a process apart. Of two nodes that overlap, the one with the later mark is on top.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Traitor,
    Waiting,
    Holding,
    Leader,
    Down,
}

impl Mark {
    fn glyph(self) -> char {
        match self {
            Mark::Traitor => '!',
            Mark::Waiting => '?',
            Mark::Holding => '█',
            Mark::Leader => '★',
            Mark::Down => '✗',
        }
    }
}

pub struct Nodes<'a> {
    run: &'a RunView<'a>,
    theme: Theme,
    area: Rect,
    pub size: Size,
    /// By slot.
    points: Vec<Point>,
}

impl<'a> Nodes<'a> {
    pub fn new(run: &'a RunView<'a>, theme: Theme, area: Rect) -> Nodes<'a> {
        let setup = &run.lesson.setup;
        let of_size = |size: Size| {
            let (side, top) = size.margins(area);
            let height = f64::from(area.height) - 2.0 * top;
            let points = placement::place(&setup.topology, &setup.roster, area.width.into(), height, side);
            Nodes { run, theme, area, size, points: points.iter().map(|point| point.shifted(0.0, top)).collect() }
        };
        let sizes = [Size::Boxed, Size::Bracketed, Size::Bare].into_iter();
        let mut choices = sizes.skip(usize::from(area.height < BOXES_FROM_HEIGHT)).map(of_size);
        choices.find(Nodes::stand_apart).unwrap_or_else(|| of_size(Size::Dot))
    }

    fn stand_apart(&self) -> bool {
        self.run.lesson.setup.roster.iter().array_combinations().all(|[a, b]| {
            let ((width, height), (other_width, _)) = (self.size.extent(a), self.size.extent(b));
            let (a, b) = (self.at(a), self.at(b));
            (a.x - b.x).abs() >= (width + other_width) / 2.0 || (a.y - b.y).abs() >= height
        })
    }

    pub fn at(&self, process: Pid) -> Point {
        self.points[process.slot()]
    }

    /// Those that matter come last, so that they end on top.
    pub fn draw(&self, sketch: &mut Sketch) {
        let roster = &self.run.lesson.setup.roster;
        for process in roster.iter().sorted_by_key(|&process| (self.matters(process), self.mark(process))) {
            let (text, style) = (self.text(process), self.style(process));
            let this = Some(Selection::Process(process));
            match self.size {
                Size::Boxed => self.draw_box(process, sketch),
                _ => sketch.label(self.at(process), &text, style, this),
            }
        }
        if self.size != Size::Boxed {
            roster.iter().filter(|&process| facts::has_token(self.run, process)).for_each(|holder| {
                let beside = [(2, 0), (3, 0), (-3, 0), (4, 0), (-4, 0), (-2, 0), (0, 1), (0, -1)];
                let beside = beside.map(|(x, y)| self.at(holder).shifted(x.into(), y.into()));
                sketch.squeeze(&beside, &["◆".to_string()], self.theme.token, Some(Selection::Process(holder)));
            });
        }
    }

    fn matters(&self, process: Pid) -> bool {
        self.run.highlighted_process() == Some(process)
            || self.run.view(process).role.is_some()
            || matches!(self.mark(process), Some(Mark::Holding | Mark::Leader | Mark::Traitor))
    }

    fn mark(&self, process: Pid) -> Option<Mark> {
        match facts::status(self.run, process) {
            _ if !self.run.seat().sees_into(process) => None,
            _ if self.run.is_down(process) => Some(Mark::Down),
            Status::Holding(_) => Some(Mark::Holding),
            Status::Waiting(_) => Some(Mark::Waiting),
            _ if self.run.is_traitor(process) => Some(Mark::Traitor),
            status => (status == Status::Leading).then_some(Mark::Leader),
        }
    }

    fn text(&self, process: Pid) -> String {
        let mark = self.mark(process);
        let glyph = mark.map(Mark::glyph);
        let text = match (self.size, mark) {
            (Size::Dot, _) if !self.matters(process) => glyph.unwrap_or('·').to_string(),
            (Size::Boxed, Some(Mark::Holding | Mark::Waiting)) => facts::full_name(self.run, process),
            (Size::Boxed, _) => facts::full_name(self.run, process) + &String::from_iter(glyph),
            (Size::Bare, Some(Mark::Holding)) => format!("[{}]", process.id().0),
            (Size::Bare, _) => format!("{}{}", process.id().0, String::from_iter(glyph)),
            (_, Some(Mark::Down)) => format!("✗{process}✗"),
            (_, Some(Mark::Holding)) => format!("[{process}]"),
            _ => format!("({process}{})", String::from_iter(glyph)),
        };
        if self.run.is_selected(Selection::Process(process)) { format!("›{text}‹") } else { text }
    }

    fn style(&self, process: Pid) -> Style {
        let style = facts::style(self.run, process, self.theme).bold();
        match self.mark(process) {
            Some(Mark::Holding | Mark::Leader) => style.reversed(),
            _ if self.size != Size::Boxed && self.run.highlighted_process() == Some(process) => style.underlined(),
            _ => style,
        }
    }

    /// The process whose event has just happened has a thick frame.
    fn draw_box(&self, process: Pid, sketch: &mut Sketch) {
        let (centre, this) = (self.at(process), Some(Selection::Process(process)));
        let [top_left, top_right, side, bottom_left, bottom_right, level] =
            match self.run.highlighted_process() == Some(process) {
                true => ['┏', '┓', '┃', '┗', '┛', '━'],
                false => ['╭', '╮', '│', '╰', '╯', '─'],
            };
        let (room, frame) = (BOX_WIDTH - 2, facts::style(self.run, process, self.theme));
        let level = level.to_string().repeat(room);
        let rows = [
            format!("{top_left}{level}{top_right}"),
            format!("{side}{:room$}{side}", ""),
            format!("{bottom_left}{level}{bottom_right}"),
        ];
        for (row, text) in (-1..).zip(&rows) {
            sketch.label(centre.shifted(0.0, row.into()), text, frame, this);
        }
        let text = self.text(process);
        let margin = " ".repeat(room.saturating_sub(text.width()).div_ceil(2));
        sketch.label(centre, &fitted(&(margin + &text), room), self.style(process), this);
        if let Some(caption) = self.captions(process).iter().find(|caption| caption.chars().count() <= BOX_WIDTH) {
            sketch.label(centre.shifted(0.0, 1.0), caption, frame, this);
        }
        if facts::has_token(self.run, process) {
            sketch.label(centre.shifted(0.0, -1.0), "◆ token", self.theme.token, this);
        }
    }

    pub fn is_roomy(&self) -> bool {
        self.size == Size::Boxed || self.area.area() as usize / self.points.len() >= CELLS_PER_CAPTION
    }

    /// The fullest first.
    fn captions(&self, process: Pid) -> Vec<String> {
        let (run, engine) = (self.run, self.run.engine);
        let (state, status, role) = (facts::state(run, process), facts::status(run, process), run.view(process).role);
        let (own, is_roomy) = (engine.judge().captions(process, role), self.is_roomy());
        match (self.mark(process), engine.timers(process).first(), status) {
            _ if !run.seat().sees_into(process) => Vec::new(),
            (Some(Mark::Down | Mark::Traitor), ..) => vec![state],
            (.., Status::Decided) if run.omits(process) => {
                own.first().map(|fullest| format!("{fullest}, omits")).into_iter().chain(own.clone()).collect()
            }
            _ if run.omits(process) => vec![format!("{state}, omits"), "omits".to_string()],
            _ if !own.is_empty() => own,
            (_, Some((timer, due)), Status::Up) if is_roomy => {
                vec![format!("{} in {}", timer.name, due - engine.now()), format!("timer {}", due - engine.now())]
            }
            (.., Status::Following(leader)) if !is_roomy => vec![format!("★{leader}")],
            (None, ..) if role.is_some() => vec![state],
            _ if status != Status::Up && is_roomy => vec![state],
            _ => Vec::new(),
        }
    }

    /// On the outer side of each node, clear of its links.
    pub fn draw_captions(&self, sketch: &mut Sketch) {
        let roster = &self.run.lesson.setup.roster;
        let label = |process| {
            let outward = if 2.0 * self.at(process).y < f64::from(self.area.height) - 1.0 { -1.0 } else { 1.0 };
            let mut captions = self.captions(process);
            if let Some(name) = facts::short_name(self.run, process) {
                captions.insert(0, captions.first().map_or(name.to_string(), |first| format!("{name}, {first}")));
            }
            let style = Some(facts::style(self.run, process, self.theme)).filter(|style| *style != Style::new());
            let (node, mut places) = (self.at(process), Vec::new());
            places.push(node.shifted(0.0, outward));
            // With no row to spare, a caption goes beside its node.
            if self.size.margins(self.area).1 == 0.0 {
                let away = if 2.0 * node.x < f64::from(self.area.width) - 2.0 { -1.0 } else { 1.0 };
                places.extend((5..15).map(|cells| node.shifted(away * f64::from(cells), 0.0)));
                places.push(node.shifted(0.0, -outward));
            }
            Label {
                places,
                texts: captions,
                style: style.unwrap_or(self.theme.faint),
                thing: Some(Selection::Process(process)),
            }
        };
        if self.size == Size::Bracketed {
            sketch.place_labels(&roster.iter().map(label).filter(|label| !label.texts.is_empty()).collect_vec());
        }
    }
}
