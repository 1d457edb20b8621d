//! PBFT within one view: the primary proposes, and two rounds of votes make the proposal final.

use super::replica::{Config, Message, Phase, Proposal, State, primary_of};
use super::signature::sign;
use crate::algorithms::replication::log::{self, Command, Entry};
use crate::model::*;

pub const RULES: [Rule; 6] = [SUBMIT, PROPOSE, ACCEPT, PREPARED, COMMITTED, APPLY];

/// How far beyond its log a proposal may be, so that a traitor cannot leave a gap too large to fill.
const WINDOW: usize = 1000;

const SUBMIT: Rule = Rule::new("To submit a command", "sign it, and send it to the primary in REQUEST.");
pub fn on_submit(config: &Config, state: &mut State, value: Datum, node: &mut Node<Message>) {
    state.submitted += 1;
    let command = Command { tag: (node.me.id(), state.submitted), value };
    state.waiting.insert(command.tag, command.value.clone());
    match state.leadership(node.roster()).leader {
        Some(primary) if primary == node.me => propose(config, state, command, node),
        Some(primary) => {
            node.because(SUBMIT, || format!("signs it, and sends it to the primary, {primary}"));
            node.send(primary, request(command));
        }
        None => node.because(SUBMIT, || "keeps it: the view is changing".into()),
    }
}

pub fn request(command: Command) -> Message {
    Message::Request { signature: Some(sign(&command)), tag: command.tag, value: command.value }
}

const PROPOSE: Rule =
    Rule::new("On a new REQUEST", "wait for it to be applied. As primary, give it the next index in PRE-PREPARE.");
pub fn on_request(config: &Config, state: &mut State, command: Command, node: &mut Node<Message>) {
    if log::holds(&state.log, command.tag) || state.waiting.contains_key(&command.tag) {
        return node.ignore("it knows that request");
    }
    state.waiting.insert(command.tag, command.value.clone());
    node.because(PROPOSE, || format!("now waits for {} to be applied", command.value));
    if state.is_primary(node) {
        propose(config, state, command, node);
    }
}

pub fn propose(config: &Config, state: &mut State, command: Command, node: &mut Node<Message>) {
    if log::holds(state.proposals.values().map(|proposal| &proposal.entry), command.tag) {
        return;
    }
    let index = state.open().last().map_or(state.log.len(), |(index, _)| index) + 1;
    let entry = Entry { term: state.view, command: Some(command) };
    node.because(PROPOSE, || format!("proposes {entry} for index {index}"));
    node.send_to_each(&node.others(), pre_prepare(index, &entry));
    accept(config, state, index, entry, node);
}

pub fn pre_prepare(index: usize, entry: &Entry) -> Message {
    let signature = entry.command.as_ref().map(sign);
    Message::PrePrepare { view: entry.term, index, tag: entry.tag(), value: entry.value(), signature }
}

const ACCEPT: Rule =
    Rule::new("On PRE-PREPARE from the primary", "send PREPARE to all, unless that index is taken in this view.");
pub fn on_pre_prepare(
    config: &Config,
    state: &mut State,
    from: Pid,
    (index, entry): (usize, Entry),
    node: &mut Node<Message>,
) {
    if entry.term != state.view || state.leadership(node.roster()).leader != Some(from) {
        return node.ignore("it is not from the primary of its view");
    }
    if state.proposals.contains_key(&index) || !(1..=state.log.len() + WINDOW).contains(&index) {
        return node.ignore("that index is not free");
    }
    node.because(ACCEPT, || format!("accepts {entry} for index {index}, and tells all"));
    accept(config, state, index, entry, node);
}

/// The primary's proposal counts as its PREPARE.
pub fn accept(config: &Config, state: &mut State, index: usize, entry: Entry, node: &mut Node<Message>) {
    if !state.is_primary(node) {
        node.send_to_each(&node.others(), Phase::Prepare.message(index, &entry));
    }
    for voter in [node.me, primary_of(state.view, node.roster())] {
        state.votes.insert((index, Phase::Prepare, voter), entry.clone());
    }
    state.proposals.insert(index, Proposal { entry, phase: Some(Phase::Prepare) });
    advance(config, state, index, node);
}

const PREPARED: Rule =
    Rule::new("On PREPARE from a quorum, the primary's proposal included", "you are prepared: send COMMIT to all.");
const COMMITTED: Rule = Rule::new("On COMMIT from a quorum, once prepared", "the entry is committed.");
pub fn on_vote(
    config: &Config,
    state: &mut State,
    (from, phase): (Pid, Phase),
    (index, entry): (usize, Entry),
    node: &mut Node<Message>,
) {
    if phase == Phase::Commit {
        state.note_reached(from, index);
    }
    let is_outdated = state.votes.get(&(index, phase, from)).is_some_and(|earlier| earlier.term >= entry.term);
    if state.is_past(entry.term, index, phase) || is_outdated {
        return node.ignore("it needs that vote no more");
    }
    state.votes.insert((index, phase, from), entry.clone());
    let (rule, count) =
        (if phase == Phase::Prepare { PREPARED } else { COMMITTED }, count(state, index, phase, &entry));
    match state.proposals.get(&index).filter(|proposal| proposal.entry.term == entry.term) {
        Some(own) if own.entry != entry => {
            node.because(rule, || format!("does not count it: it accepted {}", own.entry))
        }
        Some(own) if own.phase == Some(phase) && count >= config.quorum => advance(config, state, index, node),
        Some(own) if own.phase == Some(phase) => {
            node.because(rule, || format!("has {count} of the {} votes it needs for {entry}", config.quorum))
        }
        _ => node.because(rule, || "keeps that vote for later".into()),
    }
}

fn count(state: &State, index: usize, phase: Phase, entry: &Entry) -> usize {
    state.votes.iter().filter(|&(key, vote)| (key.0, key.1) == (index, phase) && vote == entry).count()
}

/// Ends each phase whose votes are in.
fn advance(config: &Config, state: &mut State, index: usize, node: &mut Node<Message>) {
    while let Some(Proposal { entry, phase: Some(phase) }) = state.proposals.get(&index).cloned()
        && count(state, index, phase, &entry) >= config.quorum
    {
        state.votes.retain(|key, vote| (key.0, key.1) != (index, phase) || vote.term > entry.term);
        if phase == Phase::Prepare {
            node.because(PREPARED, || format!("is prepared for {entry} at index {index}, and sends COMMIT"));
            node.send_to_each(&node.others(), Phase::Commit.message(index, &entry));
            state.votes.insert((index, Phase::Commit, node.me), entry.clone());
            state.prepared.insert(index, entry.clone());
        } else {
            node.because(COMMITTED, || format!("commits {entry} at index {index}"));
        }
        state.proposals.insert(index, Proposal { entry, phase: (phase == Phase::Prepare).then_some(Phase::Commit) });
    }
    apply_committed(state, node);
}

pub fn apply_committed(state: &mut State, node: &mut Node<Message>) {
    while let Some(Proposal { entry, phase: None }) = state.proposals.get(&(state.log.len() + 1)).cloned() {
        apply(state, entry, node);
    }
}

const APPLY: Rule = Rule::new("When the next entry is committed", "apply its command, unless you already have.");
pub fn apply(state: &mut State, entry: Entry, node: &mut Node<Message>) {
    if let Some(command) = entry.command.as_ref().filter(|command| !log::holds(&state.log, command.tag)) {
        node.because(APPLY, || format!("applies {entry}"));
        node.apply(command.value.clone());
        state.waiting.remove(&command.tag);
    }
    state.log.push(entry);
}
