//! A search that runs on a thread of its own.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread::{self, JoinHandle};

use crate::check::{self, Finding, Limit, Method};
use crate::engine::{Engine, Standing, Strategy, Timeline, Trace};
use crate::lesson::{self, Fault, Lesson, Scope};
use crate::model::words::Mistake;
use crate::tui::crash;

/// For someone at their own machine.
pub const FULL_SEARCH: Method = Method::Exhaustive { threads: None, limit: Limit::DEFAULT };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Start,
    Present,
}

/// What to search, as chosen from the menu.
#[derive(Clone, Copy, Debug)]
pub struct SearchRequest {
    pub origin: Origin,
    /// One more of these than the lesson allows.
    pub extra: Option<Fault>,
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

/// How many more searches may run now.
pub struct Permits(AtomicUsize);

/// Dropping it gives it back.
pub struct Permit(&'static Permits);

impl Permits {
    pub const fn new(count: usize) -> Permits {
        Permits(AtomicUsize::new(count))
    }

    pub fn take(&'static self) -> Option<Permit> {
        self.0.try_update(Relaxed, Relaxed, |free| free.checked_sub(1)).ok().map(|_| Permit(self))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.0.fetch_add(1, Relaxed);
    }
}

#[derive(Default)]
struct Signals {
    states: AtomicUsize,
    is_cancelled: AtomicBool,
}

/// Dropping it stops the search.
struct CancelOnDrop(Arc<Signals>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.is_cancelled.store(true, Relaxed);
    }
}

pub struct Search {
    signals: CancelOnDrop,
    worker: JoinHandle<Result<Finding, Mistake>>,
    pub origin: Origin,
    pub root: Root,
    pub scope: Scope,
}

impl Search {
    /// `permit` is held until the thread ends, which may be well after the search is dropped.
    pub fn begin(
        request: SearchRequest,
        lesson: &Lesson,
        timeline: &Timeline,
        method: Method,
        permit: impl Send + 'static,
    ) -> Search {
        let (branch, setup) = (timeline.current_branch(), &lesson.setup);
        let is_scripted = |strategy: Option<Strategy>| strategy.is_some_and(|strategy| strategy != Strategy::Manual);
        let is_bare = setup.network.is_reliable() && !setup.initial_states.iter().any(|one| is_scripted(one.traitor));
        let mut scope = lesson.scope.clone();
        request.extra.into_iter().for_each(|fault| scope.budget.grant(fault));
        let has_one_start = scope.origin == lesson::Origin::Start && scope.inputs.is_empty();
        let start = (request.origin == Origin::Start).then(|| Engine::new(setup.clone(), Trace::default()));
        // With no engine to search from, the search sets the lesson up itself.
        let (engine, root) = match start {
            None => (Some(timeline.engine().clone()), Root::Branch { branch, position: timeline.position() }),
            Some(start) if is_bare && has_one_start && start.choices.first_draw.is_none() => {
                (Some(start), Root::Branch { branch, position: 0 })
            }
            Some(_) => (None, Root::NewLesson),
        };
        if request.origin == Origin::Present {
            let is_broken = |property| matches!(timeline.engine().standing(property), Standing::Violated { .. });
            scope.judged.retain(|&property| setup.assertions.is_sometimes(property) || !is_broken(property));
            (scope.origin, scope.inputs) = (lesson::Origin::Start, Vec::new());
        }
        let signals = Arc::<Signals>::default();
        let (handle, mut asked) = (CancelOnDrop(signals.clone()), lesson.clone());
        asked.scope = scope.clone();
        let worker = thread::spawn(move || {
            let _permit = permit;
            let watcher = &mut |progress: check::Progress| {
                signals.states.store(progress.states, Relaxed);
                if signals.is_cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            match engine {
                Some(engine) => check::search(&engine, &asked.scope, method, watcher),
                None => check::search_lesson(&asked, method, watcher),
            }
        });
        Search { signals: handle, worker, origin: request.origin, root, scope }
    }

    pub fn states(&self) -> usize {
        self.signals.0.states.load(Relaxed)
    }

    pub fn is_finished(&self) -> bool {
        self.worker.is_finished()
    }

    /// Waits for it, if need be.
    pub fn finding(self) -> Result<Finding, Mistake> {
        self.worker.join().unwrap_or_else(|panic| Err(crash::explain(&*panic)))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;
    use crate::lesson::Source;

    struct Watched(mpsc::Sender<thread::ThreadId>);

    impl Drop for Watched {
        fn drop(&mut self) {
            self.0.send(thread::current().id()).unwrap();
        }
    }

    #[test]
    fn a_cancelled_search_gives_up_its_permit_only_from_its_own_thread() {
        let lesson = Lesson::parse(Source::new("test", "algorithm = 'lamport'")).unwrap();
        let (request, (sender, releaser)) = (SearchRequest { origin: Origin::Start, extra: None }, mpsc::channel());
        let search = Search::begin(request, &lesson, &lesson.timeline(), FULL_SEARCH, Watched(sender));
        let worker = search.worker.thread().id();
        drop(search);
        assert_eq!(releaser.recv(), Ok(worker));
    }
}
