//! A process's state as the screen and the report see it.

use std::fmt;

use itertools::Itertools;
use serde_json::Value;

use super::{Datum, Pid, PidSet, Stamp, words};

#[derive(Clone, Debug, Default)]
pub struct View {
    /// A part that it plays now, such as "coordinator".
    pub role: Option<&'static str>,
    pub has_token: bool,
    /// Head first. `None` if the algorithm keeps no queue.
    pub queue: Option<Vec<Queued>>,
    /// The far end of its one directed edge: its parent, or its way to the token.
    pub points_to: Option<Pid>,
    /// Its neighbours in a tree whose edges have no direction.
    pub branches: PidSet,
    /// Its edges in a graph of who waits for whom.
    pub blocked_by: PidSet,
    /// Processes in the same cluster, such as a fragment or a term, are drawn in one colour. This is its name.
    pub cluster: Option<String>,
    /// The processes that it works with, such as its quorum.
    pub group: Option<PidSet>,
    pub awaits: Vec<Wait>,
    pub variables: Vec<(&'static str, Variable)>,
}

impl View {
    /// Its variables as a record.
    pub fn state(&self) -> Datum {
        Datum::record(self.variables.iter().map(|(name, variable)| (name, Datum::from_json(variable.to_json()))))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Queued {
    pub process: Pid,
    /// What the request carries to set its rank.
    pub stamp: Option<Stamp>,
}

impl Queued {
    pub fn plain(process: Pid) -> Queued {
        Queued { process, stamp: None }
    }

    pub fn stamped((stamp, process): (Stamp, Pid)) -> Queued {
        Queued { process, stamp: Some(stamp) }
    }
}

impl fmt::Display for Queued {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.stamp {
            Some(stamp) => write!(f, "{}:{stamp}", self.process),
            None => write!(f, "{}", self.process),
        }
    }
}

/// A message that the process cannot go on without.
#[derive(Clone, Copy, Debug)]
pub struct Wait {
    pub kind: &'static str,
    /// `None` if it could come from anyone.
    pub from: Option<Pid>,
}

impl Wait {
    pub fn on(kind: &'static str, from: Pid) -> Wait {
        Wait { kind, from: Some(from) }
    }

    pub fn on_anyone(kind: &'static str) -> Wait {
        Wait { kind, from: None }
    }

    pub fn on_each(kind: &'static str, from: &PidSet) -> Vec<Wait> {
        from.iter().map(|from| Wait::on(kind, from)).collect()
    }
}

/// One report that a process holds, with the reports about it that others relayed.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    /// Who says that who says it, the latest speaker first: `3:1`.
    pub path: String,
    /// `None` if no such message has come.
    pub heard: Option<Datum>,
    /// The majority of this report and its children's verdicts, once the process has decided.
    pub verdict: Option<Datum>,
    pub children: Vec<Evidence>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Variable {
    Unset,
    Flag(bool),
    Number(u64),
    Numbers(Vec<u64>),
    Text(String),
    Process(Pid),
    Processes(PidSet),
    Datum(Datum),
    Data(Vec<Datum>),
    /// Whatever a user's program keeps.
    Json(Value),
}

impl Variable {
    pub fn to_json(&self) -> Value {
        match self {
            Variable::Unset => Value::Null,
            Variable::Json(value) => value.clone(),
            Variable::Flag(flag) => (*flag).into(),
            Variable::Number(number) => (*number).into(),
            Variable::Numbers(numbers) => numbers.clone().into(),
            Variable::Text(text) => text.clone().into(),
            Variable::Process(process) => process.id().0.into(),
            Variable::Processes(set) => set.iter().map(|process| process.id().0).collect(),
            Variable::Datum(datum) => datum.to_json(),
            Variable::Data(data) => data.iter().map(Datum::to_json).collect(),
        }
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&match self {
            Variable::Unset => String::new(),
            Variable::Flag(flag) => if *flag { "yes" } else { "no" }.to_string(),
            Variable::Number(number) => number.to_string(),
            Variable::Numbers(numbers) => format!("[{}]", numbers.iter().join(",")),
            Variable::Text(text) => text.clone(),
            Variable::Json(value) if value.is_null() => String::new(),
            Variable::Json(value) => words::readable(value),
            Variable::Process(process) => process.to_string(),
            Variable::Processes(set) => set.iter().join(" "),
            Variable::Datum(datum) => datum.to_string(),
            Variable::Data(data) => format!("{{{}}}", data.iter().join(",")),
        })
    }
}

impl From<u64> for Variable {
    fn from(number: u64) -> Variable {
        Variable::Number(number)
    }
}

impl From<bool> for Variable {
    fn from(flag: bool) -> Variable {
        Variable::Flag(flag)
    }
}

impl From<Pid> for Variable {
    fn from(process: Pid) -> Variable {
        Variable::Process(process)
    }
}

impl From<Datum> for Variable {
    fn from(datum: Datum) -> Variable {
        Variable::Datum(datum)
    }
}

impl From<&str> for Variable {
    fn from(text: &str) -> Variable {
        Variable::Text(text.to_string())
    }
}

impl<T: Into<Variable>> From<Option<T>> for Variable {
    fn from(value: Option<T>) -> Variable {
        value.map_or(Variable::Unset, Into::into)
    }
}
