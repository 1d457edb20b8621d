//! What a search of a lesson explores: `[faults]` and `[check]`.

use strum::VariantArray;

use super::file::{Any, FaultsFile, LessonFile};
use super::source::{At, Flaw};
use super::values;
use crate::engine::{Setup, Workload};
use crate::lesson::{either, properties};
use crate::model::{Property, words};

/// The keys of `[faults]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum Fault {
    Crashes,
    Recoveries,
    Drops,
    Duplicates,
    Omitters,
    Traitors,
    EarlyTimeouts,
    Tells,
    Partitions,
}

impl Fault {
    /// So many of them.
    pub fn in_words(self, number: u8) -> String {
        let noun = match self {
            Fault::Crashes => "crash",
            Fault::Recoveries => "recovery",
            Fault::Drops => "lost message",
            Fault::Duplicates => "duplicate",
            Fault::Omitters => "omitting process",
            Fault::Traitors => "traitor",
            Fault::EarlyTimeouts => "early time-out",
            Fault::Tells => "tell",
            Fault::Partitions => "partition",
        };
        words::count(number, noun)
    }
}

/// How many faults of each kind a schedule may have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Budget([u8; Fault::VARIANTS.len()]);

/// Where a search of a lesson begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Origin {
    Start,
    Steps,
}

/// What a search leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Off,
    /// The schedules that differ only in when an ignored message arrives.
    Obsolete,
    /// Those, and the ones that differ only in the order of deliveries that commute, or in which of some interchangeable processes did what.
    Full,
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub reduction: Reduction,
    pub origin: Origin,
    /// The inputs to give the processes in every way. With none, they keep the lesson's.
    pub inputs: Vec<toml::Value>,
    /// The whole workload, even where the steps leave it out.
    pub workload: Workload,
    pub budget: Budget,
    pub judged: Vec<Property>,
    pub breaks: Vec<Property>,
    /// The author's reason why a search of this lesson is not worth waiting for.
    pub skip: Option<String>,
}

impl Scope {
    pub(crate) fn read(
        file: &LessonFile,
        setup: &Setup,
        kept: &[Property],
        breaks: &[Property],
    ) -> Result<Scope, Flaw> {
        let breaks = file.check.breaks.as_ref().map_or(Ok(breaks.to_vec()), |names| properties(names, setup))?;
        let input = |input: &Any| values::input(input.get_ref()).at(input).map(|_| input.get_ref().clone());
        let inputs = file.check.inputs.iter().flat_map(|inputs| inputs.get_ref()).map(input);
        Ok(Scope {
            origin: file.check.from.as_ref().map_or(Ok(Origin::Start), |name| values::named("starting point", name))?,
            inputs: inputs.collect::<Result<_, _>>()?,
            workload: setup.workload.clone(),
            budget: Budget::read(&file.faults)?,
            judged: either(setup, kept, &breaks),
            breaks,
            reduction: if file.check.reduce == Some(true) { Reduction::Full } else { Reduction::Off },
            skip: file.check.skip.as_deref().map(words::clean_line),
        })
    }
}

impl Budget {
    fn read(file: &FaultsFile) -> Result<Budget, Flaw> {
        let mut budget = Budget::default();
        for &fault in Fault::VARIANTS {
            let key = match fault {
                Fault::Crashes => &file.crashes,
                Fault::Recoveries => &file.recoveries,
                Fault::Drops => &file.drops,
                Fault::Duplicates => &file.duplicates,
                Fault::Omitters => &file.omitters,
                Fault::Traitors => &file.traitors,
                Fault::EarlyTimeouts => &file.early_timeouts,
                Fault::Tells => &file.tells,
                Fault::Partitions => &file.partitions,
            };
            budget.0[fault as usize] =
                values::optional(key, |count| values::whole(count, 0..=u8::MAX.into()))?.unwrap_or(0) as u8;
        }
        Ok(budget)
    }

    pub fn left(self, fault: Fault) -> u8 {
        self.0[fault as usize]
    }

    pub fn allows(self, fault: Fault) -> bool {
        self.left(fault) > 0
    }

    pub fn grant(&mut self, fault: Fault) {
        self.0[fault as usize] = self.left(fault).saturating_add(1);
    }

    pub fn spend(&mut self, fault: Fault) {
        self.0[fault as usize] = self.left(fault).saturating_sub(1);
    }
}
