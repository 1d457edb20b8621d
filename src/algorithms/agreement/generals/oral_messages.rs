//! Lamport, Shostak and Pease (1982), OM(m): repeat all that you hear, then take majorities from the leaves up.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::{Army, Path, listed, outnumbered, strict_majority, written};
use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::agreement::{Event, Input};
use crate::problems::generals::Generals;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The latest in which it took its turn. A path of that length is now due.
    round: usize,
    /// Under `everyone`, its own plan is here too, by the empty path.
    heard: BTreeMap<Path, Datum>,
}

messages! {
    /// The path is written with the latest speaker first: `3:1`.
    Order { path: Arc<String>, value: Datum },
}

const COMMAND: Rule = Rule::new("In round 1, if you are the commander", "send your ORDER to every lieutenant.");
const ALL_COMMAND: Rule = Rule::new("In round 1", "send your own plan to all the others, as an ORDER.");
fn on_commander_round(config: &OralMessages, round: Round, node: &mut Node<Message>) {
    if round > 1 {
        return node.because(COMMAND, || "has no more to say: a commander speaks only in round 1".into());
    }
    let plan = config.army.plan(node.me);
    node.send_to_each(&node.others(), order(&[node.me], plan.clone()));
    node.because(if config.everyone { ALL_COMMAND } else { COMMAND }, || format!("orders {plan}"));
}

const NOTE: Rule = Rule::new("On ORDER", "note its value under its path: 3:1:u means that 3 says that 1 says u.");
fn on_order(config: &OralMessages, state: &mut State, from: Pid, path: &str, value: Datum, node: &mut Node<Message>) {
    match config.army.read_path(path, from, node.around()) {
        None => node.ignore("it cannot have come by that path"),
        Some(path) if path.len() < state.round => node.ignore("its round is over"),
        Some(path) if state.heard.contains_key(&path) => node.ignore("it already has a value for that path"),
        Some(path) => {
            node.because(NOTE, || format!("notes that {} says {value}", path.iter().rev().join(" says that ")));
            state.heard.insert(path, value);
        }
    }
}

const DECIDE: Rule = Rule::new(
    "After round m+1",
    "from the longest paths up, replace each value by the majority of it and the reports about it. With no majority, use the default.",
);
fn on_round(config: &OralMessages, state: &mut State, round: usize, node: &mut Node<Message>) {
    if has_decided(config, state) {
        return node.because(DECIDE, || "stops: it has already decided".into());
    }
    state.round = round;
    if round == 1 && config.everyone {
        on_commander_round(config, 1, node);
    } else if round == 1 {
        node.because(NOTE, || format!("listens for the order of {}", config.commander));
    } else if has_decided(config, state) {
        decide(config, state, node);
    } else {
        relay(config, state, node);
    }
}

const RELAY: Rule = Rule::new(
    "In each of the next m rounds",
    "repeat each ORDER of the round before to all who are not on its path. For a missing one, use the default.",
);
fn relay(config: &OralMessages, state: &State, node: &mut Node<Message>) {
    let (me, roster) = (node.me, node.roster());
    let mut due = vec![root(config)];
    for _ in root(config).len() + 1..state.round {
        due = due.iter().flat_map(|path| extensions(config, path, me, roster)).collect();
    }
    for path in &due {
        let onward = [path.as_slice(), &[me]].concat();
        let listeners = roster.iter().filter(|general| !onward.contains(general)).collect();
        node.send_to_each(&listeners, order(&onward, value_at(config, state, path).clone()));
    }
    node.because(RELAY, || match due.as_slice() {
        _ if state.round >= config.generals => "has nobody left to tell".into(),
        [path] if !state.heard.contains_key(path) => format!("got no order, so it reports {}", config.default),
        [path] => format!("tells the others that {} says {}", path[0], value_at(config, state, path)),
        _ => match (due.len(), state.round - 1, due.iter().filter(|path| !state.heard.contains_key(*path)).count()) {
            (all, round, 0) => format!("repeats the {all} reports of round {round}"),
            (all, round, missing) => {
                format!("lacks {missing} of the {all} reports of round {round}, and sends {} for those", config.default)
            }
        },
    });
}

fn decide(config: &OralMessages, state: &State, node: &mut Node<Message>) {
    let votes = votes(config, state, &root(config), node.me, node.roster());
    let decision = majority(config, &votes);
    node.because(DECIDE, || match strict_majority(&votes) {
        Some(_) => format!("decides {decision}: the majority of {}", listed(&votes)),
        None => format!("decides {decision}: there is no majority in {}", listed(&votes)),
    });
    node.decide(decision);
}

fn order(path: &[Pid], value: Datum) -> Message {
    Message::Order { path: Arc::new(written(path)), value }
}

/// The path whose majority is the decision.
fn root(config: &OralMessages) -> Path {
    config.army.commander.into_iter().collect()
}

fn has_decided(config: &OralMessages, state: &State) -> bool {
    state.round > config.m + 1
}

/// The value heard by this path, and then the verdict on each other lieutenant's report of it.
fn votes(config: &OralMessages, state: &State, path: &[Pid], me: Pid, roster: &Roster) -> Vec<Datum> {
    let reports = extensions(config, path, me, roster);
    let verdicts = reports.map(|report| majority(config, &votes(config, state, &report, me, roster)));
    std::iter::once(value_at(config, state, path).clone()).chain(verdicts).collect()
}

fn majority(config: &OralMessages, votes: &[Datum]) -> Datum {
    strict_majority(votes).unwrap_or(&config.default).clone()
}

fn value_at<'a>(config: &'a OralMessages, state: &'a State, path: &[Pid]) -> &'a Datum {
    state.heard.get(path).unwrap_or(&config.default)
}

/// The paths by which `me` hears what the others heard by this one.
fn extensions(config: &OralMessages, path: &[Pid], me: Pid, roster: &Roster) -> impl Iterator<Item = Path> {
    let speakers = (path.len() <= config.m).then(|| roster.by_id().iter()).into_iter().flatten();
    speakers.filter(move |speaker| *speaker != me && !path.contains(speaker)).map(move |next| [path, &[next]].concat())
}

fn tree(config: &OralMessages, state: &State, path: &[Pid], around: Surroundings) -> Evidence {
    let (me, roster) = (around.me, around.roster);
    Evidence {
        path: if path.is_empty() { written(&[me]) } else { written(path) },
        heard: state.heard.get(path).cloned(),
        verdict: has_decided(config, state).then(|| majority(config, &votes(config, state, path, me, roster))),
        children: extensions(config, path, me, roster).map(|report| tree(config, state, &report, around)).collect(),
    }
}

impl Algorithm for OralMessages {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, around: Surroundings) -> State {
        let plan = self.everyone.then(|| (Path::new(), self.army.plan(around.me).clone()));
        State { round: 0, heard: plan.into_iter().collect() }
    }

    fn stored(&self, before: &State, _: Surroundings) -> State {
        before.clone()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Round(round) if self.army.commander == Some(node.me) => on_commander_round(self, round, node),
            Event::Round(round) => on_round(self, state, round as usize, node),
            Event::Message { from, message: Message::Order { path, value } } => {
                on_order(self, state, from, &path, value, node)
            }
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        if self.army.commander == Some(around.me) {
            return self.army.view_of_commander(around.me);
        }
        let root = root(self);
        let reports = extensions(self, &root, around.me, around.roster).filter_map(|path| state.heard.get(&path));
        let variables = vec![
            ("order", state.heard.get(root.as_slice()).cloned().into()),
            ("reports", Variable::Data(reports.cloned().collect())),
        ];
        View { variables, ..View::default() }
    }

    fn evidence(&self, state: &State, around: Surroundings) -> Option<Evidence> {
        (self.army.commander != Some(around.me)).then(|| tree(self, state, &root(self), around))
    }

    fn label(&self, Message::Order { path, value }: &Message) -> String {
        format!("ORDER {path}:{}", listed([value]))
    }
}

options! {
    pub struct OralMessages {
        /// how many traitors it must survive
        m: usize = Count { least: 0, most: MAX_PROCESSES as u64, default: Some(1) },
        /// who gives the order
        commander: Pid = Process { default: Pick::First },
        /// the possible orders; with no input, the commander gives the first
        values: Vec<Datum> = Values { default: &["attack", "retreat"] },
        /// what a missing message, or no majority, counts as
        default: Datum = Value,
        /// every general commands its own plan, and decides the majority of the plans
        everyone: bool = Flag { default: false },
    }
    derived from setting {
        generals: usize = setting.roster.len(),
        army: Army = Army::new(setting, m, (!everyone).then_some(commander), &values)?,
    }
}

const MOST_MESSAGES: u128 = 1_000_000;

/// Round r has (n-1)(n-2)…(n-r) messages for each commander.
fn check_size(generals: usize, commanders: usize, m: usize) -> Result<(), BadOption> {
    let mut listeners = (1..generals as u128).rev().take(m + 1);
    let sums = listeners.try_fold((commanders as u128, 0u128), |(round, total), listeners| {
        let round = round.checked_mul(listeners)?;
        Some((round, total.checked_add(round)?))
    });
    let count = match sums {
        Some((_, ..=MOST_MESSAGES)) => return Ok(()),
        Some((_, total)) => total.to_string(),
        None => "over 10^38".to_string(),
    };
    let cause = format!("OM({m}) with {generals} generals sends {count} messages, and the limit is {MOST_MESSAGES}");
    Err(BadOption::Named("m", Mistake::new(cause, "lower `m`, or use fewer processes")))
}

impl BuiltIn for OralMessages {
    type Problem = Generals;
    const ID: &str = "oral-messages";
    const NAME: &str = "Oral messages";
    const SUMMARY: &str = "The Byzantine generals: repeat all that you hear, and outvote m traitors by majorities.";
    const ASSUMES: &str = "Lock-step rounds, and at most m traitors among more than 3m.";
    const SOURCE: &str = "Lamport, Shostak and Pease, The Byzantine generals problem (1982)";

    fn problem(&self) -> Generals {
        self.army.problem()
    }

    fn check(&self, _: &Setting) -> Result<(), BadOption> {
        check_size(self.generals, if self.everyone { self.generals } else { 1 }, self.m)
    }

    fn profile(&self) -> Profile {
        let (command, cost) = match self.everyone {
            true => (ALL_COMMAND, "n(n-1) + n(n-1)(n-2) + ... messages, with one term for each of m+1 rounds"),
            false => (COMMAND, "(n-1) + (n-1)(n-2) + ... messages, with one term for each of m+1 rounds"),
        };
        Profile {
            rules: vec![command, NOTE, RELAY, DECIDE],
            cost,
            formula: (self.m == 1).then(|| self.army.two_rounds()),
            timing: Timing::Rounds,
            warning: outnumbered(self.generals, self.m, 3),
            ..Profile::default()
        }
    }
}
