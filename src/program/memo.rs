//! Replies already given, so that a rewind or a replay need not ask again.

use std::collections::HashMap;
use std::sync::Arc;

use super::protocol::reply::Outcome;

/// Each of the two generations holds about this much.
const GENERATION_BYTES: usize = 24 << 20;
/// What an entry costs besides its text.
const ENTRY_BYTES: usize = 384;

/// When the young generation is full, the old one is forgotten.
#[derive(Default)]
pub struct Memo {
    young: HashMap<Arc<str>, Outcome>,
    old: HashMap<Arc<str>, Outcome>,
    young_bytes: usize,
}

impl Memo {
    pub fn get(&mut self, request: &str) -> Option<Outcome> {
        if let Some(outcome) = self.young.get(request) {
            return Some(outcome.clone());
        }
        let (request, outcome) = self.old.remove_entry(request)?;
        self.insert(request, outcome.clone());
        Some(outcome)
    }

    pub fn insert(&mut self, request: Arc<str>, outcome: Outcome) {
        if self.young_bytes > GENERATION_BYTES {
            self.old = std::mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young_bytes += ENTRY_BYTES + request.len() + outcome.as_ref().map_or(0, |reply| reply.bytes);
        self.young.insert(request, outcome);
    }
}
