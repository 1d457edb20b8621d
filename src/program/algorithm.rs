//! A program as an [`Algorithm`].

use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::protocol::about::About;
use super::protocol::message::Message;
use super::protocol::plain::parsed;
use super::protocol::reply::{Fault, Reply};
use super::protocol::request;
use super::protocol::show::{ShowReader, Shown};
use super::{Context, Runner};
use crate::model::words::{self, Mistake};
use crate::model::{
    Algorithm, Datum, Event, Id, Invocation, Node, Output, Pid, Rule, Spec, Surroundings, Timer, Variable, View,
};

/// In one event.
const MOST_CHOICES: usize = 256;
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
    about: About,
}

/// Each part is JSON in canonical form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    volatile: Arc<str>,
    stored: Arc<str>,
    shown: Option<Arc<str>>,
}

impl State {
    fn blank() -> State {
        State { volatile: "null".into(), stored: "null".into(), shown: None }
    }

    /// `prefix` lacks its closing brace. `suspects` and `choices` are the items of JSON lists.
    fn request(&self, prefix: &str, suspects: &str, choices: &str, event: &str) -> String {
        let State { volatile, stored, .. } = self;
        let choices = if choices.is_empty() { String::new() } else { format!(",\"choices\":[{choices}]") };
        format!(
            "{prefix},\"suspects\":[{suspects}],\"stored\":{stored},\"state\":{volatile}{choices},\"event\":{event}}}\n"
        )
    }
}

impl Program {
    /// Starts the first process, to hear what the program says of itself. If that fails, so will the run.
    pub fn new(runner: Runner, context: &Context) -> Program {
        let prefixes = context.prefixes();
        let first = runner.ask(&State::blank().request(&prefixes[0], "", "", &request::event(&Event::Init)));
        let about = first.ok().and_then(|reply| reply.about.as_deref().cloned()).unwrap_or_default();
        Program { runner, place: Arc::new(Place { spec: context.spec, prefixes, about }) }
    }

    pub fn about(&self) -> &About {
        &self.place.about
    }

    /// Asks again for as long as the program needs one more choice.
    fn reply(&self, state: &State, event: &str, node: &mut Node<Message>) -> Result<Arc<Reply>, Fault> {
        let suspects = node.roster().by_id().iter().filter(|&other| node.suspects(other));
        let (suspects, mut choices) = (suspects.map(|suspect| suspect.id().0).join(","), Vec::new());
        let fixed = &self.place.prefixes[node.me.slot()];
        let timed = node.around().time.map(|time| format!("{fixed},\"time\":{}", Datum::number(time).to_json()));
        while choices.len() <= MOST_CHOICES {
            let request = state.request(timed.as_ref().unwrap_or(fixed), &suspects, &choices.iter().join(","), event);
            let reply = self.runner.ask(&request).map_err(Arc::unwrap_or_clone)?;
            let Some(count) = reply.choose else { return Ok(reply) };
            choices.push(node.choose(count));
        }
        let cause = format!("the program makes more than {MOST_CHOICES} choices in one event");
        Err(Mistake::new(cause, "do not choose again until the result suits: choose among those that suit").into())
    }

    /// A reply takes effect whole or not at all.
    fn apply(&self, reply: &Reply, is_round: bool, state: &mut State, node: &mut Node<Message>) -> Result<(), Mistake> {
        let (lines, around, problem) = (&reply.lines, node.around(), self.place.spec.problem);
        let recipients =
            reply.sends.iter().enumerate().map(|(place, (to, message))| {
                lines.locate(format_args!("send.{place}"), recipient(*to, message, around))
            });
        let recipients: Vec<Pid> = recipients.try_collect()?;
        let outputs = reply.outputs.iter().map(|one| lines.locate(format_args!("{}", one.part), one.outputs(problem)));
        let outputs: Vec<Output> = outputs.flatten_ok().try_collect()?;
        let rules: Vec<Rule> = reply.rules.iter().map(|&place| self.rule(place)).try_collect()?;
        let holds = self.shown(reply.show.as_deref(), Some(reply), around)?.holds.filter(|_| is_round);
        node.explain(&rules, || narration(reply, &outputs, state));
        holds.into_iter().for_each(|held| node.holds(|| held));
        (state.volatile, state.shown) = (reply.state.clone(), reply.show.clone());
        if let Some(store) = &reply.store {
            state.stored = store.clone();
        }
        outputs.into_iter().for_each(|output| node.output(output.kind, output.value));
        recipients.into_iter().zip(&reply.sends).for_each(|(to, (_, message))| node.send(to, message.clone()));
        for &(name, after) in &reply.timers {
            let declared = self.place.spec.timers.iter().chain(&self.about().timers).find(|timer| timer.name == name);
            let timer = declared.copied().unwrap_or(Timer::time_out(name));
            match after {
                Some(after) => node.set_timer(timer, after),
                None => node.cancel_timer(timer),
            }
        }
        Ok(())
    }

    fn rule(&self, place: usize) -> Result<Rule, Mistake> {
        let unknown = || Mistake::new(format!("there is no rule {place}"), "list it under `about`, and count from 0");
        self.about().rules.get(place).copied().ok_or_else(unknown)
    }

    fn shown(&self, show: Option<&str>, reply: Option<&Reply>, around: Surroundings) -> Result<Shown, Mistake> {
        let reader = ShowReader { roster: around.roster, name: &|name| self.runner.variable(name) };
        reader.read(show, reply.map(|reply| &reply.lines))
    }
}

/// Holds the place of a program that has not been started.
#[derive(Clone)]
pub struct NoProgram;

impl NoProgram {
    pub fn mistake() -> Mistake {
        Mistake::new(
            "this lesson has a problem, and no program to solve it",
            "add `program = \"mine.py\"`, or give --program",
        )
    }
}

impl Algorithm for NoProgram {
    type Input = Invocation;
    type State = ();
    type Message = Message;

    fn handle(&self, _: &mut (), _: Event<Invocation, Message>, node: &mut Node<Message>) {
        node.fail(Arc::new(NoProgram::mistake()));
    }

    fn view(&self, _: &(), _: Surroundings) -> View {
        View::default()
    }
}

impl Algorithm for Program {
    type Input = Invocation;
    type State = State;
    type Message = Message;

    fn initial(&self, _: Surroundings) -> State {
        State::blank()
    }

    fn stored(&self, before: &State, around: Surroundings) -> State {
        State { stored: before.stored.clone(), ..self.initial(around) }
    }

    fn handle(&self, state: &mut State, event: Event<Invocation, Message>, node: &mut Node<Message>) {
        let (reply, is_round) = (self.reply(state, &request::event(&event), node), matches!(event, Event::Round(_)));
        let mistake = match reply.and_then(|reply| Ok(self.apply(&reply, is_round, state, node)?)) {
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

    fn view(&self, state: &State, around: Surroundings) -> View {
        let mut fields = variables(&state.volatile);
        fields
            .extend(Some(parsed(&state.stored)).filter(|store| !store.is_null()).map(|store| ("stored".into(), store)));
        let named =
            fields.into_iter().filter_map(|(name, value)| Some((self.runner.variable(&name)?, Variable::Json(value))));
        View { variables: named.collect(), ..self.shown(state.shown.as_deref(), None, around).unwrap_or_default().view }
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

/// The program's own words first, then what it did, unless it names a rule too. A start-up that only sets variables says nothing.
fn narration(reply: &Reply, outputs: &[Output], before: &State) -> String {
    const MOST_CHARS: usize = 160;
    if !reply.rules.is_empty() && !reply.remark.is_empty() {
        return reply.remark.clone();
    }
    let kinds = reply.sends.chunk_by(|a, b| a.1.kind == b.1.kind);
    let sends = kinds.map(|sends| {
        format!("sends {} to {}", sends[0].1.kind, words::list(sends.iter().map(|(to, _)| format!("p{}", to.0))))
    });
    let outputs = outputs.iter().map(Output::in_log);
    let timers = reply.timers.iter().filter_map(|(name, after)| Some(format!("sets timer {name} to {}", (*after)?)));
    let old = variables(&before.volatile);
    let changed = variables(&reply.state).into_iter().filter(|variable| !old.is_empty() && !old.contains(variable));
    let changes = changed.map(|(name, value)| format!("{name}={}", words::readable(&value))).join(" ");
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
