//! Finds a handler that is not pure, by asking it the same thing again.
//! The schedule depends only on how many requests have been answered.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::Value;

use crate::model::words::{self, Mistake};
use crate::program::protocol::plain;
use crate::program::protocol::reply::{Fault, Reply};

/// Each of the first requests is checked, and then one in [`SPACING`].
const THOROUGH: u64 = 256;
const SPACING: u64 = 32;
/// A fresh child is asked at these counts. They are few, because starting one takes time.
const FRESH_AT: [u64; 4] = [8, 128, 2048, 32768];
const MOST_KEPT: usize = 32;

#[derive(Clone)]
pub struct Exchange {
    pub request: Arc<str>,
    pub reply: Arc<Reply>,
}

/// What to ask again.
#[derive(Default)]
pub struct Repeats {
    pub of_same_child: Vec<Exchange>,
    pub of_fresh_child: Vec<Exchange>,
}

#[derive(Default)]
pub struct PurityCheck {
    answered: u64,
    recent: VecDeque<Exchange>,
}

impl PurityCheck {
    pub fn after(&mut self, latest: Exchange) -> Repeats {
        self.answered += 1;
        if self.recent.len() == MOST_KEPT {
            self.recent.pop_front();
        }
        self.recent.push_back(latest.clone());
        let mut repeats = Repeats::default();
        if self.answered <= THOROUGH || self.answered.is_multiple_of(SPACING) {
            // The earlier one comes first, so that the latest is what a global variable last saw.
            repeats.of_same_child = vec![self.recent[self.recent.len() / 2].clone(), latest];
        }
        if FRESH_AT.contains(&self.answered) {
            repeats.of_fresh_child = self.recent.iter().rev().cloned().collect();
        }
        repeats
    }
}

impl Exchange {
    /// Notes and printed text may differ: they change nothing in a run.
    pub fn confirm(&self, again: Result<Reply, Mistake>) -> Result<(), Fault> {
        let first = &self.reply;
        let difference = match again {
            Err(mistake) => format!("the second time it failed ({})", mistake.cause),
            Ok(again) if again.state != first.state => format!("{} differed", variable(&first.state, &again.state)),
            Ok(again) if again.sends != first.sends => "the messages that it sent differed".to_string(),
            Ok(again) if again.timers != first.timers => "its timers differed".to_string(),
            Ok(again) if again.outputs != first.outputs => "its output differed".to_string(),
            Ok(again) if again.store != first.store => "what it stored differed".to_string(),
            Ok(again) if again.show != first.show => "what it showed differed".to_string(),
            Ok(again) if again.choose != first.choose => "what it had to choose from differed".to_string(),
            Ok(_) => return Ok(()),
        };
        let request: Value = serde_json::from_str(&self.request).unwrap_or_default();
        let (id, event) = (&request["id"], request["event"]["type"].as_str().unwrap_or_default());
        Err(Fault::Impure(Mistake::new(
            format!(
                "the handler is not pure: p{id} was given the same state and the same `{event}` event twice, \
                 and {difference}"
            ),
            "keep all that a process remembers in its own fields: use no global, static or class-level variable, \
             no random numbers and no time of day",
        )))
    }
}

fn variable(first: &str, second: &str) -> String {
    let [first, second]: [Value; 2] = [first, second].map(plain::parsed);
    let differing = first.as_object().into_iter().flatten().find(|(name, value)| second.get(name) != Some(value));
    differing.map_or("its state".to_string(), |(name, _)| format!("its variable `{}`", words::shorten(name, 40)))
}
