//! The parts of the graph in which a run can go round. A fault that spends some of the budget is in none of them.

use std::ops::ControlFlow;

use crate::check::explore::batch::Batch;
use crate::check::explore::space::Space;
use crate::check::{Cutoff, Progress, Watcher};
use crate::expression::Bits;

const UNSEEN: u32 = 0;
const PLACED: u32 = u32::MAX;
const STATES_BETWEEN_REPORTS: u32 = 1 << 14;

/// What a cycle may keep owed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Debt {
    /// The problem's own liveness. Its workload is finite, so a cycle that owes it anywhere owes it for ever.
    Problem,
    /// One of the lesson's own, which must be false all the way round.
    Finally(Bits),
}

struct Visit {
    state: usize,
    number: u32,
    /// Where its successors start on the stack of those still to try.
    first_edge: usize,
    leads_to_itself: bool,
}

impl Space {
    pub fn is_owed(&self, index: usize, debt: Debt) -> bool {
        match debt {
            Debt::Problem => self.judge_state(index).is_owed,
            Debt::Finally(bit) => self.truths(index).unmet & bit != 0,
        }
    }

    /// The strongly connected components that hold a cycle and a debt, each sorted. This is Tarjan's
    /// method with its own stack, on edges that are worked out again and never stored.
    pub fn cyclic_components(&self, debt: Debt, watcher: Watcher) -> Result<Vec<Vec<usize>>, Cutoff> {
        let (mut expander, mut batch) = (self.expander(), Batch::default());
        let (mut lowest, mut count) = (vec![UNSEEN; self.visited.len()], 0);
        let (mut visits, mut edges, mut open, mut components) = (Vec::<Visit>::new(), vec![], vec![], vec![]);
        let progress = Progress { states: self.visited.len(), depth: self.levels.len() - 1 };
        let mut roots = (0..self.visited.len()).filter(|&index| self.is_owed(index, debt));
        loop {
            let next = match visits.last() {
                None => roots.find(|&root| lowest[root] == UNSEEN),
                Some(visit) => edges[visit.first_edge..].last().copied(),
            };
            match (next, visits.last_mut()) {
                (None, None) => return Ok(components),
                (Some(state), _) if lowest[state] == UNSEEN => {
                    count += 1;
                    if count % STATES_BETWEEN_REPORTS == 0 && watcher(progress) == ControlFlow::Break(()) {
                        return Err(Cutoff::Interrupted);
                    }
                    lowest[state] = count;
                    open.push(state);
                    visits.push(Visit { state, number: count, first_edge: edges.len(), leads_to_itself: false });
                    expander.expand(self.visited.state(state), 0, &mut batch);
                    edges
                        .extend(self.indices(&batch).filter(|&next| debt == Debt::Problem || self.is_owed(next, debt)));
                    batch.clear();
                }
                (Some(state), visit) => {
                    let visit = visit.expect("a root is unseen");
                    visit.leads_to_itself |= state == visit.state;
                    lowest[visit.state] = lowest[visit.state].min(lowest[state]);
                    edges.pop();
                }
                (None, Some(&mut Visit { state, number, leads_to_itself, .. })) => {
                    visits.pop();
                    if lowest[state] == number {
                        let start = open.iter().rposition(|&member| member == state).unwrap_or(0);
                        open[start..].iter().for_each(|&member| lowest[member] = PLACED);
                        let is_cyclic = leads_to_itself || start + 1 < open.len();
                        if is_cyclic && open[start..].iter().any(|&member| self.is_owed(member, debt)) {
                            open[start..].sort_unstable();
                            components.push(open[start..].to_vec());
                        }
                        open.truncate(start);
                    }
                }
            }
        }
    }

    fn indices(&self, batch: &Batch) -> impl Iterator<Item = usize> {
        let successors = batch.tags.iter().zip(batch.words.chunks_exact(self.layout.words));
        successors.filter_map(|(&tag, state)| self.visited.find(state, tag))
    }
}
