//! Where the panes go, at any size.

use itertools::Itertools;
use ratatui::layout::Rect;
use strum::VariantArray;

/// In the order in which Tab visits them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::VariantArray)]
pub enum Pane {
    Network,
    Sequence,
    Diagram,
    Holdings,
    Tree,
    Figure,
    Processes,
    Flight,
    Log,
    Lesson,
    Rules,
    Properties,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arrangement {
    Usual,
    /// Only the pane that has the focus.
    Zoomed,
    /// Only the pane that leads, and the lesson's text.
    Projector,
}

/// What the panes hold, as far as it affects their size.
pub struct Needs<'a> {
    /// The pane that has been asked for.
    pub lead: Pane,
    pub focus: Pane,
    /// A question and its choices come before the other panes in a small window.
    pub is_asking: bool,
    /// The rows that a pane would fill in a frame of that width. 0 if it has no reason to be shown.
    pub rows: &'a dyn Fn(Pane, u16) -> usize,
}

const FRAME: u16 = 2;
/// The header, the verdicts and the hints.
const ROWS_OUTSIDE: u16 = 3;
/// The share of a wide screen that the tables and the log take.
const SIDE_PERCENT: u16 = 35;
/// Their share of a narrow screen, or with a figure among them.
const BROAD_SIDE_PERCENT: u16 = 42;
const SEVERAL_FROM_SIZE: (u16, u16) = (60, 17);
const COLUMNS_FROM_WIDTH: u16 = 112;

type Places = Vec<(Pane, Rect)>;

/// A pane may be listed with no room. Tab still reaches it, and then it gets some.
pub fn arrange(body: Rect, arrangement: Arrangement, needs: &Needs) -> Places {
    match arrangement {
        Arrangement::Zoomed => vec![(needs.focus, body)],
        Arrangement::Projector => projector(body, needs),
        _ if body.width < SEVERAL_FROM_SIZE.0 || body.height < SEVERAL_FROM_SIZE.1 => one_at_a_time(body, needs),
        _ if body.width < COLUMNS_FROM_WIDTH => in_rows(body, needs),
        _ => in_columns(body, needs),
    }
}

impl Needs<'_> {
    /// With its frame.
    fn height(&self, pane: Pane, width: u16) -> u16 {
        match (self.rows)(pane, width) {
            0 => 0,
            rows => rows.min(u8::MAX.into()) as u16 + FRAME,
        }
    }

    /// The lesson's text has up to half of the body. A question leaves only enough for a small picture.
    fn lesson_height(&self, area: Rect) -> u16 {
        const LEFT_FOR_PICTURE: u16 = 5 + FRAME;
        let half = area.height / 2;
        let most = if self.is_asking { area.height.saturating_sub(LEFT_FOR_PICTURE).max(half) } else { half };
        self.height(Pane::Lesson, area.width).max(2 + FRAME).min(most)
    }

    fn side_width(&self, body: Rect, percent: u16) -> u16 {
        const MOST: u16 = 80;
        let has_figure = self.lead != Pane::Figure && self.height(Pane::Figure, body.width) > 0;
        part_of(body.width, if has_figure { BROAD_SIDE_PERCENT } else { percent }).min(MOST)
    }
}

/// The picture over the rule that fired and the lesson's text, and the tables and the log at its side.
fn in_columns(body: Rect, needs: &Needs) -> Places {
    const MOST_UNDER_PICTURE: u16 = 10;
    let (main, side) = split_right(body, needs.side_width(body, SIDE_PERCENT));
    // The same in every step, so that the picture stays still, unless a long text needs more.
    let two_fifths = (u32::from(body.width) * u32::from(body.height + ROWS_OUTSIDE) * 2).div_ceil(5);
    let usual_width = body.width - part_of(body.width, SIDE_PERCENT);
    let spare = body.height.saturating_sub(two_fifths.div_ceil(usual_width.into()) as u16);
    let lesson_height = needs.lesson_height(main);
    let (picture, under) = split_bottom(main, spare.min(MOST_UNDER_PICTURE).max(lesson_height));
    let is_text = matches!(needs.lead, Pane::Rules | Pane::Properties);
    let mut places = vec![(if is_text { Pane::Network } else { needs.lead }, picture)];
    places.extend(rule_over_lesson(under, lesson_height, needs));
    places.extend(match is_text {
        true => stack(side, &[needs.lead, Pane::Processes, Pane::Log], needs),
        false => stack(side, &[Pane::Figure, Pane::Processes, Pane::Properties, Pane::Flight, Pane::Log], needs),
    });
    places
}

/// The rule that fired has the rows that the lesson's text leaves, if it has no other place.
fn rule_over_lesson(area: Rect, lesson_height: u16, needs: &Needs) -> Places {
    let rule_height = needs.height(Pane::Rules, area.width).max(2 + FRAME).min(area.height - lesson_height);
    let (rule, lesson) = split_bottom(area, area.height - rule_height);
    match has_room(rule) && needs.lead != Pane::Rules {
        true => vec![(Pane::Rules, rule), (Pane::Lesson, lesson)],
        false => vec![(Pane::Lesson, area)],
    }
}

/// The picture and the tables, over the log, over the lesson's text.
fn in_rows(body: Rect, needs: &Needs) -> Places {
    const LEAST_LOG: u16 = 2 + FRAME;
    const RULE_FROM_SPARE: u16 = 10;
    const LEAST_PICTURE: u16 = 7 + FRAME;
    let lesson_height = needs.lesson_height(body);
    let rest = body.height - lesson_height;
    let top_height =
        if rest < LEAST_PICTURE + LEAST_LOG { rest } else { part_of(body.height, 60).min(rest - LEAST_LOG) };
    let (top, under) = split_bottom(body, body.height - top_height);
    let rule_height = if rest - top_height >= RULE_FROM_SPARE && needs.lead != Pane::Rules { 2 + FRAME } else { 0 };
    let (log, texts) = split_bottom(under, lesson_height + rule_height);
    let mut places = rule_over_lesson(texts, lesson_height, needs);
    if needs.focus == Pane::Log && !has_room(log) {
        return [places, vec![(needs.lead, Rect::ZERO), (Pane::Log, top)]].concat();
    }
    places.push((Pane::Log, log));
    if needs.lead != Pane::Network {
        return [places, vec![(needs.lead, top)]].concat();
    }
    let (network, side) = split_right(top, needs.side_width(body, BROAD_SIDE_PERCENT));
    places.push((Pane::Network, network));
    places.extend(stack(side, &[Pane::Figure, Pane::Processes, Pane::Flight], needs));
    places
}

/// Shares a column among those of the panes that have something to show. None gets more than it fills while
/// another is cut. What is left over goes to the last.
fn stack(area: Rect, panes: &[Pane], needs: &Needs) -> Places {
    let panes = panes.iter().filter(|&&pane| pane != Pane::Figure || needs.lead != pane);
    let (panes, wanted): (Vec<_>, Vec<_>) =
        panes.map(|&pane| (pane, needs.height(pane, area.width))).filter(|&(_, wanted)| wanted > 0).unzip();
    let is_list = |place: usize| matches!(panes[place], Pane::Flight | Pane::Log);
    let least = |place: usize| match panes[place] {
        Pane::Figure => (area.height / 2).max(12),
        Pane::Flight if needs.focus == Pane::Flight => area.height / 2,
        Pane::Flight => 1 + FRAME,
        Pane::Log => (area.height / 4).max(3 + FRAME),
        _ => 3 + FRAME,
    };
    let (mut heights, mut room) = (vec![0; panes.len()], area.height);
    let mut grow = |heights: &mut [u16], place: usize, most: u16| {
        let more = most.min(wanted[place]).saturating_sub(heights[place]).min(room);
        // A table needs a row for its headings, and one more.
        if heights[place] + more > FRAME + u16::from(panes[place] == Pane::Processes) {
            (heights[place], room) = (heights[place] + more, room - more);
        }
    };
    let by_need = (0..panes.len()).sorted_by_key(|&place| (panes[place] != needs.focus, panes[place] != Pane::Log));
    let (flight, others): (Vec<_>, Vec<_>) =
        by_need.partition(|&place| panes[place] == Pane::Flight && needs.focus != Pane::Flight);
    others.iter().for_each(|&place| grow(&mut heights, place, least(place)));
    (0..panes.len()).filter(|&place| !is_list(place)).for_each(|place| grow(&mut heights, place, area.height));
    flight.iter().for_each(|&place| grow(&mut heights, place, least(place)));
    for (_, place) in (0..area.height).cartesian_product((0..panes.len()).filter(|&place| is_list(place))) {
        let one_more = heights[place] + 1;
        grow(&mut heights, place, one_more);
    }
    heights.iter_mut().rfind(|height| **height > 0).into_iter().for_each(|last| *last += room);
    let tops = heights.iter().scan(area.y, |y, height| Some(std::mem::replace(y, *y + height)));
    itertools::izip!(panes.iter().copied(), tops, &heights)
        .map(|(pane, y, &height)| (pane, Rect { y, height, ..area }))
        .collect()
}

/// A figure that goes with the network lies under it, where it has the whole width.
fn projector(body: Rect, needs: &Needs) -> Places {
    let (top, lesson) = split_bottom(body, needs.lesson_height(body));
    let figure_height = if needs.lead == Pane::Network { needs.height(Pane::Figure, body.width) } else { 0 };
    let (picture, figure) = split_bottom(top, figure_height.min(part_of(top.height, 40)));
    let places = [(needs.lead, picture), (Pane::Figure, figure), (Pane::Lesson, lesson)];
    places.into_iter().filter(|&(_, area)| has_room(area)).collect()
}

/// The pane that has the focus, over the lesson's text if there is room for both. If not, a question comes first.
fn one_at_a_time(body: Rect, needs: &Needs) -> Places {
    const BOTH_FROM_HEIGHT: u16 = 10;
    const LEFT_FOR_FOCUS: u16 = 3 + FRAME;
    let height = match needs.focus {
        Pane::Lesson => body.height,
        _ if body.height < BOTH_FROM_HEIGHT => u16::from(needs.is_asking) * body.height,
        _ if needs.is_asking => needs.height(Pane::Lesson, body.width).min(body.height - LEFT_FOR_FOCUS),
        _ => needs.lesson_height(body),
    };
    let (top, lesson) = split_bottom(body, height);
    let place = |pane| match pane {
        Pane::Lesson => lesson,
        _ if pane == needs.focus => top,
        _ => Rect::ZERO,
    };
    Pane::VARIANTS.iter().map(|&pane| (pane, place(pane))).collect()
}

fn part_of(length: u16, percent: u16) -> u16 {
    (u32::from(length) * u32::from(percent) / 100) as u16
}

pub fn has_room(area: Rect) -> bool {
    area.height > FRAME && area.width > FRAME
}

pub fn split_bottom(area: Rect, height: u16) -> (Rect, Rect) {
    let above = area.height.saturating_sub(height);
    (Rect { height: above, ..area }, Rect { y: area.y + above, height: area.height - above, ..area })
}

pub fn split_right(area: Rect, width: u16) -> (Rect, Rect) {
    let left = area.width.saturating_sub(width);
    (Rect { width: left, ..area }, Rect { x: area.x + left, width: area.width - left, ..area })
}

/// The first row, the body, and the last `footer` rows.
pub fn bands(area: Rect, footer: u16) -> [Rect; 3] {
    let (header, rest) = split_bottom(area, area.height.saturating_sub(1));
    let (body, footer) = split_bottom(rest, footer);
    [header, body, footer]
}
