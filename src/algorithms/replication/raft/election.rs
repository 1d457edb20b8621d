//! Raft's elections: one vote for each server in each term, and only for a log as up to date as its own.

use super::replication;
use super::server::{Config, ELECTION, HEARTBEAT, Message, Progress, Role, State};
use crate::model::*;

pub const RULES: [Rule; 6] = [STAND, CATCH_UP, STALE, VOTE, COUNT, WIN];

const STAND: Rule = Rule::new(
    "When your election timer runs out",
    "begin the next term, vote for yourself, and send REQUEST-VOTE to the others.",
);
pub fn on_timeout(config: &Config, state: &mut State, node: &mut Node<Message>) {
    (state.term, state.vote) = (state.term + 1, Some(node.me));
    state.role = Role::Candidate { votes: PidSet::from_iter([node.me]) };
    node.because(STAND, || format!("has heard from no leader, so stands for term {}", state.term));
    let (last_term, last_index) = state.last();
    node.send_to_each(&node.others(), Message::RequestVote { term: state.term, last_index, last_term });
    node.set_timer(ELECTION, config.timeout);
    if config.majority == 1 {
        lead(config, state, node);
    }
}

const CATCH_UP: Rule =
    Rule::new("On any message from a later term", "enter that term, as a follower with no vote cast.");
pub fn on_later_term(config: &Config, state: &mut State, term: u64, node: &mut Node<Message>) {
    if state.is_leader() {
        node.because(CATCH_UP, || format!("hears of term {term}, and steps down"));
        node.cancel_timer(HEARTBEAT);
        node.set_timer(ELECTION, config.timeout);
    } else {
        node.because(CATCH_UP, || format!("enters term {term}"));
    }
    (state.term, state.vote, state.role) = (term, None, Role::default());
}

pub const STALE: Rule = Rule::new("On a request from an earlier term", "refuse it, with your own term.");
const VOTE: Rule = Rule::new(
    "On REQUEST-VOTE",
    "grant it, unless you have voted for another in this term, or your log ends in a later term, or in the same and is longer.",
);
pub fn on_request_vote(
    config: &Config,
    state: &mut State,
    (from, term): (Pid, u64),
    their_last: (u64, usize),
    node: &mut Node<Message>,
) {
    let rival = state.vote.filter(|&voted| voted != from);
    let granted = term == state.term && rival.is_none() && their_last >= state.last();
    node.because(if term < state.term { STALE } else { VOTE }, || match rival {
        _ if granted => format!("votes for {from}"),
        _ if term < state.term => format!("refuses: term {term} is over"),
        Some(rival) => format!("refuses: its vote in term {term} went to {rival}"),
        None => format!("refuses: its own log is more up to date than {from}'s"),
    });
    if granted {
        state.vote = Some(from);
        node.set_timer(ELECTION, config.timeout);
    }
    node.send(from, Message::Vote { term: state.term, granted });
}

const COUNT: Rule = Rule::new("On VOTE", "count it.");
const WIN: Rule =
    Rule::new("On VOTE from a majority, your own included", "lead the term, and send APPEND to the others.");
pub fn on_vote(config: &Config, state: &mut State, from: Pid, node: &mut Node<Message>) {
    let Role::Candidate { votes } = &mut state.role else { return node.ignore("the election is over") };
    votes.insert(from);
    match votes.len() {
        count if count < config.majority => {
            node.because(COUNT, || format!("has {count} of the {} votes it needs", config.majority))
        }
        _ => lead(config, state, node),
    }
}

fn lead(config: &Config, state: &mut State, node: &mut Node<Message>) {
    node.because(WIN, || format!("has a majority, and leads term {}", state.term));
    let unknown = Progress { previous: state.log.len(), matched: 0 };
    state.role = Role::Leader { followers: vec![unknown; node.roster().len()] };
    node.cancel_timer(ELECTION);
    replication::take_over(config, state, node);
}
