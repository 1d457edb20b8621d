//! A ShiViz log. Only events are logged, so its vector clocks are the ones that Jeton shows.

use itertools::Itertools;
use serde_json::{Map, Value};

use super::{Story, plain};
use crate::engine::{RecordKind, vector_clocks};
use crate::model::words::Mistake;

/// How to read an event, and then a blank line: the log holds one execution.
const HEADER: &str = "(?<host>\\S*) (?<clock>{.*})\\n(?<event>.*)\n\n";

pub fn write(story: &Story) -> Result<String, Mistake> {
    let roster = &story.setup().roster;
    let hosts = roster.iter().map(|process| plain(&story.name(process)).split_whitespace().join("_")).collect_vec();
    let first = story.records.iter().position(|record| record.call().is_some());
    let first =
        first.ok_or_else(|| Mistake::new("the run has no event to log", "add a step in which something happens"))?;
    let mut log = HEADER.to_string();
    for ((record, vector), text) in
        story.records.iter().zip(vector_clocks(story.records, roster.len())).zip(descriptions(story, first))
    {
        let Some(call) = record.call() else { continue };
        let known = hosts.iter().zip(vector).filter(|&(_, count)| count > 0);
        let clock: Map<_, _> = known.map(|(host, count)| (host.clone(), count.into())).collect();
        log += &format!("{} {}\n{}\n", hosts[call.process.slot()], Value::from(clock), plain(&text.join("; ")));
    }
    Ok(log)
}

/// By record. A loss is told at its send, a crash at the process's last event, and any other fault at the latest one.
fn descriptions(story: &Story, first_event: usize) -> Vec<Vec<String>> {
    let mut texts = vec![Vec::new(); story.records.len()];
    let (mut latest, mut latest_of) = (first_event, vec![None; story.setup().roster.len()]);
    for (index, record) in story.records.iter().enumerate() {
        let text = format!("t={} {}", record.time, story.sentence(record));
        match &record.what {
            RecordKind::Call(call) => {
                (latest, latest_of[call.process.slot()]) = (index, Some(index));
                let marks = story.annotations(call).into_iter().chain([format!("clock {}", call.lamport)]).join(", ");
                texts[index].insert(0, format!("{text} [{marks}]"));
            }
            RecordKind::Lost(message, _) => texts[message.origin].push(text),
            RecordKind::Crash(process) | RecordKind::Aside(process, _) => {
                texts[latest_of[process.slot()].unwrap_or(latest)].push(text)
            }
            _ => texts[latest].push(text),
        }
    }
    texts
}
