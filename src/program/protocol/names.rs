//! The names that a program makes up for its timers and variables, which the engine holds for good.

use std::collections::BTreeSet;

use crate::model::words::intern;

pub const MOST_CHARS: usize = 64;

/// The names that one program has used.
#[derive(Default)]
pub struct Names(BTreeSet<&'static str>);

impl Names {
    pub const MOST: usize = 1024;

    /// `None` for a new name once there are too many.
    pub fn add(&mut self, name: &str) -> Option<&'static str> {
        self.0.get(name).copied().or_else(|| {
            let lasting = (self.0.len() < Names::MOST).then(|| intern(name))?;
            self.0.insert(lasting);
            Some(lasting)
        })
    }
}
