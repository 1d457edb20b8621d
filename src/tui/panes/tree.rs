//! The reports that one process holds, as a tree, and how their majorities fold from the leaves up.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::RunView;
use crate::model::{Datum, Evidence};
use crate::tui::canvas::{Pane, Surface, Theme, wrapped};

/// Nobody scrolls further, and a frame must stay quick.
const MOST_LINES: usize = 2000;

pub fn draw(run: &RunView, area: Rect, surface: &mut Surface) {
    let theme = surface.theme;
    let roster = &run.lesson.setup.roster;
    let chosen = run.seat().process().or(run.selected_process()).or(run.settings.lieutenant);
    let process = chosen.or_else(|| roster.iter().find(|&process| run.engine.evidence(process).is_some()));
    let title = process.map_or("Tree".to_string(), |process| {
        format!("Tree of {}{}", run.name(process), if run.is_traitor(process) { ", a traitor" } else { "" })
    });
    run.text_pane(Pane::Tree, &title, area, surface, |width| {
        let Some(root) = process.and_then(|process| run.engine.evidence(process)) else {
            return (wrapped("This process keeps no tree of reports.", width, theme.faint), 0);
        };
        let mut tree = Tree { theme, width: width.into(), lines: Vec::new() };
        tree.branch(&root, "", "");
        if tree.lines.len() >= MOST_LINES {
            tree.lines.push(Line::styled("… the rest is left out", theme.faint));
        }
        tree.lines.extend(wrapped(&legend(&root), width, theme.faint));
        (tree.lines, 0)
    });
}

fn legend(root: &Evidence) -> String {
    let example = root.children.first().unwrap_or(root);
    let reading = format!("{}:u reads \"{} says u\".", example.path, example.path.split(':').join(" says "));
    match root.verdict {
        Some(_) => format!(
            "{reading} ⇒ gives the majority. No majority, or a report that never came (?), counts as the default."
        ),
        None => format!("{reading} ? has not come. The majorities fold after the last round."),
    }
}

struct Tree {
    theme: Theme,
    width: usize,
    lines: Vec<Line<'static>>,
}

impl Tree {
    /// Below the first level, the leaves share their parent's line, each under its latest speaker alone.
    fn branch(&mut self, node: &Evidence, joint: &str, stem: &str) {
        if self.lines.len() >= MOST_LINES {
            return;
        }
        let is_folded = !joint.is_empty() && node.children.iter().all(|child| child.children.is_empty());
        let mut words = vec![self.report(&node.path, node, node.verdict.as_ref()).patch_style(self.theme.strong)];
        if is_folded && !node.children.is_empty() {
            words.push(Span::styled("+", self.theme.faint));
            words.extend(node.children.iter().map(|leaf| self.report(speaker(leaf), leaf, node.verdict.as_ref())));
        }
        words.extend(self.fold(node, joint.is_empty()));
        self.write(joint, stem, words);
        for (place, child) in node.children.iter().enumerate().filter(|_| !is_folded) {
            let (joint, onward) = if place + 1 == node.children.len() { ("└ ", "  ") } else { ("├ ", "│ ") };
            self.branch(child, &format!("{stem}{joint}"), &format!("{stem}{onward}"));
        }
    }

    /// One that is outvoted stands out.
    fn report(&self, path: &str, node: &Evidence, majority: Option<&Datum>) -> Span<'static> {
        match &node.heard {
            None => Span::styled(format!("{path}:?"), self.theme.faint),
            Some(heard) => {
                let is_outvoted = majority.is_some_and(|majority| majority != heard);
                Span::styled(format!("{path}:{heard}"), if is_outvoted { self.theme.token } else { Style::new() })
            }
        }
    }

    /// The verdict, and the votes that it came from.
    fn fold(&self, node: &Evidence, is_root: bool) -> Vec<Span<'static>> {
        let Some(verdict) =
            node.verdict.as_ref().filter(|_| is_root || !node.children.is_empty() || node.heard.is_none())
        else {
            return Vec::new();
        };
        let own = node.heard.as_ref().map_or("?".to_string(), Datum::to_string);
        let theirs = node.children.iter().filter_map(|child| child.verdict.as_ref()).map(Datum::to_string);
        let votes = [own].into_iter().chain(theirs).sorted().dedup_with_count().sorted_by(|a, b| b.0.cmp(&a.0));
        let votes = votes.map(|(count, vote)| format!("{count} {vote}")).join(", ");
        let is_inner = is_root || node.children.iter().any(|child| !child.children.is_empty());
        let verdict = Span::styled(format!("⇒ {verdict}"), self.theme.good.bold());
        [verdict].into_iter().chain(is_inner.then(|| Span::raw(format!("(votes: {votes})")))).collect()
    }

    fn write(&mut self, joint: &str, stem: &str, words: Vec<Span<'static>>) {
        let mut line = Line::from(Span::styled(joint.to_string(), self.theme.faint));
        for (place, word) in words.into_iter().enumerate() {
            if place > 0 && line.width() + 1 + word.width() > self.width {
                self.lines
                    .push(std::mem::replace(&mut line, Span::styled(format!("{stem}   "), self.theme.faint).into()));
            }
            line.spans.extend((place > 0).then(|| Span::raw(" ")).into_iter().chain([word]));
        }
        self.lines.push(line);
    }
}

fn speaker(node: &Evidence) -> &str {
    node.path.split(':').next().unwrap_or_default()
}
