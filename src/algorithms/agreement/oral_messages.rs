//! Lamport, Shostak and Pease (1982), OM(m): repeat all that you hear, then take majorities from the leaves up.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{inputs_among, listed, outnumbered};
use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::agreement::{Event, Input};
use crate::problems::generals::{self, Generals};

const COMMAND: Rule = Rule::new("In round 1, if you are the commander", "send your ORDER to every lieutenant.");
const NOTE: Rule = Rule::new("On ORDER", "note its value under its path: 3:1:u means that 3 says that 1 says u.");
const RELAY: Rule = Rule::new(
    "In each of the next m rounds",
    "repeat each ORDER of the round before to all who are not on its path. For a missing one, use the default.",
);
const DECIDE: Rule = Rule::new(
    "After round m+1",
    "from the longest paths up, replace each value by the majority of it and the reports about it. With no majority, use the default.",
);

const MOST_MESSAGES: u128 = 1_000_000;

#[derive(Clone)]
pub struct OralMessages {
    m: usize,
    generals: usize,
    commander: Pid,
    order: Datum,
    values: Vec<Datum>,
    default: Datum,
}

/// Those through whom a value has passed, the commander first.
type Path = Vec<Pid>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The latest in which it took its turn. A path of that length is now due.
    round: usize,
    heard: BTreeMap<Path, Datum>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::AsRefStr)]
#[serde(tag = "kind", rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Message {
    /// The path is written with the latest speaker first: `3:1`.
    Order { path: Arc<String>, value: Datum },
}

impl Algorithm for OralMessages {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, _: Surroundings) -> State {
        State::default()
    }

    fn stored(&self, before: &State, _: Surroundings) -> State {
        before.clone()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Round(round) if node.me == self.commander => self.command(round, node),
            Event::Round(round) => self.on_round(state, round as usize, node),
            Event::Message { from, message: Message::Order { path, value } } => {
                self.on_order(state, from, &path, value, node)
            }
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        if around.me == self.commander {
            let variables = vec![("order", self.order.clone().into())];
            return View { role: Some("commander"), variables, ..View::default() };
        }
        let root = [self.commander];
        let reports = self.extensions(&root, around.me, around.roster).filter_map(|path| state.heard.get(&path));
        let variables = vec![
            ("order", state.heard.get(root.as_slice()).cloned().into()),
            ("reports", Variable::Data(reports.cloned().collect())),
        ];
        View { variables, ..View::default() }
    }

    fn evidence(&self, state: &State, around: Surroundings) -> Option<Evidence> {
        (around.me != self.commander).then(|| self.tree(state, &[self.commander], around))
    }

    fn label(&self, Message::Order { path, value }: &Message) -> String {
        format!("ORDER {path}:{}", listed([value]))
    }
}

impl OralMessages {
    fn command(&self, round: Round, node: &mut Node<Message>) {
        if round > 1 {
            return node.because(COMMAND, || "has no more to say: a commander speaks only in round 1".into());
        }
        node.send_to_each(&node.others(), order(&[node.me], self.order.clone()));
        node.because(COMMAND, || format!("orders {}", self.order));
    }

    fn on_round(&self, state: &mut State, round: usize, node: &mut Node<Message>) {
        if self.has_decided(state) {
            return node.because(DECIDE, || "stops: it has already decided".into());
        }
        state.round = round;
        if round == 1 {
            node.because(NOTE, || format!("listens for the order of {}", self.commander));
        } else if self.has_decided(state) {
            self.decide(state, node);
        } else {
            self.relay(state, node);
        }
    }

    fn has_decided(&self, state: &State) -> bool {
        state.round > self.m + 1
    }

    fn on_order(&self, state: &mut State, from: Pid, path: &str, value: Datum, node: &mut Node<Message>) {
        let speakers: Option<Path> = path.rsplit(':').map(|id| node.find(Id::parse(id)?)).collect();
        let is_possible = |path: &Path| {
            let ends_fit = path.first() == Some(&self.commander) && path.last() == Some(&from);
            ends_fit && path.len() <= self.m + 1 && !path.contains(&node.me) && path.iter().all_unique()
        };
        match speakers.filter(is_possible) {
            None => node.ignore("it cannot have come by that path"),
            Some(path) if path.len() < state.round => node.ignore("its round is over"),
            Some(path) if state.heard.contains_key(&path) => node.ignore("it already has a value for that path"),
            Some(path) => {
                node.because(NOTE, || format!("notes that {} says {value}", path.iter().rev().join(" says that ")));
                state.heard.insert(path, value);
            }
        }
    }

    fn relay(&self, state: &State, node: &mut Node<Message>) {
        let (me, roster) = (node.me, node.roster());
        let mut due = vec![vec![self.commander]];
        for _ in 2..state.round {
            due = due.iter().flat_map(|path| self.extensions(path, me, roster)).collect();
        }
        for path in &due {
            let onward = [path.as_slice(), &[me]].concat();
            let listeners = roster.iter().filter(|general| !onward.contains(general)).collect();
            node.send_to_each(&listeners, order(&onward, self.value_at(state, path).clone()));
        }
        node.because(RELAY, || match due.as_slice() {
            _ if state.round >= self.generals => "has nobody left to tell".into(),
            [path] if !state.heard.contains_key(path) => format!("got no order, so it reports {}", self.default),
            [path] => format!("tells the others that {} says {}", self.commander, self.value_at(state, path)),
            _ => match (due.len(), state.round - 1, due.iter().filter(|path| !state.heard.contains_key(*path)).count())
            {
                (all, round, 0) => format!("repeats the {all} reports of round {round}"),
                (all, round, missing) => {
                    format!(
                        "lacks {missing} of the {all} reports of round {round}, and sends {} for those",
                        self.default
                    )
                }
            },
        });
    }

    fn decide(&self, state: &State, node: &mut Node<Message>) {
        let votes = self.votes(state, &[self.commander], node.me, node.roster());
        let decision = self.majority(&votes);
        node.because(DECIDE, || match strict_majority(&votes) {
            Some(_) => format!("decides {decision}: the majority of {}", listed(&votes)),
            None => format!("decides {decision}: there is no majority in {}", listed(&votes)),
        });
        node.decide(decision);
    }

    /// The value heard by this path, and then the verdict on each other lieutenant's report of it.
    fn votes(&self, state: &State, path: &[Pid], me: Pid, roster: &Roster) -> Vec<Datum> {
        let reports = self.extensions(path, me, roster);
        let verdicts = reports.map(|report| self.majority(&self.votes(state, &report, me, roster)));
        std::iter::once(self.value_at(state, path).clone()).chain(verdicts).collect()
    }

    fn majority(&self, votes: &[Datum]) -> Datum {
        strict_majority(votes).unwrap_or(&self.default).clone()
    }

    fn value_at<'a>(&'a self, state: &'a State, path: &[Pid]) -> &'a Datum {
        state.heard.get(path).unwrap_or(&self.default)
    }

    /// The paths by which `me` hears what the others heard by this one.
    fn extensions(&self, path: &[Pid], me: Pid, roster: &Roster) -> impl Iterator<Item = Path> {
        let speakers = (path.len() <= self.m).then(|| roster.by_id().iter()).into_iter().flatten();
        speakers
            .filter(move |speaker| *speaker != me && !path.contains(speaker))
            .map(move |next| [path, &[next]].concat())
    }

    fn tree(&self, state: &State, path: &[Pid], around: Surroundings) -> Evidence {
        let (me, roster) = (around.me, around.roster);
        Evidence {
            path: written(path),
            heard: state.heard.get(path).cloned(),
            verdict: self.has_decided(state).then(|| self.majority(&self.votes(state, path, me, roster))),
            children: self.extensions(path, me, roster).map(|report| self.tree(state, &report, around)).collect(),
        }
    }
}

fn order(path: &[Pid], value: Datum) -> Message {
    Message::Order { path: Arc::new(written(path)), value }
}

fn written(path: &[Pid]) -> String {
    path.iter().rev().map(|speaker| speaker.id().0).join(":")
}

/// If more than half of the votes are for one value, it is the median.
fn strict_majority(votes: &[Datum]) -> Option<&Datum> {
    let median = votes.iter().sorted().nth(votes.len() / 2)?;
    (2 * votes.iter().filter(|vote| *vote == median).count() > votes.len()).then_some(median)
}

/// Round r has (n-1)(n-2)…(n-r) messages.
fn check_size(generals: usize, m: usize) -> Result<(), BadOption> {
    let mut listeners = (1..generals as u128).rev().take(m + 1);
    let sums = listeners.try_fold((1u128, 0u128), |(round, total), listeners| {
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
    const SPEC: &'static Spec = &Spec {
        id: "oral-messages",
        name: "Oral messages",
        summary: "The Byzantine generals: repeat all that you hear, and outvote m traitors by majorities.",
        problem: &generals::SPEC,
        options: &[
            OptionSpec::new(
                "m",
                OptionKind::Count { least: 0, most: MAX_PROCESSES as u64, default: Some(1) },
                "how many traitors it must survive",
            ),
            OptionSpec::new("commander", OptionKind::Process { default: Pick::First }, "who gives the order"),
            OptionSpec::new(
                "values",
                OptionKind::Values { default: &["attack", "retreat"] },
                "the possible orders; with no input, the commander gives the first",
            ),
            OptionSpec::new("default", OptionKind::Value, "what a missing message, or no majority, counts as"),
        ],
        messages: &[MessageSpec::new("ORDER", &["path", "value"])],
        timers: &[],
    };

    fn build(setting: &Setting) -> Result<Self, BadOption> {
        let options = setting.options;
        let (m, generals) = (options.count("m") as usize, setting.roster.len());
        check_size(generals, m)?;
        let (commander, values) = (options.process("commander"), options.values("values").to_vec());
        let order = inputs_among(setting, "order", &values)?.swap_remove(commander.slot());
        Ok(OralMessages { m, generals, commander, order, values, default: options.value("default").clone() })
    }

    fn problem(&self) -> impl Problem + 'static {
        Generals { commander: self.commander, order: self.order.clone(), values: self.values.clone() }
    }

    fn profile(&self) -> Profile {
        Profile {
            rules: vec![COMMAND, NOTE, RELAY, DECIDE],
            cost: "(n-1) + (n-1)(n-2) + ... messages, with one term for each of m+1 rounds",
            formula: (self.m == 1)
                .then(|| Formula::new(|n, _| Fit::Exactly.to("(n-1) + (n-1)(n-2)", (n - 1.0) * (n - 1.0)))),
            timing: Timing::Rounds,
            warning: outnumbered(self.generals, self.m),
            ..Profile::default()
        }
    }
}
