//! One file per algorithm, grouped by problem, and the registry that lists them.

#[macro_use]
mod declare;

mod agreement;
mod clocks;
mod election;
mod mutex;
mod replication;

use std::sync::Arc;

use crate::model::machine::Code;
use crate::model::words::{self, Mistake};
use crate::model::{BadOption, BuiltIn, BuiltInProblem, DeclaredMessages, Options, Problem, Profile, Setting, Spec};

/// Every algorithm, in the order that a course meets them.
pub const ALL: &[Entry] = &[
    entry::<clocks::Clocks>(),
    entry::<mutex::central::Central>(),
    entry::<mutex::lamport::Lamport>(),
    entry::<mutex::ricart_agrawala::RicartAgrawala>(),
    entry::<mutex::le_lann::LeLann>(),
    entry::<mutex::chandy::Chandy>(),
    entry::<mutex::raymond::Raymond>(),
    entry::<mutex::maekawa::Maekawa>(),
    entry::<election::bully::Bully>(),
    entry::<election::chang_roberts::ChangRoberts>(),
    entry::<agreement::gather::Gather>(),
    entry::<agreement::flooding::Flooding>(),
    entry::<agreement::approximate::Approximate>(),
    entry::<agreement::oral_messages::OralMessages>(),
    entry::<agreement::two_phase_commit::TwoPhaseCommit>(),
    entry::<agreement::broadcast::AtomicBroadcast>(),
    entry::<agreement::paxos::Paxos>(),
    entry::<replication::abd::Abd>(),
];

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
            problem: A::Problem::SPEC,
            options: A::OPTIONS,
            messages: A::Message::KINDS,
            timers: A::TIMERS,
        }
    };
    Entry { spec, build }
}

pub fn find(id: &str) -> Result<&'static Entry, Mistake> {
    words::pick("algorithm", id, ALL, |entry| entry.spec.id)
}
