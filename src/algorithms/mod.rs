//! One file per algorithm, grouped by problem, and the registry that lists them.

mod agreement;
mod clocks;
mod election;
mod mutex;

use crate::model::words::{self, Mistake};
use crate::model::{Algorithm, BadOption, Profile, Setting, Spec};

/// Code that works with any algorithm, to be called with the one that a lesson chose.
pub trait Visitor {
    type Output;

    fn visit<A: Algorithm>(self, algorithm: &A) -> Self::Output;
}

pub struct Entry {
    pub spec: &'static Spec,
    pub build: fn(&Setting) -> Result<AnyAlgorithm, BadOption>,
}

macro_rules! registry {
    ($($name:ident: $algorithm:ty,)*) => {
        /// An algorithm with its options set.
        #[derive(Clone)]
        pub enum AnyAlgorithm {
            $($name($algorithm),)*
        }

        /// Every algorithm, in the order that a course meets them.
        pub const ALL: &[Entry] = &[$(Entry {
            spec: <$algorithm>::SPEC,
            build: |setting| <$algorithm>::build(setting).map(AnyAlgorithm::$name),
        },)*];

        impl AnyAlgorithm {
            pub fn accept<V: Visitor>(&self, visitor: V) -> V::Output {
                match self {
                    $(AnyAlgorithm::$name(algorithm) => visitor.visit(algorithm),)*
                }
            }

            pub fn profile(&self) -> Profile {
                match self {
                    $(AnyAlgorithm::$name(algorithm) => algorithm.profile(),)*
                }
            }
        }
    };
}

registry! {
    Clocks: clocks::Clocks,
    Central: mutex::central::Central,
    Lamport: mutex::lamport::Lamport,
    RicartAgrawala: mutex::ricart_agrawala::RicartAgrawala,
    LeLann: mutex::le_lann::LeLann,
    Chandy: mutex::chandy::Chandy,
    Raymond: mutex::raymond::Raymond,
    Maekawa: mutex::maekawa::Maekawa,
    Bully: election::bully::Bully,
    ChangRoberts: election::chang_roberts::ChangRoberts,
    Gather: agreement::gather::Gather,
    Flooding: agreement::flooding::Flooding,
    Approximate: agreement::approximate::Approximate,
    OralMessages: agreement::oral_messages::OralMessages,
    TwoPhaseCommit: agreement::two_phase_commit::TwoPhaseCommit,
    AtomicBroadcast: agreement::broadcast::AtomicBroadcast,
    Paxos: agreement::paxos::Paxos,
}

pub fn find(id: &str) -> Result<&'static Entry, Mistake> {
    words::pick("algorithm", id, ALL, |entry| entry.spec.id)
}
