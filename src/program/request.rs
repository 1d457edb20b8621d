//! Writes the line that a program is asked.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::message::Parcel;
use crate::model::{Datum, Event, Input, OptionValue, Pid, PidSet, Profile, Roster, Shape, Spec, Topology, Wiring};

const PROTOCOL: u32 = 1;

/// What a lesson tells a program.
pub struct Briefing<'a> {
    pub spec: &'static Spec,
    /// That of the lesson's own algorithm.
    pub profile: &'a Profile,
    pub roster: &'a Roster,
    pub topology: &'a Topology,
    /// With defaults filled in.
    pub options: Vec<(&'static str, Option<OptionValue>)>,
    /// As the lesson gives them, by slot.
    pub inputs: &'a [Option<Value>],
}

impl Briefing<'_> {
    /// By slot, the part of a request that never changes. It lacks the closing brace.
    pub(super) fn openings(&self) -> Vec<String> {
        let options = self.options.iter().map(|(name, value)| (name.to_string(), value.as_ref().map(option).into()));
        let options: Map<String, Value> = options.collect();
        let parents = self.parents();
        let is_ring = self.profile.wiring == Wiring::Ring || self.topology.shape == Shape::Ring;
        let opening = |me: Pid| {
            let input = self.profile.inputs.get(me.slot()).map(Datum::to_json);
            let mut text = json!({
                "protocol": PROTOCOL,
                "id": me.id(),
                "processes": self.roster.iter().map(Pid::id).collect_vec(),
                "neighbours": ids(self.topology.neighbours(me)),
                "next": is_ring.then(|| self.roster.after(me).id()),
                "parent": parents.as_ref().and_then(|parents| parents[me.slot()]).map(Pid::id),
                "input": input.or_else(|| self.inputs[me.slot()].clone()),
                "options": options,
            })
            .to_string();
            text.pop();
            text
        };
        self.roster.iter().map(opening).collect()
    }

    fn parents(&self) -> Option<Vec<Option<Pid>>> {
        self.options.iter().find_map(|option| match option {
            ("holder", Some(OptionValue::Process(holder))) if self.profile.wiring == Wiring::Connected => {
                Some(self.topology.parents_toward(*holder))
            }
            _ => None,
        })
    }
}

fn ids(processes: &PidSet) -> Value {
    processes.iter().map(|process| process.id().0).collect()
}

fn option(value: &OptionValue) -> Value {
    match value {
        OptionValue::Flag(flag) => json!(flag),
        OptionValue::Choice(choice) => json!(choice),
        OptionValue::Process(process) => json!(process.id()),
        OptionValue::Ticks(number) | OptionValue::Count(number) => json!(number),
        OptionValue::Positive(number) => json!(number),
        OptionValue::Value(value) => json!(value),
        OptionValue::Values(values) => json!(values),
        OptionValue::Processes(processes) => ids(processes),
        OptionValue::Groups(groups) => {
            groups.iter().map(|(owner, group)| (owner.id().0.to_string(), ids(group))).collect()
        }
    }
}

/// The event as JSON.
pub fn event(event: &Event<Parcel>) -> String {
    let value = match event {
        Event::Message { from, message } => {
            let (from, kind, body) = (from.id().0, Value::from(message.as_ref()), &message.body);
            return format!(r#"{{"type":"message","from":{from},"kind":{kind},"body":{body}}}"#);
        }
        Event::Init => json!({ "type": "init" }),
        Event::Recover => json!({ "type": "recover" }),
        Event::Input(Input::Request { resource, stamp }) => {
            let fields = [("type", json!("request")), ("resource", json!(resource)), ("stamp", json!(stamp))];
            fields.into_iter().filter(|(_, value)| !value.is_null()).collect()
        }
        Event::Input(Input::Release) => json!({ "type": "release" }),
        Event::Input(Input::Elect) => json!({ "type": "elect" }),
        Event::Input(Input::Start) => json!({ "type": "start" }),
        Event::Input(Input::Broadcast(value)) => json!({ "type": "broadcast", "value": value }),
        Event::Timeout(timer) => json!({ "type": "timeout", "timer": timer.name }),
        Event::Round(round) => json!({ "type": "round", "round": round }),
    };
    value.to_string()
}

/// The event as it ends the sentence "This happened as p2 …".
pub fn in_words(event: &Event<Parcel>) -> String {
    match event {
        Event::Init => "started".to_string(),
        Event::Recover => "recovered".to_string(),
        Event::Input(Input::Request { .. }) => "asked to enter".to_string(),
        Event::Input(Input::Release) => "left the critical section".to_string(),
        Event::Input(Input::Elect) => "called an election".to_string(),
        Event::Input(Input::Start) => "was told to start".to_string(),
        Event::Input(Input::Broadcast(value)) => format!("broadcast {value}"),
        Event::Message { from, message } => format!("received {} from {from}", message.label()),
        Event::Timeout(timer) => format!("handled its timer {}", timer.name),
        Event::Round(round) => format!("began round {round}"),
    }
}
