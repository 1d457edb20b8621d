//! Hirschberg and Sinclair (1980): a candidate probes both ways round a ring, twice as far in each phase.

use serde::{Deserialize, Serialize};

use super::{Ranking, Winner, name_leader};
use crate::model::*;
use crate::problems::election::{Election, Event, Input};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// `None` until it wakes.
    phase: Option<u32>,
    /// The direction of the first reply of this phase.
    reply: Option<Way>,
    leader: Option<Pid>,
}

/// A message's direction of travel. Its sender would not tell: on a ring of two, both neighbours are one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    Forward,
    Backward,
}

messages! {
    Probe { id: Id, phase: u32, hops: u64, way: Way },
    Reply { id: Id, phase: u32, way: Way },
    Elected { id: Id },
}

const WAKE: Rule = Rule::new("To call an election, or before your first message", "begin phase 0.");
fn on_wake(state: &mut State, node: &mut Node<Message>) {
    node.because(WAKE, || "wakes".into());
    begin(state, 0, node);
}

const PROBE: Rule = Rule::new("In phase k", "send PROBE with your id both ways, to go 2^k hops.");
fn begin(state: &mut State, phase: u32, node: &mut Node<Message>) {
    (state.phase, state.reply) = (Some(phase), None);
    for way in [Way::Forward, Way::Backward] {
        node.send(way.neighbour(node), Message::Probe { id: node.me.id(), phase, hops: 1, way });
    }
    node.because(PROBE, || format!("probes {} each way, in phase {phase}", words::count(reach(phase), "hop")));
}

const SWALLOW: Rule = Rule::new("On PROBE with a worse id", "discard it.");
const FORWARD: Rule = Rule::new("On PROBE with a better id", "forward it or, after its last hop, send REPLY back.");
fn on_probe(config: &HirschbergSinclair, owner: Pid, (phase, hops): (u32, u64), way: Way, node: &mut Node<Message>) {
    let (me, id) = (node.me, owner.id());
    if config.ranking.beats(me, owner) {
        node.because(SWALLOW, || format!("discards it: {me} beats {owner}"));
    } else if hops < reach(phase) {
        node.send(way.neighbour(node), Message::Probe { id, phase, hops: hops + 1, way });
        node.because(FORWARD, || format!("forwards it: {owner} beats {me}"));
    } else {
        node.send(way.back().neighbour(node), Message::Reply { id, phase, way: way.back() });
        node.because(FORWARD, || format!("replies: {owner} beats {me}, and that was the last hop"));
    }
}

const RELAY: Rule = Rule::new("On REPLY for another", "forward it.");
const ADVANCE: Rule = Rule::new("With a REPLY from each side", "begin the next phase.");
fn on_reply(state: &mut State, owner: Pid, phase: u32, way: Way, node: &mut Node<Message>) {
    if owner != node.me {
        node.send(way.neighbour(node), Message::Reply { id: owner.id(), phase, way });
        node.because(RELAY, || format!("forwards it toward {owner}"));
    } else if state.leader.is_some() {
        node.ignore("the election is over");
    } else if state.phase != Some(phase) || state.reply == Some(way) {
        node.ignore("it awaits no such reply");
    } else if state.reply.replace(way).is_none() {
        node.because(ADVANCE, || "still awaits the other side".into());
    } else {
        node.because(ADVANCE, || "has both replies".into());
        begin(state, phase.saturating_add(1), node);
    }
}

const WIN: Rule = Rule::new("On PROBE with your own id", "lead: send ELECTED round the ring, once.");
fn on_own_probe(state: &mut State, node: &mut Node<Message>) {
    if state.leader == Some(node.me) {
        return node.ignore("it has already announced itself");
    }
    name_leader(&mut state.leader, node.me, node);
    node.send(node.next(), Message::Elected { id: node.me.id() });
    node.because(WIN, || "announces itself: its probe has been all the way round".into());
}

const FOLLOW: Rule = Rule::new("On ELECTED", "name that leader and forward it, unless it is your own.");
fn on_elected(state: &mut State, winner: Pid, node: &mut Node<Message>) {
    if winner == node.me {
        return node.because(FOLLOW, || "discards it: its announcement has come back".into());
    }
    let next = node.next();
    name_leader(&mut state.leader, winner, node);
    node.send(next, Message::Elected { id: winner.id() });
    node.because(FOLLOW, || format!("names {winner}, and tells {next}"));
}

fn reach(phase: u32) -> u64 {
    2u64.saturating_pow(phase)
}

impl Way {
    fn back(self) -> Way {
        if self == Way::Forward { Way::Backward } else { Way::Forward }
    }

    fn neighbour(self, node: &Node<Message>) -> Pid {
        let roster = node.roster();
        match self {
            Way::Forward => node.next(),
            Way::Backward => roster.at((node.me.slot() + roster.len() - 1) % roster.len()),
        }
    }
}

impl Algorithm for HirschbergSinclair {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Elect) if state.phase.is_none() => on_wake(state, node),
            Event::Input(Input::Elect) => node.ignore("it has already woken, and there is only one election"),
            Event::Message { message, .. } => {
                let (Message::Probe { id, .. } | Message::Reply { id, .. } | Message::Elected { id }) = message;
                let Some(owner) = node.find(id) else { return node.ignore("no process has that id") };
                if state.phase.is_none() {
                    on_wake(state, node);
                }
                match message {
                    Message::Probe { .. } if owner == node.me => on_own_probe(state, node),
                    Message::Probe { phase, hops, way, .. } => on_probe(self, owner, (phase, hops), way, node),
                    Message::Reply { phase, way, .. } => on_reply(state, owner, phase, way, node),
                    Message::Elected { .. } => on_elected(state, owner, node),
                }
            }
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let is_waiting = state.phase.is_some() && state.leader.is_none();
        View {
            role: (state.leader == Some(around.me)).then_some("leader"),
            awaits: Vec::from_iter(is_waiting.then(|| Wait::on_anyone("ELECTED"))),
            variables: vec![("phase", state.phase.map(u64::from).into())],
            ..View::default()
        }
    }

    fn label(&self, message: &Message) -> String {
        match *message {
            Message::Probe { id, phase, hops, .. } => format!("PROBE {} hop {hops}/{}", id.0, reach(phase)),
            Message::Reply { id, .. } | Message::Elected { id } => format!("{} {}", message.as_ref(), id.0),
        }
    }
}

options! {
    pub struct HirschbergSinclair {
        /// which process is the best
        winner: Winner = Choice(Winner::NAMES),
    }
    derived from setting {
        ranking: Ranking = Ranking::by_id(setting, winner),
    }
}

impl BuiltIn for HirschbergSinclair {
    type Problem = Election;
    const ID: &str = "hirschberg-sinclair";
    const NAME: &str = "Hirschberg-Sinclair ring election";
    const SUMMARY: &str = "Candidates probe both ways round a ring, twice as far each time, until one is left.";
    const ASSUMES: &str = "A two-way ring with distinct ids. Nothing fails.";
    const SOURCE: &str =
        "Hirschberg and Sinclair, Decentralized extrema-finding in circular configurations of processors (1980)";

    fn problem(&self) -> Election {
        Election { ranking: self.ranking.best_first(), is_by_merit: false }
    }

    fn profile(&self) -> Profile {
        let bound = |n: f64, _| Fit::AtMost.to("8n(1 + ceil(log2 n)) + n", 8.0 * n * (1.0 + n.log2().ceil()) + n);
        Profile {
            wiring: Wiring::TwoWayRing,
            rules: vec![WAKE, PROBE, SWALLOW, FORWARD, RELAY, ADVANCE, WIN, FOLLOW],
            cost: "at most 8n(1 + ceil(log2 n)) + n messages",
            formula: Some(Formula::new(bound)),
            ..Profile::default()
        }
    }
}
