//! One file per algorithm, grouped by problem, and the registry that lists them.

#[macro_use]
mod declare;

mod agreement;
mod broadcast;
mod clocks;
mod election;
mod global;
mod graph;
mod mutex;
pub mod practice;
mod replication;
mod timing;

use std::sync::Arc;

use crate::model::machine::Code;
use crate::model::words::{self, Mistake};
use crate::model::{BadOption, BuiltIn, BuiltInProblem, DeclaredMessages, Options, Problem, Profile, Setting, Spec};

/// Every algorithm, in the order that a course meets them.
pub fn all() -> impl Iterator<Item = &'static Entry> + Clone {
    const FAMILIES: &[&[Entry]] = &[
        &[entry::<clocks::Clocks>()],
        mutex::ALL,
        election::ALL,
        agreement::ALL,
        graph::ALL,
        global::ALL,
        timing::ALL,
        broadcast::ALL,
        replication::ALL,
    ];
    FAMILIES.iter().copied().flatten()
}

pub struct Entry {
    pub spec: &'static Spec,
    pub build: fn(&Options, &Setting) -> Result<Built, BadOption>,
}

/// An algorithm with its options set.
pub struct Built {
    pub code: Arc<dyn Code>,
    pub problem: Arc<dyn Problem>,
    pub profile: Profile,
}

const fn entry<A: BuiltIn>() -> Entry {
    let build = |options: &Options, setting: &Setting| {
        let algorithm = A::build(options, setting)?;
        algorithm.check(setting)?;
        let (problem, profile) = (Arc::new(algorithm.problem()), algorithm.profile());
        Ok(Built { problem, profile, code: algorithm.code(setting) })
    };
    let spec = const {
        &Spec {
            id: A::ID,
            name: A::NAME,
            summary: A::SUMMARY,
            assumes: A::ASSUMES,
            source: A::SOURCE,
            problem: A::Problem::SPEC,
            options: A::OPTIONS,
            messages: A::Message::KINDS,
            timers: A::TIMERS,
            sandbox_size: A::SANDBOX_SIZE,
            usual_size: A::USUAL_SIZE,
        }
    };
    Entry { spec, build }
}

pub fn find(id: &str) -> Result<&'static Entry, Mistake> {
    words::pick("algorithm", id, all(), |entry| entry.spec.id)
}
