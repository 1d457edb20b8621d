//! Each property: what it means, how it stands, and why.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::RunView;
use crate::engine::{RunState, Standing};
use crate::model::Property;
use crate::tui::canvas::{Pane, Surface, Theme, hanging, wrapped};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Holds,
    Excused,
    Pending,
    Violated,
}

impl Mark {
    pub fn of(run: &RunView, property: Property) -> Mark {
        match run.engine.standing(property) {
            Standing::Holds if run.engine.judge().excuse(property).is_some() => Mark::Excused,
            Standing::Holds => Mark::Holds,
            Standing::Pending(_) => Mark::Pending,
            Standing::Violated { .. } => Mark::Violated,
        }
    }

    pub fn look(self, theme: Theme) -> (char, Style) {
        match self {
            Mark::Holds => ('✓', theme.good),
            Mark::Excused => ('-', theme.waiting),
            Mark::Pending => ('…', theme.waiting),
            Mark::Violated => ('✗', theme.bad),
        }
    }
}

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let theme = surface.theme;
    run.text_pane(Pane::Properties, "Properties", area, surface, |width| {
        let mut properties = run.lesson.setup.properties();
        properties.sort_by_key(|&property| !matches!(run.engine.standing(property), Standing::Violated { .. }));
        let mut lines = match properties.as_slice() {
            [] => wrapped("There are none to judge here.", width, theme.faint),
            _ if !run.seat().sees_all() => {
                wrapped("No process can see how the properties stand. Press h to show everything.", width, theme.faint)
            }
            _ => properties.iter().flat_map(|&property| lines(run, property, width, theme)).collect(),
        };
        let warning = run.lesson.setup.warnings().into_iter();
        lines.extend(warning.flat_map(|warning| wrapped(&format!("Warning: {warning}."), width, theme.token)));
        (lines, 0)
    });
}

fn lines(run: &RunView, property: Property, width: u16, theme: Theme) -> Vec<Line<'static>> {
    let standing = run.engine.standing(property);
    let (mark, style) = Mark::of(run, property).look(theme);
    let (verdict, account) = match &standing {
        Standing::Holds if let Some(excuse) = run.engine.judge().excuse(property) => {
            ("excused".to_string(), Some(excuse))
        }
        Standing::Holds => ("holds so far".to_string(), None),
        Standing::Pending(debt) => ("pending".to_string(), Some(debt.clone())),
        Standing::Violated { time, account } => (format!("violated at t={time}"), Some(account.clone())),
    };
    let remark = if run.lesson.judged.contains(&property) { "" } else { " (not judged)" };
    let is_debt = run.engine.debts().iter().any(|debt| debt.property == property);
    let waits = if is_debt && run.engine.run_state() == RunState::Stuck { run.engine.why_stuck() } else { Vec::new() };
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
