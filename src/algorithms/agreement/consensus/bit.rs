//! The two values of binary consensus.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::words::Mistake;
use crate::model::{BadOption, Datum, Setting, Variable};
use crate::problems::consensus::Consensus;

/// In a message it is the number 0 or 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub enum Bit {
    #[default]
    Zero,
    One,
}

impl Bit {
    pub const BOTH: [Bit; 2] = [Bit::Zero, Bit::One];
}

/// By slot. With no input, an odd id has 1 and an even id 0.
pub fn inputs(setting: &Setting) -> Result<Vec<Bit>, BadOption> {
    let given = setting.inputs_or(|process| Datum::number((process.id().0 % 2).into()))?;
    let read = |(process, input): (_, Datum)| {
        let mistake = || Mistake::new(format!("this algorithm agrees on 0 or 1, and not on `{input}`"), "write 0 or 1");
        let bit = Bit::BOTH.into_iter().find(|bit| bit.to_string() == input.to_string());
        bit.ok_or_else(|| BadOption::Input(process, mistake()))
    };
    setting.roster.iter().zip(given).map(read).collect()
}

pub fn problem(inputs: &[Bit]) -> Consensus {
    Consensus::binary(&Vec::from_iter(inputs.iter().map(|&bit| Datum::from(bit))))
}

impl From<Bit> for u8 {
    fn from(bit: Bit) -> u8 {
        bit as u8
    }
}

impl TryFrom<u8> for Bit {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Bit, Self::Error> {
        Bit::BOTH.get(usize::from(number)).copied().ok_or("a bit is 0 or 1")
    }
}

impl From<Bit> for Datum {
    fn from(bit: Bit) -> Datum {
        Datum::number(u8::from(bit).into())
    }
}

impl From<Bit> for Variable {
    fn from(bit: Bit) -> Variable {
        Datum::from(bit).into()
    }
}

impl fmt::Display for Bit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        u8::from(*self).fmt(f)
    }
}
