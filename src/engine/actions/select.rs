//! Finds the message in flight that an action names.

use itertools::Itertools;

use crate::engine::faults::corrupt::readings;
use crate::engine::{Engine, Envelope, MessageKey, Selector};
use crate::model::words::{self, Mistake};

impl Selector {
    pub fn find(&self, engine: &Engine) -> Result<MessageKey, Mistake> {
        let found = match self {
            Selector::Number(number) => engine.network.numbered(*number),
            Selector::Oldest { from, to, kind, fields } => {
                let matches = |message: &&Envelope| {
                    kind.as_ref().is_none_or(|kind| words::same(kind, engine.kind(message)))
                        && fields.iter().all(|(name, text)| has_field(engine, message, name, text))
                };
                engine.network.channel(*from, *to).iter().find(matches).map(|message| message.key)
            }
        };
        found.ok_or_else(|| self.not_in_flight(engine))
    }

    fn not_in_flight(&self, engine: &Engine) -> Mistake {
        const MOST_LISTED: usize = 6;
        let listed = engine.in_flight().take(MOST_LISTED).map(|message| {
            let logged = engine.logged(message);
            format!("m{} ({}->{} {})", logged.number, logged.from, logged.to, logged.label)
        });
        let more = (engine.network.len() > MOST_LISTED).then(|| format!("{} more", engine.network.len() - MOST_LISTED));
        let remedy = match words::list(listed.chain(more)) {
            nothing if nothing.is_empty() => "nothing is in flight, so have a process send first".to_string(),
            listed => format!("choose from {listed}"),
        };
        Mistake::new(format!("no message `{self}` is in flight at t={}", engine.now), remedy)
    }
}

fn has_field(engine: &Engine, message: &Envelope, name: &str, text: &str) -> bool {
    let mut fields = engine.fields(message).into_iter();
    fields.any(|(field, value)| words::same(&field, name) && readings(text).contains(&value))
}
