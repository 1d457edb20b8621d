//! How a traitor behaves.

use crate::model::Datum;
use crate::model::words::Mistake;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Strategy {
    Manual,
    Silent,
    Flip,
    Split,
    Random,
}

impl Strategy {
    /// What such a traitor does.
    pub fn meaning(self) -> &'static str {
        match self {
            Strategy::Manual => "says what you tell it to",
            Strategy::Silent => "sends nothing",
            Strategy::Flip => "changes every value to the next",
            Strategy::Split => "tells odd ids one value and even ids another",
            Strategy::Random => "says any of the values",
        }
    }

    /// `values` are those that a traitor chooses from.
    pub fn check(self, values: &[Datum]) -> Result<Strategy, Mistake> {
        if values.is_empty() && !matches!(self, Strategy::Manual | Strategy::Silent) {
            return Err(Mistake::new(format!("there are no values here to {self} with"), "use manual or silent"));
        }
        Ok(self)
    }
}
