//! A run as JSON: what `run --json` prints, and what a lesson's paths point into.

use serde_json::{Map, Value, json};

use super::named::NamedEvent;
use crate::engine::Engine;
use crate::model::{Datum, Figure, Outcome, Pid, PidSet, Rows, Scene, View, words};
use crate::problems;

#[derive(Clone, Copy)]
pub struct Report<'a> {
    pub engine: &'a Engine,
    pub outcomes: &'a [Outcome],
}

impl Report<'_> {
    /// The problem's own illustration of this moment, if it has one.
    pub fn figure(self) -> Option<Figure> {
        let (engine, roster) = (self.engine, &self.engine.setup().roster);
        let live: PidSet = roster.iter().filter(|&process| engine.health().is_up(process)).collect();
        let view = |process| match live.contains(process) {
            true => engine.view(process),
            false => View { variables: engine.stored(process), ..View::default() },
        };
        let views: Vec<View> = roster.iter().map(view).collect();
        engine.judge().figure(&Scene { roster, live, now: engine.now(), views: &views, outcomes: self.outcomes })
    }

    /// The sections that a report may have, whatever its problem.
    pub fn sections() -> impl Iterator<Item = &'static str> + Clone {
        let own = problems::all().filter_map(|problem| problem.section.as_ref()).map(|section| section.name);
        ["time", "rounds", "messages"].into_iter().chain(own).chain(["outputs", "processes", "events", "properties"])
    }

    /// Whether the section needs every outcome to have been kept.
    pub fn is_history(name: &str) -> bool {
        name == "outputs" || problems::all().flat_map(|problem| &problem.section).any(|own| own.name == name)
    }

    pub fn whole(&self) -> Value {
        object(Report::sections().filter_map(|name| Some((name, self.section(name)?))))
    }

    /// What the problem's own section is made of, if this is its name.
    pub fn rows(&self, name: &str) -> Option<Rows> {
        self.engine.setup.spec.problem.section.as_ref().filter(|own| own.name == name).map(|own| own.rows)
    }

    /// `None` for a section that does not apply to this run.
    pub fn section(&self, name: &str) -> Option<Value> {
        let (engine, setup) = (self.engine, self.engine.setup());
        Some(match name {
            "time" => engine.latest.map_or(0, |event| event.time).into(),
            "rounds" => engine.rounds_spoken()?.into(),
            "messages" => json!({
                "sent": engine.counters.sent(),
                "delivered": engine.counters.delivered(),
                "lost": engine.counters.lost,
                "by_kind": object(engine.sent_by_kind()),
            }),
            "outputs" => self.outcomes.iter().filter_map(output).collect(),
            "processes" => object(setup.roster.iter().map(|one| (one, self.process(one, engine.judge.fields(one))))),
            "events" if engine.named.len() > 0 => object(engine.named.iter().map(|event| (&event.name, clocks(event)))),
            "properties" => object(
                setup.properties().into_iter().map(|property| (property, <&str>::from(engine.standing(property)))),
            ),
            _ => match self.rows(name)? {
                Rows::Grants { .. } => self.outcomes.iter().filter(|one| one.is_grant()).map(grantee).collect(),
                Rows::FromHistory(build) => build(self.outcomes),
            },
        })
    }

    /// The value at a path. Of a part that grows with the run, only the item that is asked for is built.
    pub fn find(&self, section: &str, keys: &[String]) -> Option<Value> {
        let engine = self.engine;
        let (part, rest) = match (section, keys) {
            ("events", [name, rest @ ..]) => (clocks(engine.named.find(name)?), rest),
            ("outputs", [index, rest @ ..]) if !engine.setup.spec.problem.keeps_invocations() => {
                (output(item(self.outcomes, index)?)?, rest)
            }
            (_, [index, rest @ ..])
                if matches!(self.rows(section), Some(Rows::Grants { .. }))
                    && engine.counters.grants == self.outcomes.len() as u64 =>
            {
                (grantee(item(self.outcomes, index)?), rest)
            }
            ("processes", [name, field, rest @ ..]) => {
                let process = engine.setup.roster.iter().find(|process| words::same(&process.to_string(), name))?;
                let own = engine.judge.fields(process).into_iter().find(|(name, _)| words::same(name, field));
                match (own, rest) {
                    (Some((_, Datum::List(items))), [index, rest @ ..]) => (item(&items, index)?.to_json(), rest),
                    (own, _) => (self.process(process, own.into_iter().collect()), &keys[1..]),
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

    /// `own` are the fields that the problem adds.
    fn process(&self, process: Pid, own: Vec<(&str, Datum)>) -> Value {
        let (engine, view) = (self.engine, self.engine.view(process));
        let mut fields = json!({
            "up": engine.health.is_up(process),
            "sent": engine.counters.sent_by(process),
            "received": engine.counters.received_by(process),
            "lamport": engine.lamport(process),
            "vector": engine.vector(process),
        });
        if let Some(queue) = view.queue {
            fields["queue"] = queue.iter().map(|queued| queued.process.id().0).collect();
        }
        own.into_iter().for_each(|(name, value)| fields[name] = value.to_json());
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

fn grantee(grant: &Outcome) -> Value {
    grant.process.id().0.into()
}

fn output(outcome: &Outcome) -> Option<Value> {
    let output = outcome.output()?;
    Some(json!({ "time": outcome.time, "process": outcome.process.id(), output.kind.name: output.to_json() }))
}

fn object(fields: impl Iterator<Item = (impl ToString, impl Into<Value>)>) -> Value {
    fields.map(|(name, value)| (name.to_string(), value.into())).collect::<Map<_, _>>().into()
}
