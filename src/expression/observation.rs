//! What an expression sees of a run, put together from parts that a search keeps apart.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use cel::Value;
use cel::objects::{Key, Map};
use itertools::Itertools;

use super::Expression;
use super::tokens::{near, tokens};
use crate::model::{Datum, Judge, Phase, Pid, View};

/// Some of a process's fields.
pub type Fields = Vec<(&'static str, Datum)>;

const STATE: &str = "state";
const TOKEN: &str = "token";
const QUEUE: &str = "queue";

#[derive(Default)]
pub struct Observation {
    /// In the topology's order.
    processes: Vec<(Pid, Fields)>,
    /// By sender and recipient.
    in_flight: Vec<Datum>,
}

impl Observation {
    /// Whether a process has that field, or may come to have it.
    pub fn may_have(judge: &dyn Judge, process: Pid, name: &str) -> bool {
        ["id", "input", "up", STATE, TOKEN, QUEUE].contains(&name)
            || Observation::judged(judge, process).iter().any(|(known, _)| *known == name)
            || judge.absence("", name).is_some()
    }

    /// The fields that come from the algorithm.
    pub fn viewed(view: &View) -> Fields {
        let queue = view.queue.as_ref().map(|queue| queue.iter().map(|queued| Datum::Process(queued.process.id())));
        let queue = queue.map(|queue| (QUEUE, Datum::list(queue)));
        [(STATE, view.state()), (TOKEN, Datum::Flag(view.has_token))].into_iter().chain(queue).collect()
    }

    /// The fields that come from the problem.
    pub fn judged(judge: &dyn Judge, process: Pid) -> Fields {
        let inside = Datum::Flag(judge.status(process).phase() == Phase::Holding);
        judge.fields(process).into_iter().chain([("inside", inside)]).collect()
    }

    /// The messages on one channel, each a record of its kind and its fields. Where they may overtake, sort them first.
    pub fn channel(from: Pid, to: Pid, contents: impl Iterator<Item = Datum>) -> Vec<Datum> {
        let message = |contents: Datum| {
            let (kind, body) = contents.fields().iter().cloned().partition::<Vec<_>, _>(|(name, _)| name == "kind");
            let ends = [("from", from), ("to", to)].map(|(name, end)| (name.to_string(), Datum::Process(end.id())));
            Datum::record(ends.into_iter().chain(kind).chain([("body".to_string(), Datum::record(body))]))
        };
        contents.map(message).collect()
    }

    pub fn add_process(&mut self, process: Pid, input: Datum, is_up: bool, view: &View, judge: &dyn Judge) {
        let mut fields = vec![("id", Datum::Process(process.id())), ("input", input), ("up", Datum::Flag(is_up))];
        // A crashed process keeps the state that it died in, but a token dies with it.
        let live = |(name, value)| if name == TOKEN && !is_up { (name, Datum::Flag(false)) } else { (name, value) };
        fields.extend(Observation::viewed(view).into_iter().map(live).chain(Observation::judged(judge, process)));
        self.processes.push((process, fields));
    }

    pub fn add_messages(&mut self, channel: Vec<Datum>) {
        self.in_flight.extend(channel);
    }

    /// The variables that any process has.
    pub(super) fn variables(&self) -> impl Iterator<Item = &str> + Clone {
        let states = self.processes.iter().flat_map(|(_, fields)| fields).filter(|(name, _)| *name == STATE);
        states.flat_map(|(_, state)| state.fields()).map(|(name, _)| name.as_str()).unique()
    }

    pub(super) fn field_names(&self) -> impl Iterator<Item = &str> {
        let own = self.processes.iter().flat_map(|(_, fields)| fields).map(|(name, _)| *name);
        own.chain(["from", "to", "kind", "body"]).unique()
    }

    pub(super) fn bindings(&self, reads: &Reads) -> Vec<(String, Value)> {
        let variables = self.variables().filter(|name| reads.has_variable(name)).collect_vec();
        let field = |(name, value): &(&'static str, Datum)| match *name {
            STATE => (*name, map(variables.iter().map(|&name| (name, value.field(name).map_or(Value::Null, cel))))),
            _ => (*name, cel(value)),
        };
        let process = |fields: &Fields| map(fields.iter().filter(|(name, _)| reads.has_field(name)).map(field));
        let each = self.processes.iter().map(|(pid, fields)| (pid.to_string(), process(fields))).collect_vec();
        let all = Value::List(Arc::new(each.iter().map(|(_, process)| process.clone()).collect()));
        let in_flight = Value::List(Arc::new(self.in_flight.iter().map(cel).collect()));
        let named = each.into_iter().chain([("processes".to_string(), all), ("in_flight".to_string(), in_flight)]);
        named.filter(|(name, _)| reads.names.contains(name)).collect()
    }
}

/// What some expressions can tell apart. It may say too much, but never too little.
#[derive(Default)]
pub struct Reads {
    /// Every name and every quoted text in them.
    names: BTreeSet<String>,
    /// Whether they use a `state` other than by naming one of its variables.
    takes_whole_state: bool,
    /// Whether they pick a field of something by a name that they work out.
    computes_names: bool,
}

impl Reads {
    pub(super) fn of<'a>(expressions: impl Iterator<Item = &'a Expression>) -> Reads {
        let mut reads = Reads::default();
        for expression in expressions {
            let tokens = tokens(&expression.text);
            for (place, token) in tokens.iter().enumerate() {
                let (name, near) = (token.quoted().unwrap_or(token.text), |offset| near(&tokens, place, offset));
                let is_variable =
                    token.is_name() && near(-1) != "." && !["processes", "in_flight", "in"].contains(&name);
                reads.takes_whole_state |= name == STATE && (near(1) != "." || near(3) == "(");
                reads.computes_names |= near(1) == "[" && (is_variable || matches!(token.text, ")" | "]"));
                reads.names.insert(name.to_string());
            }
        }
        reads
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.computes_names || name == "id" || self.names.contains(name)
    }

    fn has_variable(&self, name: &str) -> bool {
        self.takes_whole_state || self.has_field(name)
    }

    pub fn has_view(&self) -> bool {
        [STATE, TOKEN, QUEUE].iter().any(|name| self.has_field(name))
    }

    pub fn has_messages(&self) -> bool {
        self.names.contains("in_flight")
    }

    /// Equal for any two sets of fields that the expressions cannot tell apart.
    pub fn of_fields(&self, fields: Fields) -> Datum {
        let variables =
            |state: &Datum| Datum::record(state.fields().iter().filter(|(name, _)| self.has_variable(name)).cloned());
        let read = fields.into_iter().filter(|(name, _)| self.has_field(name));
        Datum::record(read.map(|(name, value)| (name, if name == STATE { variables(&value) } else { value })))
    }
}

fn map<'a>(fields: impl Iterator<Item = (&'a str, Value)>) -> Value {
    // JSON writes the keys of a table of processes as texts.
    let key = |name: &str| name.parse().map_or_else(|_| Key::String(Arc::new(name.to_string())), Key::Int);
    Value::Map(Map { map: Arc::new(fields.map(|(name, value)| (key(name), value)).collect::<HashMap<_, _>>()) })
}

fn cel(datum: &Datum) -> Value {
    match datum {
        Datum::Nothing => Value::Null,
        Datum::Number(number) if number.fract() == 0.0 && number.abs() <= Datum::LARGEST => Value::Int(number.0 as i64),
        Datum::Number(number) => Value::Float(number.0),
        Datum::Text(text) => Value::String(text.clone()),
        Datum::Flag(flag) => Value::Bool(*flag),
        Datum::Process(id) => Value::Int(id.0.into()),
        Datum::List(items) => Value::List(Arc::new(items.iter().map(cel).collect())),
        Datum::Record(fields) => map(fields.iter().map(|(name, value)| (name.as_str(), cel(value)))),
    }
}
