//! A failure detector by heartbeats, after Chandra and Toueg (1996): suspect whoever is silent for too long.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::*;
use crate::problems::timing::failure_detection::{ACCURACY, Event, FailureDetection};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    suspects: PidSet,
    /// How often it has lengthened its time-out for each.
    mistakes: BTreeMap<Pid, u64>,
}

messages! {
    Heartbeat,
}

/// Not a period: a search must keep its ticks, to know that it comes before a longer time-out.
const BEAT: Timer = Timer::time_out("beat");
/// There is one for each other process, as in `silence-p2`.
const SILENCE: Timer = Timer::time_out("silence");

fn on_start(config: &Heartbeat, state: &State, node: &mut Node<Message>) {
    on_beat(config, node);
    node.others().iter().for_each(|other| config.watch(state, other, node));
}

const SEND: Rule = Rule::new("At the start, and after each period", "send HEARTBEAT to all the others.");
fn on_beat(config: &Heartbeat, node: &mut Node<Message>) {
    node.send_to_each(&node.others(), Message::Heartbeat);
    node.set_timer(BEAT, config.period);
    node.because(SEND, || "tells the others that it is alive".into());
}

const SUSPECT: Rule = Rule::new("When a process has been silent for its time-out", "suspect it.");
fn on_silence(config: &Heartbeat, state: &mut State, other: Pid, node: &mut Node<Message>) {
    state.suspects.insert(other);
    node.suspect(other);
    node.because(SUSPECT, || {
        format!("suspects {other}: its time-out of {} has run out", config.patience(state, other))
    });
}

const WATCH: Rule = Rule::new("On HEARTBEAT", "start its sender's time-out afresh.");
const TRUST: Rule = Rule::new("On HEARTBEAT from one that you suspect", "trust it again.");
const ADAPT: Rule = Rule::new("On HEARTBEAT from one that you suspect", "trust it again, and lengthen its time-out.");
fn on_heartbeat(config: &Heartbeat, state: &mut State, from: Pid, node: &mut Node<Message>) {
    if state.suspects.remove(from) {
        state.mistakes.extend(config.adaptive.then(|| (from, state.mistakes.get(&from).map_or(1, |count| count + 1))));
        node.trust(from);
        node.because(config.trusting_rule(), || format!("trusts {from} again"));
    }
    config.watch(state, from, node);
    node.because(WATCH, || format!("gives {from} {} more", words::count(config.patience(state, from), "tick")));
}

impl Heartbeat {
    /// Its time-out for that process.
    fn patience(&self, state: &State, other: Pid) -> Ticks {
        self.first_timeout * state.mistakes.get(&other).map_or(1, |count| count + 1)
    }

    fn watch(&self, state: &State, other: Pid, node: &mut Node<Message>) {
        node.set_timer(self.silences[other.slot()], self.patience(state, other));
    }

    fn trusting_rule(&self) -> Rule {
        if self.adaptive { ADAPT } else { TRUST }
    }
}

impl Algorithm for Heartbeat {
    type Input = Invocation;
    type State = State;
    type Message = Message;

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Init | Event::Recover => on_start(self, state, node),
            Event::Timeout(timer) => match self.silences.iter().position(|&silence| silence == timer) {
                Some(slot) => on_silence(self, state, node.roster().at(slot), node),
                None => on_beat(self, node),
            },
            Event::Message { from, .. } if from == node.me => node.ignore("it does not watch itself"),
            Event::Message { from, .. } => on_heartbeat(self, state, from, node),
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let others = around.roster.by_id().iter().filter(|&other| other != around.me);
        let timeouts = Variable::Numbers(others.map(|other| self.patience(state, other)).collect());
        View {
            awaits: Wait::on_each("HEARTBEAT", &state.suspects),
            variables: vec![("timeouts", timeouts)],
            ..View::default()
        }
    }
}

options! {
    pub struct Heartbeat {
        /// the time between two heartbeats of a process
        period: Ticks = Ticks { default: "5", resolve: |_| 5 },
        /// the ticks of silence after which a process is suspected; by default two periods and the longest delay
        timeout: Option<u64> = Count { least: 1, most: 1_000_000_000, default: None },
        /// whether each false suspicion adds `timeout` to the time-out for that process
        adaptive: bool = Flag { default: false },
    }
    derived from setting {
        longest_delay: Ticks = setting.longest_delay,
        first_timeout: Ticks = timeout.unwrap_or(2 * period + longest_delay),
        /// By slot.
        silences: Arc<[Timer]> = setting.roster.iter().map(silence_of).collect(),
    }
}

fn silence_of(process: Pid) -> Timer {
    Timer { name: words::intern(&format!("{}-{process}", SILENCE.name)), ..SILENCE }
}

impl BuiltIn for Heartbeat {
    type Problem = FailureDetection;
    const ID: &str = "heartbeat";
    const NAME: &str = "Heartbeats";
    const SUMMARY: &str = "A failure detector: all say that they are alive, and a long silence brings suspicion.";
    const ASSUMES: &str = "Processes may crash. It is accurate only if delays have a bound.";
    const SOURCE: &str = "Chandra and Toueg, Unreliable failure detectors for reliable distributed systems (1996)";
    const TIMERS: &[Timer] = &[BEAT, SILENCE];

    fn problem(&self) -> FailureDetection {
        FailureDetection
    }

    fn profile(&self) -> Profile {
        let longest_silence = self.period + self.longest_delay;
        Profile {
            rules: vec![SEND, WATCH, SUSPECT, self.trusting_rule()],
            cost: "n(n-1) messages per period",
            formula: Some(Formula::new(|n, _| Fit::Exactly.to("n(n-1)", n * (n - 1.0)))),
            unpromised: if self.adaptive { &[ACCURACY] } else { &[] },
            never_rests: true,
            longest_settle: Some(100 * self.first_timeout.max(longest_silence)),
            warning: (!self.adaptive && self.first_timeout < longest_silence).then(|| {
                format!("a time-out under {longest_silence}, the period and the longest delay, may suspect the living")
            }),
            ..Profile::default()
        }
    }
}
