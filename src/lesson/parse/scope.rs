//! What a search of a lesson explores: `[faults]` and `[check]`.

use strum::VariantArray;

use super::file::{FaultsFile, LessonFile};
use super::source::Flaw;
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
        };
        words::count(number, noun)
    }
}

/// How many faults of each kind a schedule may have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Budget([u8; Fault::VARIANTS.len()]);

#[derive(Clone, Debug)]
pub struct Scope {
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
        Ok(Scope {
            workload: setup.workload.clone(),
            budget: Budget::read(&file.faults)?,
            judged: either(setup, kept, &breaks),
            breaks,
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
