//! Reads who the processes are and how they are linked.

use std::collections::BTreeMap;

use itertools::Itertools;
use toml::{Spanned, Value};

use super::file::{Any, ProcessFile, Text, TopologyFile};
use super::source::{At, Flaw};
use super::values;
use crate::engine::MAX_TICKS;
use crate::model::words::{self, Mistake};
use crate::model::{Id, MAX_PROCESSES, Pid, Profile, Roster, Shape, Topology, Wiring};

pub fn roster(processes: &Value) -> Result<Roster, Mistake> {
    let count = match processes {
        Value::Array(ids) => ids.len(),
        Value::Integer(count) => usize::try_from(*count).unwrap_or(0),
        _ => return Err(values::expected("a count or a list of ids", processes, "write 3, or [0, 1, 2]")),
    };
    if !(1..=MAX_PROCESSES).contains(&count) {
        let cause = format!("a run has from 1 to {MAX_PROCESSES} processes");
        return Err(Mistake::new(
            cause,
            if count == 0 { "give it at least one" } else { "that is the limit, so use fewer" },
        ));
    }
    let Value::Array(ids) = processes else { return Ok(Roster::numbered(count)) };
    let ids: Vec<Id> = ids.iter().map(id).try_collect()?;
    match ids.iter().duplicates().next() {
        Some(twice) => {
            Err(Mistake::new(format!("duplicate id: {twice} is listed twice"), "give each process its own id"))
        }
        None => Ok(Roster::new(&ids)),
    }
}

fn id(value: &Value) -> Result<Id, Mistake> {
    match value.as_str().and_then(|text| Id::parse(text.trim())) {
        Some(id) if id.0 <= Id::MAX => Ok(id),
        _ => values::whole(value, 0..=Id::MAX.into()).map(|id| Id(id as u32)),
    }
}

/// Finds whom each `[process.…]` table is for, and gives the roster their names.
pub fn identify<'a>(
    tables: &'a BTreeMap<Text, ProcessFile>,
    roster: &mut Roster,
) -> Result<BTreeMap<Pid, &'a ProcessFile>, Flaw> {
    let (mut identified, nameless) = (BTreeMap::new(), roster.clone());
    for (key, table) in tables {
        let process = nameless.resolve(key.get_ref()).at(key)?;
        if identified.insert(process, table).is_some() {
            return Err(Flaw::new(key, format!("{process} is described twice"), "merge the two tables"));
        }
        if let Some(name) = &table.name {
            roster.set_name(process, free_name(name.get_ref(), roster).at(name)?);
        }
    }
    Ok(identified)
}

fn free_name(name: &str, roster: &Roster) -> Result<String, Mistake> {
    const KEYWORDS: [&str; 4] = ["", "as", "none", "reaching"];
    let name = words::clean_line(name);
    if Id::parse(&name).is_some() || KEYWORDS.iter().any(|keyword| words::same(keyword, &name)) {
        return Err(Mistake::new(format!("`{name}` would be misread in an action"), "choose a name such as \"Alice\""));
    }
    match roster.resolve(&name) {
        Ok(bearer) => Err(Mistake::new(format!("{bearer} is already called `{name}`"), "give each its own name")),
        Err(_) => Ok(name),
    }
}

pub fn topology(file: &TopologyFile, roster: &Roster, profile: &Profile, algorithm: &Text) -> Result<Topology, Flaw> {
    let wiring = profile.wiring;
    let natural = profile.usual_shape.unwrap_or(wiring.natural_shape());
    let shape = match &file.shape {
        Some(name) => values::named("shape", name)?,
        None if file.edges.is_some() && natural != Shape::Tree => Shape::Custom,
        None => natural,
    };
    let place = file.shape.as_ref().unwrap_or(algorithm);
    let mut topology = match &file.edges {
        Some(edges) => drawn(shape, edges, roster)?,
        None if shape == Shape::Custom => {
            return Err(Flaw::new(place, "a custom shape has no edges", "add `edges = [[1, 2], [2, 3]]`"));
        }
        None if shape == Shape::Random && !matches!(wiring, Wiring::Connected | Wiring::Any) => {
            let cause = format!("{} needs certain links, which a random shape may not have", algorithm.get_ref());
            return Err(Flaw::new(place, cause, format!("use `shape = \"{natural}\"`, which is its default")));
        }
        None => Topology::regular(shape, roster, if let Wiring::Hub(hub) = wiring { hub } else { roster.first() }),
    };
    // An algorithm for a ring skips along it past those that it thinks dead.
    topology.is_binding = shape != Shape::Complete && wiring != Wiring::Ring;
    let Some((a, b)) = topology.gap(wiring, roster) else { return Ok(topology) };
    let need = if wiring == Wiring::Connected { "path" } else { "link" };
    let cause = format!("{} needs a {need} between {a} and {b}, and this {shape} shape has none", algorithm.get_ref());
    let mistake = Mistake::new(cause, format!("use `shape = \"{natural}\"`, which is its default"));
    Err(Flaw { span: file.edges.as_ref().map_or(place.span(), Spanned::span), mistake })
}

fn drawn(shape: Shape, list: &Spanned<Vec<Any>>, roster: &Roster) -> Result<Topology, Flaw> {
    if !matches!(shape, Shape::Tree | Shape::Custom) {
        return Err(Flaw::new(
            list,
            format!("a {shape} shape has its own edges"),
            "use `shape = \"tree\"` or \"custom\"",
        ));
    }
    let (mut edges, mut weights) = (Vec::new(), BTreeMap::new());
    // By slot, a label that those joined so far have in common.
    let mut parts: Vec<usize> = (0..roster.len()).collect();
    for edge in list.get_ref() {
        let ((a, b), weight) = weighted(edge.get_ref(), roster).at(edge)?;
        if weights.insert((a.min(b), a.max(b)), weight).is_some_and(|earlier| earlier != weight) {
            return Err(Flaw::new(edge, format!("{a} and {b} are joined twice, with two weights"), "keep one edge"));
        }
        let (part, joined) = (parts[a.slot()], parts[b.slot()]);
        if a == b {
            return Err(Flaw::new(edge, format!("this edge joins {a} to itself"), "remove it"));
        }
        if shape == Shape::Tree && part == joined {
            let cause = format!("a tree has no cycle, but {a} and {b} are already joined");
            return Err(Flaw::new(edge, cause, "remove this edge, or use `shape = \"custom\"`"));
        }
        parts.iter_mut().filter(|label| **label == joined).for_each(|label| *label = part);
        edges.push((a, b));
    }
    match roster.iter().find(|process| shape == Shape::Tree && parts[process.slot()] != parts[0]) {
        Some(apart) => {
            Err(Flaw::new(list, format!("this tree does not join {apart} to {}", roster.first()), "add an edge"))
        }
        None => {
            let mut topology = Topology::with_edges(shape, roster, &edges);
            let given = weights.into_iter().filter_map(|(ends, weight)| Some((ends, weight?)));
            given.for_each(|((a, b), weight)| topology.set_weight(a, b, weight));
            Ok(topology)
        }
    }
}

fn weighted(edge: &Value, roster: &Roster) -> Result<((Pid, Pid), Option<u64>), Mistake> {
    match edge.as_array().map(Vec::as_slice) {
        Some([ends @ .., weight]) if ends.len() == 2 => {
            Ok((values::pair(&ends.to_vec().into(), roster)?, Some(values::whole(weight, 0..=MAX_TICKS)?)))
        }
        _ => Ok((values::pair(edge, roster)?, None)),
    }
}
