//! Suzuki and Kasami (1985): the token moves only when asked for, and carries the queue.

use super::Mode;
use crate::model::*;
use crate::problems::mutex::{self, Event, Input, MutualExclusion};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    mode: Mode,
    /// RN: by slot, the highest request number that it has heard from each.
    rn: Vec<u64>,
    token: Option<Token>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Token {
    /// LN: by slot, the number of each process's last served request.
    ln: Vec<u64>,
    queue: Vec<Pid>,
}

messages! {
    Request { number: u64 },
    Token { ln: Vec<u64>, queue: Vec<Id> },
}

const ASK: Rule =
    Rule::new("To enter without the token", "add 1 to your own entry of RN, and send it in a REQUEST to all.");
const REENTER: Rule = Rule::new("To enter with the token", "just enter.");
fn on_request_entry(state: &mut State, node: &mut Node<Message>) {
    if state.token.is_some() {
        state.mode = Mode::Inside;
        node.enter();
        return node.because(REENTER, || "enters for free: it has the token".into());
    }
    state.mode = Mode::Wanting;
    state.rn[node.me.slot()] += 1;
    let number = state.rn[node.me.slot()];
    node.send_to_each(&node.others(), Message::Request { number });
    node.because(ASK, || format!("asks everyone, with request number {number}"));
}

const NOTE: Rule = Rule::new("On REQUEST m from j", "raise RN[j] to m.");
const SERVE: Rule = Rule::new("Then, as an idle holder", "send TOKEN to j if RN[j] > LN[j].");
fn on_request(state: &mut State, number: u64, from: Pid, node: &mut Node<Message>) {
    let heard = state.rn[from.slot()].max(number);
    state.rn[from.slot()] = heard;
    node.because(NOTE, || format!("now has RN[{from}] = {heard}"));
    let Some(token) = state.token.take_if(|_| state.mode == Mode::Idle) else { return };
    let served = token.ln[from.slot()];
    if heard > served {
        token.send(from, node);
        node.because(SERVE, || format!("is idle, so sends {from} the token"));
    } else {
        state.token = Some(token);
        node.because(SERVE, || format!("keeps the token: LN[{from}] is already {served}"));
    }
}

const ENTER: Rule = Rule::new("On TOKEN", "enter.");
fn on_token(state: &mut State, token: Token, node: &mut Node<Message>) {
    state.token = Some(token);
    match state.mode {
        Mode::Wanting => {
            state.mode = Mode::Inside;
            node.enter();
            node.because(ENTER, || "enters".into());
        }
        Mode::Inside => node.ignore("it is already inside"),
        // It asked before a crash, or the request was never its own.
        Mode::Idle => {
            node.remark(|| "has no request waiting, so acts as on leaving".into());
            on_exit(state, node);
        }
    }
}

const LEAVE: Rule = Rule::new(
    "To leave",
    "copy your entry of RN to LN. Add each j with RN[j] > LN[j] to the token's queue, if absent.",
);
const PASS: Rule =
    Rule::new("Then", "take the head off that queue and send it TOKEN, or keep it if the queue is empty.");
fn on_exit(state: &mut State, node: &mut Node<Message>) {
    state.mode = Mode::Idle;
    let Some(mut token) = state.token.take() else { return };
    let me = node.me;
    token.ln[me.slot()] = state.rn[me.slot()];
    let is_new = |other: &Pid| state.rn[other.slot()] > token.ln[other.slot()] && !token.queue.contains(other);
    let newcomers: PidSet = node.others().iter().filter(is_new).collect();
    token.queue.extend(newcomers.iter());
    node.because(LEAVE, || match newcomers.is_empty() {
        true => format!("sets LN[{me}] to {}", token.ln[me.slot()]),
        false => format!("sets LN[{me}] to {}, and queues {newcomers}", token.ln[me.slot()]),
    });
    if token.queue.is_empty() {
        state.token = Some(token);
        return node.because(PASS, || "keeps the token: it knows of no request".into());
    }
    let head = token.queue.remove(0);
    token.send(head, node);
    node.because(PASS, || format!("sends the token to {head}"));
}

impl Token {
    fn send(self, to: Pid, node: &mut Node<Message>) {
        node.send(to, Message::Token { ln: self.ln, queue: self.queue.into_iter().map(Pid::id).collect() });
    }

    /// A corrupted token may be of any length, and name anyone.
    fn received(mut ln: Vec<u64>, queue: &[Id], roster: &Roster) -> Token {
        ln.resize(roster.len(), 0);
        Token { ln, queue: queue.iter().filter_map(|&id| roster.find(id)).collect() }
    }
}

impl Algorithm for SuzukiKasami {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, around: Surroundings) -> State {
        State { rn: vec![0; around.roster.len()], ..State::default() }
    }

    /// The token outlives a crash and remembers the numbers served, so they must not restart.
    fn stored(&self, before: &State, _: Surroundings) -> State {
        State { rn: before.rn.clone(), ..State::default() }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Init if node.me == self.holder => state.token = Some(Token { ln: state.rn.clone(), queue: vec![] }),
            Event::Input(Input::Request { .. }) => on_request_entry(state, node),
            Event::Input(Input::Release) => on_exit(state, node),
            Event::Message { from, message } => match message {
                Message::Request { number } => on_request(state, number, from, node),
                Message::Token { ln, queue } => on_token(state, Token::received(ln, &queue, node.roster()), node),
            },
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let ln = state.token.as_ref().map(|token| Variable::Numbers(token.ln.clone()));
        View {
            has_token: state.token.is_some(),
            queue: Some(state.token.iter().flat_map(|token| &token.queue).copied().map(Queued::plain).collect()),
            awaits: Vec::from_iter((state.mode == Mode::Wanting).then(|| Wait::on_anyone(TOKEN))),
            variables: vec![("rn", Variable::Numbers(state.rn.clone())), ("ln", ln.into())],
            ..View::default()
        }
    }
}

options! {
    pub struct SuzukiKasami {
        /// who has the token at the start
        holder: Pid = Process { default: Pick::First },
    }
}

impl BuiltIn for SuzukiKasami {
    type Problem = MutualExclusion;
    const ID: &str = "suzuki-kasami";
    const NAME: &str = "Suzuki-Kasami";
    const SUMMARY: &str = "The token moves only when asked for, and carries the queue of those who wait.";
    const ASSUMES: &str = "All know each other, and there is one token. Nothing fails.";
    const SOURCE: &str = "Suzuki and Kasami, A distributed mutual exclusion algorithm (1985)";

    fn problem(&self) -> MutualExclusion {
        MutualExclusion::default()
    }

    fn profile(&self) -> Profile {
        Profile {
            rules: vec![ASK, REENTER, NOTE, SERVE, ENTER, LEAVE, PASS],
            cost: "n messages per entry, or 0 for the holder",
            formula: Some(Formula::new(|n, _| Fit::Exactly.to("n", n))),
            unpromised: &[mutex::CAUSAL_ORDER],
            ..Profile::default()
        }
    }
}
