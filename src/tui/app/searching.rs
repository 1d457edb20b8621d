//! Starting a search, and showing what it found.

use std::time::{Duration, Instant};

use itertools::Itertools;

use super::{App, Overlay};
use crate::check::{Counterexample, Cutoff, Finding, Progress, Verdict, telling};
use crate::lesson::{Diagnostic, Lesson, Overrides, Source};
use crate::model::words;
use crate::tui::player::Player;
use crate::tui::search::{Origin, Quest, Root, Search};

const POLL: Duration = Duration::from_millis(50);

impl App {
    fn search(&self) -> Option<&Search> {
        self.player.as_ref()?.search.as_ref()
    }

    #[cfg(test)]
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

    pub(super) fn begin_search(&mut self, quest: Quest) {
        if let Some(player) = &mut self.player {
            player.search = Some(Search::begin(quest, &player.lesson, &player.timeline, self.search_method));
        }
    }

    pub(super) fn cancel_search(&mut self) {
        let states = self.player.as_mut().and_then(|player| player.search.take()).map(|search| search.states());
        self.notice = states.map(|states| telling::shortfall(Cutoff::Interrupted, Progress { states, depth: 0 }));
    }

    /// What it found waits while something else has the keys.
    pub(super) fn collect_search(&mut self) {
        let Some(player) = self.player.as_mut().filter(|_| self.overlay.is_none()) else { return };
        let Some(search) = player.search.take_if(|search| search.is_finished()) else { return };
        let (origin, root, scope) = (search.origin, search.root, search.scope.clone());
        let bounds = telling::bounds(&player.lesson.setup, &scope).map(|(label, bound)| format!("{label}: {bound}"));
        let verdict = match search.finding() {
            Ok(Finding { verdict: Verdict::Holds, progress }) => {
                format!("✓ {}", telling::holds(&scope.judged, progress))
            }
            Ok(Finding { verdict: Verdict::Incomplete(cutoff), progress }) => telling::shortfall(cutoff, progress),
            Ok(Finding { verdict: Verdict::Violated(found), progress }) => match open(player, &found, root) {
                Ok(account) => [account].into_iter().chain(found.caveat(progress)).join("\n\n"),
                Err(mistake) => return self.show_mistake(&mistake),
            },
            Err(mistake) => format!("No verdict: {mistake}."),
        };
        let from = if origin == Origin::Start { "From the start" } else { "From that moment on" };
        self.cover_with(Overlay::Finding {
            text: format!("{verdict}\n\n{from}, within these bounds:\n{}", bounds.join("\n")),
            scroll: 0,
        });
    }
}

/// Puts the counterexample on screen, at its first action, and returns what to say of it.
fn open(player: &mut Player, found: &Counterexample, root: Root) -> Result<String, Diagnostic> {
    let way_back = match root {
        Root::Branch { branch, position } => {
            player.branch_off(branch, position, found.commands().cloned().collect());
            "It is now a branch, and Backspace leaves it"
        }
        Root::NewLesson => {
            let mut lesson = Lesson::parse(Source::new("the counterexample", &found.lesson_text(&player.lesson)?))?;
            lesson.apply(Overrides { program: player.lesson.runner().cloned(), ..Overrides::default() });
            *player = Player::new(lesson);
            "It is now open as a lesson of its own"
        }
    };
    let (actions, outcome) =
        (words::count(found.story.len(), "action"), found.outcome().iter().map(|line| format!("✗ {line}")).join("\n"));
    Ok(format!(
        "After {actions}:\n{outcome}\n\n{way_back}. Close this, then → steps through it and v goes to the violation."
    ))
}
