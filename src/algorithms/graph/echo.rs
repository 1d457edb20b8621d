//! Chang's echo (1982): a wave spreads from the initiator, and comes back along the tree that it has made.

use super::{on_any_graph, onward};
use crate::model::*;
use crate::problems::graph::spanning_tree::SpanningTree;
use crate::problems::graph::{Event, Input};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    has_joined: bool,
    /// The initiator has none.
    parent: Option<Pid>,
    /// The neighbours that it has not heard from.
    awaited: PidSet,
}

messages! {
    Explore,
    Echo,
}

const START: Rule = Rule::new("To start", "send EXPLORE to every neighbour.");
fn on_start(state: &mut State, node: &mut Node<Message>) {
    node.because(START, || "starts the wave".into());
    spread(state, node);
}

const JOIN: Rule =
    Rule::new("On your first EXPLORE", "take its sender as parent; send EXPLORE to your other neighbours.");
fn on_first_explore(state: &mut State, from: Pid, node: &mut Node<Message>) {
    state.parent = Some(from);
    node.name_parent(from);
    node.because(JOIN, || format!("takes {from} as parent"));
    spread(state, node);
}

fn spread(state: &mut State, node: &mut Node<Message>) {
    state.has_joined = true;
    state.awaited = onward(state.parent, node);
    node.send_to_each(&state.awaited, Message::Explore);
    if !state.awaited.is_empty() {
        node.remark(|| format!("explores {}", state.awaited));
    }
    finish_if_all_heard(state, node);
}

const COUNT: Rule = Rule::new("On ECHO, or a later EXPLORE", "note that you have heard from that neighbour.");
fn on_answer(state: &mut State, from: Pid, node: &mut Node<Message>) {
    if !state.awaited.remove(from) {
        return node.ignore("it awaits nothing from the sender");
    }
    node.because(COUNT, || match state.awaited.is_empty() {
        true => "has heard from every neighbour".into(),
        false => format!("still awaits {}", state.awaited),
    });
    finish_if_all_heard(state, node);
}

const ECHO: Rule = Rule::new("When you have heard from every neighbour", "send ECHO to your parent.");
const DECIDE: Rule = Rule::new("When the initiator has heard from every neighbour", "it decides: all have joined.");
fn finish_if_all_heard(state: &State, node: &mut Node<Message>) {
    match state.parent {
        _ if !state.awaited.is_empty() => {}
        Some(parent) => {
            node.send(parent, Message::Echo);
            node.because(ECHO, || format!("echoes to {parent}"));
        }
        None => {
            node.decide_complete();
            node.because(DECIDE, || "decides".into());
        }
    }
}

impl Algorithm for Echo {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Start) if state.has_joined => node.ignore("the wave has already reached it"),
            Event::Input(Input::Start) => on_start(state, node),
            Event::Message { from, message: Message::Explore } if !state.has_joined => {
                on_first_explore(state, from, node)
            }
            Event::Message { from, .. } => on_answer(state, from, node),
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let role = match state.parent {
            None => state.has_joined.then_some("initiator"),
            Some(_) => state.awaited.is_empty().then_some("echoed"),
        };
        // Either kind would do, so the wait names neither.
        View { role, points_to: state.parent, awaits: Wait::on_each("a message", &state.awaited), ..View::default() }
    }
}

options! {
    pub struct Echo {}
}

impl BuiltIn for Echo {
    type Problem = SpanningTree;
    const ID: &str = "echo";
    const NAME: &str = "Echo";
    const SUMMARY: &str = "A wave spreads from one process, and comes back along the tree that it has made.";
    const ASSUMES: &str = "A connected network, and one initiator. Nothing fails.";
    const SOURCE: &str = "Chang, Echo algorithms: depth parallel operations on general graphs (1982)";

    fn problem(&self) -> SpanningTree {
        SpanningTree
    }

    fn profile(&self) -> Profile {
        Profile {
            rules: vec![START, JOIN, COUNT, ECHO, DECIDE],
            cost: "2E messages, for E edges",
            formula: Some(Formula::with_edges(|_, edges, _| Fit::Exactly.to("2E", 2.0 * edges))),
            ..on_any_graph()
        }
    }
}
