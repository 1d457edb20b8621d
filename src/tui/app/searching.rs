//! Starting a search, and showing what it found.

use std::time::{Duration, Instant};

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::draw::{draw_page, page_width};
use super::{App, Overlay};
use crate::check::{Counterexample, Cutoff, Finding, Progress, Severity, Verdict, Witness, verdict};
use crate::lesson::{Diagnostic, Lesson, Overrides, Source};
use crate::model::words;
use crate::tui::canvas::{Surface, wrapped};
use crate::tui::crash;
use crate::tui::player::Player;
use crate::tui::player::search::{Origin, Permits, Root, Search, SearchRequest};

const POLL: Duration = Duration::from_millis(50);

/// What a search found, in paragraphs.
#[derive(Clone)]
pub struct Report {
    verdict: String,
    /// The keys to press next.
    advice: Option<String>,
    bounds: String,
}

impl Report {
    pub(super) fn draw(&self, has_controls: bool, scroll: usize, screen: Rect, surface: &mut Surface) {
        let advice = self.advice.as_ref().filter(|_| has_controls);
        let text = [Some(&self.verdict), advice, Some(&self.bounds)].into_iter().flatten().join("\n\n");
        draw_page("The search", wrapped(&text, page_width(screen), Style::new()), scroll, screen, surface);
    }
}

impl App {
    fn search(&self) -> Option<&Search> {
        self.player.as_ref()?.search.as_ref()
    }

    pub fn is_searching(&self) -> bool {
        self.search().is_some()
    }

    pub(super) fn next_poll(&self, now: Instant) -> Option<Instant> {
        self.search().filter(|search| !search.is_finished() || self.overlay.is_none()).map(|_| now + POLL)
    }

    pub(super) fn search_status(&self) -> Option<String> {
        let states = self.search().filter(|_| self.overlay.is_none())?.states();
        Some(format!("Searching: {} states so far. Esc stops it.", words::grouped(states)))
    }

    pub(super) fn begin_search(&mut self, request: SearchRequest) {
        let Some(player) = &mut self.player else { return };
        player.search = None;
        match self.search_permits.map(Permits::take) {
            Some(None) => self.notice = Some("Other searches are running: try again in a moment.".to_string()),
            permit => {
                player.search =
                    Some(Search::begin(request, &player.lesson, &player.timeline, self.search_method, permit))
            }
        }
    }

    pub(super) fn cancel_search(&mut self) {
        let states = self.player.as_mut().and_then(|player| player.search.take()).map(|search| search.states());
        self.notice = states.map(|states| verdict::shortfall(Cutoff::Interrupted, Progress { states, depth: 0 }));
    }

    /// What it found waits while something else has the keys.
    pub(super) fn collect_search(&mut self) {
        let Some(player) = self.player.as_mut().filter(|_| self.overlay.is_none()) else { return };
        let Some(search) = player.search.take_if(|search| search.is_finished()) else { return };
        let (origin, root, scope) = (search.origin, search.root, search.scope.clone());
        let bounds = verdict::bounds(&player.lesson.setup, &scope).map(|(label, bound)| format!("{label}: {bound}"));
        let mut advice = None;
        let verdict = match search.finding() {
            Ok(finding @ Finding { verdict: Verdict::Holds, .. }) => {
                let witnesses = finding.witnesses.iter().map(Witness::sentence);
                let sentences = [verdict::holds(&scope.judged, &finding)].into_iter().chain(witnesses);
                sentences.map(|sentence| format!("✓ {sentence}")).join("\n")
            }
            Ok(Finding { verdict: Verdict::Incomplete(cutoff), progress, .. }) => verdict::shortfall(cutoff, progress),
            Ok(Finding { verdict: Verdict::Violated(found), .. }) if found.severity == Severity::Unreached => {
                found.outcome().iter().map(|line| format!("✗ {line}.")).join("\n")
            }
            Ok(Finding { verdict: Verdict::Violated(found), progress, .. }) => match open(player, &found, root) {
                Ok(way_back) => {
                    advice =
                        Some(format!("{way_back}. Close this, then → steps through it and v goes to the violation."));
                    [account(&found)].into_iter().chain(found.caveat(progress)).join("\n\n")
                }
                Err(mistake) => return self.show_mistake(&mistake),
            },
            Err(mistake) => format!("No verdict: {mistake}."),
        };
        let from = if origin == Origin::Start { "From the start" } else { "From that moment on" };
        let bounds = format!("{from}, within these bounds:\n{}", bounds.join("\n"));
        self.cover_with(Overlay::Finding { report: Report { verdict, advice, bounds }, scroll: 0 });
    }
}

fn account(found: &Counterexample) -> String {
    let outcome = found.outcome().iter().map(|line| format!("✗ {line}")).join("\n");
    let after = format!("After {}:\n{outcome}", words::count(found.story.len(), "action"));
    found.variation.sentences().chain([after]).join(" ")
}

/// Puts the counterexample on screen, at its first action, and returns where it is.
fn open(player: &mut Player, found: &Counterexample, root: Root) -> Result<&'static str, Diagnostic> {
    Ok(match root {
        Root::Branch { branch, position } => {
            player.branch_off(branch, position, found.commands().cloned().collect());
            "It is now a branch, and Backspace leaves it"
        }
        Root::NewLesson => {
            let text = crash::contain(|| found.lesson_text(&player.lesson))??;
            let mut lesson = Lesson::parse(Source::new("the counterexample", &text))?;
            lesson.apply(Overrides { program: player.lesson.runner().cloned(), ..Overrides::default() });
            *player = Player::new(lesson);
            "It is now open as a lesson of its own"
        }
    })
}
