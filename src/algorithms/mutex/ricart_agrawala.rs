//! Ricart and Agrawala (1981): ask everyone, and hold back your OK while you come first.

use std::cmp::Ordering;

use super::Mode;
use crate::model::*;
use crate::problems::mutex::{self, Event, Input, MutualExclusion, Resource};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    mode: Mode,
    /// The stamp and resource of its own request, until it leaves.
    stamp: Stamp,
    resource: Resource,
    awaited: PidSet,
    /// Requests that it has not answered, earliest first.
    deferred: Vec<Request>,
    /// Used only with `clock = "sequence"`.
    sequence: Stamp,
    /// Used only with `keep-permissions`: those whose OK it has had, and has not given back.
    permissions: PidSet,
}

/// A stamp, and who asked with it.
type Request = (Stamp, Pid);

messages! {
    Request { stamp: Stamp, resource: Resource },
    Ok,
}

const ASK: Rule = Rule::new("To enter", "send REQUEST with a stamp to all, and wait for their OKs.");
fn on_request_entry(state: &mut State, stamp: Stamp, resource: Resource, node: &mut Node<Message>) {
    state.mode = Mode::Wanting;
    state.stamp = stamp;
    state.resource = resource.clone();
    state.awaited = node.others();
    match state.permissions.is_empty() {
        true => node.because(ASK, || format!("asks everyone, with stamp {stamp}")),
        false => use_permissions(state, node),
    }
    node.send_to_each(&state.awaited, Message::Request { stamp, resource });
    enter_if_all_agree(state, node);
}

const AGREE: Rule = Rule::new("On REQUEST, if you do not want that resource", "send OK.");
const DEFER_INSIDE: Rule = Rule::new("On REQUEST, if you are inside", "queue it.");
const YIELD: Rule = Rule::new("On REQUEST earlier than yours", "send OK.");
const DEFER: Rule = Rule::new("On REQUEST not earlier than yours", "queue it.");
#[inline]
fn on_request(
    config: &RicartAgrawala,
    state: &mut State,
    theirs: Request,
    resource: &Resource,
    node: &mut Node<Message>,
) {
    let (stamp, from) = theirs;
    let (own, me) = (state.stamp, node.me);
    if state.mode == Mode::Idle {
        node.send(from, Message::Ok);
        state.permissions.remove(from);
        node.because(AGREE, || "agrees: it is not interested".into());
    } else if state.resource != *resource {
        node.send(from, Message::Ok);
        node.because(AGREE, || format!("agrees: it asked for {}, not {resource}", state.resource));
    } else if state.mode == Mode::Inside {
        defer(config, state, theirs);
        node.because(DEFER_INSIDE, || "queues it: it is inside".into());
    } else if rank(config, theirs, (own, me)).is_lt() {
        node.send(from, Message::Ok);
        node.because(YIELD, || format!("agrees: ({stamp}, {from}) is earlier than its own ({own}, {me})"));
        ask_back(state, from, node);
    } else {
        defer(config, state, theirs);
        node.because(DEFER, || match rank(config, theirs, (own, me)) {
            Ordering::Equal => format!("queues it: both stamps are {own}, and nothing breaks the tie"),
            _ => format!("queues it: its own ({own}, {me}) is earlier than ({stamp}, {from})"),
        });
    }
}

const COUNT: Rule = Rule::new("On OK", "note who sent it.");
#[inline]
fn on_ok(config: &RicartAgrawala, state: &mut State, from: Pid, node: &mut Node<Message>) {
    if !state.awaited.remove(from) {
        return node.ignore("it awaits no OK from the sender");
    }
    if config.keep_permissions {
        state.permissions.insert(from);
    }
    if !state.awaited.is_empty() {
        node.because(COUNT, || format!("still awaits {}", state.awaited));
    }
    enter_if_all_agree(state, node);
}

const ENTER: Rule = Rule::new("When all have sent OK", "enter.");
fn enter_if_all_agree(state: &mut State, node: &mut Node<Message>) {
    if state.awaited.is_empty() {
        state.mode = Mode::Inside;
        node.enter();
        node.because(ENTER, || "enters: everyone has agreed".into());
    }
}

const LEAVE: Rule = Rule::new("To leave", "send OK to everyone in your queue, and empty it.");
fn on_exit(state: &mut State, node: &mut Node<Message>) {
    node.because(LEAVE, || match state.deferred.as_slice() {
        [] => "leaves: nobody is in its queue".into(),
        queued => format!("leaves, and sends OK to {}", words::processes(queued.iter().map(|request| request.1))),
    });
    for (_, waiting) in state.deferred.drain(..) {
        node.send(waiting, Message::Ok);
        state.permissions.remove(waiting);
    }
    state.mode = Mode::Idle;
    state.stamp = 0;
    state.resource = Resource::default();
}

const KEEP: Rule = Rule::new("But an OK lasts until you send one back", "do not ask those whose OK you still hold.");
fn use_permissions(state: &mut State, node: &mut Node<Message>) {
    state.awaited = state.awaited.iter().filter(|&other| !state.permissions.contains(other)).collect();
    node.because(KEEP, || match state.awaited.is_empty() {
        true => "asks nobody: it still holds every OK".into(),
        false => format!("asks only {}, with stamp {}: it holds the other OKs", state.awaited, state.stamp),
    });
}

const ASK_BACK: Rule = Rule::new("If you give back an OK while you wait", "send that process your REQUEST.");
fn ask_back(state: &mut State, from: Pid, node: &mut Node<Message>) {
    if state.permissions.remove(from) {
        state.awaited.insert(from);
        node.send(from, Message::Request { stamp: state.stamp, resource: state.resource.clone() });
        node.because(ASK_BACK, || format!("now has to ask {from} too"));
    }
}

fn next_stamp(config: &RicartAgrawala, state: &mut State, chosen: Option<Stamp>, node: &Node<Message>) -> Stamp {
    if config.clock == Clock::Lamport {
        return node.clock();
    }
    state.sequence = chosen.unwrap_or(state.sequence + 1);
    state.sequence
}

/// `Less` if request `a` comes before request `b`.
fn rank(config: &RicartAgrawala, a: Request, b: Request) -> Ordering {
    a.0.cmp(&b.0).then(match config.tie_break {
        TieBreak::LowerId => a.1.cmp(&b.1),
        TieBreak::HigherId => b.1.cmp(&a.1),
        TieBreak::None => Ordering::Equal,
    })
}

fn defer(config: &RicartAgrawala, state: &mut State, request: Request) {
    let place = state.deferred.partition_point(|&queued| rank(config, queued, request).is_le());
    state.deferred.insert(place, request);
}

impl Algorithm for RicartAgrawala {
    type Input = Input;
    type State = State;
    type Message = Message;

    #[inline]
    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Request { resource, stamp }) => {
                let stamp = next_stamp(self, state, stamp, node);
                on_request_entry(state, stamp, resource, node)
            }
            Event::Input(Input::Release) => on_exit(state, node),
            Event::Message { from, message } => match message {
                Message::Request { stamp, resource } => {
                    if self.clock == Clock::Sequence {
                        state.sequence = state.sequence.max(stamp);
                    }
                    on_request(self, state, (stamp, from), &resource, node)
                }
                Message::Ok => on_ok(self, state, from, node),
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

options! {
    pub struct RicartAgrawala {
        /// who wins on equal stamps; with none, both wait
        tie_break: TieBreak = Choice(TieBreak::NAMES),
        /// what stamps a request; a sequence number moves only on requests
        clock: Clock = Choice(Clock::NAMES),
        /// an OK lasts until it is asked back, as Roucairol and Carvalho have it
        keep_permissions: bool = Flag { default: false },
    }
}

choice! {
    enum TieBreak { LowerId, HigherId, None }
}

choice! {
    enum Clock {
        Lamport,
        /// The paper's counter: it moves only on requests, sent or received.
        Sequence,
    }
}

impl BuiltIn for RicartAgrawala {
    type Problem = MutualExclusion;
    const ID: &str = "ricart-agrawala";
    const NAME: &str = "Ricart-Agrawala";
    const SUMMARY: &str = "Ask everyone, and hold back your own OK while your request is the earlier one.";
    const ASSUMES: &str = "All know each other. Nothing fails, but messages may overtake.";
    const SOURCE: &str = "Ricart and Agrawala, An optimal algorithm for mutual exclusion in computer networks (1981)";

    fn problem(&self) -> MutualExclusion {
        MutualExclusion { has_resources: !self.keep_permissions, ..MutualExclusion::default() }
    }

    fn profile(&self) -> Profile {
        if self.keep_permissions {
            return Profile {
                rules: vec![ASK, KEEP, AGREE, DEFER_INSIDE, YIELD, ASK_BACK, DEFER, COUNT, ENTER, LEAVE],
                cost: "0 to 2(n-1) messages per entry",
                formula: Some(Formula::new(|n, _| Fit::AtMost.to("2(n-1)", 2.0 * (n - 1.0)))),
                unpromised: &[mutex::CAUSAL_ORDER],
                ..Profile::default()
            };
        }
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
