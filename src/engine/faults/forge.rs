//! A message that a traitor makes up.

use itertools::Itertools;
use serde_json::{Map, Value};

use super::corrupt::{is_modest, readings};
use crate::engine::semantics::health::HealthChange;
use crate::engine::semantics::step::{self, Move, World};
use crate::engine::{Author, Engine, Strategy};
use crate::model::machine::Body;
use crate::model::words::{self, Mistake};
use crate::model::{Fact, Pid, PidSet};

/// Each typed value has a few readings, and this many of their combinations are tried.
const MOST_READINGS: usize = 256;
const MOST_KIND_CHARS: usize = 64;

pub fn forge(
    engine: &mut Engine,
    (from, to): (Pid, Pid),
    kind: &str,
    fields: &[(String, String)],
) -> Result<(), Mistake> {
    let body = body(engine, kind, fields)?;
    let (strategy, label, before) = (engine.health.strategy(from), engine.machines.label(body), engine.network.len());
    step::step(engine, Move::Local(from, PidSet::default()));
    if let Some(call) = engine.trace.last_call() {
        call.reason.rules = [].into();
        call.reason.sentence = format!("makes up {label} for {to}").into();
    }
    // Its strategy is for what its algorithm sends.
    engine.change_health(HealthChange::Betray(from, Strategy::Manual));
    engine.observe(Fact::Forged { from, message: engine.machines.contents(body) });
    step::send(engine, from, to, body);
    strategy.into_iter().for_each(|strategy| engine.change_health(HealthChange::Betray(from, strategy)));
    if engine.network.len() > before {
        let message = engine.network.newest(from, to);
        engine.log(|engine| engine.fault_on(message, "is forged".to_string(), Some(message)));
    }
    engine.observe(Fact::Disturbed);
    Ok(())
}

fn body(engine: &mut Engine, kind: &str, fields: &[(String, String)]) -> Result<Body, Mistake> {
    let messages = engine.setup.spec.messages;
    let (kind, remedy) = match engine.setup.author {
        Author::Jeton => {
            let known = words::pick("kind of message", kind, messages, |message| message.kind)?;
            let form: String = known.fields.iter().map(|field| format!(" {field}=…")).collect();
            (known.kind.to_string(), format!("write `{}{form}`, with values like those of a true one", known.kind))
        }
        Author::User => {
            let known = engine.machines.kinds().iter().skip(1).find(|known| words::same(known, kind));
            (known.map_or(words::shorten(kind, MOST_KIND_CHARS), String::clone), "use smaller numbers".to_string())
        }
    };
    let values =
        fields.iter().map(|(_, text)| readings(text).filter(is_modest).collect_vec()).multi_cartesian_product();
    let message = |values: Vec<Value>| {
        let fields = fields.iter().map(|(name, _)| name.clone()).zip(values);
        fields.chain([("kind".to_string(), kind.as_str().into())]).collect::<Map<_, _>>()
    };
    let body = values.take(MOST_READINGS).find_map(|values| engine.machines.forge(message(values)));
    body.ok_or_else(|| Mistake::new(format!("these fields do not make a {kind}"), remedy))
}
