//! The algorithm's rules, with those that have just fired lit.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::RunView;
use crate::model::Rule;
use crate::tui::canvas::{Pane, Surface, Theme, hanging, wrapped};

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let (setup, theme) = (&run.lesson.setup, surface.theme);
    let fired: &[Rule] = run.highlighted_call().map_or(&[], |call| &call.reason.rules);
    // A tell fires the rules of the clocks, which most algorithms do not list.
    let clocks = Rule::CLOCKS.iter().filter(|rule| fired.contains(rule) && !setup.profile.rules.contains(rule));
    let room = usize::from(area.height.saturating_sub(2));
    run.text_pane(Pane::Rules, &format!("Rules: {}", setup.spec.name), area, surface, |width| {
        let (mut lines, mut scroll) = (Vec::new(), None);
        for rule in setup.profile.rules.iter().chain(clocks) {
            let is_lit = fired.contains(rule);
            lines.extend(rule_lines(rule, is_lit, width, theme));
            scroll = scroll.or(is_lit.then(|| lines.len().saturating_sub(room)));
        }
        let needs = if setup.profile.needs_fifo { " Needs FIFO channels." } else { "" };
        let cost = Some(setup.profile.cost).filter(|cost| !cost.is_empty()).unwrap_or("not stated");
        lines.extend(wrapped(&format!("Cost: {cost}.{needs}"), width, theme.faint));
        (lines, scroll.unwrap_or(0))
    });
}

fn rule_lines(rule: &Rule, is_lit: bool, width: u16, theme: Theme) -> Vec<Line<'static>> {
    let (mark, style) = if is_lit { ("▶ ", theme.good.bold()) } else { ("· ", Style::new()) };
    hanging(vec![Span::styled(mark, style)], &format!("{}: {}", rule.when, rule.then), width, style)
}
