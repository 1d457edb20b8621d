//! Bellman and Ford's shortest paths, without rounds: whoever finds a shorter way tells its neighbours.

use super::{on_any_graph, onward};
use crate::model::*;
use crate::problems::graph::shortest_paths::ShortestPaths;
use crate::problems::graph::{Event, Input};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The length of the shortest way to the initiator that it knows of.
    distance: Option<u64>,
    /// The first step of that way.
    parent: Option<Pid>,
}

messages! {
    Distance { distance: u64 },
}

const START: Rule = Rule::new("To start", "set your distance to 0.");
fn on_start(state: &mut State, node: &mut Node<Message>) {
    node.because(START, || "is at distance 0".into());
    adopt(state, 0, None, node);
}

const IMPROVE: Rule = Rule::new(
    "On DISTANCE d over an edge of weight w, if d + w is less than yours",
    "take it, and the sender as parent.",
);
const KEEP: Rule = Rule::new("On any other DISTANCE", "do nothing.");
fn on_distance(state: &mut State, theirs: u64, from: Pid, node: &mut Node<Message>) {
    let weight = node.around().topology.weight(node.me, from);
    let offer = theirs.saturating_add(weight);
    if let Some(own) = state.distance.filter(|&own| own <= offer) {
        return node.because(KEEP, || format!("keeps {own}: {theirs} + {weight} is no less"));
    }
    node.because(IMPROVE, || match state.distance {
        Some(own) => format!("takes {theirs} + {weight} = {offer} by way of {from}, in place of {own}"),
        None => format!("takes {theirs} + {weight} = {offer} by way of {from}"),
    });
    if state.parent != Some(from) {
        node.name_parent(from);
    }
    adopt(state, offer, Some(from), node);
}

const TELL: Rule = Rule::new("When your distance changes", "send it to every neighbour but your parent.");
fn adopt(state: &mut State, distance: u64, parent: Option<Pid>, node: &mut Node<Message>) {
    *state = State { distance: Some(distance), parent };
    node.name_distance(distance);
    let others = onward(parent, node);
    node.send_to_each(&others, Message::Distance { distance });
    if !others.is_empty() {
        node.because(TELL, || format!("tells {others}"));
    }
}

impl Algorithm for BellmanFord {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Start) if state.distance.is_some() => node.ignore("it already has a distance"),
            Event::Input(Input::Start) => on_start(state, node),
            Event::Message { from, message: Message::Distance { distance } } => {
                on_distance(state, distance, from, node)
            }
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let is_initiator = state.distance.is_some() && state.parent.is_none();
        View { role: is_initiator.then_some("initiator"), points_to: state.parent, ..View::default() }
    }
}

options! {
    pub struct BellmanFord {}
}

impl BuiltIn for BellmanFord {
    type Problem = ShortestPaths;
    const ID: &str = "bellman-ford";
    const NAME: &str = "Bellman-Ford";
    const SUMMARY: &str = "Whoever finds a shorter way to the initiator tells its neighbours.";
    const ASSUMES: &str = "A connected network with no negative weight, and one initiator. Nothing fails.";
    const SOURCE: &str = "Bellman (1958) and Ford (1956), as in Lynch, Distributed Algorithms (1996)";

    fn problem(&self) -> ShortestPaths {
        ShortestPaths
    }

    fn profile(&self) -> Profile {
        Profile {
            rules: vec![START, IMPROVE, KEEP, TELL],
            cost: "2E - (n-1) messages if nobody corrects its distance; exponential in n at worst",
            formula: Some(Formula::with_edges(|n, edges, _| Fit::AtLeast.to("2E - (n-1)", 2.0 * edges - (n - 1.0)))),
            ..on_any_graph()
        }
    }
}
