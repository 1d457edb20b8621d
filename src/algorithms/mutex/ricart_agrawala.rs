//! Ricart and Agrawala (1981): ask everyone, and hold back your OK while you come first.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use strum::VariantNames;

use super::Mode;
use crate::model::*;
use crate::problems::mutex::{self, Event, Input, MutualExclusion, Resource};

const ASK: Rule = Rule::new("To enter", "send REQUEST with a stamp to all, and wait for their OKs.");
const AGREE: Rule = Rule::new("On REQUEST, if you do not want that resource", "send OK.");
const DEFER_INSIDE: Rule = Rule::new("On REQUEST, if you are inside", "queue it.");
const YIELD: Rule = Rule::new("On REQUEST earlier than yours", "send OK.");
const DEFER: Rule = Rule::new("On REQUEST not earlier than yours", "queue it.");
const COUNT: Rule = Rule::new("On OK", "note who sent it.");
const ENTER: Rule = Rule::new("When all have sent OK", "enter.");
const LEAVE: Rule = Rule::new("To leave", "send OK to everyone in your queue, and empty it.");

#[derive(Clone)]
pub struct RicartAgrawala {
    tie_break: TieBreak,
    clock: Clock,
}

#[derive(Clone, Copy, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
enum TieBreak {
    LowerId,
    HigherId,
    None,
}

#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
enum Clock {
    Lamport,
    /// The paper's counter: it moves only on requests, sent or received.
    Sequence,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    mode: Mode,
    /// The stamp and resource of its own request, until it leaves.
    stamp: Stamp,
    resource: Resource,
    awaited: PidSet,
    /// Requests that it has not answered, earliest first.
    deferred: Vec<(Stamp, Pid)>,
    sequence: Stamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::AsRefStr)]
#[serde(tag = "kind", rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Message {
    Request { stamp: Stamp, resource: Resource },
    Ok,
}

impl Algorithm for RicartAgrawala {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, _: Surroundings) -> State {
        State::default()
    }

    #[inline]
    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Request { resource, stamp }) => self.ask(state, resource, stamp, node),
            Event::Input(Input::Release) => leave(state, node),
            Event::Message { from, message } => match message {
                Message::Request { stamp, resource } => self.on_request(state, (stamp, from), &resource, node),
                Message::Ok => on_ok(state, from, node),
            },
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let mut variables = vec![
            ("stamp", (state.mode != Mode::Idle).then_some(state.stamp).into()),
            ("resource", state.resource.name().into()),
        ];
        variables.extend(self.own_clock(state).map(|sequence| ("sequence", sequence.into())));
        View {
            queue: Some(state.deferred.iter().copied().map(Queued::stamped).collect()),
            awaits: Wait::on_each("OK", &state.awaited),
            variables,
            ..View::default()
        }
    }

    fn own_clock(&self, state: &State) -> Option<Stamp> {
        (self.clock == Clock::Sequence).then_some(state.sequence)
    }

    fn reads_clock(&self) -> bool {
        self.clock == Clock::Lamport
    }
}

impl RicartAgrawala {
    fn ask(&self, state: &mut State, resource: Resource, chosen: Option<Stamp>, node: &mut Node<Message>) {
        let stamp = match self.clock {
            Clock::Lamport => node.clock(),
            Clock::Sequence => {
                state.sequence = chosen.unwrap_or(state.sequence + 1);
                state.sequence
            }
        };
        state.mode = Mode::Wanting;
        state.stamp = stamp;
        state.resource = resource.clone();
        state.awaited = node.others();
        node.send_to_each(&state.awaited, Message::Request { stamp, resource });
        node.because(ASK, || format!("asks everyone, with stamp {stamp}"));
        enter_if_all_agree(state, node);
    }

    #[inline]
    fn on_request(&self, state: &mut State, theirs: (Stamp, Pid), resource: &Resource, node: &mut Node<Message>) {
        let ((stamp, from), me, own) = (theirs, node.me, state.stamp);
        if self.clock == Clock::Sequence {
            state.sequence = state.sequence.max(stamp);
        }
        if state.mode == Mode::Idle {
            node.send(from, Message::Ok);
            node.because(AGREE, || "agrees: it is not interested".into());
        } else if state.resource != *resource {
            node.send(from, Message::Ok);
            node.because(AGREE, || format!("agrees: it asked for {}, not {resource}", state.resource));
        } else if state.mode == Mode::Inside {
            self.defer(state, theirs);
            node.because(DEFER_INSIDE, || "queues it: it is inside".into());
        } else if self.rank(theirs, (own, me)).is_lt() {
            node.send(from, Message::Ok);
            node.because(YIELD, || format!("agrees: ({stamp}, {from}) is earlier than its own ({own}, {me})"));
        } else {
            self.defer(state, theirs);
            node.because(DEFER, || match self.rank(theirs, (own, me)) {
                Ordering::Equal => format!("queues it: both stamps are {own}, and nothing breaks the tie"),
                _ => format!("queues it: its own ({own}, {me}) is earlier than ({stamp}, {from})"),
            });
        }
    }

    /// `Less` if request `a` comes before request `b`.
    fn rank(&self, a: (Stamp, Pid), b: (Stamp, Pid)) -> Ordering {
        a.0.cmp(&b.0).then(match self.tie_break {
            TieBreak::LowerId => a.1.cmp(&b.1),
            TieBreak::HigherId => b.1.cmp(&a.1),
            TieBreak::None => Ordering::Equal,
        })
    }

    fn defer(&self, state: &mut State, request: (Stamp, Pid)) {
        let place = state.deferred.partition_point(|&queued| self.rank(queued, request).is_le());
        state.deferred.insert(place, request);
    }
}

#[inline]
fn on_ok(state: &mut State, from: Pid, node: &mut Node<Message>) {
    if !state.awaited.remove(from) {
        return node.ignore("it awaits no OK from the sender");
    }
    if !state.awaited.is_empty() {
        node.because(COUNT, || format!("still awaits {}", state.awaited));
    }
    enter_if_all_agree(state, node);
}

fn enter_if_all_agree(state: &mut State, node: &mut Node<Message>) {
    if state.awaited.is_empty() {
        state.mode = Mode::Inside;
        node.enter();
        node.because(ENTER, || "enters: everyone has agreed".into());
    }
}

fn leave(state: &mut State, node: &mut Node<Message>) {
    node.because(LEAVE, || match state.deferred.as_slice() {
        [] => "leaves: nobody is in its queue".into(),
        queued => format!("leaves, and sends OK to {}", words::processes(queued.iter().map(|request| request.1))),
    });
    for (_, waiting) in state.deferred.drain(..) {
        node.send(waiting, Message::Ok);
    }
    state.mode = Mode::Idle;
    state.stamp = 0;
    state.resource = Resource::default();
}

impl BuiltIn for RicartAgrawala {
    const SPEC: &'static Spec = &Spec {
        id: "ricart-agrawala",
        name: "Ricart-Agrawala",
        summary: "Ask everyone, and hold back your own OK while your request is the earlier one.",
        problem: &mutex::SPEC,
        options: &[
            OptionSpec::new(
                "tie-break",
                OptionKind::Choice(TieBreak::VARIANTS),
                "who wins on equal stamps; with none, both wait",
            ),
            OptionSpec::new(
                "clock",
                OptionKind::Choice(Clock::VARIANTS),
                "what stamps a request; a sequence number moves only on requests",
            ),
        ],
        messages: &[MessageSpec::new("REQUEST", &["stamp", "resource"]), MessageSpec::new("OK", &[])],
        timers: &[],
    };

    fn build(setting: &Setting) -> Result<Self, BadOption> {
        Ok(RicartAgrawala { tie_break: setting.options.choice("tie-break"), clock: setting.options.choice("clock") })
    }

    fn problem(&self) -> impl Problem + 'static {
        MutualExclusion { has_resources: true, ..MutualExclusion::default() }
    }

    fn profile(&self) -> Profile {
        Profile {
            rules: vec![ASK, AGREE, DEFER_INSIDE, YIELD, DEFER, COUNT, ENTER, LEAVE],
            cost: "2(n-1) messages per entry",
            formula: Some(Formula::new(|n, _| Fit::Exactly.to("2(n-1)", 2.0 * (n - 1.0)))),
            unpromised: match self.clock {
                Clock::Lamport => &[],
                Clock::Sequence => &[mutex::CAUSAL_ORDER],
            },
            ..Profile::default()
        }
    }
}
