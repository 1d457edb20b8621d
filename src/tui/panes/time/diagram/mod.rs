//! The space-time diagram: a lane for each process, with time running to the right.

mod columns;
mod events;
mod geometry;
mod messages;

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::lanes::{self, Condition};
use crate::engine::RecordKind;
use crate::export::cuts;
use crate::model::{Pid, Round};
use crate::tui::canvas::sketch::{Point, Sketch};
use crate::tui::canvas::{Pane, Surface, split_bottom, split_right};
use crate::tui::panes::kinds::Kinds;
use crate::tui::panes::{RunView, facts, log};
use crate::tui::selection::Selection;
use crate::tui::view::navigation;
use events::Stamps;
use geometry::Geometry;
use messages::Arrows;

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let (theme, everyone) = (surface.theme, run.lesson.setup.roster.iter().collect_vec());
    let margin = lanes::name_width(run, &everyone) as u16 + 1;
    let stamps = Stamps::of(run);
    let (width, height) = (area.width.saturating_sub(2 + margin), area.height.saturating_sub(3));
    let geometry = Geometry::new(run, width.into(), height.into(), stamps.width());
    let (shown, count) = (geometry.processes.len(), everyone.len());
    let part = if shown < count { format!(": {shown} of {count} processes") } else { String::new() };
    let inside = run.frame(Pane::Diagram, &format!("Space-time diagram{part}"), area, surface);
    let (names, chart) = split_right(inside, width);
    let (body, axis) = split_bottom(chart, 1);
    draw_names(&geometry, Rect { height: body.height, ..names }, surface);
    draw_times(&geometry, &mut Sketch::new(axis, surface));

    let kinds = Kinds::of(run.engine, theme);
    let arrows = Arrows::of(&geometry, &kinds, theme);
    let mut sketch = Sketch::new(body, surface);
    draw_lanes(&geometry, |_| true, &mut sketch);
    for (index, _) in openings(&geometry) {
        geometry.upright(geometry.x(index) - 2.0, '┊', theme.faint, &mut sketch);
    }
    arrows.draw_shafts(&mut sketch);
    draw_lanes(&geometry, |condition| condition == Condition::Inside, &mut sketch);
    let has_cut = draw_cuts(&geometry, &mut sketch);
    arrows.draw_heads(&mut sketch);
    geometry.in_sight().for_each(|index| events::mark(&geometry, index, &mut sketch));
    geometry.in_sight().rev().for_each(|index| events::stamp(&geometry, index, &stamps, &mut sketch));
    geometry.in_sight().rev().for_each(|index| events::caption(&geometry, index, &mut sketch));
    arrows.draw_labels(&kinds, &mut sketch);

    if let Some(note) = log::causal_note(run) {
        return surface.footnote(inside, &note, theme.strong);
    }
    let legend = kinds.legend(arrows.labels(), usize::from(inside.width) * 3 / 5, theme);
    let room = usize::from(inside.width).saturating_sub(legend.width() + 5);
    lanes::legend(legend, inside, surface);
    let signs = signs(&geometry, &stamps, arrows.is_partial, has_cut);
    let mut keys = (1..=signs.len()).rev().map(|count| signs[..count].join("  "));
    keys.find(|key| key.chars().count() <= room).inspect(|key| surface.footnote(inside, key, theme.faint));
}

/// What the marks mean, the most needed first.
fn signs(geometry: &Geometry, stamps: &Stamps, is_partial: bool, has_cut: bool) -> Vec<&'static str> {
    let is_mishap = |index: usize| matches!(geometry.records[index].what, RecordKind::Lost(..) | RecordKind::Crash(_));
    let own = geometry.run.lesson.setup.spec.problem.legend.iter().copied();
    let first = [
        is_partial.then_some("some lines left out"),
        has_cut.then_some("║ cut"),
        geometry.in_sight().any(is_mishap).then_some("✗ lost, crash"),
    ];
    first.into_iter().flatten().chain(own).chain([stamps.meaning()]).collect()
}

fn draw_names(geometry: &Geometry, area: Rect, surface: &mut Surface) {
    let run = geometry.run;
    for (process, y) in geometry.lanes() {
        let style = facts::style(run, process, surface.theme).bold();
        let style = if run.is_selected(Selection::Process(process)) { style.reversed() } else { style };
        surface.line(area, y as usize, Line::from(Span::styled(lanes::name(run, process), style)));
    }
}

/// The first turn in sight of each round.
fn openings(geometry: &Geometry) -> impl Iterator<Item = (usize, Round)> {
    let turns = geometry.in_sight().filter_map(|index| Some((index, navigation::round_of(&geometry.records[index])?)));
    turns.dedup_by(|a, b| a.1 == b.1)
}

fn draw_times(geometry: &Geometry, sketch: &mut Sketch) {
    let (engine, theme) = (geometry.run.engine, sketch.surface.theme);
    let under = |index| [Point::new(geometry.x(index), 0.0)];
    for (index, round) in openings(geometry) {
        let texts = match Some(round) == engine.round() && facts::is_past_last_round(engine) {
            true => vec!["end".to_string()],
            false => vec![format!("round {round}"), format!("r{round}")],
        };
        sketch.squeeze(&under(index), &texts, theme.accent.bold(), None);
    }
    for (index, time) in geometry.in_sight().map(|index| (index, geometry.records[index].time)).unique_by(|one| one.1) {
        sketch.squeeze(&under(index), &[format!("t={time}")], theme.faint, None);
    }
}

fn draw_lanes(geometry: &Geometry, is_wanted: fn(Condition) -> bool, sketch: &mut Sketch) {
    let theme = sketch.surface.theme;
    for (cells, passed) in geometry.spans() {
        for (process, y) in geometry.lanes() {
            let condition = lanes::condition(geometry.run, process, passed);
            for x in cells.clone().filter(|_| is_wanted(condition)) {
                let (glyph, style) = match condition {
                    Condition::Up => ('─', theme.faint),
                    Condition::Waiting => ('╌', theme.waiting),
                    Condition::Inside => ('█', theme.good),
                    Condition::Down => (if x % 2 == 0 { '·' } else { ' ' }, theme.bad.not_bold()),
                };
                sketch.put(Point::new(x as f64, y), glyph, style);
            }
        }
    }
}

/// A double line through the events of each cut, in steps from lane to lane. Returns whether any is in sight.
fn draw_cuts(geometry: &Geometry, sketch: &mut Sketch) -> bool {
    let (run, style) = (geometry.run, sketch.surface.theme.token);
    let mut is_in_sight = false;
    for cut in cuts(&run.lesson.setup, geometry.records) {
        let point = |process: Pid| {
            let index = cut[process.slot()].filter(|_| run.seat().sees_into(process))?;
            geometry.point(index, process)
        };
        let points = geometry.processes.iter().map(|&process| point(process)).collect_vec();
        for point in points.iter().flatten() {
            is_in_sight |= point.x >= 0.0;
            [-1.0, 1.0].into_iter().for_each(|side| sketch.put(point.shifted(0.0, side), '║', style));
        }
        for (upper, lower) in points.iter().tuple_windows().filter_map(|(upper, lower)| upper.zip(*lower)) {
            let middle = upper.y.midpoint(lower.y).floor();
            for y in (upper.y as u32..=lower.y as u32).map(f64::from) {
                sketch.put(Point::new(if y < middle { upper.x } else { lower.x }, y), '║', style);
            }
            let (left, right) = (upper.x.min(lower.x), upper.x.max(lower.x));
            if left < right {
                (left as u32..right as u32).for_each(|x| sketch.put(Point::new(x.into(), middle), '═', style));
                let corners = if upper.x < lower.x { ['╚', '╗'] } else { ['╔', '╝'] };
                [left, right]
                    .into_iter()
                    .zip(corners)
                    .for_each(|(x, one)| sketch.put(Point::new(x, middle), one, style));
            }
        }
    }
    is_in_sight
}
