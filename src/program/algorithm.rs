//! A program as an [`Algorithm`].

use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::protocol::message::Message;
use super::protocol::plain::parsed;
use super::protocol::reply::{Fault, Reply};
use super::protocol::request;
use super::{Context, Runner};
use crate::model::words::{self, Mistake};
use crate::model::{
    Algorithm, Event, Id, Invocation, Node, Output, Pid, ProblemSpec, Spec, Surroundings, Timer, Variable, View,
};

const MOST_VARIABLES: usize = 64;

/// A runner placed in one lesson. Clones share its child.
#[derive(Clone)]
pub struct Program {
    runner: Runner,
    place: Arc<Place>,
}

struct Place {
    spec: &'static Spec,
    prefixes: Vec<String>,
}

/// Both parts are JSON in canonical form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    volatile: Arc<str>,
    stored: Arc<str>,
}

impl Program {
    pub fn new(runner: Runner, context: &Context) -> Program {
        Program { runner, place: Arc::new(Place { spec: context.spec, prefixes: context.prefixes() }) }
    }

    fn request(&self, state: &State, event: &Event<Invocation, Message>, node: &Node<Message>) -> String {
        let suspects = node.roster().by_id().iter().filter(|&other| node.suspects(other));
        let suspects = suspects.map(|suspect| suspect.id().0).join(",");
        let (prefix, event) = (&self.place.prefixes[node.me.slot()], request::event(event));
        let State { volatile, stored } = state;
        format!("{prefix},\"suspects\":[{suspects}],\"stored\":{stored},\"state\":{volatile},\"event\":{event}}}\n")
    }

    /// A reply takes effect whole or not at all.
    fn apply(&self, reply: &Reply, state: &mut State, node: &mut Node<Message>) -> Result<(), Mistake> {
        let recipients = reply.sends.iter().map(|(to, message)| recipient(*to, message, node.around()));
        let recipients: Vec<Pid> = recipients.try_collect()?;
        reply.outputs.iter().try_for_each(|output| check_output(output, self.place.spec.problem))?;
        node.remark(|| narration(reply, state));
        state.volatile = reply.state.clone();
        if let Some(store) = &reply.store {
            state.stored = store.clone();
        }
        reply.outputs.iter().for_each(|output| node.output(output.kind, output.value.clone()));
        recipients.into_iter().zip(&reply.sends).for_each(|(to, (_, message))| node.send(to, message.clone()));
        for &(name, after) in &reply.timers {
            let declared = self.place.spec.timers.iter().find(|timer| timer.name == name);
            let timer = declared.copied().unwrap_or(Timer::time_out(name));
            match after {
                Some(after) => node.set_timer(timer, after),
                None => node.cancel_timer(timer),
            }
        }
        Ok(())
    }
}

impl Algorithm for Program {
    type Input = Invocation;
    type State = State;
    type Message = Message;

    fn initial(&self, _: Surroundings) -> State {
        State { volatile: "null".into(), stored: "null".into() }
    }

    fn stored(&self, before: &State, around: Surroundings) -> State {
        State { stored: before.stored.clone(), ..self.initial(around) }
    }

    fn handle(&self, state: &mut State, event: Event<Invocation, Message>, node: &mut Node<Message>) {
        let reply = self.runner.ask(&self.request(state, &event, node)).map_err(Arc::unwrap_or_clone);
        let mistake = match reply.and_then(|reply| Ok(self.apply(&reply, state, node)?)) {
            Ok(()) => return,
            Err(Fault::Impure(mistake)) => mistake,
            Err(Fault::Failed(mistake) | Fault::OutOfTime(mistake)) => {
                mistake.met_as(&format!("{} {}", node.me, request::in_words(&event)))
            }
        };
        if event != Event::Init {
            node.remark(|| "cannot handle it".to_string());
        }
        node.fail(Arc::new(mistake));
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let mut fields = variables(&state.volatile);
        fields
            .extend(Some(parsed(&state.stored)).filter(|store| !store.is_null()).map(|store| ("stored".into(), store)));
        let named =
            fields.into_iter().filter_map(|(name, value)| Some((self.runner.variable(&name)?, Variable::Json(value))));
        View { variables: named.collect(), ..View::default() }
    }

    fn label(&self, message: &Message) -> String {
        message.label()
    }
}

fn variables(state: &str) -> Vec<(String, Value)> {
    match parsed(state) {
        Value::Null => Vec::new(),
        Value::Object(fields) => fields.into_iter().take(MOST_VARIABLES).collect(),
        whole => vec![("value".to_string(), whole)],
    }
}

/// The program's own words first, then what it did. A start-up that only sets variables says nothing.
fn narration(reply: &Reply, before: &State) -> String {
    const MOST_CHARS: usize = 160;
    let kinds = reply.sends.chunk_by(|a, b| a.1.kind == b.1.kind);
    let sends = kinds.map(|sends| {
        format!("sends {} to {}", sends[0].1.kind, words::list(sends.iter().map(|(to, _)| format!("p{}", to.0))))
    });
    let outputs = reply.outputs.iter().map(Output::in_log);
    let timers = reply.timers.iter().filter_map(|(name, after)| Some(format!("sets timer {name} to {}", (*after)?)));
    let old = variables(&before.volatile);
    let changed = variables(&reply.state).into_iter().filter(|variable| !old.is_empty() && !old.contains(variable));
    let changes = changed.map(|(name, value)| format!("{name}={value}")).join(" ");
    let effects = outputs.chain(sends).chain(timers).chain([changes]).filter(|effect| !effect.is_empty()).join("; ");
    let effects = words::clean_line(&words::shorten(&effects, MOST_CHARS));
    [&reply.remark, &effects].into_iter().filter(|part| !part.is_empty()).join("  ·  ")
}

fn recipient(to: Id, message: &Message, around: Surroundings) -> Result<Pid, Mistake> {
    let fault = match around.roster.find(to) {
        Some(process) if around.topology.linked(around.me, process) => return Ok(process),
        Some(_) => "is not a neighbour",
        None => "does not exist",
    };
    let neighbours = words::processes(around.topology.neighbours(around.me).iter());
    Err(Mistake::new(
        format!("the program sent {} to p{}, which {fault}", message.kind, to.0),
        format!("{} can send only to itself and to {neighbours}", around.me),
    ))
}

fn check_output(output: &Output, problem: &ProblemSpec) -> Result<(), Mistake> {
    let (name, suits) = (output.kind.name, problem.outputs.contains(&output.kind));
    let cause = || format!("the output `{name}` has no meaning in this lesson, whose problem is {problem}");
    suits.then_some(()).ok_or_else(|| Mistake::new(cause(), "check that the program was written for this lesson"))
}
