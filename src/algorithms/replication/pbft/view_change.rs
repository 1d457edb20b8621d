//! PBFT's view change: the next replica becomes primary, and proposes again all that may have been committed.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::ordering;
use super::replica::{Config, Message, Report, State, primary_of};
use super::signature::Signed;
use crate::algorithms::replication::log::{Command, Entry};
use crate::model::*;

pub const RULES: [Rule; 4] = [SUSPECT, JOIN, BEGIN, ENTER];

const SUSPECT: Rule = Rule::new(
    "When a request or a new view takes too long",
    "leave the view, and send VIEW-CHANGE with proof of all that you are prepared for.",
);
pub fn on_timeout(config: &Config, state: &mut State, node: &mut Node<Message>) {
    let (primary, next) = (primary_of(state.view, node.roster()), state.view + 1);
    node.because(SUSPECT, || format!("gives up on {primary}, and asks for view {next}"));
    ask_for(state, next, node);
    begin_if_primary(config, state, node);
}

fn ask_for(state: &mut State, view: u64, node: &mut Node<Message>) {
    move_to(state, view);
    let prepared = state.prepared.clone().into_iter().collect();
    let report = Signed::new(Report { replica: node.me.id(), view, prepared });
    state.reports.insert(node.me, report.clone());
    node.send_to_each(&node.others(), Message::ViewChange { report });
}

fn move_to(state: &mut State, view: u64) {
    (state.view, state.is_changing) = (view, true);
    state.proposals.clear();
    state.basis.clear();
    state.votes.retain(|_, vote| vote.term >= view);
    state.reports.retain(|_, report| report.content.view >= view);
}

const JOIN: Rule = Rule::new("On VIEW-CHANGE for later views from f+1", "one of them is loyal, so send yours too.");
pub fn on_view_change(config: &Config, state: &mut State, from: Pid, report: Signed<Report>, node: &mut Node<Message>) {
    let view = report.content.view;
    if !report.is_genuine() || report.content.replica != from.id() {
        return node.ignore("its signature is wrong");
    }
    if !is_ahead(state, view) || state.reports.get(&from).is_some_and(|earlier| earlier.content.view >= view) {
        return node.ignore("it is no news");
    }
    state.reports.insert(from, report);
    node.because(JOIN, || format!("notes that {from} wants view {view}"));
    let later = state.reports.values().map(|report| report.content.view).filter(|&view| view > state.view);
    if let Some(wanted) = later.sorted().nth_back(config.f) {
        node.remark(|| format!("asks for view {wanted} too, since a loyal replica does"));
        ask_for(state, wanted, node);
    }
    begin_if_primary(config, state, node);
}

/// Whether that view has yet to begin here.
fn is_ahead(state: &State, view: u64) -> bool {
    view > state.view || view == state.view && state.is_changing
}

const BEGIN: Rule = Rule::new("As the next primary, on VIEW-CHANGE from a quorum", "send them all in NEW-VIEW.");
fn begin_if_primary(config: &Config, state: &mut State, node: &mut Node<Message>) {
    let (view, is_next) = (state.view, state.is_changing && primary_of(state.view, node.roster()) == node.me);
    let reports = state.reports.values().filter(|report| report.content.view == view).cloned().collect_vec();
    if !is_next || reports.len() < config.quorum {
        return;
    }
    node.because(BEGIN, || format!("has a quorum, and begins view {view} as its primary"));
    node.send_to_each(&node.others(), Message::NewView { view, reports: reports.clone() });
    enter(config, state, &reports, node);
    state.basis = reports;
    for (tag, value) in state.waiting.clone() {
        ordering::propose(config, state, Command { tag, value }, node);
    }
}

const ENTER: Rule = Rule::new(
    "On NEW-VIEW",
    "check its reports. At each index accept what was prepared in the latest view, or a blank, and send PREPARE.",
);
pub fn on_new_view(
    config: &Config,
    state: &mut State,
    (from, view): (Pid, u64),
    reports: &[Signed<Report>],
    node: &mut Node<Message>,
) {
    if !is_ahead(state, view) {
        return node.ignore("it is no news");
    }
    let is_sound = reports.iter().all(|report| report.is_genuine() && report.content.view == view);
    let signers = reports.iter().map(|report| report.content.replica).unique().count();
    if from != primary_of(view, node.roster()) || !is_sound || signers < config.quorum {
        return node.ignore("it does not prove that a quorum wants that primary");
    }
    node.because(ENTER, || format!("enters view {view}, under {from}"));
    move_to(state, view);
    enter(config, state, reports, node);
}

fn enter(config: &Config, state: &mut State, reports: &[Signed<Report>], node: &mut Node<Message>) {
    state.is_changing = false;
    state.reports.retain(|_, report| report.content.view > state.view);
    let entries = carried_over(state.view, reports);
    if !entries.is_empty() {
        node.because(ENTER, || format!("carries over {}", words::shorten(&words::list(&entries), 60)));
    }
    (1..).zip(entries).for_each(|(index, entry)| ordering::accept(config, state, index, entry, node));
}

/// The log that the new view starts from. Two quorums share a loyal replica, so it has every committed entry.
fn carried_over(view: u64, reports: &[Signed<Report>]) -> Vec<Entry> {
    let prepared = reports.iter().flat_map(|report| &report.content.prepared).sorted_by_key(|(_, entry)| entry.term);
    let latest: BTreeMap<usize, &Entry> = prepared.map(|(index, entry)| (*index, entry)).collect();
    let entry = |index| Entry { term: view, command: latest.get(&index).and_then(|entry| entry.command.clone()) };
    (1..=latest.keys().last().copied().unwrap_or(0)).map(entry).collect()
}

/// Whether it is timing the primary. A replica that is alone in wanting a new view does not run further ahead.
pub fn is_impatient(config: &Config, state: &State, node: &Node<Message>) -> bool {
    if state.is_changing { state.reports.len() >= config.quorum } else { state.has_work() && !state.is_primary(node) }
}

/// The wait doubles with each view that has committed nothing, so that in the end it is long enough.
pub fn patience(config: &Config, state: &State) -> Ticks {
    const MOST_DOUBLINGS: u64 = 8;
    config.timeout << state.view.saturating_sub(state.log.last().map_or(0, |entry| entry.term)).min(MOST_DOUBLINGS)
}
