//! How PBFT makes up for lost messages: a replica repeats what it said, and helps those that are behind.

use super::ordering;
use super::replica::{Message, Phase, State};
use super::signature::Signed;
use crate::algorithms::replication::log::{Command, Entry};
use crate::model::*;

pub const RULES: [Rule; 3] = [REPEAT, HELP, LEARN];

const REPEAT: Rule =
    Rule::new("While something stays unfinished", "send STATUS, your requests and your votes to all, again and again.");
pub fn on_timeout(state: &State, node: &mut Node<Message>) {
    let others = node.others();
    if is_unfinished(state) {
        node.because(REPEAT, || "is still waiting, so repeats itself to all".into());
        unanswered(state, node).into_iter().for_each(|message| node.send_to_each(&others, message));
    }
    let behind: PidSet = others.iter().filter(|&other| may_be_behind(state, other)).collect();
    if !behind.is_empty() {
        prove(state, &behind, node);
    }
}

fn unanswered(state: &State, node: &Node<Message>) -> Vec<Message> {
    let requests = state.waiting.clone().into_iter().map(|(tag, value)| ordering::request(Command { tag, value }));
    let mut messages: Vec<Message> = [status(state)].into_iter().chain(requests).collect();
    messages.extend(state.reports.get(&node.me).map(|report| Message::ViewChange { report: report.clone() }));
    for (index, proposal) in state.open() {
        messages.push(match state.is_primary(node) {
            true => ordering::pre_prepare(index, &proposal.entry),
            false => Phase::Prepare.message(index, &proposal.entry),
        });
        messages
            .extend((proposal.phase != Some(Phase::Prepare)).then(|| Phase::Commit.message(index, &proposal.entry)));
    }
    messages
}

fn status(state: &State) -> Message {
    Message::Status { view: state.view, changing: state.is_changing, applied: state.log.len() }
}

const HELP: Rule = Rule::new("To a replica that is behind", "send PROOF of your log and, as primary, your NEW-VIEW.");
pub fn on_status(
    state: &mut State,
    from: Pid,
    (view, changing): (u64, bool),
    applied: usize,
    node: &mut Node<Message>,
) {
    state.note_reached(from, applied);
    node.because(HELP, || format!("notes that {from} has reached index {applied}"));
    if applied < state.log.len() {
        prove(state, &PidSet::from_iter([from]), node);
    }
    if !state.basis.is_empty() && (view < state.view || view == state.view && changing) {
        node.remark(|| format!("tells it that view {} has begun", state.view));
        node.send(from, Message::NewView { view: state.view, reports: state.basis.clone() });
    }
}

fn prove(state: &State, behind: &PidSet, node: &mut Node<Message>) {
    node.because(HELP, || format!("sends {behind} proof of what is committed"));
    node.send_to_each(behind, Message::Proof { log: Signed::new(state.log.clone()) });
}

const LEARN: Rule = Rule::new("On PROOF", "apply what you lack, and answer with STATUS.");
pub fn on_proof(state: &mut State, from: Pid, log: Signed<Vec<Entry>>, node: &mut Node<Message>) {
    if !log.is_genuine() {
        return node.ignore("its signature is wrong");
    }
    node.because(LEARN, || format!("sees that all up to index {} is committed", log.content.len()));
    state.note_reached(from, log.content.len());
    log.content.into_iter().skip(state.log.len()).for_each(|entry| ordering::apply(state, entry, node));
    ordering::apply_committed(state, node);
    node.send(from, status(state));
}

/// Once it has sent COMMIT for an index, the others leave it to ask for what it lacks up to there.
fn is_unfinished(state: &State) -> bool {
    state.is_changing || state.has_work() || state.prepared.keys().last().is_some_and(|&index| index > state.log.len())
}

fn may_be_behind(state: &State, other: Pid) -> bool {
    state.reached.get(&other).copied().unwrap_or(0) < state.log.len()
}

pub fn is_needed(state: &State, node: &Node<Message>) -> bool {
    is_unfinished(state) || node.roster().iter().any(|other| other != node.me && may_be_behind(state, other))
}
