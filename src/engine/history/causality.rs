//! How every event of a log stands to a chosen one.

use crate::engine::{Record, Trigger};
use crate::model::Mask;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Before,
    Itself,
    After,
    Concurrent,
}

/// Follows the processes' own order and the messages, so the log need keep no vectors.
pub struct Causality {
    /// By record. `None` for what is not an event.
    relations: Vec<Option<Relation>>,
    /// The chosen event's vector clock: by slot, how many events lead up to it.
    pub vector: Vec<u32>,
}

impl Causality {
    /// `None` if the chosen record is not an event.
    pub fn of(chosen: usize, records: &[Record], processes: usize) -> Option<Causality> {
        let process = records.get(chosen)?.call()?.process;
        let relations = records.iter().map(|record| record.call().map(|_| Relation::Concurrent)).collect();
        let mut causality = Causality { relations, vector: vec![0; processes] };
        causality.relations[chosen] = Some(Relation::Itself);
        causality.mark_past(&records[..=chosen]);
        causality.mark_future(records, chosen, Mask::from_iter([process]));
        Some(causality)
    }

    pub fn relation(&self, record: usize) -> Option<Relation> {
        self.relations.get(record).copied().flatten()
    }

    pub fn count(&self, relation: Relation) -> usize {
        self.relations.iter().filter(|&&other| other == Some(relation)).count()
    }

    fn mark_past(&mut self, records: &[Record]) {
        for (index, record) in records.iter().enumerate().rev() {
            let Some(call) = record.call() else { continue };
            let seen = &mut self.vector[call.process.slot()];
            if self.relations[index] == Some(Relation::Concurrent) {
                if *seen == 0 {
                    continue;
                }
                self.relations[index] = Some(Relation::Before);
            }
            *seen += 1;
            if let Trigger::Receipt(message) = &call.trigger {
                self.relations[message.origin] = Some(Relation::Before);
            }
        }
    }

    fn mark_future(&mut self, records: &[Record], chosen: usize, mut informed: Mask) {
        for (index, record) in records.iter().enumerate().skip(chosen + 1) {
            let Some(call) = record.call() else { continue };
            let origin = record.message().and_then(|message| self.relations[message.origin]);
            if informed.contains(call.process) || matches!(origin, Some(Relation::Itself | Relation::After)) {
                informed.insert(call.process);
                self.relations[index] = Some(Relation::After);
            }
        }
    }
}

/// By record from the first, and empty for what is not an event.
pub fn vector_clocks(records: &[Record], processes: usize) -> Vec<Vec<u32>> {
    let (mut clocks, mut vectors) = (vec![vec![0; processes]; processes], Vec::<Vec<u32>>::new());
    for record in records {
        let vector = record.call().map(|call| {
            let own = &mut clocks[call.process.slot()];
            if let Trigger::Receipt(message) = &call.trigger {
                own.iter_mut().zip(&vectors[message.origin]).for_each(|(mine, &theirs)| *mine = theirs.max(*mine));
            }
            own[call.process.slot()] += 1;
            own.clone()
        });
        vectors.push(vector.unwrap_or_default());
    }
    vectors
}
