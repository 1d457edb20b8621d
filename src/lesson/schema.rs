//! The JSON Schema of lesson files, by which editors complete them. It is made from the types in `file`.

use itertools::Itertools;
use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::file::{FORMAT, LessonFile};
use super::workload::{HOLD, THINK};
use crate::engine::{Order, Strategy, Verb};
use crate::model::{MAX_PROCESSES, OptionKind, OptionSpec, Shape};
use crate::{algorithms, problems};

pub fn text() -> String {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<LessonFile>();
    let options = algorithms::ALL.iter().map(|entry| {
        let known: Map<_, _> = entry.spec.options.iter().map(|spec| (spec.name.to_string(), option(spec))).collect();
        json!({
            "if": { "properties": { "algorithm": { "const": entry.spec.id } }, "required": ["algorithm"] },
            "then": { "properties": { "options": { "properties": known, "additionalProperties": false } } },
        })
    });
    schema.insert("allOf".into(), options.collect());
    format!("{:#}\n", schema.as_value())
}

fn option(spec: &OptionSpec) -> Value {
    let mut schema = match spec.kind {
        OptionKind::Flag { .. } => json!({ "type": "boolean" }),
        OptionKind::Choice(choices) => json!({ "enum": choices }),
        OptionKind::Process { .. } => json!({ "type": ["integer", "string"] }),
        OptionKind::Ticks { .. } => json!({ "type": "integer", "minimum": 1 }),
        OptionKind::Count { least, most, .. } => json!({ "type": "integer", "minimum": least, "maximum": most }),
        OptionKind::Positive { .. } => json!({ "type": "number", "exclusiveMinimum": 0 }),
        OptionKind::Value => json!({ "type": ["number", "string"] }),
        OptionKind::Values { .. } | OptionKind::Processes { .. } => json!({ "type": "array" }),
        OptionKind::Groups { .. } => json!({ "type": "object", "additionalProperties": true }),
    };
    schema["description"] = format!("{} ({})", spec.about, spec.kind.describe()).into();
    schema
}

pub(super) fn workload(generator: &mut SchemaGenerator) -> Schema {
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
        $(pub(super) fn $name(_: &mut SchemaGenerator) -> Schema {
            json_schema!($schema)
        })*
    };
}

forms! {
    version: { "const": FORMAT }
    string: { "type": "string" }
    strings: { "type": "array", "items": { "type": "string" } }
    table: { "type": "object", "additionalProperties": true }
    count: { "type": "integer", "minimum": 0 }
    positive: { "type": "integer", "minimum": 1 }
    probability: { "type": "number", "minimum": 0, "maximum": 1 }
    input: { "type": ["number", "string"] }
    interval: { "type": ["integer", "array"], "items": { "type": "integer" }, "minItems": 2, "maxItems": 2 }
    hold: { "anyOf": [interval(&mut SchemaGenerator::default()), { "const": "manual" }] }
    roster: { "type": ["integer", "array"], "minimum": 1, "maximum": MAX_PROCESSES }
    process: { "type": ["integer", "string"] }
    processes: { "type": "array", "items": { "type": ["integer", "string"] } }
    pair: { "type": "array", "items": { "type": ["integer", "string"] }, "minItems": 2, "maxItems": 2 }
    pairs: { "type": "array", "items": pair(&mut SchemaGenerator::default()) }
    algorithm: { "enum": names(algorithms::ALL.iter().map(|entry| entry.spec.id)) }
    shape: { "enum": names(Shape::VARIANTS) }
    order: { "enum": names(Order::VARIANTS) }
    strategy: { "enum": names(Strategy::VARIANTS) }
    verbs: { "type": "array", "items": { "enum": names(Verb::all()) } }
    properties: {
        "type": "array",
        "items": { "enum": names(problems::ALL.iter().flat_map(|problem| problem.properties)) }
    }
}
