//! What a search of a lesson explores: `[faults]` and `[check]`.

use itertools::Itertools;

use super::file::{FaultsFile, LessonFile};
use super::source::Flaw;
use super::{properties, values};
use crate::engine::{Setup, Workload};
use crate::model::{Property, words};

/// How many faults of each kind a schedule may have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Budget {
    pub crashes: u8,
    pub recoveries: u8,
    pub drops: u8,
    pub duplicates: u8,
    pub omitters: u8,
    pub traitors: u8,
    pub early_timeouts: u8,
    pub tells: u8,
}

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
    pub(super) fn read(
        file: &LessonFile,
        setup: &Setup,
        kept: &[Property],
        breaks: &[Property],
    ) -> Result<Scope, Flaw> {
        let breaks = file.check.breaks.as_ref().map_or(Ok(breaks.to_vec()), |names| properties(names, setup))?;
        Ok(Scope {
            workload: setup.workload.clone(),
            budget: Budget::read(&file.faults)?,
            judged: kept.iter().chain(&breaks).copied().sorted().dedup().collect(),
            breaks,
            skip: file.check.skip.as_deref().map(words::clean_line),
        })
    }
}

impl Budget {
    fn read(file: &FaultsFile) -> Result<Budget, Flaw> {
        let count = |key| {
            let given = values::optional(key, |count| values::whole(count, 0..=u8::MAX.into()))?;
            Ok(given.unwrap_or(0) as u8)
        };
        Ok(Budget {
            crashes: count(&file.crashes)?,
            recoveries: count(&file.recoveries)?,
            drops: count(&file.drops)?,
            duplicates: count(&file.duplicates)?,
            omitters: count(&file.omitters)?,
            traitors: count(&file.traitors)?,
            early_timeouts: count(&file.early_timeouts)?,
            tells: count(&file.tells)?,
        })
    }
}
