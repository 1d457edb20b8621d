//! The JSON Schema of lesson files, by which editors complete them. It is made from the types in `file`.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

use crate::algorithms;
use crate::lesson::parse::file::LessonFile;
use crate::model::{OptionKind, OptionSpec};

pub fn text(schema: &Schema) -> String {
    format!("{:#}\n", schema.as_value())
}

pub fn of<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>()
}

pub fn of_lessons() -> Schema {
    let mut schema = of::<LessonFile>();
    let options = algorithms::all().map(|entry| {
        let known: Map<_, _> = entry.spec.options.iter().map(|spec| (spec.name.to_string(), option(spec))).collect();
        json!({
            "if": { "properties": { "algorithm": { "const": entry.spec.id } }, "required": ["algorithm"] },
            "then": { "properties": { "options": { "properties": known, "additionalProperties": false } } },
        })
    });
    schema.insert("allOf".into(), options.collect());
    schema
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
