//! Reads a program's reply, and says what is wrong with it.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Map, Value};

use super::about::About;
use super::fields::{Lines, check_keys, given, id, list, object, text, wrong};
use super::message::{Message, canonical};
use super::names::{self, Names};
use super::output::Given;
use super::plain;
use crate::model::words::{self, Mistake};
use crate::model::{Id, Ticks};
use crate::program::Limits;

const MOST_TICKS: Ticks = 1_000_000_000;
const MOST_ITEMS: u64 = 1_000_000;
const FIELDS: [&str; 12] =
    ["state", "send", "timers", "output", "outputs", "store", "note", "rules", "show", "choose", "about", "lines"];
const MOST_REMARK_CHARS: usize = 400;
/// The `error` with which a kit says that it has run out of memory.
const OUT_OF_MEMORY: &str = "out of memory";

pub type Outcome = Result<Arc<Reply>, Arc<Fault>>;

/// Why a request has no reply.
#[derive(Clone, Debug)]
pub enum Fault {
    /// The program failed over this request.
    Failed(Mistake),
    /// The check for purity names the event that it asked about, which may be an earlier one.
    Impure(Mistake),
    /// Its slow replies have used up their time, so it was not asked.
    OutOfTime(Mistake),
}

impl From<Mistake> for Fault {
    fn from(mistake: Mistake) -> Fault {
        Fault::Failed(mistake)
    }
}

#[derive(Debug, Default)]
pub struct Reply {
    /// Among how many items it needs one more choice. If so, only `about` counts besides.
    pub choose: Option<usize>,
    pub about: Option<Box<About>>,
    pub state: Arc<str>,
    /// `None` keeps what was stored before.
    pub store: Option<Arc<str>>,
    pub sends: Vec<(Id, Message)>,
    /// `None` cancels the timer.
    pub timers: Vec<(&'static str, Option<Ticks>)>,
    pub outputs: Vec<Given>,
    /// Places in the rules of its `about`.
    pub rules: Vec<usize>,
    /// In canonical form, with no tags.
    pub show: Option<Arc<str>>,
    pub lines: Lines,
    /// Its note, and what it printed.
    pub remark: String,
    /// About how much memory it takes.
    pub bytes: usize,
}

/// What reading a reply needs besides the reply.
pub struct Reader {
    limits: Limits,
    names: Names,
}

impl Reader {
    pub fn new(limits: Limits) -> Reader {
        Reader { limits, names: Names::default() }
    }

    pub fn read(&mut self, line: &[u8], printed: &str) -> Result<Reply, Mistake> {
        let mut fields = match serde_json::from_slice(line) {
            Ok(Value::Object(fields)) => fields,
            Err(error) if line.starts_with(b"{\"") => return Err(not_json(line, &error)),
            _ => return Err(stray(line)),
        };
        if let Some(error) = given(&mut fields, "error") {
            return Err(if error == OUT_OF_MEMORY {
                self.limits.past_memory()
            } else {
                reported(&text(&error), printed)
            });
        }
        check_keys(&fields, "reply field", &FIELDS)?;
        let lines = Lines(object(given(&mut fields, "lines"), "lines")?);
        let about = given(&mut fields, "about").map(About::read).transpose();
        let about = lines.locate(format_args!("about"), about)?.map(Box::new);
        if let Some(items) = given(&mut fields, "choose") {
            return Ok(Reply { choose: Some(count(items)?), about, bytes: line.len(), ..Reply::default() });
        }
        let no_state = || Mistake::new("the reply has no `state`", "every reply needs one, even if it has not changed");
        let state = fields.get_mut("state").ok_or_else(no_state)?.take();
        let remark = remark(given(&mut fields, "note"), printed);
        let sends = list(given(&mut fields, "send"), "send")?.into_iter().enumerate();
        let show = given(&mut fields, "show").map(|show| object(Some(show), "show")).transpose()?;
        Ok(Reply {
            choose: None,
            about,
            state: self.bounded(state, "the state")?,
            store: given(&mut fields, "store").map(|store| self.bounded(store, "what is stored")).transpose()?,
            sends: sends
                .map(|(place, send)| lines.locate(format_args!("send.{place}"), self.send(send)))
                .try_collect()?,
            timers: self.timers(object(given(&mut fields, "timers"), "timers")?, &lines)?,
            outputs: self.outputs(&mut fields, &lines)?,
            rules: list(given(&mut fields, "rules"), "rules")?.into_iter().map(rule).try_collect()?,
            show: show.map(|show| self.bounded(plain::fields(&show).into(), "what is shown")).transpose()?,
            bytes: 2 * line.len() + remark.len(),
            remark,
            lines,
        })
    }

    fn outputs(&mut self, fields: &mut Map<String, Value>, lines: &Lines) -> Result<Vec<Given>, Mistake> {
        let mut outputs = Vec::new();
        for (name, value) in object(given(fields, "output"), "output")? {
            outputs.push((format!("output.{name}"), name, value, false));
        }
        for (place, output) in list(given(fields, "outputs"), "outputs")?.into_iter().enumerate() {
            let mut output = object(Some(output), "each item of outputs")?;
            let [name, value] = ["name", "value"].map(|key| given(&mut output, key).unwrap_or_default());
            outputs.push((format!("outputs.{place}"), name.as_str().unwrap_or_default().to_string(), value, true));
        }
        let read = |(part, name, value, is_single): (String, String, Value, bool)| {
            let name = lines.locate(format_args!("{part}"), self.name(&name, "an output's name"))?;
            Ok(Given { part, name, value, is_single })
        };
        outputs.into_iter().map(read).collect()
    }

    fn bounded(&self, value: Value, what: &str) -> Result<Arc<str>, Mistake> {
        let text = canonical(value);
        if text.len() > self.limits.state_bytes { Err(self.limits.past_state(what)) } else { Ok(text) }
    }

    fn send(&mut self, send: Value) -> Result<(Id, Message), Mistake> {
        let mut fields = object(Some(send), "each item of send")?;
        check_keys(&fields, "message field", &["to", "kind", "body"])?;
        let to = id(fields.get("to").unwrap_or(&Value::Null), "a message's recipient")?;
        let kind = match fields.get("kind").unwrap_or(&Value::Null) {
            Value::String(kind) => self.name(kind, "a message's kind")?.into(),
            other => return Err(wrong("a message's kind", other, "a text, such as \"OK\"")),
        };
        let body = self.bounded(object(given(&mut fields, "body"), "a message's body")?.into(), "a message")?;
        Ok((to, Message { kind, body }))
    }

    fn timers(
        &mut self,
        timers: Map<String, Value>,
        lines: &Lines,
    ) -> Result<Vec<(&'static str, Option<Ticks>)>, Mistake> {
        let mut timer = |name: &str, after: Value| {
            let is_time = |ticks: &f64| ticks.fract() == 0.0 && (0.0..=MOST_TICKS as f64).contains(ticks);
            let ticks = after.as_f64().filter(is_time).map(|ticks| ticks as Ticks);
            if ticks.is_none() && !after.is_null() {
                return Err(wrong("a timer's length", &after, &format!("a whole number from 0 to {MOST_TICKS}")));
            }
            Ok((self.name(name, "a timer's name")?, ticks))
        };
        timers
            .into_iter()
            .map(|(name, after)| lines.locate(format_args!("timers.{name}"), timer(&name, after)))
            .collect()
    }

    fn name(&mut self, name: &str, what: &str) -> Result<&'static str, Mistake> {
        if !(1..=names::MOST_CHARS).contains(&name.chars().count()) || words::clean_line(name) != name {
            return Err(wrong(what, &name.into(), &format!("a word of at most {} letters", names::MOST_CHARS)));
        }
        self.names.add(name).ok_or_else(|| {
            let cause = format!("the program has made up more than {} kinds of message and timers", Names::MOST);
            Mistake::new(cause, "use a few fixed names, and put numbers in a message's fields")
        })
    }
}

/// What a program says is wrong with it.
pub fn reported(error: &str, printed: &str) -> Mistake {
    let remedy = match last_printed(printed) {
        Some(last) => format!("correct the program. It last printed: {last}"),
        None => "correct the program, and run it again".to_string(),
    };
    Mistake::new(words::shorten(error, MOST_REMARK_CHARS), remedy)
}

/// The last line of what a program printed.
pub fn last_printed(printed: &str) -> Option<String> {
    printed.lines().rfind(|line| !line.trim().is_empty()).map(|line| words::shorten(line, 200))
}

fn remark(note: Option<Value>, printed: &str) -> String {
    let printed = printed.lines().filter(|line| !line.trim().is_empty()).join(" | ");
    let printed = (!printed.is_empty()).then(|| format!("prints: {printed}"));
    let parts = note.as_ref().map(text).into_iter().chain(printed);
    parts.map(|part| words::clean_line(&words::shorten(&part, MOST_REMARK_CHARS))).join("; ")
}

fn count(value: Value) -> Result<usize, Mistake> {
    let count = value.as_u64().filter(|count| (1..=MOST_ITEMS).contains(count));
    count.map(|count| count as usize).ok_or_else(|| wrong("`choose`", &value, &format!("from 1 to {MOST_ITEMS} items")))
}

fn rule(place: Value) -> Result<usize, Mistake> {
    place.as_u64().map(|place| place as usize).ok_or_else(|| wrong("a rule", &place, "its place in the list, from 0"))
}

fn excerpt(line: &[u8]) -> String {
    words::shorten(String::from_utf8_lossy(line).trim(), 60)
}

fn not_json(line: &[u8], error: &serde_json::Error) -> Mistake {
    Mistake::new(format!("the reply `{}` is not JSON: {error}", excerpt(line)), "write one JSON object, on one line")
}

fn stray(line: &[u8]) -> Mistake {
    Mistake::new(
        format!("the program wrote `{}` on its standard output, where a reply was due", excerpt(line)),
        "write only one JSON object there for each request, and print anything else to standard error",
    )
}
