//! A program's values as people read them, without the `$` tags by which the kits restore them.

use serde_json::{Map, Value};

/// What only a kit needs, to make a value again.
const DETAILS: [&str; 2] = ["$type", "$with"];
/// Stands for an object inside itself, and for what is past the limits.
const ELIDED: &str = "…";
/// References can make a short text stand for a huge or deep value.
const MOST_REPEATED: usize = 1 << 16;
const MOST_NESTED_REFERENCES: usize = 8;

pub fn parsed(json: &str) -> Value {
    untagged(&serde_json::from_str(json).unwrap_or_default())
}

pub fn untagged(value: &Value) -> Value {
    Walk::new().plain(value)
}

/// The fields of a message.
pub fn fields(body: &Map<String, Value>) -> Map<String, Value> {
    Walk::new().fields(body)
}

struct Walk<'a> {
    /// The objects that a `$ref` may name.
    shared: &'a [Value],
    /// Those that the walk is inside.
    open: Vec<&'a Value>,
    /// About how many more bytes references may add.
    allowance: usize,
}

impl<'a> Walk<'a> {
    fn new() -> Walk<'a> {
        Walk { shared: &[], open: Vec::new(), allowance: MOST_REPEATED }
    }

    fn plain(&mut self, value: &'a Value) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|item| self.plain(item)).collect(),
            Value::Object(fields) => match tagged(fields) {
                Some(("$dict", Value::Array(pairs))) => pairs.iter().filter_map(|pair| self.entry(pair)).collect(),
                Some(("$graph", root)) => self.graph(root, fields.get("$shared")),
                Some(("$ref", place)) if !self.shared.is_empty() => self.follow(place),
                Some((_, content)) => self.plain(content),
                None => self.fields(fields).into(),
            },
            other => other.clone(),
        }
    }

    fn fields(&mut self, fields: &'a Map<String, Value>) -> Map<String, Value> {
        let shown: Vec<_> = shown(fields).filter(|(_, value)| !self.is_code(value)).collect();
        shown.into_iter().map(|(name, value)| (name.to_string(), self.plain(value))).collect()
    }

    fn entry(&mut self, pair: &'a Value) -> Option<(String, Value)> {
        let [key, value] = pair.as_array()?.as_slice() else { return None };
        let key = self.plain(key);
        Some((key.as_str().map_or_else(|| key.to_string(), str::to_string), self.plain(value)))
    }

    fn graph(&mut self, root: &'a Value, shared: Option<&'a Value>) -> Value {
        let outer = std::mem::replace(&mut self.shared, shared.and_then(Value::as_array).map_or(&[], Vec::as_slice));
        let root = self.plain(root);
        self.shared = outer;
        root
    }

    fn target(&self, place: &Value) -> Option<&'a Value> {
        self.shared.get(usize::try_from(place.as_u64()?).ok()?)
    }

    fn follow(&mut self, place: &Value) -> Value {
        let has_room = self.allowance > 0 && self.open.len() < MOST_NESTED_REFERENCES;
        let is_new = |target: &&Value| !self.open.iter().any(|open| std::ptr::eq(*open, *target));
        let Some(target) = self.target(place).filter(is_new).filter(|_| has_room) else { return ELIDED.into() };
        self.allowance = self.allowance.saturating_sub(target.to_string().len());
        self.open.push(target);
        let value = self.plain(target);
        self.open.pop();
        value
    }

    /// A function, a logger, a lock or a table of such, which is kept but is not state.
    fn is_code(&self, value: &'a Value) -> bool {
        let resolved = |value: &'a Value| value.get("$ref").and_then(|place| self.target(place)).unwrap_or(value);
        let is_one = |value: &'a Value| resolved(value).get("$code").is_some();
        let value = resolved(value);
        match value.as_object().and_then(tagged).unwrap_or(("", value)) {
            ("$code", _) => true,
            (_, Value::Array(items)) if items.is_empty() => false,
            ("$dict", Value::Array(pairs)) => pairs.iter().all(|pair| is_one(&pair[1])),
            (_, Value::Array(items)) => items.iter().all(is_one),
            _ => false,
        }
    }
}

fn shown(fields: &Map<String, Value>) -> impl Iterator<Item = (&str, &Value)> {
    fields.iter().map(|(name, value)| (name.as_str(), value)).filter(|(name, _)| !DETAILS.contains(name))
}

fn tagged(fields: &Map<String, Value>) -> Option<(&str, &Value)> {
    shown(fields).next().filter(|(name, _)| name.starts_with('$'))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_shared_object_shows_wherever_it_occurs_but_not_inside_itself() {
        let state = json!({"$graph": {"mine": {"$ref": 0}, "queue": [{"$ref": 0}]},
            "$shared": [{"$type": "Request", "next": {"$ref": 0}, "stamp": 4}]});
        let request = json!({"next": ELIDED, "stamp": 4});
        assert_eq!(parsed(&state.to_string()), json!({"mine": request, "queue": [request]}));
    }

    #[test]
    fn references_cannot_blow_a_state_up() {
        let shared: Vec<Value> = (1..40).map(|next| vec![json!({"$ref": next}); 50].into()).collect();
        let state = json!({"$graph": {"$ref": 0}, "$shared": shared});
        assert!(parsed(&state.to_string()).to_string().len() < 2 * MOST_REPEATED);
    }
}
