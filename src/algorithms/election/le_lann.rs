//! Le Lann's election (1977): every id goes all the way round a one-way ring, so everyone sees them all.

use super::{Ranking, Winner, name_leader, successor};
use crate::model::*;
use crate::problems::election::{Election, Event, Input};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The ids that it has seen. It has its own from the moment that it wakes.
    seen: PidSet,
    leader: Option<Pid>,
}

messages! {
    Election { id: Id },
}

const WAKE: Rule = Rule::new("To call an election, or before your first message", "send ELECTION with your id.");
fn on_wake(state: &mut State, node: &mut Node<Message>) {
    state.seen.insert(node.me);
    let next = pass(node.me, node);
    node.because(WAKE, || format!("sends its own id to {next}"));
}

const FORWARD: Rule = Rule::new("On ELECTION with another's id", "note it, and forward it.");
const NAME: Rule = Rule::new("On ELECTION with your own id", "you have seen them all: name the best.");
fn on_election(config: &LeLannElection, state: &mut State, candidate: Pid, node: &mut Node<Message>) {
    if state.seen.is_empty() {
        on_wake(state, node);
    }
    if candidate == node.me {
        let leader = state.seen.iter().fold(candidate, |best, other| config.ranking.better(best, other));
        name_leader(&mut state.leader, leader, node);
        node.because(NAME, || format!("names {leader}, the best of {}", words::count(state.seen.len(), "id")));
    } else {
        state.seen.insert(candidate);
        let next = pass(candidate, node);
        node.because(FORWARD, || format!("notes {candidate}, and forwards it to {next}"));
    }
}

/// Returns the recipient.
fn pass(candidate: Pid, node: &mut Node<Message>) -> Pid {
    let next = successor(Some(candidate.id()), node);
    node.send(next, Message::Election { id: candidate.id() });
    next
}

impl Algorithm for LeLannElection {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Elect) if state.seen.is_empty() => on_wake(state, node),
            Event::Input(Input::Elect) => node.ignore("it has sent its id, and there is only one election"),
            Event::Message { message: Message::Election { id }, .. } => match node.find(id) {
                Some(candidate) => on_election(self, state, candidate, node),
                None => node.ignore("no process has that id"),
            },
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let is_waiting = !state.seen.is_empty() && state.leader.is_none();
        View {
            role: (state.leader == Some(around.me)).then_some("leader"),
            awaits: Vec::from_iter(is_waiting.then(|| Wait::on_anyone("ELECTION"))),
            variables: vec![("seen", Variable::Processes(state.seen.clone()))],
            ..View::default()
        }
    }
}

options! {
    pub struct LeLannElection {
        /// which process is the best
        winner: Winner = Choice(Winner::NAMES),
    }
    derived from setting {
        ranking: Ranking = Ranking::by_id(setting, winner),
    }
}

impl BuiltIn for LeLannElection {
    type Problem = Election;
    const ID: &str = "le-lann-election";
    const NAME: &str = "Le Lann's ring election";
    const SUMMARY: &str = "Every id goes all the way round, so each process can tell the best for itself.";
    const ASSUMES: &str = "A one-way FIFO ring with distinct ids. Nobody crashes during the election.";
    const SOURCE: &str = "Le Lann, Distributed systems: towards a formal approach (1977)";

    fn problem(&self) -> Election {
        Election { ranking: self.ranking.best_first(), is_by_merit: false }
    }

    fn profile(&self) -> Profile {
        Profile {
            wiring: Wiring::Ring,
            rules: vec![WAKE, FORWARD, NAME],
            cost: "n^2 messages, whoever calls",
            formula: Some(Formula::new(|n, _| Fit::Exactly.to("n^2", n * n))),
            needs_fifo: true,
            ..Profile::default()
        }
    }
}
