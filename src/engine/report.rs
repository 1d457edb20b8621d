//! A run as JSON: what `run --json` prints, and what a lesson's paths point into.

use serde_json::{Map, Value, json};

use super::named::NamedEvent;
use super::{Engine, Outcome};
use crate::model::{Datum, Output, Pid, Problem, words};

#[derive(Clone, Copy)]
pub struct Report<'a> {
    pub engine: &'a Engine,
    pub outcomes: &'a [Outcome],
}

impl Report<'_> {
    pub const SECTIONS: [&'static str; 8] =
        ["time", "rounds", "messages", "entries", "outputs", "processes", "events", "properties"];
    /// The sections that need every outcome to have been kept.
    pub const HISTORY: [&'static str; 2] = ["entries", "outputs"];

    pub fn whole(&self) -> Value {
        object(Report::SECTIONS.into_iter().filter_map(|name| Some((name, self.section(name)?))))
    }

    /// `None` for a section that does not apply to this run.
    pub fn section(&self, name: &str) -> Option<Value> {
        let (engine, setup) = (self.engine, self.engine.setup());
        let problem = setup.spec.problem;
        Some(match name {
            "time" => engine.latest.map_or(0, |event| event.time).into(),
            "rounds" => engine.rounds_spoken()?.into(),
            "messages" => json!({
                "sent": engine.tally.sent(),
                "delivered": engine.tally.delivered(),
                "lost": engine.tally.lost,
                "by_kind": object(engine.sent_by_kind()),
            }),
            "entries" if problem == Problem::MutualExclusion => {
                let entries = self.outcomes.iter().filter(|outcome| outcome.output == Output::Enter);
                entries.map(|outcome| outcome.process.id().0).collect()
            }
            "outputs" => self.outcomes.iter().map(outcome).collect(),
            "processes" => object(setup.roster.iter().map(|process| (process, self.process(process, usize::MAX)))),
            "events" if engine.named.len() > 0 => object(engine.named.iter().map(|event| (&event.name, clocks(event)))),
            "properties" => {
                object(problem.properties().iter().map(|&property| (property, <&str>::from(engine.standing(property)))))
            }
            _ => return None,
        })
    }

    /// The value at a path. Of a part that grows with the run, only the item that is asked for is built.
    pub fn find(&self, section: &str, keys: &[String]) -> Option<Value> {
        let engine = self.engine;
        let (part, rest) = match (section, keys) {
            ("events", [name, rest @ ..]) => (clocks(engine.named.find(name)?), rest),
            ("outputs", [index, rest @ ..]) => (outcome(item(self.outcomes, index)?), rest),
            ("entries", [index, rest @ ..]) if engine.tally.entries == self.outcomes.len() as u64 => {
                (item(self.outcomes, index)?.process.id().0.into(), rest)
            }
            ("processes", [name, field, rest @ ..]) => {
                let process = engine.setup.roster.iter().find(|process| words::same(&process.to_string(), name))?;
                match (words::same(field, "delivered"), rest) {
                    (true, [index, rest @ ..]) => (item(engine.judge.delivered(process)?, index)?.to_json(), rest),
                    (true, []) => (self.process(process, usize::MAX), &keys[1..]),
                    (false, _) => (self.process(process, 0), &keys[1..]),
                }
            }
            _ => (self.section(section)?, keys),
        };
        rest.iter().try_fold(&part, |parent, key| Report::child(parent, key)).cloned()
    }

    /// An item of a list, counted from 0, or a field in any spelling.
    pub fn child<'a>(parent: &'a Value, key: &str) -> Option<&'a Value> {
        match parent {
            Value::Array(items) => item(items, key),
            Value::Object(fields) => fields
                .get(key)
                .or_else(|| fields.iter().find(|(name, _)| words::same(name, key)).map(|(_, value)| value)),
            _ => None,
        }
    }

    fn process(&self, process: Pid, most_delivered: usize) -> Value {
        let (engine, view) = (self.engine, self.engine.view(process));
        let mut fields = json!({
            "up": engine.health.is_up(process),
            "sent": engine.tally.sent_by(process),
            "received": engine.tally.received_by(process),
            "lamport": engine.lamport(process),
            "vector": engine.vector(process),
        });
        if let Some(queue) = view.queue {
            fields["queue"] = queue.iter().map(|queued| queued.process.id().0).collect();
        }
        if engine.setup.spec.problem == Problem::Election {
            fields["leader"] = json!(engine.judge.leader(process));
        }
        if let Some(decision) = engine.judge.decision(process) {
            fields["decision"] = decision.to_json();
        }
        if let Some(delivered) = engine.judge.delivered(process) {
            fields["delivered"] = delivered.iter().take(most_delivered).map(Datum::to_json).collect();
        }
        fields["state"] = object(view.variables.iter().map(|(name, variable)| (name, variable.to_json())));
        fields
    }
}

fn item<'a, T>(items: &'a [T], index: &str) -> Option<&'a T> {
    items.get(index.parse::<usize>().ok()?)
}

fn clocks(event: &NamedEvent) -> Value {
    json!({ "lamport": event.lamport, "vector": event.vector })
}

fn outcome(outcome: &Outcome) -> Value {
    let (name, value) = match &outcome.output {
        Output::Enter => ("enter", json!(true)),
        Output::Leader(leader) => ("leader", json!(leader)),
        Output::Decide(value) => ("decide", json!(value)),
        Output::Deliver(value) => ("deliver", json!([value])),
    };
    json!({ "time": outcome.time, "process": outcome.process.id(), name: value })
}

fn object(fields: impl Iterator<Item = (impl ToString, impl Into<Value>)>) -> Value {
    fields.map(|(name, value)| (name.to_string(), value.into())).collect::<Map<_, _>>().into()
}
