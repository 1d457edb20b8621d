//! A comparison for other programs: one row for each algorithm, load and size.

use serde_json::{Map, Value, json};

use super::{Comparison, Measure, Point, Series, measures_of, rounded};
use crate::model::Datum;

impl Comparison {
    pub fn json(&self) -> Value {
        json!({ "problem": self.problem.to_string(), "messages_per": self.costing.unit, "rows": self.rows() })
    }

    pub fn csv(&self) -> csv::Result<Vec<u8>> {
        let cell = |value: &Value| match value {
            Value::Null => String::new(),
            Value::String(text) => crate::model::words::cell(text),
            number => number.to_string(),
        };
        let (rows, mut writer) = (self.rows(), csv::Writer::from_writer(Vec::new()));
        writer.write_record(rows[0].keys())?;
        rows.iter().try_for_each(|row| writer.write_record(row.values().map(cell)))?;
        Ok(writer.into_inner().map_err(|error| error.into_error())?)
    }

    fn rows(&self) -> Vec<Map<String, Value>> {
        let measures = &measures_of(&self.series);
        self.series.iter().flat_map(|series| series.points.iter().map(|point| row(series, point, measures))).collect()
    }
}

fn row(series: &Series, point: &Point, measures: &[Measure]) -> Map<String, Value> {
    let formula = point.prediction;
    let fields = [
        ("algorithm", json!(series.name)),
        ("load", json!(series.load.to_string())),
        ("processes", json!(point.processes)),
        ("messages", figure(Some(point.messages))),
        ("predicted", figure(formula.map(|formula| formula.messages))),
        ("fit", json!(formula.map(|formula| formula.fit.to_string()))),
        ("formula", json!(formula.map(|formula| formula.text))),
    ];
    let others = measures.iter().map(|&measure| (measure.to_string(), figure(point.get(measure))));
    fields.into_iter().map(|(name, value)| (name.to_string(), value)).chain(others).collect()
}

fn figure(value: Option<f64>) -> Value {
    value.map_or(Value::Null, |value| Datum::number(rounded(value, 4)).to_json())
}
