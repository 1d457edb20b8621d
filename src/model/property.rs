//! The problems that algorithms solve, and the names of their properties.

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Problem {
    Clocks,
    MutualExclusion,
    Election,
}

impl Problem {
    /// How many processes a lesson has unless it says.
    pub fn usual_size(self) -> usize {
        3
    }

    pub fn properties(self) -> &'static [Property] {
        use Property::*;
        match self {
            Problem::Clocks => &[],
            Problem::MutualExclusion => &[MutualExclusion, NoSpuriousEntry, Progress, CausalOrder],
            Problem::Election => &[OneLeader, BestLeader],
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
}

impl Property {
    /// Its name in a sentence.
    pub fn in_words(self) -> String {
        self.to_string().replace('-', " ")
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Property::MutualExclusion => "Never two processes inside for the same resource.",
            Property::NoSpuriousEntry => "A process enters only if it asked to.",
            Property::Progress => "Every request of a live process is served.",
            Property::CausalOrder => "If one request happened before another, it is served first.",
            Property::OneLeader => "Never two live processes that name themselves leader.",
            Property::BestLeader => "In the end every live process names the best live one.",
        }
    }
}
