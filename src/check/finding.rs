//! Joins the findings of a search's several starts into one.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::{Counterexample, Cutoff, Finding, Method, Severity, Verdict, Witness};
use crate::engine::Setup;
use crate::lesson::{Scope, Variation};

impl Finding {
    /// Keeps the gravest and then the shortest counterexample. It breaks once the search is cut short.
    pub(super) fn absorb(&mut self, part: Finding, variation: &Variation, method: Method) -> ControlFlow<()> {
        self.progress.states += part.progress.states;
        self.progress.depth = match method {
            Method::Random { .. } => self.progress.depth + part.progress.depth,
            Method::Exhaustive { .. } => self.progress.depth.max(part.progress.depth),
        };
        self.reduced = match (self.reduced.take(), part.reduced) {
            (Some(groups), Some(others)) => Some(groups.into_iter().filter(|group| others.contains(group)).collect()),
            (groups, others) => groups.or(others),
        };
        self.witnesses.extend(part.witnesses.into_iter().map(|one| Witness { variation: variation.clone(), ..one }));
        self.witnesses.sort_by_key(|witness| witness.commands.len());
        self.witnesses = self.witnesses.drain(..).unique_by(|witness| witness.property).collect();
        let cutoff = match &part.verdict {
            Verdict::Holds => None,
            Verdict::Incomplete(cutoff) => Some(*cutoff),
            Verdict::Violated(found) => found.cutoff,
        };
        let rank = |found: &Counterexample| (found.severity, found.story.len());
        match (&mut self.verdict, part.verdict) {
            (Verdict::Violated(best), Verdict::Violated(found)) if rank(best) <= rank(&found) => {}
            (_, Verdict::Violated(found)) => {
                self.verdict = Verdict::Violated(Counterexample { variation: variation.clone(), ..*found }.into())
            }
            (Verdict::Violated(_), _) | (_, Verdict::Holds) => {}
            (_, incomplete) => self.verdict = incomplete,
        }
        let cutoff = cutoff.filter(|&cutoff| cutoff != Cutoff::Sampled);
        if let Verdict::Violated(found) = &mut self.verdict
            && found.severity != Severity::Safety
        {
            found.cutoff = cutoff;
        }
        cutoff.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
    }

    /// Only a search that has covered everything can say that nothing makes a `sometimes` property true.
    pub(super) fn with_unreached(mut self, setup: &Setup, scope: &Scope) -> Finding {
        let sometimes = scope.judged.iter().copied().filter(|&property| setup.assertions.is_sometimes(property));
        let unreached =
            sometimes.filter(|&one| self.witnesses.iter().all(|witness| witness.property != one)).collect_vec();
        if matches!(self.verdict, Verdict::Holds) && !unreached.is_empty() {
            self.verdict = Verdict::Violated(Counterexample::unreached(unreached.into_iter()).into());
        }
        self
    }
}
