//! Where the panes go, at any size.

use ratatui::layout::Rect;
use strum::VariantArray;

/// In the order in which Tab visits them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::VariantArray)]
pub enum Pane {
    Processes,
    Flight,
    Log,
    Lesson,
    Network,
    Figure,
    Sequence,
    Diagram,
    Rules,
    Properties,
    Holdings,
    Tree,
}

/// What the user has asked to see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arrangement {
    Usual,
    /// This pane takes the place of the network, the processes and the messages.
    InFront(Pane),
    Zoomed(Pane),
}

/// What the panes hold, as far as it affects their size.
pub struct Needs<'a> {
    pub processes: u16,
    pub focus: Pane,
    /// A question and its choices come before the other panes in a small window.
    pub is_asking: bool,
    /// The lines of the lesson's text at a width.
    pub lesson_lines: &'a dyn Fn(u16) -> usize,
}

const FRAME: u16 = 2;
const SEVERAL_FROM_SIZE: (u16, u16) = (56, 17);
const SIDEBAR_FROM_WIDTH: u16 = 116;
const DIAGRAM_FROM_HEIGHT: u16 = 31;

/// A pane may be listed with no room. Tab still reaches it, and then it gets some.
pub fn arrange(body: Rect, arrangement: Arrangement, needs: &Needs) -> Vec<(Pane, Rect)> {
    let front = match arrangement {
        Arrangement::Zoomed(pane) => return vec![(pane, body)],
        Arrangement::InFront(pane) => Some(pane),
        Arrangement::Usual => None,
    };
    if body.width < SEVERAL_FROM_SIZE.0 || body.height < SEVERAL_FROM_SIZE.1 {
        return one_at_a_time(body, needs);
    }
    let mut panes = Vec::new();
    let main = sidebar(body, front, &mut panes);
    let text_lines = (needs.lesson_lines)(main.width.saturating_sub(FRAME + 2)).clamp(3, 24) as u16;
    let (rest, lesson) = split_bottom(main, (text_lines + FRAME).min(main.height / 2));
    let has_diagram =
        main.height >= DIAGRAM_FROM_HEIGHT && !matches!(front, Some(Pane::Diagram | Pane::Holdings | Pane::Tree));
    let diagram_height = if has_diagram { diagram_height(rest.height, needs.processes) } else { 0 };
    let log_height = if has_diagram { ((rest.height - diagram_height) / 4).max(5) } else { rest.height * 5 / 16 };
    let (rest, log) = split_bottom(rest, log_height.max(4));
    let (top, diagram) = split_bottom(rest, diagram_height);
    panes.extend([(Pane::Lesson, lesson), (Pane::Log, log), (Pane::Diagram, diagram)]);
    match front {
        Some(pane) => panes.push((pane, top)),
        None => panes.extend(overview(top, needs)),
    }
    panes.retain(|&(pane, area)| pane == Pane::Flight || has_room(area));
    panes
}

/// The pane that has the focus, over the lesson's text if there is room for both.
fn one_at_a_time(body: Rect, needs: &Needs) -> Vec<(Pane, Rect)> {
    const LEFT_FOR_FOCUS: u16 = 1 + FRAME;
    let focus = needs.focus;
    let lines =
        if needs.is_asking { (needs.lesson_lines)(body.width.saturating_sub(FRAME + 2)).clamp(3, 24) } else { 3 };
    let height = (lines as u16 + FRAME).min(body.height.saturating_sub(LEFT_FOR_FOCUS));
    let (top, lesson) = split_bottom(body, if body.height >= 10 && focus != Pane::Lesson { height } else { 0 });
    let place = |pane| match pane {
        _ if pane == focus => top,
        Pane::Lesson => lesson,
        _ => Rect::ZERO,
    };
    Pane::VARIANTS.iter().map(|&pane| (pane, place(pane))).collect()
}

/// Lanes are a whole number of rows apart, so any other height would waste some.
fn diagram_height(available: u16, processes: u16) -> u16 {
    const LEFT_FOR_OTHERS: u16 = 19;
    let most = available.saturating_sub(LEFT_FOR_OTHERS).clamp(available / 3, available / 2);
    let heights = (1..=4).map(|spacing| spacing * (processes - 1) + 3 + FRAME);
    heights.filter(|&height| height <= most).max().unwrap_or(most.min(available / 3))
}

pub fn has_room(area: Rect) -> bool {
    area.height > FRAME && area.width > FRAME
}

/// Puts the rules and the properties at the right of a wide screen, and returns what is left.
fn sidebar(body: Rect, front: Option<Pane>, panes: &mut Vec<(Pane, Rect)>) -> Rect {
    if body.width < SIDEBAR_FROM_WIDTH {
        return body;
    }
    let (main, side) = split_right(body, (body.width * 3 / 10).min(56));
    let (rules, properties) = split_bottom(side, side.height * 9 / 20);
    panes.extend(match front {
        Some(Pane::Rules) => vec![(Pane::Properties, side)],
        Some(Pane::Properties) => vec![(Pane::Rules, side)],
        _ => vec![(Pane::Rules, rules), (Pane::Properties, properties)],
    });
    main
}

fn overview(area: Rect, needs: &Needs) -> [(Pane, Rect); 3] {
    let (network, tables) = split_right(area, (area.width * 3 / 5).min(84));
    let flight_height = match tables.height.checked_sub(needs.processes + 1 + FRAME) {
        spare if needs.focus == Pane::Flight => spare.unwrap_or(0).max(tables.height / 2),
        Some(spare) if spare > FRAME => spare,
        Some(_) => 0,
        None => (tables.height / 3).max(FRAME + 1),
    };
    let (table, flight) = split_bottom(tables, flight_height);
    [(Pane::Network, network), (Pane::Processes, table), (Pane::Flight, flight)]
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
