//! The rule that has just fired or, when asked for, all the algorithm's rules with that one lit.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::RunView;
use crate::engine::{Call, Record};
use crate::model::Rule;
use crate::tui::canvas::{Pane, Surface, Theme, hanging, wrapped};

/// [`Rule::CLOCKS`] for a lesson that shows no vectors.
const LAMPORT_CLOCK: [Rule; 3] = [
    Rule::new(Rule::TICK.when, "add 1 to your clock."),
    Rule::new(Rule::CARRY.when, "put your clock on the message."),
    Rule::new(Rule::MERGE.when, "before adding 1, raise your clock to the message's, if that is larger."),
];

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let (theme, room) = (surface.theme, usize::from(area.height.saturating_sub(2)));
    let title = match firing(run) {
        _ if run.settings.is_unfolded(Pane::Rules) => format!("Rules: {}", run.lesson.setup.spec.name),
        Some(call) => format!("Rule that {} followed", run.name(call.process)),
        None => "Rule".to_string(),
    };
    run.text_pane(Pane::Rules, &title, area, surface, |width| {
        let (lines, lit_end) = lines(run, width, theme);
        (lines, lit_end.saturating_sub(room))
    });
}

/// Also returns the line at which the first lit rule ends.
pub fn lines(run: &RunView, width: u16, theme: Theme) -> (Vec<Line<'static>>, usize) {
    let (profile, is_unfolded) = (&run.lesson.setup.profile, run.settings.is_unfolded(Pane::Rules));
    let fired: &[Rule] = firing(run).map_or(&[], |call| &call.reason.rules);
    // A tell fires the rules of the clocks, which most algorithms do not list.
    let clocks = Rule::CLOCKS.iter().filter(|rule| fired.contains(rule) && !profile.rules.contains(rule));
    let (mut lines, mut lit_end) = (Vec::new(), None);
    for rule in profile.rules.iter().chain(clocks).filter(|rule| is_unfolded || fired.contains(rule)) {
        let is_lit = fired.contains(rule);
        lines.extend(rule_lines(worded(rule, run), is_lit, width, theme));
        lit_end = lit_end.or(is_lit.then_some(lines.len()));
    }
    if is_unfolded && !run.is_asking() {
        let needs = if profile.needs_fifo { " Needs FIFO channels." } else { "" };
        let cost = Some(profile.cost).filter(|cost| !cost.is_empty()).unwrap_or("not stated");
        lines.extend(wrapped(&format!("Cost: {cost}.{needs}"), width, theme.faint));
    } else if lines.is_empty() {
        lines.extend(wrapped("The rule that fires will show here. r shows them all.", width, theme.faint));
    }
    (lines, lit_end.filter(|_| is_unfolded).unwrap_or(0))
}

/// The selected event, or else the latest that fired a rule. At a question, that rule could pass for the answer.
fn firing<'a>(run: &RunView<'a>) -> Option<&'a Call> {
    const MOST_RECORDS_BACK: usize = 64;
    if run.selected_record().is_some() || run.is_asking() {
        return run.highlighted_call();
    }
    let recent = run.timeline.records().iter().rev().take(MOST_RECORDS_BACK);
    recent.filter(|record| run.shows_record(record)).filter_map(Record::call).find(|call| !call.reason.rules.is_empty())
}

fn worded(rule: &Rule, run: &RunView) -> Rule {
    let place = Rule::CLOCKS.iter().position(|other| other == rule).filter(|_| !run.shows_vectors());
    place.map_or(*rule, |place| LAMPORT_CLOCK[place])
}

fn rule_lines(rule: Rule, is_lit: bool, width: u16, theme: Theme) -> Vec<Line<'static>> {
    let (mark, style) = if is_lit { ("▶ ", theme.good.bold()) } else { ("· ", Style::new()) };
    hanging(vec![Span::styled(mark, style)], &format!("{}: {}", rule.when, rule.then), width, style)
}
