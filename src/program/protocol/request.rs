//! Writes the line that a program is asked.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::message::Message;
use crate::model::{
    Event, Invocation, OptionValue, Pid, PidSet, Problem, Profile, Roster, Shape, Spec, Topology, Wiring,
};

const PROTOCOL: u32 = 1;

/// What a lesson tells a program.
pub struct Context<'a> {
    pub spec: &'static Spec,
    pub problem: &'a dyn Problem,
    /// That of the lesson's own algorithm.
    pub profile: &'a Profile,
    pub roster: &'a Roster,
    pub topology: &'a Topology,
    /// With defaults filled in.
    pub options: Vec<(&'static str, Option<OptionValue>)>,
    /// As the lesson gives them, by slot.
    pub inputs: &'a [Option<Value>],
}

impl Context<'_> {
    /// By slot, the part of a request that never changes. It lacks the closing brace.
    pub fn prefixes(&self) -> Vec<String> {
        let options = self.options.iter().map(|(name, value)| (name.to_string(), value.as_ref().map(option).into()));
        let options: Map<String, Value> = options.collect();
        let parents = self.profile.root.map(|root| self.topology.parents_toward(root));
        let is_ring = self.profile.wiring == Wiring::Ring || self.topology.shape == Shape::Ring;
        let has_inputs = self.roster.iter().any(|process| self.problem.input(process).is_some());
        let prefix = |me: Pid| {
            let input = has_inputs.then(|| json!(self.problem.input(me)));
            let mut fields = json!({
                "protocol": PROTOCOL,
                "id": me.id(),
                "processes": self.roster.iter().map(Pid::id).collect_vec(),
                "neighbours": ids(self.topology.neighbours(me)),
                "next": is_ring.then(|| self.roster.after(me).id()),
                "parent": parents.as_ref().and_then(|parents| parents[me.slot()]).map(Pid::id),
                "input": input.or_else(|| self.inputs[me.slot()].clone()),
                "options": options,
            });
            if self.topology.is_weighted() {
                let weight = |other: Pid| (other.id().0.to_string(), self.topology.weight(me, other));
                fields["weights"] = self.topology.neighbours(me).iter().map(weight).collect();
            }
            let mut text = fields.to_string();
            text.pop();
            text
        };
        self.roster.iter().map(prefix).collect()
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
        OptionValue::Free(value) => value.clone(),
        OptionValue::Processes(processes) => ids(processes),
        OptionValue::Groups(groups) => {
            groups.iter().map(|(owner, group)| (owner.id().0.to_string(), ids(group))).collect()
        }
    }
}

/// The event as JSON.
pub fn event(event: &Event<Invocation, Message>) -> String {
    let value = match event {
        Event::Message { from, message } => {
            let (from, kind, body) = (from.id().0, Value::from(message.as_ref()), &message.body);
            return format!(r#"{{"type":"message","from":{from},"kind":{kind},"body":{body}}}"#);
        }
        Event::Init => json!({ "type": "init" }),
        Event::Recover => json!({ "type": "recover" }),
        Event::Input(invocation) => {
            let parameters = invocation.operation.parameters.iter().map(|one| (one, invocation.value(one).to_json()));
            let given = parameters.filter(|(parameter, value)| !parameter.kind.is_keyed() || !value.is_null());
            let arguments = given.map(|(parameter, value)| (parameter.name, value));
            [("type", json!(invocation.operation.name))].into_iter().chain(arguments).collect()
        }
        Event::Timeout(timer) => json!({ "type": "timeout", "timer": timer.name }),
        Event::Round(round) => json!({ "type": "round", "round": round }),
    };
    value.to_string()
}

/// The event as it ends the sentence "This happened as p2 …".
pub fn in_words(event: &Event<Invocation, Message>) -> String {
    match event {
        Event::Init => "started".to_string(),
        Event::Recover => "recovered".to_string(),
        Event::Input(invocation) => invocation.fill(invocation.operation.in_past),
        Event::Message { from, message } => format!("received {} from {from}", message.label()),
        Event::Timeout(timer) => format!("handled its timer {}", timer.name),
        Event::Round(round) => format!("began round {round}"),
    }
}
