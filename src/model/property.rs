//! The problems that algorithms solve, and the names of their properties.

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Problem {
    Clocks,
    MutualExclusion,
    Election,
    Consensus,
    Generals,
    Commit,
    AtomicBroadcast,
}

impl Problem {
    /// How many processes a lesson has unless it says.
    pub fn usual_size(self) -> usize {
        if self == Problem::Generals { 4 } else { 3 }
    }

    /// Whether each process is to decide a value.
    pub fn decides(self) -> bool {
        matches!(self, Problem::Consensus | Problem::Generals | Problem::Commit)
    }

    pub fn properties(self) -> &'static [Property] {
        use Property::*;
        match self {
            Problem::Clocks => &[],
            Problem::MutualExclusion => &[MutualExclusion, NoSpuriousEntry, Progress, CausalOrder],
            Problem::Election => &[OneLeader, BestLeader],
            Problem::Consensus => &[Agreement, UniformAgreement, Validity, Integrity, Termination],
            Problem::Generals => &[Agreement, Obedience, Termination],
            Problem::Commit => &[UniformAgreement, Validity, Integrity, Termination],
            Problem::AtomicBroadcast => &[TotalOrder, Integrity, Delivery],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Property {
    MutualExclusion,
    NoSpuriousEntry,
    Progress,
    CausalOrder,
    OneLeader,
    BestLeader,
    Agreement,
    UniformAgreement,
    Obedience,
    Validity,
    TotalOrder,
    Integrity,
    Termination,
    Delivery,
}

impl Property {
    /// Its name in a sentence.
    pub fn in_words(self) -> String {
        self.to_string().replace('-', " ")
    }

    pub fn meaning(self, problem: Problem) -> &'static str {
        match self {
            Property::MutualExclusion => "Never two processes inside for the same resource.",
            Property::NoSpuriousEntry => "A process enters only if it asked to.",
            Property::Progress => "Every request of a live process is served.",
            Property::CausalOrder => "If one request happened before another, it is served first.",
            Property::OneLeader => "Never two live processes that name themselves leader.",
            Property::BestLeader => "In the end every live process names the best live one.",
            Property::Agreement if problem == Problem::Generals => "All loyal lieutenants decide alike.",
            Property::Agreement => "The correct processes agree, as closely as is asked.",
            Property::UniformAgreement => "All who decide agree, even those who then crash.",
            Property::Obedience => "If the commander is loyal, every loyal lieutenant follows its order.",
            Property::Validity if problem == Problem::Commit => "Commit only if all vote yes; abort only with a cause.",
            Property::Validity => "What is decided comes from the inputs.",
            Property::TotalOrder => "Correct processes deliver any two values in the same order.",
            Property::Integrity if problem == Problem::AtomicBroadcast => "Only what was broadcast is delivered, once.",
            Property::Integrity => "A decision never changes.",
            Property::Termination => "Every live process decides, omitters and traitors aside.",
            Property::Delivery => "A correct sender's values reach every correct process.",
        }
    }
}
