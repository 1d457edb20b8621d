//! The ring election of Tanenbaum's textbook: one lap collects the ids, and a second announces the best.

use super::{Ranking, Winner, name_leader, successor};
use crate::model::*;
use crate::problems::election::{Election, Event, Input};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    leader: Option<Pid>,
}

messages! {
    Election { ids: Vec<Id> },
    Coordinator { leader: Id, announcer: Id },
}

const CALL: Rule = Rule::new("To call an election, or on recovery", "send ELECTION with a list of your own id.");
const SKIP: Rule = Rule::new("When sending", "skip each successor that you suspect.");
fn on_elect(node: &mut Node<Message>) {
    node.because(CALL, || "starts a list".into());
    pass(Message::Election { ids: vec![node.me.id()] }, node);
}

const APPEND: Rule = Rule::new("On ELECTION without your id", "add your id to the list, and forward it.");
const ANNOUNCE: Rule = Rule::new("On ELECTION with your id", "name the best in the list, and send COORDINATOR.");
fn on_election(config: &RingList, state: &mut State, mut ids: Vec<Id>, node: &mut Node<Message>) {
    let me = node.me;
    if !ids.contains(&me.id()) {
        ids.push(me.id());
        node.because(APPEND, || "adds its id".into());
        return pass(Message::Election { ids }, node);
    }
    let listed = ids.iter().filter_map(|&id| node.find(id));
    let leader = listed.fold(me, |best, other| config.ranking.better(best, other));
    name_leader(&mut state.leader, leader, node);
    node.because(ANNOUNCE, || format!("names {leader}: the list has been all the way round"));
    pass(Message::Coordinator { leader: leader.id(), announcer: me.id() }, node);
}

const FOLLOW: Rule = Rule::new("On COORDINATOR", "name that leader, and forward it.");
const FINISH: Rule = Rule::new("On your own COORDINATOR", "discard it.");
fn on_coordinator(state: &mut State, leader: Pid, announcer: Pid, node: &mut Node<Message>) {
    if announcer == node.me {
        return node.because(FINISH, || "discards it: its announcement has come back".into());
    }
    name_leader(&mut state.leader, leader, node);
    node.because(FOLLOW, || format!("names {leader}"));
    pass(Message::Coordinator { leader: leader.id(), announcer: announcer.id() }, node);
}

fn pass(message: Message, node: &mut Node<Message>) {
    let announcer = if let Message::Coordinator { announcer, .. } = message { Some(announcer) } else { None };
    let (next, usual) = (successor(announcer, node), node.next());
    node.send(next, message);
    match next == usual {
        true => node.remark(|| format!("sends to {next}")),
        false => node.because(SKIP, || format!("sends to {next}: it suspects {usual}")),
    }
}

impl Algorithm for RingList {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Elect) | Event::Recover => on_elect(node),
            Event::Message { message: Message::Election { ids }, .. } => on_election(self, state, ids, node),
            Event::Message { message: Message::Coordinator { leader, announcer }, .. } => {
                match node.find(leader).zip(node.find(announcer)) {
                    Some((leader, announcer)) => on_coordinator(state, leader, announcer, node),
                    None => node.ignore("no process has that id"),
                }
            }
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        View { role: (state.leader == Some(around.me)).then_some("leader"), ..View::default() }
    }

    fn label(&self, message: &Message) -> String {
        const MOST_CHARS: usize = 48;
        match message {
            Message::Election { ids } => words::shorten(&format!("ELECTION {}", serde_json::json!(ids)), MOST_CHARS),
            Message::Coordinator { leader, announcer } => format!("COORDINATOR {} by {announcer}", leader.0),
        }
    }
}

options! {
    pub struct RingList {
        /// which process is the best
        winner: Winner = Choice(Winner::NAMES),
    }
    derived from setting {
        ranking: Ranking = Ranking::by_id(setting, winner),
    }
}

impl BuiltIn for RingList {
    type Problem = Election;
    const ID: &str = "ring-list";
    const NAME: &str = "Ring election with a list";
    const SUMMARY: &str = "One lap collects the ids of the living, and a second announces the best.";
    const ASSUMES: &str = "A ring with distinct ids, where each knows which successors are dead.";
    const SOURCE: &str = "Tanenbaum and van Steen, Distributed Systems";

    fn problem(&self) -> Election {
        Election { ranking: self.ranking.best_first(), is_by_merit: false }
    }

    fn profile(&self) -> Profile {
        Profile {
            wiring: Wiring::Ring,
            rules: vec![CALL, APPEND, ANNOUNCE, FOLLOW, FINISH, SKIP],
            cost: "2n messages for each process that calls",
            formula: Some(Formula::new(|n, load| match load {
                Load::Light => Fit::Exactly.to("2n", 2.0 * n),
                Load::Heavy => Fit::Exactly.to("2n^2", 2.0 * n * n),
            })),
            ..Profile::default()
        }
    }
}
