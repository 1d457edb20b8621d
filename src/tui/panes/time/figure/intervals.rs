//! Stretches of time on a lane for each process. Two overlap on screen only if they did in the run.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::spread;
use crate::model::{Pid, Stretch};
use crate::tui::canvas::sketch::{Point, Sketch};
use crate::tui::canvas::{Surface, fitted, split_right};
use crate::tui::panes::time::lanes;
use crate::tui::panes::{RunView, facts};

const MOST_LABEL: usize = 24;
/// No screen shows more, so the earlier ones are not even measured.
const MOST_STRETCHES: usize = 200;
/// The least cells between two moments. It leaves room for a point.
const LEAST_STEP: f64 = 2.0;
/// How far a short history is drawn out.
const MOST_SCALE: f64 = 3.0;

/// Each moment at which a stretch begins or ends, and its column. The last is the present.
struct Axis(Vec<(usize, f64)>);

pub fn wanted_size(run: &RunView, stretches: &[Stretch]) -> (usize, usize) {
    let processes = processes(run, stretches, usize::MAX);
    let length = Axis::new(&latest(stretches)).length();
    (lanes::name_width(run, &processes) + 2 + length as usize, 2 * processes.len())
}

/// Where not all fit, the latest stay. Returns a note on what is left out, and on the marks.
pub fn draw(run: &RunView, stretches: &[Stretch], area: Rect, surface: &mut Surface) -> Option<String> {
    let (theme, height) = (surface.theme, usize::from(area.height));
    let (processes, latest) = (processes(run, stretches, height), latest(stretches));
    let (names, chart) = split_right(area, area.width.saturating_sub(lanes::name_width(run, &processes) as u16 + 1));
    let axis = Axis::new(&latest).fitted(f64::from(chart.width) - 1.0);
    let has_label_lines = height >= 2 * processes.len();
    let (pitch, top) = spread(processes.len(), height - usize::from(has_label_lines), 4);
    let rows = processes.iter().copied().zip((top + usize::from(has_label_lines)..).step_by(pitch)).collect_vec();
    for &(process, row) in &rows {
        surface.line(names, row, Line::styled(lanes::name(run, process), facts::style(run, process, theme).bold()));
    }
    let (mut sketch, mut drawn) = (Sketch::new(chart, surface), 0);
    for (process, y) in rows.into_iter().map(|(process, row)| (process, row as f64)) {
        (0..chart.width).for_each(|x| sketch.put(Point::new(x.into(), y), '·', theme.faint));
        for stretch in latest.iter().filter(|stretch| stretch.process == process && axis.end(stretch) >= 0.0) {
            draw_stretch(stretch, &axis, y, has_label_lines, &mut sketch);
            drawn += 1;
        }
    }
    let notes = [
        (drawn < stretches.len()).then(|| format!("{} more out of sight", stretches.len() - drawn)),
        latest.iter().any(|stretch| stretch.point.is_some()).then(|| "◆ takes effect".to_string()),
        latest.iter().any(|stretch| stretch.to.is_none()).then(|| "▶ not ended".to_string()),
    ];
    Some(notes.into_iter().flatten().join("  ")).filter(|note| !note.is_empty())
}

fn draw_stretch(stretch: &Stretch, axis: &Axis, y: f64, has_label_line: bool, sketch: &mut Sketch) {
    let style = sketch.surface.theme.tone(stretch.tone);
    let (from, to) = (axis.x(stretch.from as f64).round(), axis.end(stretch).round());
    (from.max(0.0) as u32..=to as u32).for_each(|x| sketch.put(Point::new(x.into(), y), '━', style));
    sketch.put(Point::new(from, y), '┣', style);
    sketch.put(Point::new(to, y), if stretch.to.is_some() { '┫' } else { '▶' }, style);
    let point = stretch.point.map(|point| axis.x(point).round().min(to - 1.0).max(from + 1.0));
    let (mut start, mut end) = (from.max(-1.0) + 1.0, to - 1.0);
    if let Some(x) = point.filter(|&x| x >= 0.0) {
        sketch.put(Point::new(x, y), '◆', style.bold());
        // On the bar itself, the label takes the longer side of the point.
        match x - start > end - x {
            _ if has_label_line => {}
            true => end = x - 1.0,
            false => start = x + 1.0,
        }
    }
    let label = fitted(&stretch.label, (end - start + 1.0) as usize);
    let centre = Point::new(start.midpoint(end), y - f64::from(has_label_line));
    sketch.label(centre, label.trim_end(), style.bold(), None);
}

/// Those with a stretch, or everyone until there is one. Of too many, those who acted last stay.
fn processes(run: &RunView, stretches: &[Stretch], room: usize) -> Vec<Pid> {
    let everyone =
        run.lesson.setup.roster.iter().filter(|&process| stretches.is_empty() && run.seat().sees_into(process));
    let active = latest(stretches).into_iter().rev().map(|stretch| stretch.process);
    active.chain(everyone).unique().take(room).sorted_by_key(|process| process.slot()).collect()
}

/// In the order in which they end.
fn latest(stretches: &[Stretch]) -> Vec<&Stretch> {
    let end = |stretch: &&Stretch| stretch.to.unwrap_or(usize::MAX);
    stretches.iter().k_largest_by_key(MOST_STRETCHES, end).sorted_by_key(end).collect()
}

impl Axis {
    /// As short as it can be while every stretch holds its label and its point.
    fn new(stretches: &[&Stretch]) -> Axis {
        let moments = stretches.iter().flat_map(|stretch| [Some(stretch.from), stretch.to]).flatten();
        let mut moments = moments.sorted().dedup().collect_vec();
        let present = moments.last().map_or(0, |last| last + 1);
        moments.push(present);
        let mut axis = Axis(Vec::new());
        for moment in moments {
            let ending = stretches.iter().filter(|stretch| stretch.to.unwrap_or(present) == moment);
            let needs = ending.map(|one| axis.x(one.from as f64) + (one.label.width().min(MOST_LABEL) + 3) as f64);
            let x = needs.fold(axis.0.last().map_or(0.0, |(_, x)| x + LEAST_STEP), f64::max);
            axis.0.push((moment, x));
        }
        axis
    }

    fn length(&self) -> f64 {
        self.0.last().map_or(0.0, |&(_, x)| x)
    }

    /// Drawn out if it is short, and cut at the left if it is long.
    fn fitted(self, width: f64) -> Axis {
        let scale = (width / self.length().max(1.0)).clamp(1.0, MOST_SCALE);
        let cut = (self.length() - width).max(0.0);
        Axis(self.0.into_iter().map(|(moment, x)| (moment, x * scale - cut)).collect())
    }

    fn x(&self, moment: f64) -> f64 {
        let (before, after) = self.0.split_at(self.0.partition_point(|&(known, _)| known as f64 <= moment));
        match (before.last(), after.first()) {
            (Some(&(from, left)), Some(&(to, right))) => {
                left + (right - left) * (moment - from as f64) / (to - from) as f64
            }
            (one, other) => one.or(other).map_or(0.0, |&(_, x)| x),
        }
    }

    fn end(&self, stretch: &Stretch) -> f64 {
        stretch.to.map_or(self.length(), |to| self.x(to as f64))
    }
}
