//! Lamport (1978): everyone keeps the same queue, sorted by timestamp.

use std::collections::BTreeSet;

use crate::model::*;
use crate::problems::mutex::{Event, Input, MutualExclusion};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The stamp of its own request, from asking until entering.
    pending: Option<Stamp>,
    queue: BTreeSet<(Stamp, Pid)>,
    awaited: PidSet,
}

messages! {
    Request { stamp: Stamp },
    /// These two have a stamp only under `any-later-message`.
    Reply { #[serde(skip_serializing_if = "Option::is_none")] stamp: Option<Stamp> },
    Release { #[serde(skip_serializing_if = "Option::is_none")] stamp: Option<Stamp> },
}

const ASK: Rule = Rule::new("To enter", "queue your own request, and send REQUEST with its stamp to all.");
fn on_request_entry(state: &mut State, node: &mut Node<Message>) {
    let stamp = node.clock();
    state.pending = Some(stamp);
    state.queue.insert((stamp, node.me));
    state.awaited = node.others();
    node.send_to_each(&state.awaited, Message::Request { stamp });
    node.because(ASK, || format!("queues itself with stamp {stamp}, and asks everyone"));
}

const QUEUE: Rule = Rule::new("On REQUEST", "queue it by (stamp, id) and send REPLY.");
const SKIP: Rule = Rule::new("On REQUEST earlier than yours", "queue it but send nothing: your request is your reply.");
const COUNT_REQUEST: Rule = Rule::new("On REQUEST later than yours", "count it as that process's reply.");
fn on_request(config: &Lamport, state: &mut State, theirs: (Stamp, Pid), node: &mut Node<Message>) {
    let (me, from) = (node.me, theirs.1);
    state.queue.insert(theirs);
    let rival = state.pending.filter(|_| config.skip_reply);
    if let Some(own) = rival.filter(|&own| theirs < (own, me)) {
        return node.because(SKIP, || format!("queues it, with no REPLY: its own ({own}, {me}) is later"));
    }
    node.send(from, Message::Reply { stamp: config.any_later_message.then(|| node.clock()) });
    node.because(QUEUE, || {
        let place = state.queue.range(..=theirs).count();
        format!("queues it in place {place}, and replies")
    });
    if rival.is_some() && state.awaited.remove(from) {
        node.because(COUNT_REQUEST, || format!("counts the request as {from}'s reply"));
    }
}

const COUNT: Rule = Rule::new("On REPLY", "note who sent it.");
fn on_reply(state: &mut State, from: Pid, node: &mut Node<Message>) {
    if !state.awaited.remove(from) {
        return node.ignore("it awaits no reply from the sender");
    }
    let me = node.me;
    node.because(COUNT, || state.standing(me));
}

const COUNT_ANY: Rule = Rule::new("On any message stamped later than your request", "count it as its sender's reply.");
/// Returns whether it counted.
fn count_if_later(state: &mut State, stamp: Option<Stamp>, from: Pid, node: &mut Node<Message>) -> bool {
    let me = node.me;
    let is_later = state.pending.zip(stamp).is_some_and(|(own, theirs)| (theirs, from) > (own, me));
    let counts = is_later && state.awaited.remove(from);
    if counts {
        node.because(COUNT_ANY, || format!("counts it as {from}'s reply, being later; {}", state.standing(me)));
    }
    counts
}

const ENTER: Rule = Rule::new("When all have replied and yours heads the queue", "enter.");
fn enter_if_first(state: &mut State, node: &mut Node<Message>) {
    let heads_queue = |stamp| state.queue.first() == Some(&(stamp, node.me));
    if state.pending.is_some_and(heads_queue) && state.awaited.is_empty() {
        state.pending = None;
        node.enter();
        node.because(ENTER, || "enters: it heads its queue".into());
    }
}

const LEAVE: Rule = Rule::new("To leave", "remove your request, and send RELEASE to all.");
fn on_exit(config: &Lamport, state: &mut State, node: &mut Node<Message>) {
    state.remove_request_of(node.me);
    node.send_to_each(&node.others(), Message::Release { stamp: config.any_later_message.then(|| node.clock()) });
    node.because(LEAVE, || "leaves, and tells everyone".into());
}

const REMOVE: Rule = Rule::new("On RELEASE", "remove the sender's request.");
fn on_release(state: &mut State, from: Pid, node: &mut Node<Message>) {
    match state.remove_request_of(from) {
        true => node.because(REMOVE, || format!("removes {from} from its queue")),
        false => node.ignore("it holds no request from the sender"),
    }
}

impl State {
    fn standing(&self, me: Pid) -> String {
        match self.queue.first() {
            _ if !self.awaited.is_empty() => format!("still awaits {}", self.awaited),
            Some(&(_, head)) if head != me => format!("has every reply, but {head} heads its queue"),
            _ => "has every reply".into(),
        }
    }

    /// Returns whether there was one.
    fn remove_request_of(&mut self, process: Pid) -> bool {
        let oldest = self.queue.iter().copied().find(|&(_, owner)| owner == process);
        oldest.is_some_and(|request| self.queue.remove(&request))
    }
}

impl Algorithm for Lamport {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Request { .. }) => on_request_entry(state, node),
            Event::Input(Input::Release) => on_exit(self, state, node),
            Event::Message { from, message } => match message {
                Message::Request { stamp } => {
                    on_request(self, state, (stamp, from), node);
                    count_if_later(state, self.any_later_message.then_some(stamp), from, node);
                }
                // It may answer an earlier request, for which another message has stood in.
                Message::Reply { stamp } if self.any_later_message => {
                    if !count_if_later(state, stamp, from, node) {
                        node.ignore("it needs no reply with that stamp");
                    }
                }
                Message::Reply { .. } => on_reply(state, from, node),
                Message::Release { stamp } => {
                    on_release(state, from, node);
                    count_if_later(state, stamp.filter(|_| self.any_later_message), from, node);
                }
            },
            _ => {}
        }
        enter_if_first(state, node);
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let mut awaits = Wait::on_each("REPLY", &state.awaited);
        if let (Some(stamp), true) = (state.pending, awaits.is_empty()) {
            let ahead = state.queue.range(..(stamp, around.me));
            awaits.extend(ahead.map(|&(_, process)| Wait::on("RELEASE", process)));
        }
        View { queue: Some(state.queue.iter().copied().map(Queued::stamped).collect()), awaits, ..View::default() }
    }

    fn reads_clock(&self) -> bool {
        true
    }
}

options! {
    pub struct Lamport {
        /// let a later request stand for a reply
        skip_reply: bool = Flag { default: false },
        /// any message with a later stamp counts as a reply, as in the paper
        any_later_message: bool = Flag { default: false },
    }
}

impl BuiltIn for Lamport {
    type Problem = MutualExclusion;
    const ID: &str = "lamport";
    const NAME: &str = "Lamport";
    const SUMMARY: &str = "Everyone keeps the same queue of requests, sorted by timestamp.";
    const ASSUMES: &str = "FIFO channels between all. Nothing fails.";
    const SOURCE: &str = "Lamport, Time, clocks, and the ordering of events in a distributed system (1978)";

    fn problem(&self) -> MutualExclusion {
        MutualExclusion::default()
    }

    fn profile(&self) -> Profile {
        let count = if self.any_later_message { COUNT_ANY } else { COUNT };
        let (rules, cost) = if self.skip_reply {
            (vec![ASK, QUEUE, SKIP, COUNT_REQUEST, count, ENTER, LEAVE, REMOVE], "2(n-1) to 3(n-1) messages per entry")
        } else {
            (vec![ASK, QUEUE, count, ENTER, LEAVE, REMOVE], "3(n-1) messages per entry")
        };
        let formula = (!self.skip_reply).then(|| Formula::new(|n, _| Fit::Exactly.to("3(n-1)", 3.0 * (n - 1.0))));
        Profile { rules, cost, formula, needs_fifo: true, ..Profile::default() }
    }
}
