//! The one type of value: what is proposed, decided, invoked with and given out.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use ordered_float::OrderedFloat;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Id, words};

/// Sorts numbers by size, and before any text. It is read only from a number, a text or null, which is all that an
/// input or a message's `value` may be; [`Datum::from_json`] takes anything.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "Value", try_from = "Value")]
pub enum Datum {
    /// No value, or no majority: ⊥.
    #[default]
    Nothing,
    Number(OrderedFloat<f64>),
    Text(Arc<String>),
    Flag(bool),
    Process(Id),
    List(Arc<Vec<Datum>>),
    Record(Arc<Vec<(String, Datum)>>),
}

impl Datum {
    /// Up to here a float holds every whole number exactly.
    pub const LARGEST: f64 = 1e15;

    pub fn text(text: &str) -> Datum {
        Datum::Text(Arc::new(text.to_string()))
    }

    pub fn number(number: f64) -> Datum {
        // Adding 0 turns -0 into 0.
        Datum::Number(OrderedFloat(number + 0.0))
    }

    /// A number if it reads as one, and otherwise a text.
    pub fn typed(word: &str) -> Datum {
        let number = word.parse().ok().filter(|number: &f64| number.abs() <= Datum::LARGEST);
        number.map_or_else(|| Datum::text(word), Datum::number)
    }

    pub fn list(items: impl IntoIterator<Item = Datum>) -> Datum {
        Datum::List(Arc::new(items.into_iter().collect()))
    }

    pub fn record(fields: impl IntoIterator<Item = (impl ToString, Datum)>) -> Datum {
        Datum::Record(Arc::new(fields.into_iter().map(|(name, value)| (name.to_string(), value)).collect()))
    }

    pub fn from_json(value: Value) -> Datum {
        match value {
            Value::Null => Datum::Nothing,
            Value::Bool(flag) => Datum::Flag(flag),
            Value::Number(number) => number.as_f64().map(Datum::number).unwrap_or_default(),
            Value::String(text) => Datum::Text(Arc::new(text)),
            Value::Array(items) => Datum::list(items.into_iter().map(Datum::from_json)),
            Value::Object(fields) => Datum::record(fields.into_iter().map(|(name, one)| (name, Datum::from_json(one)))),
        }
    }

    /// None unless it is a record.
    pub fn fields(&self) -> &[(String, Datum)] {
        if let Datum::Record(fields) = self { fields } else { &[] }
    }

    pub fn field(&self, name: &str) -> Option<&Datum> {
        self.fields().iter().find(|(field, _)| field == name).map(|(_, value)| value)
    }

    /// With nothing left in its texts that a terminal would obey.
    pub fn cleaned(self) -> Datum {
        match self {
            Datum::Text(text) => Datum::text(&words::clean_line(&text)),
            Datum::List(items) => Datum::list(items.iter().cloned().map(Datum::cleaned)),
            Datum::Record(fields) => {
                Datum::record(fields.iter().map(|(name, value)| (words::clean_line(name), value.clone().cleaned())))
            }
            other => other,
        }
    }

    pub fn as_process(&self) -> Option<Id> {
        if let Datum::Process(id) = self { Some(*id) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        match self {
            Datum::Number(number) => Some(number.0),
            _ => None,
        }
    }

    pub fn to_json(&self) -> Value {
        match self {
            Datum::Nothing => Value::Null,
            Datum::Number(number) if number.fract() == 0.0 && number.abs() <= Datum::LARGEST => {
                (number.0 as i64).into()
            }
            Datum::Number(number) => number.0.into(),
            Datum::Text(text) => text.as_str().into(),
            Datum::Flag(flag) => (*flag).into(),
            Datum::Process(id) => id.0.into(),
            Datum::List(items) => items.iter().map(Datum::to_json).collect(),
            Datum::Record(fields) => fields.iter().map(|(name, value)| (name, value.to_json())).collect(),
        }
    }
}

impl From<Datum> for Value {
    fn from(datum: Datum) -> Value {
        datum.to_json()
    }
}

impl TryFrom<Value> for Datum {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Datum, Self::Error> {
        match value {
            Value::Null => Ok(Datum::Nothing),
            Value::String(text) => Ok(Datum::Text(Arc::new(text))),
            Value::Number(number) => {
                let modest = number.as_f64().filter(|number| number.abs() <= Datum::LARGEST);
                modest.map(Datum::number).ok_or("a number may have at most 15 digits before its point")
            }
            _ => Err("a value is a number or a text"),
        }
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Datum::Nothing => f.pad("⊥"),
            // Fifteen digits hide the noise of binary fractions: 0.1 + 0.2 reads 0.3.
            Datum::Number(number) => format!("{:.14e}", number.0).parse().unwrap_or(number.0).fmt(f),
            Datum::Text(text) => f.pad(text),
            Datum::Flag(flag) => f.pad(if *flag { "yes" } else { "no" }),
            Datum::Process(id) => id.fmt(f),
            Datum::List(items) => write!(f, "[{}]", items.iter().format(",")),
            Datum::Record(fields) => {
                write!(f, "{{{}}}", fields.iter().map(|(name, value)| format!("{name}: {value}")).format(", "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_the_same_however_it_is_written() {
        let from_json = |text| serde_json::from_str::<Datum>(text).unwrap();
        assert_eq!([from_json("3"), from_json("3.0")], [Datum::typed("3"), Datum::number(3.0)]);
        assert_eq!(Datum::typed("-0").to_json().to_string(), "0");
        assert_eq!(Datum::number(0.1 + 0.2).to_string(), "0.3");
        assert_eq!(Datum::typed("NaN"), Datum::text("NaN"));
        assert!(Datum::typed("9") < Datum::typed("10"));
    }
}
