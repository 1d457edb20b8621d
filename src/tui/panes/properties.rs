//! Each property: what it means, how it stands, and why.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Stage;
use crate::engine::{RunState, Standing};
use crate::model::Property;
use crate::tui::layout::Pane;
use crate::tui::surface::{Surface, hanging, wrapped};
use crate::tui::theme::Theme;

pub fn mark(stage: &Stage, property: Property, theme: Theme) -> (char, Style) {
    match stage.engine.standing(property) {
        Standing::Holds if stage.engine.judge().excuse(property).is_some() => ('-', theme.waiting),
        Standing::Holds => ('✓', theme.good),
        Standing::Pending(_) => ('…', theme.waiting),
        Standing::Violated { .. } => ('✗', theme.bad),
    }
}

pub fn draw(stage: &Stage, area: Rect, surface: &mut Surface) {
    let theme = surface.theme;
    stage.text_pane(Pane::Properties, "Properties", area, surface, |width| {
        let mut properties = stage.lesson.setup.properties().to_vec();
        properties.sort_by_key(|&property| !matches!(stage.engine.standing(property), Standing::Violated { .. }));
        let mut lines = match properties.as_slice() {
            [] => wrapped("There are none to judge here.", width, theme.faint),
            _ if !stage.seat().sees_all() => {
                wrapped("No process can see how the properties stand. Press h to show everything.", width, theme.faint)
            }
            _ => properties.iter().flat_map(|&property| lines(stage, property, width, theme)).collect(),
        };
        let warning = stage.lesson.setup.warnings().into_iter();
        lines.extend(warning.flat_map(|warning| wrapped(&format!("Warning: {warning}."), width, theme.token)));
        (lines, 0)
    });
}

fn lines(stage: &Stage, property: Property, width: u16, theme: Theme) -> Vec<Line<'static>> {
    let standing = stage.engine.standing(property);
    let (mark, style) = mark(stage, property, theme);
    let (verdict, account) = match &standing {
        Standing::Holds if let Some(excuse) = stage.engine.judge().excuse(property) => {
            ("excused".to_string(), Some(excuse))
        }
        Standing::Holds => ("holds so far".to_string(), None),
        Standing::Pending(debt) => ("pending".to_string(), Some(debt.clone())),
        Standing::Violated { time, account } => (format!("violated at t={time}"), Some(account.clone())),
    };
    let remark = if stage.lesson.judged.contains(&property) { "" } else { " (not judged)" };
    let is_debt = stage.engine.judge().debts().iter().any(|debt| debt.property == property);
    let waits =
        if is_debt && stage.engine.run_state() == RunState::Stuck { stage.engine.why_stuck() } else { Vec::new() };
    let indented = |text: &str, style| hanging(vec!["  ".into()], text, width, style);
    let mut lines = hanging(
        vec![Span::styled(format!("{mark} "), style)],
        &format!("{}: {verdict}{remark}", property.in_words()),
        width,
        style.bold(),
    );
    lines.extend(indented(property.meaning, theme.faint));
    lines.extend(account.iter().chain(&waits).flat_map(|text| indented(&format!("{text}."), Style::new())));
    lines
}
