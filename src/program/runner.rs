//! One program file, which answers requests: from memory if it can, and otherwise through its child.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use super::audit::{Audit, Exchange};
use super::child::Child;
use super::launch::{Launch, NotReady};
use super::memo::Memo;
use super::names::{self, Names};
use super::reply::{Fault, Outcome, Reader, Reply};
use super::{Confinement, Limits};
use crate::model::words::{self, Mistake};

/// Clones share one child, which ends with the last of them.
#[derive(Clone)]
pub struct Runner(Arc<Shared>);

struct Shared {
    path: PathBuf,
    modified: Option<SystemTime>,
    limits: Limits,
    confinement: Confinement,
    desk: Mutex<Desk>,
    variables: Mutex<Names>,
}

/// How much has been asked of a program. It does not depend on the machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Requests that reached the child, not counting those asked again to check it.
    pub calls: u64,
    /// About how much memory their replies take.
    pub reply_bytes: u64,
}

struct Desk {
    child: Option<Child>,
    /// An error is the answer to every new request: the program does not compile, or is not pure.
    launch: Result<Arc<Launch>, Arc<Fault>>,
    reader: Reader,
    memo: Memo,
    audit: Audit,
    usage: Usage,
    /// The time that its slow replies have taken.
    dawdled: Duration,
}

impl Runner {
    /// An error is no fault of the program's text: the file, Python or the JDK is missing.
    /// A program that does not compile opens, and fails at its first request.
    pub fn open(path: &Path, limits: Limits, confinement: Confinement) -> Result<Runner, Mistake> {
        let modified = modified(path);
        let (launch, child) = match Launch::prepare(path, limits, &confinement) {
            Ok(launch) => {
                let child = Child::start(&launch, FIRST_SEED)?;
                (Ok(Arc::new(launch)), Some(child))
            }
            Err(NotReady::Faulty(mistake)) => (Err(Arc::new(mistake.into())), None),
            Err(NotReady::Missing(mistake)) => return Err(mistake),
        };
        let reader = Reader { limits, names: Names::default() };
        let desk = Desk {
            child,
            launch,
            reader,
            memo: Memo::default(),
            audit: Audit::default(),
            usage: Usage::default(),
            dawdled: Duration::ZERO,
        };
        let (path, desk, variables) = (path.to_owned(), Mutex::new(desk), Mutex::default());
        Ok(Runner(Arc::new(Shared { path, modified, limits, confinement, desk, variables })))
    }

    /// The program as it now is, if its file has been saved since.
    pub fn reopen_if_changed(&self) -> Option<Result<Runner, Mistake>> {
        let Shared { path, limits, confinement, .. } = &*self.0;
        (modified(path) != self.0.modified).then(|| Runner::open(path, *limits, confinement.clone()))
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    pub fn usage(&self) -> Usage {
        lock(&self.0.desk).usage
    }

    pub(super) fn ask(&self, request: &str) -> Outcome {
        let mut desk = lock(&self.0.desk);
        desk.memo.get(request).unwrap_or_else(|| {
            let request: Arc<str> = request.into();
            let outcome = desk.answer(&request);
            desk.memo.insert(request, outcome.clone());
            outcome
        })
    }

    /// A variable's name, fit to show. `None` once the program has made up too many.
    pub(super) fn variable(&self, name: &str) -> Option<&'static str> {
        lock(&self.0.variables).admit(&words::shorten(&words::clean_line(name), names::MOST_CHARS))
    }
}

impl fmt::Debug for Runner {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.path.fmt(f)
    }
}

/// A kit seeds its language's shared generator with these, so that its use shows, and in the same way each time.
const FIRST_SEED: u64 = 0;
const SECOND_SEED: u64 = 1;

impl Desk {
    fn answer(&mut self, request: &Arc<str>) -> Outcome {
        let launch = self.launch.clone()?;
        if let Some(most) = launch.limits.slow_replies.filter(|&most| self.dawdled > most) {
            return Err(Fault::Failed(Limits::past_patience(most)).into());
        }
        self.usage.calls += 1;
        let reply = Arc::new(self.put(request, &launch).map_err(Fault::Failed)?);
        self.usage.reply_bytes += reply.bytes as u64;
        if let Err(impurity) = self.check(Exchange { request: request.clone(), reply: reply.clone() }, &launch) {
            let impurity = Arc::new(impurity);
            (self.child, self.launch) = (None, Err(impurity.clone()));
            return Err(impurity);
        }
        Ok(reply)
    }

    /// A child that has failed is ended, so that nothing of the failure reaches the next request.
    fn put(&mut self, request: &str, launch: &Launch) -> Result<Reply, Mistake> {
        let mut child = self.child.take().map_or_else(|| Child::start(launch, FIRST_SEED), Ok)?;
        let reply = child.ask(request, &mut self.reader);
        self.dawdled += child.wasted;
        let reply = reply?;
        self.child = Some(child);
        Ok(reply)
    }

    fn check(&mut self, latest: Exchange, launch: &Launch) -> Result<(), Fault> {
        let questions = self.audit.after(latest);
        for exchange in &questions.of_same_child {
            exchange.confirm(self.put(&exchange.request, launch))?;
        }
        if !questions.of_fresh_child.is_empty() {
            let mut fresh = Child::start(launch, SECOND_SEED)?;
            for exchange in &questions.of_fresh_child {
                exchange.confirm(fresh.ask(&exchange.request, &mut self.reader))?;
            }
        }
        Ok(())
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
