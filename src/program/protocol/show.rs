//! What a program shows of a process besides its variables.

use itertools::Itertools;
use serde_json::Value;

use super::fields::{Lines, id, list, object, wrong};
use crate::model::words::{self, Mistake};
use crate::model::{Datum, Pid, Queued, Roster, Variable, View, Wait};

const PARTS: [&str; 10] =
    ["token", "queue", "awaits", "role", "points_to", "branches", "blocked_by", "cluster", "group", "holds"];
const MOST_CLUSTER_CHARS: usize = 40;

#[derive(Default)]
pub struct Shown {
    pub view: View,
    /// What it holds as a round begins.
    pub holds: Option<Variable>,
}

pub struct ShowReader<'a> {
    pub roster: &'a Roster,
    /// Makes a name last.
    pub name: &'a dyn Fn(&str) -> Option<&'static str>,
}

impl ShowReader<'_> {
    pub fn read(&self, show: Option<&str>, lines: Option<&Lines>) -> Result<Shown, Mistake> {
        let mut shown = Shown::default();
        for (part, value) in object(show.and_then(|show| serde_json::from_str(show).ok()), "show")? {
            let outcome = self.add(&part, value, &mut shown);
            lines.unwrap_or(&Lines::default()).locate(format_args!("show.{part}"), outcome)?;
        }
        Ok(shown)
    }

    fn add(&self, part: &str, value: Value, Shown { view, holds }: &mut Shown) -> Result<(), Mistake> {
        match (part, value) {
            (part, _) if !PARTS.contains(&part) => return Err(Mistake::unknown("part to show", part, PARTS)),
            (_, Value::Null) => {}
            ("token", Value::Bool(has_token)) => view.has_token = has_token,
            ("token", other) => return Err(wrong("`token`", &other, "true or false")),
            ("role", Value::String(role)) => view.role = (self.name)(&role),
            ("role", other) => return Err(wrong("`role`", &other, "a text")),
            ("queue", queue) => {
                view.queue = Some(list(Some(queue), "`queue`")?.iter().map(|item| self.queued(item)).try_collect()?)
            }
            ("awaits", awaits) => {
                for (kind, senders) in object(Some(awaits), "`awaits`")? {
                    view.awaits.extend(self.waits((self.name)(&kind).unwrap_or_default(), senders)?);
                }
            }
            ("points_to", process) => view.points_to = Some(self.process(&process, "`points_to`")?),
            ("branches", ends) => view.branches = self.processes(ends, "`branches`")?.into_iter().collect(),
            ("blocked_by", ends) => view.blocked_by = self.processes(ends, "`blocked_by`")?.into_iter().collect(),
            ("cluster", name @ (Value::String(_) | Value::Number(_))) => {
                let name = name.as_str().map_or_else(|| name.to_string(), words::clean_line);
                view.cluster = Some(words::shorten(&name, MOST_CLUSTER_CHARS));
            }
            ("cluster", other) => return Err(wrong("`cluster`", &other, "a text or a number")),
            ("group", group) => view.group = Some(self.processes(group, "`group`")?.into_iter().collect()),
            (_, held) => {
                *holds = Some(match Datum::from_json(held).cleaned() {
                    Datum::List(items) => Variable::Data(items.to_vec()),
                    one => Variable::Datum(one),
                })
            }
        }
        Ok(())
    }

    /// An id, or a stamp and an id.
    fn queued(&self, item: &Value) -> Result<Queued, Mistake> {
        const WHAT: &str = "an item of `queue`";
        match item.as_array().map(Vec::as_slice) {
            Some([stamp, process]) if let Some(stamp) = stamp.as_u64() => {
                Ok(Queued::stamped((stamp, self.process(process, WHAT)?)))
            }
            _ => self.process(item, WHAT).map(Queued::plain),
        }
    }

    /// `true` stands for anyone.
    fn waits(&self, kind: &'static str, senders: Value) -> Result<Vec<Wait>, Mistake> {
        const WHAT: &str = "whom it awaits";
        Ok(match senders {
            Value::Null | Value::Bool(false) => Vec::new(),
            Value::Bool(true) => vec![Wait::on_anyone(kind)],
            Value::Array(_) => self.processes(senders, WHAT)?.into_iter().map(|from| Wait::on(kind, from)).collect(),
            one => vec![Wait::on(kind, self.process(&one, WHAT)?)],
        })
    }

    fn processes(&self, value: Value, what: &str) -> Result<Vec<Pid>, Mistake> {
        list(Some(value), what)?.iter().map(|item| self.process(item, what)).collect()
    }

    fn process(&self, value: &Value, what: &str) -> Result<Pid, Mistake> {
        self.roster.find(id(value, what)?).ok_or_else(|| wrong(what, value, "the id of one of this run's processes"))
    }
}
