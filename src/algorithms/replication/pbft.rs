//! Castro and Liskov (1999), without checkpoints: a replicated log among 3f+1 replicas, of which f may lie.

mod ordering;
mod replica;
mod resending;
mod signature;
mod view_change;

use self::replica::{Config, Message, Phase, RESEND, State, VIEW, entry, primary_of};
use self::signature::sign;
use super::log::{self, Command};
use crate::model::*;
use crate::problems::replicated_log::{Event, Input, Leadership, ReplicatedLog};

fn on_message(config: &Config, state: &mut State, from: Pid, message: Message, node: &mut Node<Message>) {
    match message {
        _ if is_forged(&message, from) => node.ignore("the submitter's signature does not fit that command"),
        Message::Request { tag, value, .. } => ordering::on_request(config, state, Command { tag, value }, node),
        Message::PrePrepare { view, index, tag, value, .. } => {
            ordering::on_pre_prepare(config, state, from, (index, entry(view, tag, value)), node)
        }
        Message::Prepare { view, index, tag, value } => {
            ordering::on_vote(config, state, (from, Phase::Prepare), (index, entry(view, tag, value)), node)
        }
        Message::Commit { view, index, tag, value } => {
            ordering::on_vote(config, state, (from, Phase::Commit), (index, entry(view, tag, value)), node)
        }
        Message::ViewChange { report } => view_change::on_view_change(config, state, from, report, node),
        Message::NewView { view, reports } => view_change::on_new_view(config, state, (from, view), &reports, node),
        Message::Status { view, changing, applied } => {
            resending::on_status(state, from, (view, changing), applied, node)
        }
        Message::Proof { log } => resending::on_proof(state, from, log, node),
    }
}

/// A replica can sign whatever it likes in its own name, and cannot change another's command.
fn is_forged(message: &Message, from: Pid) -> bool {
    match message {
        Message::Request { tag, value, signature } | Message::PrePrepare { tag: Some(tag), value, signature, .. } => {
            tag.0 != from.id() && *signature != Some(sign(&Command { tag: *tag, value: value.clone() }))
        }
        _ => false,
    }
}

/// Its view, whether it is changing views, and the length of its log.
type Progress = (u64, bool, usize);

/// Each timer that is to run, with how far the replica has got. It starts afresh when that changes.
fn timers(config: &Config, state: &State, node: &Node<Message>) -> [(Timer, Option<Progress>); 2] {
    let progress = (state.view, state.is_changing, state.log.len());
    [
        (RESEND, resending::is_needed(state, node).then_some(progress)),
        (VIEW, view_change::is_impatient(config, state, node).then_some(progress)),
    ]
}

impl Algorithm for Pbft {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn stored(&self, before: &State, _: Surroundings) -> State {
        before.clone()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        let config = &self.config;
        let (mut leadership, mut running) = (state.leadership(node.roster()), timers(config, state, node));
        match event {
            Event::Init | Event::Recover => {
                (leadership, running) = (Leadership { leader: None, ..leadership }, [(RESEND, None), (VIEW, None)])
            }
            Event::Input(Input::Submit(value)) => ordering::on_submit(config, state, value, node),
            Event::Message { from, message } => on_message(config, state, from, message, node),
            Event::Timeout(VIEW) => view_change::on_timeout(config, state, node),
            Event::Timeout(_) => {
                resending::on_timeout(state, node);
                node.set_timer(RESEND, config.resend);
            }
            Event::Round(_) => {}
        }
        for (timer, progress) in timers(config, state, node).into_iter().filter(|timer| !running.contains(timer)) {
            match (progress, timer) {
                (None, _) => node.cancel_timer(timer),
                (_, VIEW) => node.set_timer(timer, view_change::patience(config, state)),
                _ => node.set_timer(timer, config.resend),
            }
        }
        node.report_leadership(leadership, state.leadership(node.roster()));
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let (primary, first_open) = (primary_of(state.view, around.roster), state.open().next());
        let role = match state.is_changing {
            true => "changing",
            false if primary == around.me => "primary",
            false => "backup",
        };
        let awaits = match first_open.and_then(|(_, proposal)| proposal.phase) {
            _ if state.is_changing && primary == around.me => Some(Wait::on_anyone("VIEW-CHANGE")),
            _ if state.is_changing => Some(Wait::on("NEW-VIEW", primary)),
            Some(Phase::Prepare) => Some(Wait::on_anyone("PREPARE")),
            Some(Phase::Commit) => Some(Wait::on_anyone("COMMIT")),
            None => state.has_work().then(|| Wait::on("PRE-PREPARE", primary)),
        };
        // Past a gap, an entry would be shown at the wrong index.
        let open = state.open().zip(state.log.len() + 1..).take_while(|((index, _), expected)| index == expected);
        let entries = state.log.iter().chain(open.map(|((_, proposal), _)| &proposal.entry));
        let prepared = Variable::Numbers(state.prepared.keys().map(|&index| index as u64).collect());
        let mut variables = vec![("view", state.view.into()), ("prepared", prepared)];
        variables.extend(log::variables(entries, state.log.len()));
        let cluster = Some(format!("view {}", state.view));
        View { role: Some(role), cluster, awaits: awaits.into_iter().collect(), variables, ..View::default() }
    }

    fn obsolescence(&self) -> Option<Obsolescence<State, Message>> {
        Some(|state, _, message| match *message {
            Message::Prepare { view, index, .. } => state.is_past(view, index, Phase::Prepare),
            Message::PrePrepare { view, .. } | Message::NewView { view, .. } => view < state.view,
            _ => false,
        })
    }

    fn label(&self, message: &Message) -> String {
        let contents = match message {
            Message::Request { value, .. } => value.to_string(),
            Message::PrePrepare { index, value, .. }
            | Message::Prepare { index, value, .. }
            | Message::Commit { index, value, .. } => format!("{index} {value}"),
            Message::ViewChange { report } => report.content.view.to_string(),
            Message::NewView { view, .. } => view.to_string(),
            Message::Status { applied, .. } => applied.to_string(),
            Message::Proof { log } => log.content.len().to_string(),
        };
        format!("{} {}", message.as_ref(), words::shorten(&contents, 40))
    }
}

options! {
    pub struct Pbft {
        /// how many traitors it is to bear; a quorum is more than (n+f)/2
        f: usize = Count { least: 0, most: MAX_PROCESSES as u64, default: Some(1) },
        /// how long a backup waits before it gives up on the primary
        timeout: Ticks = Ticks { default: "six round trips", resolve: |setting| 6 * setting.round_trip() },
        /// how long a replica waits before it repeats itself
        resend: Ticks = Ticks { default: "three round trips", resolve: |setting| 3 * setting.round_trip() },
        /// the highest view that a search follows, counted from 0; a run has no limit
        views: u64 = Count { least: 0, most: 1000, default: Some(1) },
    }
    derived from setting {
        n: usize = setting.roster.len(),
        config: Config = Config { f, quorum: ((n + f) / 2 + 1).min(n), timeout, resend },
    }
}

impl BuiltIn for Pbft {
    type Problem = ReplicatedLog;
    const ID: &str = "pbft";
    const NAME: &str = "PBFT";
    const SUMMARY: &str = "A replicated log that bears traitors: the primary proposes, and all vote twice.";
    const ASSUMES: &str = "Any delays and losses, signatures, and at most f traitors among more than 3f. Progress needs delays to be bounded in the end.";
    const SOURCE: &str = "Castro and Liskov, Practical Byzantine fault tolerance (1999)";
    const TIMERS: &[Timer] = &[RESEND, VIEW];
    const USUAL_SIZE: usize = 4;

    fn problem(&self) -> ReplicatedLog {
        ReplicatedLog::new("view", self.views)
    }

    fn profile(&self) -> Profile {
        let formula = |n: f64, load| match load {
            Load::Light => Fit::Exactly.to("2n(n-1)", 2.0 * n * (n - 1.0)),
            Load::Heavy => Fit::Exactly.to("2n(n-1) + (n-1)/n", 2.0 * n * (n - 1.0) + (n - 1.0) / n),
        };
        let Pbft { n, f, .. } = *self;
        Profile {
            rules: [&ordering::RULES[..], &view_change::RULES, &resending::RULES].concat(),
            cost: "2n(n-1) messages per command at the primary, and one more from a backup",
            formula: Some(Formula::new(formula)),
            never_rests: true,
            warning: (n <= 3 * f)
                .then(|| format!("with f = {f}, PBFT needs {} processes, and there are {n}", 3 * f + 1)),
            ..Profile::default()
        }
    }
}
