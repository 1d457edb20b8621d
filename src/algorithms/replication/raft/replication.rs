//! Raft's log: the leader appends, makes the followers' logs match its own, and commits what a majority holds.

use itertools::Itertools;

use super::server::{CommitRule, Config, ELECTION, HEARTBEAT, Message, Progress, Role, State};
use crate::algorithms::replication::log::{self, Command, Entry};
use crate::model::*;

pub fn rules(commit_rule: CommitRule) -> Vec<Rule> {
    let commit: &[Rule] = if commit_rule == CommitRule::Any { &[COMMIT_ANY] } else { &[COMMIT, BLANK] };
    [&[SUBMIT, APPEND, BEAT, FOLLOW, REPAIR], commit, &[APPLY]].concat()
}

const SUBMIT: Rule =
    Rule::new("To submit a command", "FORWARD it to the leader, and again if a heartbeat shows that it lacks it.");
pub fn on_submit(config: &Config, state: &mut State, value: Datum, node: &mut Node<Message>) {
    state.submitted += 1;
    let command = Command { tag: (node.me.id(), state.submitted), value };
    state.pending.push(command.clone());
    match state.leadership(node.me).leader {
        Some(leader) if leader == node.me => on_command(config, state, command, node),
        Some(leader) => forward(&command, leader, node),
        None => node.because(SUBMIT, || "keeps it until it knows a leader".into()),
    }
}

fn forward(Command { tag, value }: &Command, leader: Pid, node: &mut Node<Message>) {
    node.because(SUBMIT, || format!("forwards {value} to {leader}"));
    node.send(leader, Message::Forward { number: tag.1, value: value.clone() });
}

const APPEND: Rule = Rule::new("As leader, on a new command", "add it to your log under your term, and send APPEND.");
pub fn on_command(config: &Config, state: &mut State, command: Command, node: &mut Node<Message>) {
    if !state.is_leader() {
        return node.ignore("it is not the leader");
    }
    if log::holds(&state.log, command.tag) {
        return node.ignore("that command is in its log already");
    }
    append(state, command, node);
    replicate(config, state, node);
}

fn append(state: &mut State, command: Command, node: &mut Node<Message>) {
    node.because(APPEND, || format!("appends {} at index {}", command.value, state.log.len() + 1));
    state.log.push(Entry { term: state.term, command: Some(command) });
}

/// A new leader's first APPEND, with its own commands that were waiting.
pub fn take_over(config: &Config, state: &mut State, node: &mut Node<Message>) {
    for command in state.pending.clone() {
        if !log::holds(&state.log, command.tag) {
            append(state, command, node);
        }
    }
    replicate(config, state, node);
}

const BEAT: Rule = Rule::new(
    "As leader, at each heartbeat",
    "send each follower APPEND: the entries that it may lack, the index and term before them, and your commit index.",
);
pub fn on_heartbeat(config: &Config, state: &mut State, node: &mut Node<Message>) {
    node.because(BEAT, || format!("tells the others that it still leads term {}", state.term));
    replicate(config, state, node);
}

fn replicate(config: &Config, state: &mut State, node: &mut Node<Message>) {
    node.others().iter().for_each(|follower| send_entries(state, follower, node));
    node.set_timer(HEARTBEAT, config.heartbeat);
    if config.majority == 1 {
        commit(state, state.log.len(), node);
    }
}

fn send_entries(state: &State, follower: Pid, node: &mut Node<Message>) {
    let Role::Leader { followers } = &state.role else { return };
    let previous = followers[follower.slot()].previous;
    let (previous_term, entries) = (state.term_at(previous).unwrap_or(0), state.log[previous..].to_vec());
    node.send(follower, Message::Append { term: state.term, previous, previous_term, entries, commit: state.commit });
}

/// The fields of an APPEND.
pub struct Append {
    pub term: u64,
    pub previous: usize,
    pub previous_term: u64,
    pub entries: Vec<Entry>,
    pub commit: usize,
}

const FOLLOW: Rule = Rule::new(
    "On APPEND",
    "restart your election timer. If you have the entry before, take the new ones in place of any that differ; else refuse.",
);
pub fn on_append(config: &Config, state: &mut State, from: Pid, append: Append, node: &mut Node<Message>) {
    let Append { term, previous, previous_term, entries, commit: their_commit } = append;
    let refusal = |index| Message::Appended { term: state.term, success: false, index };
    if term < state.term {
        node.because(super::election::STALE, || format!("refuses: term {term} is over"));
        return node.send(from, refusal(state.log.len()));
    }
    let role = Role::Follower { leader: Some(from) };
    let is_news = std::mem::replace(&mut state.role, role.clone()) != role;
    node.cancel_timer(HEARTBEAT);
    node.set_timer(ELECTION, config.timeout);
    node.because(FOLLOW, || if is_news { format!("follows {from}") } else { "restarts its election timer".into() });
    if state.term_at(previous) != Some(previous_term) {
        node.remark(|| format!("refuses: it has no entry of term {previous_term} at index {previous}"));
        return node.send(from, refusal(previous.saturating_sub(1).min(state.log.len())));
    }
    let (index, is_heartbeat) = (previous + entries.len(), entries.is_empty());
    merge(&mut state.log, previous, entries, node);
    node.send(from, Message::Appended { term, success: true, index });
    commit(state, their_commit.min(index), node);
    if is_news || is_heartbeat {
        let lacking = state.pending.iter().filter(|command| !log::holds(&state.log[..index], command.tag));
        lacking.for_each(|command| forward(command, from, node));
    }
}

/// An APPEND may be late, so only a conflict cuts the log short.
fn merge(log: &mut Vec<Entry>, previous: usize, entries: Vec<Entry>, node: &mut Node<Message>) {
    let known = log[previous..].iter().zip(&entries).take_while(|(own, new)| own.term == new.term).count();
    if known < entries.len() {
        let (dropped, new) = (log.split_off(previous + known), &entries[known..]);
        node.remark(|| match dropped.as_slice() {
            [] => format!("stores {}", words::list(new)),
            _ => format!("replaces {} by {}", words::list(&dropped), words::list(new)),
        });
        log.extend_from_slice(new);
    }
}

const REPAIR: Rule = Rule::new("On APPENDED", "note how far that log matches. If it refuses, send from further back.");
pub fn on_appended(
    config: &Config,
    state: &mut State,
    from: Pid,
    (success, index): (bool, usize),
    node: &mut Node<Message>,
) {
    let Role::Leader { followers } = &mut state.role else { return node.ignore("it is not the leader") };
    let (Progress { previous, matched }, index) = (&mut followers[from.slot()], index.min(state.log.len()));
    if success {
        (*previous, *matched) = (index.max(*previous), index.max(*matched));
        node.because(REPAIR, || format!("notes that {from}'s log matches up to index {matched}"));
        let others = node.others().iter().map(|follower| followers[follower.slot()].matched).collect_vec();
        let held = others.into_iter().chain([state.log.len()]).sorted().nth_back(config.majority - 1);
        on_majority(config, state, held.unwrap_or(0), node);
    } else if index.max(*matched) < *previous {
        *previous = index.max(*matched);
        node.because(REPAIR, || format!("goes back, and sends {from} all from index {}", *previous + 1));
        send_entries(state, from, node);
    } else {
        node.ignore("that refusal is out of date");
    }
}

const COMMIT: Rule = Rule::new("When a majority holds an entry of your term", "commit it, and all before it.");
const BLANK: Rule = Rule::new(
    "When a majority holds only older entries",
    "do not commit them. Append a blank entry, unless your log has one of your term.",
);
const COMMIT_ANY: Rule = Rule::new("When a majority holds an entry", "commit it, and all before it.");
fn on_majority(config: &Config, state: &mut State, index: usize, node: &mut Node<Message>) {
    let Some(term) = state.term_at(index).filter(|_| index > state.commit) else { return };
    if term == state.term || config.commit_rule == CommitRule::Any {
        let rule = if config.commit_rule == CommitRule::Any { COMMIT_ANY } else { COMMIT };
        node.because(rule, || format!("commits index {index}: a majority holds it"));
        return commit(state, index, node);
    }
    node.because(BLANK, || format!("may not commit index {index}, which is from term {term}"));
    if state.last().0 != state.term {
        node.remark(|| "appends a blank entry".into());
        state.log.push(Entry { term: state.term, command: None });
        replicate(config, state, node);
    }
}

const APPLY: Rule = Rule::new("On learning that entries are committed", "apply their commands, in order.");
fn commit(state: &mut State, index: usize, node: &mut Node<Message>) {
    let commands = state.log.iter().take(index).skip(state.commit).filter_map(|entry| entry.command.as_ref());
    if commands.clone().next().is_some() {
        node.because(APPLY, || format!("applies {}", words::list(commands.clone().map(|command| &command.value))));
    }
    for command in commands {
        node.apply(command.value.clone());
        state.pending.retain(|own| own.tag != command.tag);
    }
    state.commit = state.commit.max(index);
}
