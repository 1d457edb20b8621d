//! Gallager, Humblet and Spira (1983): each fragment of the tree joins another over its lightest outgoing edge.

mod edge;

use itertools::Itertools;

use super::{on_any_graph, onward};
use crate::model::*;
use crate::problems::graph::minimum_tree::MinimumTree;
use crate::problems::graph::{Event, Input};
use edge::Edge;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    stage: Stage,
    level: u64,
    /// The fragment is named after its core, the edge of its last merger. A lone process has none.
    core: Option<Edge>,
    /// Its neighbour toward the core. The core's two ends have each other.
    parent: Option<Pid>,
    branches: PidSet,
    /// Edges that lead back into the fragment.
    rejected: PidSet,
    /// Those whose answer to TEST, and whose REPORT, it awaits.
    tested: Option<Pid>,
    children: PidSet,
    /// The lightest outgoing edge found so far, and the neighbour on the way to it.
    best: Option<(Edge, Pid)>,
    /// Messages that it cannot answer yet, oldest first.
    held: Vec<(Pid, Message)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Stage {
    #[default]
    Sleeping,
    Find,
    Found,
}

messages! {
    Connect { level: u64 },
    Initiate { level: u64, core: Option<Edge>, find: bool },
    Test { level: u64, core: Option<Edge> },
    Accept,
    Reject,
    Report { best: Option<Edge> },
    ChangeRoot,
}

const WAKE: Rule =
    Rule::new("To start, or on any first message", "be a fragment of level 0; CONNECT over your lightest edge.");
fn on_wake(config: &Ghs, state: &mut State, node: &mut Node<Message>) {
    state.stage = Stage::Found;
    let Some(nearest) = lightest_untried(config, state, node) else { return decide(node) };
    add_branch(state, nearest, node);
    node.send(nearest, Message::Connect { level: 0 });
    node.because(WAKE, || format!("wakes, and asks to join {nearest} over its lightest edge"));
}

const ABSORB: Rule = Rule::new("On CONNECT from a lower level", "absorb that fragment: send it your INITIATE.");
const MERGE: Rule =
    Rule::new("On CONNECT over the edge that you chose too", "it is the new core: INITIATE, one level up.");
fn on_connect(config: &Ghs, state: &mut State, level: u64, from: Pid, node: &mut Node<Message>) {
    if level < state.level {
        let find = state.stage == Stage::Find;
        add_branch(state, from, node);
        node.send(from, Message::Initiate { level: state.level, core: state.core, find });
        if find {
            state.children.insert(from);
        }
        node.because(ABSORB, || format!("absorbs {from}'s fragment: level {level} is below {}", state.level));
    } else {
        let (level, core) = (state.level.saturating_add(1), config.edge(from, node));
        node.send(from, Message::Initiate { level, core: Some(core), find: true });
        node.because(MERGE, || format!("merges with {from}'s fragment, which chose the same edge"));
    }
}

const ADOPT: Rule =
    Rule::new("On INITIATE", "take its level and core, and pass it down. If it says find, test an edge.");
fn on_initiate(config: &Ghs, state: &mut State, initiate: Message, from: Pid, node: &mut Node<Message>) {
    let Message::Initiate { level, core, find } = initiate else { return };
    let below: PidSet = state.branches.iter().filter(|&branch| branch != from).collect();
    (state.level, state.core, state.parent, state.best) = (level, core, Some(from), None);
    state.stage = if find { Stage::Find } else { Stage::Found };
    node.send_to_each(&below, initiate);
    node.because(ADOPT, || format!("is now in fragment {}, of level {level}", name(core)));
    if find {
        state.children = below;
        test_next(config, state, node);
    }
}

const TEST: Rule = Rule::new("To test", "send TEST over your lightest edge that is neither a branch nor rejected.");
fn test_next(config: &Ghs, state: &mut State, node: &mut Node<Message>) {
    state.tested = lightest_untried(config, state, node);
    if let Some(far) = state.tested {
        node.send(far, Message::Test { level: state.level, core: state.core });
        node.because(TEST, || format!("tests the edge to {far}"));
    }
    report_if_done(state, node);
}

const ACCEPT: Rule = Rule::new("On TEST from another fragment", "send ACCEPT.");
const REJECT: Rule = Rule::new("On TEST from your own", "reject the edge; send REJECT, unless you are testing it too.");
fn on_test(config: &Ghs, state: &mut State, core: Option<Edge>, from: Pid, node: &mut Node<Message>) {
    if core != state.core {
        node.send(from, Message::Accept);
        return node.because(ACCEPT, || format!("accepts: {from} is in another fragment"));
    }
    state.rejected.insert(from);
    if state.tested == Some(from) {
        node.because(REJECT, || format!("rejects the edge: {from} is in its fragment, and has its TEST as the answer"));
        test_next(config, state, node);
    } else {
        node.send(from, Message::Reject);
        node.because(REJECT, || format!("rejects the edge: {from} is in its fragment"));
    }
}

const NOTE: Rule = Rule::new("On ACCEPT, or a child's REPORT", "keep that outgoing edge if it is the lightest so far.");
fn on_outgoing(state: &mut State, found: Option<Edge>, from: Pid, node: &mut Node<Message>) {
    state.best = state.best.into_iter().chain(found.map(|edge| (edge, from))).min_by_key(|&(edge, _)| edge);
    node.because(NOTE, || match found {
        Some(edge) => format!("notes an outgoing edge of weight {}", edge.weight()),
        None => format!("notes that {from} has found no outgoing edge"),
    });
    report_if_done(state, node);
}

const RETRY: Rule = Rule::new("On REJECT", "reject the edge, and test the next.");
fn on_reject(config: &Ghs, state: &mut State, from: Pid, node: &mut Node<Message>) {
    state.rejected.insert(from);
    node.because(RETRY, || format!("rejects the edge to {from}"));
    test_next(config, state, node);
}

const REPORT: Rule =
    Rule::new("When your test is over and all children have reported", "REPORT the lightest to your parent.");
fn report_if_done(state: &mut State, node: &mut Node<Message>) {
    let Some(parent) = state.parent.filter(|_| state.tested.is_none() && state.children.is_empty()) else { return };
    let best = state.best.map(|(edge, _)| edge);
    state.stage = Stage::Found;
    node.send(parent, Message::Report { best });
    node.because(REPORT, || match best {
        Some(edge) => format!("reports weight {} to {parent}", edge.weight()),
        None => format!("reports no outgoing edge to {parent}"),
    });
}

const COMPARE: Rule =
    Rule::new("On REPORT across the core", "if your side has the lighter edge, act as on CHANGE-ROOT.");
fn on_core_report(state: &mut State, theirs: Option<Edge>, node: &mut Node<Message>) {
    match (state.best, theirs) {
        (None, None) => decide(node),
        (Some((own, _)), _) if theirs.is_none_or(|theirs| own < theirs) => {
            node.because(COMPARE, || "has the fragment's lightest outgoing edge on its side".into());
            on_change_root(state, node);
        }
        _ => node.because(COMPARE, || "leaves it to the other side: its own has nothing lighter".into()),
    }
}

const MOVE: Rule =
    Rule::new("On CHANGE-ROOT", "pass it toward the lightest edge; if that is your own, CONNECT over it.");
fn on_change_root(state: &mut State, node: &mut Node<Message>) {
    let Some((_, toward)) = state.best else { return node.ignore("it knows of no outgoing edge") };
    if state.branches.contains(toward) {
        node.send(toward, Message::ChangeRoot);
        node.because(MOVE, || format!("passes the word to {toward}"));
    } else {
        add_branch(state, toward, node);
        node.send(toward, Message::Connect { level: state.level });
        node.because(MOVE, || format!("asks to join {toward}'s fragment"));
    }
}

const DECIDE: Rule = Rule::new("If neither side of the core has an outgoing edge", "decide: the tree is complete.");
fn decide(node: &mut Node<Message>) {
    node.decide_complete();
    node.because(DECIDE, || "decides: no edge leaves its fragment".into());
}

const HOLD: Rule = Rule::new(
    "Hold back",
    "a TEST from a higher level, any other CONNECT, and the core's REPORT until you have sent yours.",
);
/// Why the message cannot be answered yet.
fn obstacle(state: &State, from: Pid, message: &Message) -> Option<&'static str> {
    match *message {
        Message::Connect { level } if level >= state.level && !state.branches.contains(from) => {
            Some("its level is no higher, and it has not chosen that edge")
        }
        Message::Test { level, .. } if level > state.level => {
            Some("its level is lower, so its core may be out of date")
        }
        Message::Report { .. } if state.parent == Some(from) && state.stage == Stage::Find => {
            Some("its own side is still searching")
        }
        _ => None,
    }
}

fn on_message(config: &Ghs, state: &mut State, from: Pid, message: Message, node: &mut Node<Message>) {
    if let Some(why) = obstacle(state, from, &message) {
        state.held.push((from, message));
        return node.because(HOLD, || format!("holds it back: {why}"));
    }
    answer(config, state, from, message, node);
    while let Some(place) = state.held.iter().position(|(from, held)| obstacle(state, *from, held).is_none()) {
        let (from, held) = state.held.remove(place);
        node.remark(|| format!("takes up {from}'s {}", held.as_ref()));
        answer(config, state, from, held, node);
    }
}

fn answer(config: &Ghs, state: &mut State, from: Pid, message: Message, node: &mut Node<Message>) {
    match message {
        Message::Connect { level } => on_connect(config, state, level, from, node),
        Message::Initiate { .. } => on_initiate(config, state, message, from, node),
        Message::Test { core, .. } => on_test(config, state, core, from, node),
        Message::Accept if state.tested.take_if(|far| *far == from).is_some() => {
            on_outgoing(state, Some(config.edge(from, node)), from, node)
        }
        Message::Reject if state.tested == Some(from) => on_reject(config, state, from, node),
        Message::Report { best } if state.parent == Some(from) => on_core_report(state, best, node),
        Message::Report { best } if state.children.remove(from) => on_outgoing(state, best, from, node),
        Message::ChangeRoot => on_change_root(state, node),
        _ => node.ignore("it awaits no such answer from the sender"),
    }
}

fn lightest_untried(config: &Ghs, state: &State, node: &mut Node<Message>) -> Option<Pid> {
    let neighbours = onward(None, node);
    let untried = neighbours.iter().filter(|&far| !state.branches.contains(far) && !state.rejected.contains(far));
    let lightest = untried.min_set_by_key(|&far| config.edge(far, node));
    lightest.get(if lightest.len() > 1 { node.choose(lightest.len()) } else { 0 }).copied()
}

fn add_branch(state: &mut State, far: Pid, node: &mut Node<Message>) {
    if !state.branches.contains(far) {
        state.branches.insert(far);
        node.name_branch(far);
    }
}

fn name(core: Option<Edge>) -> String {
    core.map_or("none".into(), |core| core.to_string())
}

impl Ghs {
    fn edge(&self, far: Pid, node: &Node<Message>) -> Edge {
        let edge = Edge::between(node.me, far, node.around().topology);
        if self.tie_break == TieBreak::Ids { edge } else { edge.without_ends() }
    }
}

impl Algorithm for Ghs {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        let is_asleep = state.stage == Stage::Sleeping;
        match event {
            Event::Input(Input::Start) if is_asleep => on_wake(self, state, node),
            Event::Input(Input::Start) => node.ignore("it is already awake"),
            Event::Message { from, message } => {
                if is_asleep {
                    on_wake(self, state, node);
                }
                on_message(self, state, from, message, node)
            }
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let mut awaits = Wait::on_each("REPORT", &state.children);
        awaits.extend(state.tested.map(|far| Wait::on("an answer to TEST", far)));
        if state.core.is_none() {
            awaits.extend(Wait::on_each("INITIATE", &state.branches));
        }
        let core = state.core.map(|core| core.to_string());
        let held = state.held.iter().map(|(from, held)| Datum::text(&format!("{from}'s {}", held.as_ref())));
        View {
            branches: state.branches.clone(),
            variables: vec![
                ("level", (state.stage != Stage::Sleeping).then_some(state.level).into()),
                ("core", core.as_deref().into()),
                ("stage", <&str>::from(state.stage).into()),
                ("held", Variable::Data(held.collect())),
            ],
            cluster: core,
            awaits,
            ..View::default()
        }
    }

    fn label(&self, message: &Message) -> String {
        let kind = message.as_ref();
        match *message {
            Message::Connect { level } => format!("{kind} {level}"),
            Message::Initiate { level, core, find: true } => format!("{kind} {level} {} find", name(core)),
            Message::Initiate { level, core, .. } | Message::Test { level, core } => {
                format!("{kind} {level} {}", name(core))
            }
            Message::Report { best: Some(edge) } => format!("{kind} {}", edge.weight()),
            Message::Report { best: None } => format!("{kind} none"),
            _ => kind.to_string(),
        }
    }
}

options! {
    pub struct Ghs {
        /// what ranks edges of equal weight; with none, a process takes any of them
        tie_break: TieBreak = Choice(TieBreak::NAMES),
    }
}

choice! {
    enum TieBreak { Ids, None }
}

impl BuiltIn for Ghs {
    type Problem = MinimumTree;
    const ID: &str = "ghs";
    const NAME: &str = "Gallager-Humblet-Spira";
    const SUMMARY: &str = "Fragments of the minimum tree join over their lightest outgoing edges, until one is left.";
    const ASSUMES: &str = "A connected FIFO network, whose edges all have different weights or ranks. Nothing fails.";
    const SOURCE: &str =
        "Gallager, Humblet and Spira, A distributed algorithm for minimum-weight spanning trees (1983)";

    fn problem(&self) -> MinimumTree {
        MinimumTree
    }

    fn profile(&self) -> Profile {
        let bound = |n: f64, edges: f64, _| Fit::AtMost.to("5n log2 n + 2E", 5.0 * n * n.log2() + 2.0 * edges);
        Profile {
            rules: vec![
                WAKE, MERGE, ABSORB, ADOPT, TEST, ACCEPT, REJECT, RETRY, NOTE, REPORT, COMPARE, MOVE, DECIDE, HOLD,
            ],
            cost: "at most 5n log2 n + 2E messages, for E edges",
            formula: Some(Formula::with_edges(bound)),
            needs_fifo: true,
            ..on_any_graph()
        }
    }
}
