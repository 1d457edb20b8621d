//! A search that runs beside the screen, and the menu that starts one.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread::{self, JoinHandle};

use itertools::Itertools;
use strum::VariantArray;

use super::crash;
use super::menu::{Choice, Item, Menu};
use crate::check;
use crate::check::{Finding, Limit, Method, verdict};
use crate::engine::{Engine, Standing, Strategy, Timeline, Trace};
use crate::lesson::{Fault, Lesson, Scope};
use crate::model::words::Mistake;

/// For someone at their own machine.
pub const FULL_SEARCH: Method = Method::Exhaustive { threads: None, limit: Limit::DEFAULT };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Start,
    Present,
}

/// What to search, as chosen from the menu.
#[derive(Clone, Copy, Debug)]
pub struct Quest {
    origin: Origin,
    /// One more of these than the lesson allows.
    extra: Option<Fault>,
}

/// Where a counterexample will go.
#[derive(Clone, Copy, Debug)]
pub enum Root {
    Branch {
        branch: usize,
        position: usize,
    },
    /// The lesson's own start has chance or a traitor's strategy in it, so the schedule needs a lesson of its own.
    NewLesson,
}

#[derive(Default)]
struct Signals {
    states: AtomicUsize,
    is_cancelled: AtomicBool,
}

/// Dropping it stops the search.
struct Leash(Arc<Signals>);

impl Drop for Leash {
    fn drop(&mut self) {
        self.0.is_cancelled.store(true, Relaxed);
    }
}

pub struct Search {
    leash: Leash,
    worker: JoinHandle<Result<Finding, Mistake>>,
    pub origin: Origin,
    pub root: Root,
    pub scope: Scope,
}

impl Search {
    /// `turn` is held until the thread ends, which may be well after the search is dropped.
    pub fn begin(
        quest: Quest,
        lesson: &Lesson,
        timeline: &Timeline,
        method: Method,
        turn: impl Send + 'static,
    ) -> Search {
        let (branch, setup) = (timeline.current_branch(), &lesson.setup);
        let is_scripted = |strategy: Option<Strategy>| strategy.is_some_and(|strategy| strategy != Strategy::Manual);
        let is_bare = setup.network.is_reliable() && !setup.initial_states.iter().any(|one| is_scripted(one.traitor));
        let (engine, root) = match quest.origin {
            Origin::Present => (timeline.engine().clone(), Root::Branch { branch, position: timeline.position() }),
            Origin::Start if is_bare => {
                (Engine::new(setup.clone(), Trace::default()), Root::Branch { branch, position: 0 })
            }
            Origin::Start => (lesson.bare_start(), Root::NewLesson),
        };
        let mut scope = lesson.scope.clone();
        quest.extra.into_iter().for_each(|fault| scope.budget.grant(fault));
        if quest.origin == Origin::Present {
            scope.judged.retain(|&property| !matches!(engine.standing(property), Standing::Violated { .. }));
        }
        let signals = Arc::<Signals>::default();
        let (leash, asked) = (Leash(signals.clone()), scope.clone());
        let worker = thread::spawn(move || {
            let _turn = turn;
            check::search(&engine, &asked, method, &mut |progress| {
                signals.states.store(progress.states, Relaxed);
                if signals.is_cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
        });
        Search { leash, worker, origin: quest.origin, root, scope }
    }

    pub fn states(&self) -> usize {
        self.leash.0.states.load(Relaxed)
    }

    pub fn is_finished(&self) -> bool {
        self.worker.is_finished()
    }

    /// Waits for it, if need be.
    pub fn finding(self) -> Result<Finding, Mistake> {
        self.worker.join().unwrap_or_else(|panic| Err(crash::explain(&*panic)))
    }
}

pub fn menu(lesson: &Lesson, timeline: &Timeline) -> Menu {
    let item =
        |label: &str, about: &str, origin, extra| Item::new(label, about, Choice::Search(Quest { origin, extra }));
    let with_fault =
        |&fault: &Fault| item(&fault.in_words(1), "at any moment from here on", Origin::Present, Some(fault));
    let faults = Menu::new("Search from here, with one more fault", Fault::VARIANTS.iter().map(with_fault).collect());
    let mut items = vec![item("start", "every schedule from the start", Origin::Start, None)];
    items.extend(
        (timeline.position() > 0)
            .then(|| item("here", "all that can still happen from this moment", Origin::Present, None)),
    );
    items.push(Item::new("fault", "from this moment, with one more fault", Choice::Submenu(faults)));
    let bounds = verdict::bounds(&lesson.setup, &lesson.scope).into_iter().take(2);
    let bounds = bounds.map(|(label, bound)| format!("{label}: {bound}"));
    let warning = lesson.scope.skip.iter().map(|reason| format!("It may be long: {reason}"));
    Menu { facts: bounds.chain(warning).join("\n"), ..Menu::new("Search for a schedule that breaks a property", items) }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;
    use crate::lesson::Source;

    struct Turn(mpsc::Sender<thread::ThreadId>);

    impl Drop for Turn {
        fn drop(&mut self) {
            self.0.send(thread::current().id()).unwrap();
        }
    }

    #[test]
    fn a_cancelled_search_gives_up_its_turn_only_from_its_own_thread() {
        let lesson = Lesson::parse(Source::new("test", "algorithm = 'lamport'")).unwrap();
        let (quest, (sender, releaser)) = (Quest { origin: Origin::Start, extra: None }, mpsc::channel());
        let search = Search::begin(quest, &lesson, &lesson.timeline(), FULL_SEARCH, Turn(sender));
        let worker = search.worker.thread().id();
        drop(search);
        assert_eq!(releaser.recv(), Ok(worker));
    }
}
