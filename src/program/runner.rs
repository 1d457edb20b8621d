//! One program, which answers requests: from memory if it can, and otherwise through its [`Responder`].

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::memo::Memo;
use super::protocol::names::{self, Names};
use super::protocol::reply::{Fault, Outcome, Reader};
use super::{Limits, Sources};
use crate::model::words::{self, Mistake};

/// Whatever runs a program's code.
pub trait Responder: Send + Sync {
    /// Answers one line of the protocol, which `reader` turns into a reply.
    fn respond(&self, request: &Arc<str>, reader: &mut Reader) -> Outcome;

    fn path(&self) -> &Path;

    /// As they were when it was opened. `None` for what is too large to copy.
    fn sources(&self) -> Option<&Sources>;

    /// The program as it now is, if it has been changed.
    fn reopen_if_changed(&self) -> Option<Result<Runner, Mistake>>;
}

/// Clones share one responder, which ends with the last of them.
#[derive(Clone)]
pub struct Runner(Arc<Shared>);

struct Shared {
    responder: Box<dyn Responder>,
    replies: Mutex<Replies>,
    variables: Mutex<Names>,
}

struct Replies {
    reader: Reader,
    memo: Memo,
    usage: Usage,
}

/// How much has been asked of a program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Requests that reached the responder.
    pub calls: u64,
    /// About how much memory their replies take.
    pub reply_bytes: u64,
    /// Requests that were refused, as it was out of time.
    pub refusals: u64,
}

impl Runner {
    pub fn new(responder: impl Responder + 'static, limits: Limits) -> Runner {
        let replies =
            Mutex::new(Replies { reader: Reader::new(limits), memo: Memo::default(), usage: Usage::default() });
        Runner(Arc::new(Shared { responder: Box::new(responder), replies, variables: Mutex::default() }))
    }

    pub fn reopen_if_changed(&self) -> Option<Result<Runner, Mistake>> {
        self.0.responder.reopen_if_changed()
    }

    pub fn path(&self) -> &Path {
        self.0.responder.path()
    }

    pub fn sources(&self) -> Option<&Sources> {
        self.0.responder.sources()
    }

    pub fn usage(&self) -> Usage {
        lock(&self.0.replies).usage
    }

    pub(super) fn ask(&self, request: &str) -> Outcome {
        let Replies { reader, memo, usage } = &mut *lock(&self.0.replies);
        memo.get(request).unwrap_or_else(|| {
            let request: Arc<str> = request.into();
            let outcome = self.0.responder.respond(&request, reader);
            usage.calls += 1;
            usage.reply_bytes += outcome.as_ref().map_or(0, |reply| reply.bytes as u64);
            match &outcome {
                Err(fault) if matches!(**fault, Fault::OutOfTime(_)) => usage.refusals += 1,
                _ => memo.insert(request, outcome.clone()),
            }
            outcome
        })
    }

    /// A variable's name, fit to show. `None` once the program has made up too many.
    pub(super) fn variable(&self, name: &str) -> Option<&'static str> {
        lock(&self.0.variables).add(&words::shorten(&words::clean_line(name), names::MOST_CHARS))
    }
}

/// With no child processes, no lesson's program can be started.
#[cfg(not(feature = "native"))]
impl Runner {
    pub fn is_allowed(_: super::Trust) -> bool {
        true
    }

    pub fn named(_: &Path, _: &Path) -> Result<Runner, Mistake> {
        Err(Mistake::new("this build of Jeton runs no programs", "open the lesson with the command `jeton`"))
    }

    pub fn carried(sources: &Sources) -> Result<Runner, Mistake> {
        Runner::named(Path::new(""), Path::new(&sources.main))
    }
}

impl fmt::Debug for Runner {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path().fmt(f)
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
