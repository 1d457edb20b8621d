//! The ways in which a search visits fewer states and comes to the same verdict.

mod causes;
mod hurry;
pub mod independence;
mod obsolete;
pub mod symmetry;

use super::tables::Tables;
use crate::engine::Engine;
use crate::lesson::{Reduction, Scope};
use crate::model::Timing;
use independence::Independence;

impl Tables {
    /// As [`Tables::begin`], with each reduction that the scope asks for and the lesson allows.
    pub fn begin_reduced(engine: &Engine, scope: &Scope) -> (Tables, Vec<u32>) {
        let (mut tables, start) = Tables::begin(engine, scope);
        if tables.may_reduce_fully() {
            tables.assume_symmetries(&start);
            // A failed attempt leaves states in its tables that no run reaches, so the first is made on others.
            if Independence::find(&mut Tables::begin(engine, scope).0, &start).is_some() {
                tables.independence = Independence::find(&mut tables, &start);
            }
        }
        (tables, start)
    }

    /// A round delivers in the order of the ids, and a notice makes several processes act in one move.
    fn may_reduce_fully(&self) -> bool {
        (self.reduction == Reduction::Full && self.hurries())
            && (self.setup.profile.timing == Timing::Asynchronous && self.setup.spec.problem.notices.is_empty())
    }
}
