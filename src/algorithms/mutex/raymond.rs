//! Raymond (1989): the edges of a tree point toward the token, and turn as it moves.

use std::collections::VecDeque;

use crate::model::*;
use crate::problems::mutex::{self, Event, Input, MutualExclusion};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    token: Token,
    /// Itself, and the neighbours that have asked.
    queue: VecDeque<Pid>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Token {
    /// Somewhere beyond this neighbour, the parent.
    Toward(Pid),
    Free,
    InUse,
    /// The first holder, after a crash, has neither a parent nor the token.
    #[default]
    Unknown,
}

messages! {
    Request,
    Token,
}

const WANT: Rule = Rule::new("To enter", "queue yourself.");
fn on_request_entry(state: &mut State, node: &mut Node<Message>) {
    node.because(WANT, || "queues itself".into());
    enqueue(state, node.me, node);
}

const QUEUE: Rule = Rule::new("On REQUEST", "queue the neighbour that sent it.");
fn on_request(state: &mut State, from: Pid, node: &mut Node<Message>) {
    node.because(QUEUE, || format!("queues {from}"));
    enqueue(state, from, node);
}

const ASK: Rule = Rule::new("On queuing without the token", "send REQUEST to your parent, if the queue was empty.");
fn enqueue(state: &mut State, asker: Pid, node: &mut Node<Message>) {
    state.queue.push_back(asker);
    match state.token {
        Token::Free => on_token(state, node),
        Token::Toward(parent) if state.queue.len() == 1 => {
            node.send(parent, Message::Request);
            node.because(ASK, || format!("asks its parent, {parent}"));
        }
        Token::Toward(parent) => node.because(ASK, || format!("has already asked {parent}")),
        Token::InUse => node.because(QUEUE, || "keeps the token while it is inside".into()),
        Token::Unknown => node.because(ASK, || "has had neither the token nor a parent since its crash".into()),
    }
}

const ENTER: Rule = Rule::new("With the token free and yourself at the head", "enter.");
const PASS: Rule =
    Rule::new("With the token free and a neighbour at the head", "send it TOKEN, and make it your parent.");
const ASK_BACK: Rule = Rule::new("After sending TOKEN", "send REQUEST after it, if the queue is not empty.");
/// The token is here and nobody is using it: serves the head of the queue.
fn on_token(state: &mut State, node: &mut Node<Message>) {
    match state.queue.pop_front() {
        None => {
            state.token = Token::Free;
            node.because(LEAVE, || "keeps the token: its queue is empty".into());
        }
        Some(head) if head == node.me => {
            state.token = Token::InUse;
            node.enter();
            node.because(ENTER, || "enters: it has the token and heads its queue".into());
        }
        Some(head) => {
            state.token = Token::Toward(head);
            node.send(head, Message::Token);
            node.because(PASS, || format!("sends the token to {head}, now its parent"));
            if let Some(&waiting) = state.queue.front() {
                node.send(head, Message::Request);
                node.because(ASK_BACK, || format!("asks for it back: {waiting} still waits"));
            }
        }
    }
}

const LEAVE: Rule = Rule::new("To leave", "the token is free again.");
fn on_exit(state: &mut State, node: &mut Node<Message>) {
    node.because(LEAVE, || "leaves".into());
    on_token(state, node);
}

impl Algorithm for Raymond {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, around: Surroundings) -> State {
        let parent = around.topology.parents_toward(self.holder)[around.me.slot()];
        State { token: parent.map_or(Token::Unknown, Token::Toward), queue: VecDeque::new() }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Init if node.me == self.holder => state.token = Token::Free,
            Event::Input(Input::Request { .. }) => on_request_entry(state, node),
            Event::Input(Input::Release) => on_exit(state, node),
            Event::Message { from, message: Message::Request } => on_request(state, from, node),
            Event::Message { .. } if state.token == Token::InUse => node.ignore("it is inside, with a token already"),
            Event::Message { .. } => on_token(state, node),
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let parent = match state.token {
            Token::Toward(parent) => Some(parent),
            _ => None,
        };
        let has_token = matches!(state.token, Token::Free | Token::InUse);
        let is_waiting = !has_token && !state.queue.is_empty();
        View {
            has_token,
            queue: Some(state.queue.iter().copied().map(Queued::plain).collect()),
            points_to: parent,
            awaits: Vec::from_iter(is_waiting.then_some(Wait { kind: TOKEN, from: parent })),
            variables: vec![("parent", parent.into())],
            ..View::default()
        }
    }
}

options! {
    pub struct Raymond {
        /// who has the token at the start
        holder: Pid = Process { default: Pick::First },
    }
}

impl BuiltIn for Raymond {
    type Problem = MutualExclusion;
    const ID: &str = "raymond";
    const NAME: &str = "Raymond's tree";
    const SUMMARY: &str = "The edges of a tree point toward the token, and turn round as it moves.";
    const ASSUMES: &str = "A tree whose edges point to the one token. Nothing fails.";
    const SOURCE: &str = "Raymond, A tree-based algorithm for distributed mutual exclusion (1989)";

    fn problem(&self) -> MutualExclusion {
        MutualExclusion::default()
    }

    fn profile(&self) -> Profile {
        Profile {
            wiring: Wiring::Connected,
            root: Some(self.holder),
            rules: vec![WANT, QUEUE, ASK, ENTER, PASS, ASK_BACK, LEAVE],
            cost: "2 messages per edge that the token crosses: about 2 log2 n per entry on a balanced tree",
            formula: Some(Formula::new(|n, load| match load {
                Load::Light => Fit::About.to("2 log2 n", 2.0 * n.log2()),
                // The token tours the tree: each edge twice, with a request each time, for n entries.
                Load::Heavy => Fit::Exactly.to("4(n-1)/n", 4.0 * (n - 1.0) / n),
            })),
            unpromised: &[mutex::CAUSAL_ORDER],
            ..Profile::default()
        }
    }
}
