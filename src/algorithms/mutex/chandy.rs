//! Chandy (1982): the token moves only when asked for, and remembers whom it has served.

use std::collections::VecDeque;

use super::Mode;
use crate::model::*;
use crate::problems::mutex::{self, Event, Input, MutualExclusion};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    mode: Mode,
    /// The number of its latest request.
    number: u64,
    token: Option<Served>,
    queue: VecDeque<(u64, Pid)>,
}

/// The vector f: by slot, the number of each process's last served request.
type Served = Vec<u64>;

messages! {
    /// It names its `origin` only when another relays it.
    Request { number: u64, #[serde(skip_serializing_if = "Option::is_none")] origin: Option<Id> },
    /// It names its `target` only when another is to relay it.
    Token { f: Served, #[serde(skip_serializing_if = "Option::is_none")] target: Option<Id> },
}

const ASK: Rule = Rule::new("To enter without the token", "send REQUEST with your next number m to all.");
const REENTER: Rule = Rule::new("To enter with the token", "just enter.");
fn on_request_entry(state: &mut State, node: &mut Node<Message>) {
    state.number += 1;
    if let Some(f) = state.token.take() {
        enter_with(f, state, node);
        return node.because(REENTER, || "enters for free: it has the token".into());
    }
    state.mode = Mode::Wanting;
    node.send_to_each(&downstream(node.me, node), Message::Request { number: state.number, origin: None });
    node.because(ASK, || format!("asks everyone, with request number {}", state.number));
}

const QUEUE: Rule = Rule::new("On REQUEST m from j, unless an idle holder", "queue (j, m).");
const SERVE: Rule =
    Rule::new("On REQUEST m from j, as an idle holder", "send TOKEN if m > f[j]; otherwise discard it.");
const SERVE_LITERALLY: Rule = Rule::new("On REQUEST m from j, as an idle holder", "send TOKEN.");
fn on_request(config: &Chandy, state: &mut State, number: u64, from: Pid, node: &mut Node<Message>) {
    let Some(f) = state.token.take_if(|_| state.mode == Mode::Idle) else {
        state.queue.push_back((number, from));
        let why = if state.token.is_some() { "it is inside" } else { "it does not have the token" };
        return node.because(QUEUE, || format!("queues it: {why}"));
    };
    let served = f[from.slot()];
    if number > served {
        node.because(serve_rule(config), || format!("is idle, so sends {from} the token"));
    } else if config.literal {
        node.because(SERVE_LITERALLY, || format!("sends {from} the token, though f[{from}] is already {served}"));
    } else {
        state.token = Some(f);
        return node.because(SERVE, || format!("discards it as stale: f[{from}] is already {served}"));
    }
    send_token(f, from, node);
}

const ENTER: Rule = Rule::new("On TOKEN", "set your own entry of f to your number, and enter.");
fn on_token(state: &mut State, f: Served, node: &mut Node<Message>) {
    enter_with(f, state, node);
    let me = node.me;
    node.because(ENTER, || format!("sets f[{me}] to {}, and enters", state.number));
}

const LEAVE: Rule =
    Rule::new("To leave", "discard queued requests with m <= f[j]; send TOKEN to the first other one, or keep it.");
fn on_exit(state: &mut State, node: &mut Node<Message>) {
    state.mode = Mode::Idle;
    let Some(f) = state.token.take() else { return };
    let queued = state.queue.len();
    state.queue.retain(|&(number, from)| number > f[from.slot()]);
    let stale = queued - state.queue.len();
    let leaves = || match stale {
        0 => "leaves".to_string(),
        _ => format!("leaves, discards {}", words::count(stale, "stale request")),
    };
    match state.queue.pop_front() {
        Some((_, next)) => {
            send_token(f, next, node);
            node.because(LEAVE, || format!("{}, and sends the token to {next}", leaves()));
        }
        None => {
            state.token = Some(f);
            node.because(LEAVE, || format!("{}, and keeps the token: it knows of no request", leaves()));
        }
    }
}

const RELAY: Rule = Rule::new("Where two processes have no link", "those on a shortest path relay their messages.");
fn relay_request(number: u64, origin: Pid, node: &mut Node<Message>) {
    let further = downstream(origin, node);
    node.send_to_each(&further, Message::Request { number, origin: Some(origin.id()) });
    if !further.is_empty() {
        node.because(RELAY, || format!("relays {origin}'s request to {further}"));
    }
}

/// Its children in the tree of shortest paths from `origin`, so that a request reaches each process once.
fn downstream(origin: Pid, node: &Node<Message>) -> PidSet {
    let Surroundings { me, roster, topology, .. } = node.around();
    if topology.neighbours(origin).len() + 1 == roster.len() {
        return if me == origin { node.others() } else { PidSet::default() };
    }
    let parents = topology.parents_toward(origin);
    topology.neighbours(me).iter().filter(|child| parents[child.slot()] == Some(me)).collect()
}

fn send_token(f: Served, target: Pid, node: &mut Node<Message>) {
    let Surroundings { me, topology, .. } = node.around();
    let relay = if topology.linked(me, target) { None } else { topology.parents_toward(target)[me.slot()] };
    node.send(relay.unwrap_or(target), Message::Token { f, target: relay.map(|_| target.id()) });
}

fn enter_with(mut f: Served, state: &mut State, node: &mut Node<Message>) {
    // A corrupted token may be of any length.
    f.resize(node.roster().len(), 0);
    f[node.me.slot()] = state.number;
    state.token = Some(f);
    state.mode = Mode::Inside;
    node.enter();
}

fn serve_rule(config: &Chandy) -> Rule {
    if config.literal { SERVE_LITERALLY } else { SERVE }
}

impl Algorithm for Chandy {
    type Input = Input;
    type State = State;
    type Message = Message;

    /// The token outlives a crash and remembers the numbers served, so they must not restart.
    fn stored(&self, before: &State, _: Surroundings) -> State {
        State { number: before.number, ..State::default() }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Init if node.me == self.holder => state.token = Some(vec![0; node.roster().len()]),
            Event::Input(Input::Request { .. }) => on_request_entry(state, node),
            Event::Input(Input::Release) => on_exit(state, node),
            Event::Message { from, message: Message::Request { number, origin } } => {
                let origin = origin.and_then(|id| node.find(id)).unwrap_or(from);
                relay_request(number, origin, node);
                on_request(self, state, number, origin, node)
            }
            Event::Message { message: Message::Token { f, target }, .. } => {
                match target.and_then(|id| node.find(id)).filter(|&target| target != node.me) {
                    Some(target) => {
                        send_token(f, target, node);
                        node.because(RELAY, || format!("relays the token toward {target}"));
                    }
                    None => on_token(state, f, node),
                }
            }
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        View {
            has_token: state.token.is_some(),
            queue: Some(state.queue.iter().copied().map(Queued::stamped).collect()),
            awaits: Vec::from_iter((state.mode == Mode::Wanting).then(|| Wait::on_anyone(TOKEN))),
            variables: vec![("number", state.number.into()), ("f", state.token.clone().map(Variable::Numbers).into())],
            ..View::default()
        }
    }

    fn label(&self, message: &Message) -> String {
        const MOST_CHARS: usize = 40;
        match message {
            Message::Request { number, origin: None } => format!("REQUEST {number}"),
            Message::Request { number, origin: Some(origin) } => format!("REQUEST {number} of {origin}"),
            Message::Token { f, target } => {
                let label = format!("TOKEN {}", words::shorten(&serde_json::json!(f).to_string(), MOST_CHARS));
                if let Some(target) = target { format!("{label} for {target}") } else { label }
            }
        }
    }
}

options! {
    pub struct Chandy {
        /// who has the token at the start
        holder: Pid = Process { default: Pick::First },
        /// an idle holder obeys any request, even a stale one
        literal: bool = Flag { default: false },
    }
}

impl BuiltIn for Chandy {
    type Problem = MutualExclusion;
    const ID: &str = "chandy";
    const NAME: &str = "Chandy";
    const SUMMARY: &str = "The token moves only when asked for, and counts whom it has served.";
    const ASSUMES: &str = "A connected network, with one token. Nothing fails.";
    const SOURCE: &str = "Chandy, A mutual exclusion algorithm for distributed systems (1982)";

    fn problem(&self) -> MutualExclusion {
        MutualExclusion::default()
    }

    fn profile(&self) -> Profile {
        Profile {
            wiring: Wiring::Connected,
            usual_shape: Some(Shape::Complete),
            rules: vec![ASK, REENTER, QUEUE, serve_rule(self), ENTER, LEAVE, RELAY],
            cost: "n messages per entry, or 0 for the holder",
            formula: Some(Formula::with_edges(|n, edges, _| {
                // Each relay of the token costs one more.
                if 2.0 * edges == n * (n - 1.0) { Fit::Exactly.to("n", n) } else { Fit::AtLeast.to("n", n) }
            })),
            unpromised: &[mutex::CAUSAL_ORDER],
            ..Profile::default()
        }
    }
}
