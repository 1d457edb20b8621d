//! Ongaro and Ousterhout (2014): elect a leader for a term, and let it copy its log to a majority.

mod election;
mod replication;
mod server;

use itertools::Itertools;

use self::replication::Append;
use self::server::{CommitRule, Config, ELECTION, HEARTBEAT, Message, Role, State};
use super::log::{self, Command};
use crate::model::*;
use crate::problems::replicated_log::{DELIVERY, Event, Input, ReplicatedLog};

const RESTART: Rule = Rule::new("After a crash", "restart as a follower, with your stored term, vote and log.");
const FORGET: Rule = Rule::new("After a crash", "restart as a follower, with your stored term and log.");
fn on_recover(raft: &Raft, state: &State, node: &mut Node<Message>) {
    node.because(raft.restart_rule(), || match state.vote {
        Some(vote) => format!("restarts as a follower in term {}, with its log and its vote for {vote}", state.term),
        None => format!("restarts as a follower in term {}, with its log and no vote", state.term),
    });
    node.set_timer(ELECTION, raft.timeout);
}

fn on_message(config: &Config, state: &mut State, from: Pid, message: Message, node: &mut Node<Message>) {
    if let Some(term) = message.term().filter(|&term| term > state.term) {
        election::on_later_term(config, state, term, node);
    }
    match message {
        Message::RequestVote { term, last_index, last_term } => {
            election::on_request_vote(config, state, (from, term), (last_term, last_index), node)
        }
        Message::Vote { term, .. } | Message::Appended { term, .. } if term < state.term => {
            node.ignore("it answers an earlier term")
        }
        Message::Vote { granted: true, .. } => election::on_vote(config, state, from, node),
        Message::Vote { granted: false, .. } => node.remark(|| format!("does not get {from}'s vote")),
        Message::Append { term, previous, previous_term, entries, commit } => {
            replication::on_append(config, state, from, Append { term, previous, previous_term, entries, commit }, node)
        }
        Message::Appended { success, index, .. } => {
            replication::on_appended(config, state, from, (success, index), node)
        }
        Message::Forward { number, value } => {
            replication::on_command(config, state, Command { tag: (from.id(), number), value }, node)
        }
    }
}

impl Raft {
    fn restart_rule(&self) -> Rule {
        if self.store_vote { RESTART } else { FORGET }
    }
}

impl Algorithm for Raft {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn stored(&self, before: &State, _: Surroundings) -> State {
        let vote = before.vote.filter(|_| self.store_vote);
        State { vote, role: Role::default(), pending: Vec::new(), ..before.clone() }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        let (config, before) = (&self.config, state.leadership(node.me));
        match event {
            Event::Init => node.set_timer(ELECTION, self.timeout),
            Event::Recover => on_recover(self, state, node),
            Event::Input(Input::Submit(value)) => replication::on_submit(config, state, value, node),
            Event::Timeout(ELECTION) => election::on_timeout(config, state, node),
            Event::Timeout(_) => replication::on_heartbeat(config, state, node),
            Event::Message { from, message } => on_message(config, state, from, message, node),
            Event::Round(_) => {}
        }
        node.report_leadership(before, state.leadership(node.me));
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let (role, awaits) = match &state.role {
            Role::Follower { .. } => ("follower", Vec::new()),
            Role::Candidate { votes } => {
                let silent = around.roster.iter().filter(|&process| !votes.contains(process));
                ("candidate", Wait::on_each("VOTE", &silent.collect()))
            }
            Role::Leader { .. } => ("leader", Vec::new()),
        };
        let mut variables = vec![("term", state.term.into()), ("vote", state.vote.into())];
        variables.extend(log::variables(state.log.iter(), state.commit));
        View { role: Some(role), cluster: Some(format!("term {}", state.term)), awaits, variables, ..View::default() }
    }

    fn obsolescence(&self) -> Option<Obsolescence<State, Message>> {
        Some(|state, from, message| match (message, &state.role) {
            (Message::Vote { term, .. } | Message::Appended { term, .. }, _) if *term != state.term => {
                *term < state.term
            }
            (Message::Vote { granted, .. }, Role::Candidate { .. }) => !granted,
            (Message::Appended { success, index, .. }, Role::Leader { followers }) => {
                *success && *index <= followers[from.slot()].matched
            }
            (Message::Vote { .. }, _) | (Message::Appended { .. }, Role::Follower { .. }) => true,
            _ => false,
        })
    }

    fn label(&self, message: &Message) -> String {
        let answer = |is_yes: &bool| if *is_yes { "yes" } else { "no" };
        let contents = match message {
            Message::RequestVote { term, .. } => term.to_string(),
            Message::Vote { term, granted } => format!("{term} {}", answer(granted)),
            Message::Append { term, entries, .. } if entries.is_empty() => term.to_string(),
            Message::Append { term, entries, .. } => format!("{term} [{}]", entries.iter().join(",")),
            Message::Appended { term, success, .. } => format!("{term} {}", answer(success)),
            Message::Forward { value, .. } => value.to_string(),
        };
        format!("{} {}", message.as_ref(), words::shorten(&contents, 40))
    }
}

options! {
    pub struct Raft {
        /// the shortest wait for a leader; each wait is drawn, up to twice as long
        timeout: Ticks = Ticks { default: "six round trips", resolve: |setting| 6 * setting.round_trip() },
        /// the leader's longest silence
        heartbeat: Ticks = Ticks { default: "two round trips", resolve: |setting| 2 * setting.round_trip() },
        /// whether a vote outlasts a crash
        store_vote: bool = Flag { default: true },
        /// which entries a leader commits once a majority holds them
        commit_rule: CommitRule = Choice(CommitRule::NAMES),
        /// the highest term that a search follows; a run has no limit
        terms: u64 = Count { least: 1, most: 1000, default: Some(2) },
    }
    derived from setting {
        config: Config = Config { majority: setting.roster.len() / 2 + 1, timeout, heartbeat, commit_rule },
    }
}

impl BuiltIn for Raft {
    type Problem = ReplicatedLog;
    const ID: &str = "raft";
    const NAME: &str = "Raft";
    const SUMMARY: &str = "A replicated log: a majority elects a leader, which copies its log to the others.";
    const ASSUMES: &str = "Any delays and losses. Servers may crash and keep their disks. Progress needs a majority that hears a leader in time.";
    const SOURCE: &str = "Ongaro and Ousterhout, In search of an understandable consensus algorithm (2014)";
    const TIMERS: &[Timer] = &[ELECTION, HEARTBEAT];
    const SANDBOX_SIZE: Option<u16> = Some(5);

    fn problem(&self) -> ReplicatedLog {
        ReplicatedLog::new("term", self.terms)
    }

    fn profile(&self) -> Profile {
        // A run elects a leader, copies the commands, and sends the news of their commit in a heartbeat.
        let formula = |n: f64, load| match load {
            Load::Light => Fit::AtLeast.to("6(n-1)", 6.0 * (n - 1.0)),
            Load::Heavy => Fit::AtLeast.to("(2n+4)(n-1)/n", (2.0 * n + 4.0) * (n - 1.0) / n),
        };
        Profile {
            rules: [&election::RULES[..], &replication::rules(self.commit_rule), &[self.restart_rule()]].concat(),
            cost: "2(n-1) messages per command at the leader, and as many per election and per heartbeat",
            formula: Some(Formula::new(formula)),
            unpromised: &[DELIVERY],
            never_rests: true,
            warning: (self.heartbeat >= self.timeout)
                .then(|| "`heartbeat` is not shorter than `timeout`, so no leader may last".to_string()),
            ..Profile::default()
        }
    }
}
