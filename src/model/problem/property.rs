//! What a problem asks of every run.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Property {
    pub name: &'static str,
    pub meaning: &'static str,
    /// Whether its judge must know which waiting invocations happened before which. A search tracks that only on demand.
    pub needs_causality: bool,
}

impl Property {
    pub const fn new(name: &'static str, meaning: &'static str) -> Property {
        Property { name, meaning, needs_causality: false }
    }

    /// Its name in a sentence.
    pub fn in_words(self) -> String {
        self.name.replace('-', " ")
    }

    pub fn violation(self, account: String) -> Violation {
        Violation { property: self, account }
    }
}

impl fmt::Display for Property {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name)
    }
}

/// A property that does not hold, and a sentence that says how.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub property: Property,
    pub account: String,
}
