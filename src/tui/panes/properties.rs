//! Each property: what it means, how it stands, and why. Until asked for, only those that are broken.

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
    /// Not violated. Any more could answer the open question.
    Withheld,
}

impl Mark {
    /// `None` for a property that the lesson does not judge, unless it is violated.
    pub fn of(run: &RunView, property: Property) -> Option<Mark> {
        Some(match run.engine.standing(property) {
            Standing::Violated { .. } => Mark::Violated,
            _ if !run.lesson.judged.contains(&property) => return None,
            _ if run.is_asking() => Mark::Withheld,
            Standing::Holds if run.engine.judge().excuse(property).is_some() => Mark::Excused,
            Standing::Holds => Mark::Holds,
            Standing::Pending(_) => Mark::Pending,
        })
    }

    pub fn look(self, theme: Theme) -> (char, Style) {
        match self {
            Mark::Holds => ('✓', theme.good),
            Mark::Excused => ('-', theme.waiting),
            Mark::Pending => ('…', theme.waiting),
            Mark::Violated => ('✗', theme.bad),
            Mark::Withheld => ('?', Style::new()),
        }
    }
}

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let theme = surface.theme;
    run.text_pane(Pane::Properties, "Properties", area, surface, |width| (lines(run, width, theme), 0));
}

pub fn lines(run: &RunView, width: u16, theme: Theme) -> Vec<Line<'static>> {
    let all = run.lesson.setup.properties().into_iter();
    let mut marked: Vec<_> = all.filter_map(|property| Some((property, Mark::of(run, property)?))).collect();
    marked.sort_by_key(|&(_, mark)| mark != Mark::Violated);
    let told =
        |marked: Vec<_>| marked.into_iter().flat_map(|(one, mark)| verdict(run, one, mark, width, theme)).collect();
    if !run.settings.is_unfolded(Pane::Properties) {
        let is_broken = |(property, mark): &_| *mark == Mark::Violated && run.lesson.judged.contains(property);
        marked.retain(|one| run.seat().sees_all() && is_broken(one));
        return told(marked);
    }
    let mut lines = match marked.as_slice() {
        _ if !run.seat().sees_all() => {
            wrapped("No process can see how the properties stand. Press h to show everything.", width, theme.faint)
        }
        [] => wrapped("There are none to judge here.", width, theme.faint),
        _ => told(marked),
    };
    let warnings = run.lesson.setup.warnings().into_iter().filter(|_| !run.is_asking());
    lines.extend(warnings.flat_map(|warning| wrapped(&run.named(&format!("Warning: {warning}.")), width, theme.token)));
    lines
}

fn verdict(run: &RunView, property: Property, mark: Mark, width: u16, theme: Theme) -> Vec<Line<'static>> {
    let (verdict, account) = match (mark, run.engine.standing(property)) {
        (Mark::Withheld, _) => ("told after the answer".to_string(), None),
        (Mark::Excused, _) => ("excused".to_string(), run.engine.judge().excuse(property)),
        (_, Standing::Holds) => ("holds so far".to_string(), None),
        (_, Standing::Pending(debt)) => ("pending".to_string(), Some(debt)),
        (_, Standing::Violated { time, account }) => (format!("violated at t={time}"), Some(account)),
    };
    let remark = if run.lesson.judged.contains(&property) { "" } else { " (not judged)" };
    let is_debt = run.engine.debts().iter().any(|debt| debt.property == property);
    let waits = if is_debt && run.engine.run_state() == RunState::Stuck { run.engine.why_stuck() } else { Vec::new() };
    let indented = |text: &str, style| hanging(vec!["  ".into()], text, width, style);
    let (glyph, style) = mark.look(theme);
    let heading = format!("{}: {verdict}{remark}", property.in_words());
    let mut lines = hanging(vec![Span::styled(format!("{glyph} "), style)], &heading, width, style.bold());
    lines.extend(indented(property.meaning, theme.faint));
    let accounts = account.iter().chain(&waits).filter(|_| !run.is_asking());
    lines.extend(accounts.flat_map(|text| indented(&format!("{}.", run.named(text)), Style::new())));
    lines
}
