//! The sides of a partition, and the border between them.

use itertools::Itertools;
use ratatui::layout::{Position, Rect, Size};

use super::paths::Map;
use crate::model::Pid;
use crate::tui::canvas::sketch::Point;
use crate::tui::panes::RunView;

/// The groups of processes between which no message can pass either way.
pub struct Sides(Vec<Vec<Pid>>);

impl Sides {
    pub fn of(run: &RunView) -> Sides {
        let setup = &run.lesson.setup;
        let mut rest = setup.roster.iter().collect_vec();
        if !run.seat().sees_all() || !run.engine.health().has_cuts() {
            return Sides(vec![rest]);
        }
        let are_joined = |a, b| setup.topology.linked(a, b) && !(run.is_cut(a, b) && run.is_cut(b, a));
        let mut sides = Vec::new();
        while !rest.is_empty() {
            let (mut side, mut done) = (vec![rest.remove(0)], 0);
            while let Some(&member) = side.get(done) {
                side.extend(rest.extract_if(.., |other| are_joined(member, *other)));
                done += 1;
            }
            side.sort();
            sides.push(side);
        }
        Sides(sides)
    }

    pub fn are_apart(&self, a: Pid, b: Pid) -> bool {
        self.0.iter().any(|side| side.contains(&a) != side.contains(&b))
    }

    /// `p1 p2 | p3`, if there is more than one.
    pub fn in_words(&self, run: &RunView) -> Option<String> {
        let side = |side: &Vec<Pid>| side.iter().map(|&process| run.name(process)).join(" ");
        (self.0.len() > 1).then(|| self.0.iter().map(side).join(" | "))
    }

    /// The cells half-way between the sides: straight if that parts them rightly, and else winding between processes.
    pub fn border(&self, map: &Map, size: Size) -> Vec<Point> {
        const MOST_PROCESSES: usize = 64;
        let members = (0..).zip(&self.0).flat_map(|(side, members)| members.iter().map(move |&member| (side, member)));
        let areas: Vec<(usize, Rect)> = members.map(|(side, member)| (side, map.area(member))).collect();
        if self.0.len() < 2 || areas.len() > MOST_PROCESSES {
            return Vec::new();
        }
        let middle = |side: &Vec<Pid>| {
            let mean = Point::mean(side.iter().map(|&member| map.centre(member)));
            Rect::new(mean.x as u16, mean.y.round() as u16, 1, 1)
        };
        let middles = self.0.iter().map(middle).enumerate().collect_vec();
        let is_parted =
            |&(side, area): &(usize, Rect)| area.positions().all(|cell| nearest(cell, &middles) == Some(side));
        let sites = if areas.iter().all(is_parted) { &middles } else { &areas };
        let cells = Rect::from((Position::ORIGIN, size)).positions().collect_vec();
        let (sides, width) = (cells.iter().map(|&cell| nearest(cell, sites)).collect_vec(), usize::from(size.width));
        let differs = |here: usize, there: usize| sides.get(there).is_some_and(|side| *side != sides[here]);
        let is_border =
            |&here: &usize| ((here + 1) % width != 0 && differs(here, here + 1)) || differs(here, here + width);
        (0..cells.len()).filter(is_border).map(|here| Point::new(cells[here].x.into(), cells[here].y.into())).collect()
    }
}

fn nearest(cell: Position, sites: &[(usize, Rect)]) -> Option<usize> {
    sites.iter().min_by_key(|(_, area)| distance(cell, *area)).map(|&(side, _)| side)
}

/// Squared, with a row as two columns.
fn distance(cell: Position, area: Rect) -> u64 {
    let outside = |at: u16, first: u16, end: u16| u64::from(first.saturating_sub(at).max((at + 1).saturating_sub(end)));
    outside(cell.x, area.left(), area.right()).pow(2) + (2 * outside(cell.y, area.top(), area.bottom())).pow(2)
}
