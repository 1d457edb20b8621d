//! Le Lann (1977): a token circles a ring, and only its holder may enter.

mod acknowledge;
mod monitor;
mod relay;
mod remedies;

use std::sync::Arc;

use super::Mode;
use crate::model::machine::Code;
use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::mutex::{self, Event, Input, MutualExclusion};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    mode: Mode,
}

/// Gives the successor. A remedy may give another process, or `None` to hold the token back.
type Route<'a> = &'a mut dyn FnMut(&mut Node<Message>) -> Option<Pid>;

messages! {
    Token,
    // Sent only by the `remedies`.
    Ack, Probe { by: Id, even: bool, marked: bool }, Election { candidate: Id }, Alive,
}

const LAUNCH: Rule = Rule::new("At the start", "the holder sends TOKEN to its successor.");
fn on_start(route: Route, node: &mut Node<Message>) {
    pass(route, node, LAUNCH, |next| format!("has the token, and passes it to {next}"));
}

const ASK: Rule = Rule::new("To enter", "send nothing: wait for the token.");
fn on_request_entry(state: &mut State, node: &mut Node<Message>) {
    state.mode = Mode::Wanting;
    node.because(ASK, || "waits for the token to come round".into());
}

const ENTER: Rule = Rule::new("On TOKEN, if you want to enter", "keep it and enter.");
const PASS: Rule = Rule::new("On TOKEN otherwise", "send it to your successor.");
fn on_token(state: &mut State, route: Route, node: &mut Node<Message>) {
    match state.mode {
        Mode::Wanting => {
            state.mode = Mode::Inside;
            node.enter();
            node.because(ENTER, || "enters: it has the token".into());
        }
        Mode::Idle => pass(route, node, PASS, |next| format!("is idle, so passes the token to {next}")),
        Mode::Inside => {
            pass(route, node, PASS, |next| format!("is inside already, so passes this second token to {next}"))
        }
    }
}

const LEAVE: Rule = Rule::new("To leave", "send TOKEN to your successor.");
fn on_exit(state: &mut State, route: Route, node: &mut Node<Message>) {
    state.mode = Mode::Idle;
    pass(route, node, LEAVE, |next| format!("leaves, and passes the token to {next}"));
}

fn pass(route: Route, node: &mut Node<Message>, rule: Rule, sentence: impl FnOnce(Pid) -> String) {
    if let Some(next) = route(node) {
        node.send(next, Message::Token);
        node.because(rule, || sentence(next));
    }
}

fn handle_along(config: &LeLann, route: Route, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
    match event {
        Event::Init if node.me == config.holder => on_start(route, node),
        Event::Input(Input::Request { .. }) => on_request_entry(state, node),
        Event::Input(Input::Release) => on_exit(state, route, node),
        Event::Message { message: Message::Token, .. } => on_token(state, route, node),
        _ => {}
    }
}

impl Algorithm for LeLann {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        handle_along(self, &mut |node| Some(node.next()), state, event, node)
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let awaits = Vec::from_iter((state.mode == Mode::Wanting).then(|| Wait::on_anyone(TOKEN)));
        View { has_token: state.mode == Mode::Inside, awaits, ..View::default() }
    }
}

options! {
    pub struct LeLann {
        /// who has the token at the start
        holder: Pid = Process { default: Pick::First },
        /// the token is acknowledged, and a silent successor is skipped
        acknowledge: bool = Flag { default: false },
        /// an elected monitor probes the ring, and replaces a lost token
        monitor: bool = Flag { default: false },
        /// with `monitor`: trust an unmarked probe, even if the token went by
        literal: bool = Flag { default: false },
    }
}

impl BuiltIn for LeLann {
    type Problem = MutualExclusion;
    const ID: &str = "le-lann";
    const NAME: &str = "Le Lann's token ring";
    const SUMMARY: &str = "A token circles a ring, and only its holder may enter.";
    const ASSUMES: &str = "A ring, with one token. Nothing fails.";
    const SOURCE: &str = "Le Lann, Distributed systems: towards a formal approach (1977)";
    const TIMERS: &[Timer] = &[acknowledge::TIMER, monitor::PERIOD, monitor::SILENCE, relay::TIMER];

    fn problem(&self) -> MutualExclusion {
        MutualExclusion::default()
    }

    fn check(&self, _: &Setting) -> Result<(), BadOption> {
        let why = Mistake::new("`literal` changes a rule of the monitor, and there is none", "add `monitor = true`");
        if self.literal && !self.monitor { Err(BadOption::Named("literal", why)) } else { Ok(()) }
    }

    fn code(self, setting: &Setting) -> Arc<dyn Code> {
        if self.acknowledge || self.monitor { Arc::new(remedies::Remedies::new(self, setting)) } else { Arc::new(self) }
    }

    fn profile(&self) -> Profile {
        let plain = Profile {
            wiring: Wiring::Ring,
            rules: vec![LAUNCH, ASK, ENTER, PASS, LEAVE],
            cost: "1 message per entry when all want it, without bound when few do",
            formula: Some(Formula::new(|n, load| match load {
                Load::Light => Fit::AtLeast.to("n/2", n / 2.0),
                Load::Heavy => Fit::Exactly.to("1", 1.0),
            })),
            unpromised: &[mutex::CAUSAL_ORDER],
            never_rests: true,
            ..Profile::default()
        };
        remedies::profile(self, plain)
    }
}
