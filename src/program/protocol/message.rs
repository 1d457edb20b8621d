//! A program's message.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::plain;
use crate::model::words;

/// What a body's own field `kind` is called beside the kind of its message.
const INNER_KIND: &str = "body.kind";

type Fields = Map<String, Value>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "Fields", from = "Fields")]
pub struct Message {
    pub kind: Arc<str>,
    /// A JSON object in canonical form.
    pub body: Arc<str>,
}

impl AsRef<str> for Message {
    fn as_ref(&self) -> &str {
        &self.kind
    }
}

impl From<Message> for Fields {
    fn from(message: Message) -> Fields {
        let mut fields: Fields = serde_json::from_str(&message.body).unwrap_or_default();
        let inner = fields.insert("kind".into(), message.as_ref().into());
        fields.extend(inner.map(|inner| (INNER_KIND.to_string(), inner)));
        fields
    }
}

impl From<Fields> for Message {
    fn from(mut fields: Fields) -> Message {
        let kind = fields.remove("kind").unwrap_or_default();
        let inner = fields.remove(INNER_KIND);
        fields.extend(inner.map(|inner| ("kind".to_string(), inner)));
        Message { kind: kind.as_str().unwrap_or_default().into(), body: canonical(fields.into()) }
    }
}

impl Message {
    /// The kind and then the fields, as in "REQUEST stamp=8".
    pub fn label(&self) -> String {
        const MOST_CHARS: usize = 60;
        let body = plain::fields(&serde_json::from_str(&self.body).unwrap_or_default());
        let mut label = self.kind.to_string();
        for (name, value) in body {
            label += &format!(" {name}={}", words::readable(&value));
        }
        words::shorten(&words::clean_line(&label), MOST_CHARS)
    }
}

/// Equal values give equal text, whatever the order of their keys.
pub fn canonical(mut value: Value) -> Arc<str> {
    value.sort_all_objects();
    serde_json::to_string(&value).unwrap_or_default().into()
}
