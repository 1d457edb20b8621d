//! Dijkstra and Scholten (1980): all who have work hang in one tree, and the work is over when the tree is gone.

use std::collections::BTreeMap;

use crate::model::*;
use crate::problems::global::termination::{Event, Input, Termination};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    is_active: bool,
    place: Place,
    /// For each neighbour, the jobs that it has not acknowledged. Their sum is the deficit.
    unacknowledged: BTreeMap<Pid, u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Place {
    #[default]
    Outside,
    Root,
    Under(Pid),
}

messages! {
    Job,
    Ack,
}

const SEND: Rule = Rule::new("To send a job", "send JOB, and add 1 to your deficit.");
fn on_activate(state: &mut State, to: Pid, node: &mut Node<Message>) {
    *state.unacknowledged.entry(to).or_default() += 1;
    node.send(to, Message::Job);
    node.because(SEND, || format!("sends it: its deficit is {}", state.deficit()));
}

const JOIN: Rule = Rule::new("On JOB, outside the tree", "take its sender as your parent, and hold back the ACK.");
const ACKNOWLEDGE: Rule = Rule::new("On JOB, in the tree", "send ACK at once.");
fn on_job(state: &mut State, from: Pid, node: &mut Node<Message>) {
    state.is_active = true;
    node.wake();
    if state.place == Place::Outside {
        state.place = Place::Under(from);
        node.because(JOIN, || format!("takes up the job, and joins the tree under {from}"));
    } else {
        node.send(from, Message::Ack);
        node.because(ACKNOWLEDGE, || "takes up the job, and sends ACK at once: it is in the tree already".into());
    }
}

const COUNT: Rule = Rule::new("On ACK", "take 1 from your deficit.");
fn on_ack(state: &mut State, from: Pid, node: &mut Node<Message>) {
    let Some(jobs) = state.unacknowledged.remove(&from) else { return node.ignore("no job of its own awaits that") };
    state.unacknowledged.extend((jobs > 1).then_some((from, jobs - 1)));
    node.because(COUNT, || format!("its deficit is {}", state.deficit()));
    leave_if_done(state, node);
}

const STAY: Rule = Rule::new("On finishing, with a deficit", "stay in the tree.");
fn on_finish(state: &mut State, node: &mut Node<Message>) {
    state.is_active = false;
    if state.deficit() > 0 {
        node.because(STAY, || format!("is passive, but stays in the tree: its deficit is {}", state.deficit()));
    }
    leave_if_done(state, node);
}

const LEAVE: Rule = Rule::new("When passive, with no deficit", "send ACK to your parent, and leave the tree.");
const ANNOUNCE: Rule = Rule::new("At the root, when passive with no deficit", "announce the end.");
fn leave_if_done(state: &mut State, node: &mut Node<Message>) {
    if state.is_active || state.deficit() > 0 {
        return;
    }
    match std::mem::take(&mut state.place) {
        Place::Under(parent) => {
            node.send(parent, Message::Ack);
            node.because(LEAVE, || {
                format!("is passive with no deficit, so it sends ACK to {parent} and leaves the tree")
            });
        }
        Place::Root => {
            node.detect();
            node.because(ANNOUNCE, || "announces the end: it is passive, and the tree is gone".into());
        }
        Place::Outside => {}
    }
}

impl State {
    fn deficit(&self) -> u64 {
        self.unacknowledged.values().sum()
    }
}

impl Algorithm for DijkstraScholten {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Init if node.me == node.roster().first() => (state.is_active, state.place) = (true, Place::Root),
            Event::Input(Input::Activate(to)) if let Some(to) = node.find(to) => on_activate(state, to, node),
            Event::Input(Input::Finish) => on_finish(state, node),
            Event::Message { from, message: Message::Job } => on_job(state, from, node),
            Event::Message { from, message: Message::Ack } => on_ack(state, from, node),
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let parent = if let Place::Under(parent) = state.place { Some(parent) } else { None };
        View {
            role: Some(if state.place == Place::Root { "root" } else { "passive" }).filter(|_| !state.is_active),
            points_to: parent,
            cluster: (state.place != Place::Outside).then(|| "tree".into()),
            awaits: state.unacknowledged.keys().map(|&from| Wait::on("ACK", from)).collect(),
            variables: vec![("parent", parent.into()), ("deficit", state.deficit().into())],
            ..View::default()
        }
    }
}

options! {
    pub struct DijkstraScholten {}
}

impl BuiltIn for DijkstraScholten {
    type Problem = Termination;
    const ID: &str = "dijkstra-scholten";
    const NAME: &str = "Dijkstra-Scholten";
    const SUMMARY: &str =
        "Detects the end of a computation by a tree that grows with the jobs and shrinks with their ACKs.";
    const ASSUMES: &str = "One process starts the work, and only a job wakes another. Nothing fails.";
    const SOURCE: &str = "Dijkstra and Scholten, Termination detection for diffusing computations (1980)";

    fn problem(&self) -> Termination {
        Termination
    }

    fn profile(&self) -> Profile {
        Profile {
            wiring: Wiring::Any,
            rules: vec![SEND, JOIN, ACKNOWLEDGE, COUNT, STAY, LEAVE, ANNOUNCE],
            cost: "one ACK for each JOB",
            formula: Some(Formula::new(|n, _| Fit::Exactly.to("2(n-1)", 2.0 * (n - 1.0)))),
            ..Profile::default()
        }
    }
}
