//! The JSON Schema of each field of a lesson file that is read by hand.

use itertools::Itertools;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value};
use strum::VariantArray;

use crate::engine::{Order, Strategy, Verb};
use crate::lesson::focus::Lead;
use crate::model::{MAX_PROCESSES, Shape, Timing};
use crate::{algorithms, problems};

/// The newest format that this release reads, and the one that it writes.
pub const FORMAT: i64 = 1;

/// The keys of `[workload]` that belong to no task.
pub const HOLD: &str = "hold";
pub const THINK: &str = "think";

pub(crate) fn workload(generator: &mut SchemaGenerator) -> Schema {
    let mut keys = Map::new();
    let mut add = |key: &str, mut schema: Schema, description: String| {
        schema.insert("description".into(), description.into());
        keys.insert(key.into(), schema.into());
    };
    for task in problems::tasks() {
        let operations = problems::tasks().filter(|other| other.group_key == task.group_key);
        let operations = operations.map(|task| format!("`{}`", task.operation)).unique().join(" or ");
        add(task.group_key, processes(generator), format!("Who does {operations} unprompted."));
        if !task.is_once() {
            add(task.main_key(), count(generator), format!("How often each does `{}` unprompted.", task.operation));
        }
    }
    add(HOLD, hold(generator), "Ticks inside, [least, most], or \"manual\".".into());
    add(THINK, interval(generator), "Ticks before each thing that is done unprompted.".into());
    json_schema!({ "type": "object", "properties": keys, "additionalProperties": false })
}

fn names(names: impl IntoIterator<Item = impl ToString>) -> Value {
    names.into_iter().map(|name| name.to_string()).unique().collect()
}

/// Defines the schemas that the fields of `file` name. Tombi takes a table for closed unless it is said to be open.
macro_rules! forms {
    ($($name:ident: $schema:tt)*) => {
        $(pub(crate) fn $name(_: &mut SchemaGenerator) -> Schema {
            json_schema!($schema)
        })*
    };
}

forms! {
    version: { "const": FORMAT }
    string: { "type": "string" }
    strings: { "type": "array", "items": { "type": "string" } }
    table: { "type": "object", "additionalProperties": true }
    flag: { "type": "boolean" }
    count: { "type": "integer", "minimum": 0 }
    positive: { "type": "integer", "minimum": 1 }
    probability: { "type": "number", "minimum": 0, "maximum": 1 }
    input: { "type": ["number", "string"] }
    interval: { "type": ["integer", "array"], "items": { "type": "integer" }, "minItems": 2, "maxItems": 2 }
    hold: { "anyOf": [interval(&mut SchemaGenerator::default()), { "const": "manual" }] }
    roster: { "type": ["integer", "array"], "minimum": 1, "maximum": MAX_PROCESSES }
    process: { "type": ["integer", "string"] }
    processes: { "type": "array", "items": { "type": ["integer", "string"] } }
    some_processes: { "type": ["integer", "string", "array"], "items": { "type": ["integer", "string"] } }
    pair: { "type": "array", "items": { "type": ["integer", "string"] }, "minItems": 2, "maxItems": 2 }
    edges: {
        "type": "array",
        "items": { "type": "array", "items": { "type": ["integer", "string"] }, "minItems": 2, "maxItems": 3 }
    }
    origin: { "enum": ["start", "steps"] }
    inputs: { "type": "array", "items": { "type": ["number", "string"] }, "minItems": 1 }
    algorithm: { "enum": names(algorithms::all().map(|entry| entry.spec.id)) }
    problem: { "enum": names(problems::all()) }
    timing: { "enum": names(Timing::VARIANTS) }
    shape: { "enum": names(Shape::VARIANTS) }
    view: { "enum": names(Lead::VARIANTS) }
    order: { "enum": names(Order::VARIANTS) }
    strategy: { "enum": names(Strategy::VARIANTS) }
    verbs: { "type": "array", "items": { "enum": names(Verb::all()) } }
    properties: {
        "type": "array",
        "items": { "anyOf": [{ "enum": names(problems::all().flat_map(|problem| problem.properties)) }, { "type": "string" }] }
    }
}
