//! A run's reads and writes, as the report and the figure see them.

use serde_json::{Value, json};

use super::{Input, READ, WRITE};
use crate::model::{Datum, Exchange, MAX_PROCESSES, Outcome, Pid};

#[derive(Clone, Debug)]
pub struct Access {
    pub process: Pid,
    pub is_write: bool,
    /// ⊥ for a read that is still open.
    pub value: Datum,
    /// These two count invocations and returns together, from 0.
    pub invoked: usize,
    pub returned: Option<usize>,
}

impl Access {
    pub fn name(&self) -> &'static str {
        if self.is_write { WRITE.name } else { READ.name }
    }

    pub fn returned_before(&self, moment: usize) -> bool {
        self.returned.is_some_and(|returned| returned < moment)
    }
}

/// In the order invoked.
pub fn accesses(history: &[Outcome]) -> Vec<Access> {
    let (mut all, mut open) = (Vec::<Access>::new(), [None; MAX_PROCESSES]);
    for (moment, &Outcome { process, ref exchange, .. }) in history.iter().enumerate() {
        match exchange {
            Exchange::Invocation(invocation) => {
                let written = if let Input::Write(value) = invocation.clone().into() { Some(value) } else { None };
                let (is_write, value) = (written.is_some(), written.unwrap_or_default());
                open[process.slot()] = Some(all.len());
                all.push(Access { process, is_write, value, invoked: moment, returned: None });
            }
            Exchange::Output(output) if let Some(place) = open[process.slot()].take() => {
                let access = &mut all[place];
                access.returned = Some(moment);
                if !access.is_write {
                    access.value = output.value.clone();
                }
            }
            Exchange::Output(_) => {}
        }
    }
    all
}

pub fn rows(history: &[Outcome]) -> Value {
    let row = |access: &Access| {
        let Access { process, value, invoked, returned, .. } = access;
        let mut row = json!({ "process": process.id(), "op": access.name(), "value": value, "invoked": invoked });
        returned.iter().for_each(|&returned| row["returned"] = returned.into());
        row
    };
    accesses(history).iter().map(row).collect()
}
