//! Bracha (1987): echo what the sender told you, get ready when a quorum echoes the same, and deliver when enough are ready.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::BroadcastId;
use crate::model::*;
use crate::problems::broadcast::{Broadcast, CAUSAL_ORDER, Event, FIFO_ORDER, Input, Senders, UNIFORM_AGREEMENT};

/// All of it is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    broadcasts: u64,
    instances: BTreeMap<BroadcastId, Instance>,
}

/// Its part in one broadcast. Votes that can no longer matter are forgotten.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Instance {
    has_echoed: bool,
    echoes: Votes,
    /// The value of its own READY.
    ready: Option<Datum>,
    readies: Votes,
    has_delivered: bool,
}

/// Only the first from each process counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Votes(BTreeMap<Pid, Datum>);

messages! {
    Send { number: u64, value: Datum },
    Echo { sender: Id, number: u64, value: Datum },
    Ready { sender: Id, number: u64, value: Datum },
}

const SEND: Rule = Rule::new("To broadcast", "send the value to all in SEND. Here, all includes yourself.");
fn on_broadcast(config: &Bracha, state: &mut State, value: Datum, node: &mut Node<Message>) {
    state.broadcasts += 1;
    let id = BroadcastId { sender: node.me.id(), number: state.broadcasts };
    node.because(SEND, || format!("sends {value} to all"));
    node.send_to_each(&node.others(), Message::Send { number: id.number, value: value.clone() });
    on_send(config, state.instance(id), id, value, node);
}

const ECHO: Rule = Rule::new("On the sender's first SEND", "send its value to all in ECHO.");
fn on_send(config: &Bracha, instance: &mut Instance, id: BroadcastId, value: Datum, node: &mut Node<Message>) {
    instance.has_echoed = true;
    node.because(ECHO, || format!("echoes {value}"));
    node.send_to_each(&node.others(), Message::Echo { sender: id.sender, number: id.number, value: value.clone() });
    if instance.ready.is_none() {
        on_echo(config, instance, node.me, id, value, node);
    }
}

const COUNT: Rule = Rule::new("On a process's first ECHO or READY", "count it for its value.");
const READY: Rule =
    Rule::new("On ECHO of one value from more than (n+f)/2", "send READY for it to all, if you have sent none.");
fn on_echo(
    config: &Bracha,
    instance: &mut Instance,
    from: Pid,
    id: BroadcastId,
    value: Datum,
    node: &mut Node<Message>,
) {
    let (count, needed) = (instance.echoes.add(from, &value), (node.roster().len() + config.traitors) / 2 + 1);
    if count >= needed {
        node.because(READY, || format!("is ready for {value}: a quorum of {count} has echoed it"));
        get_ready(config, instance, id, value, node);
    } else if from != node.me {
        node.because(COUNT, || format!("has {count} of the {needed} ECHOs that {value} needs"));
    }
}

const AMPLIFY: Rule = Rule::new("On READY for one value from f+1", "send READY for it to all, if you have sent none.");
const DELIVER: Rule = Rule::new("On READY for one value from 2f+1", "deliver it, once.");
fn on_ready(
    config: &Bracha,
    instance: &mut Instance,
    from: Pid,
    id: BroadcastId,
    value: Datum,
    node: &mut Node<Message>,
) {
    let (count, needed) = (instance.readies.add(from, &value), 2 * config.traitors + 1);
    if config.amplify && instance.ready.is_none() && count > config.traitors {
        node.because(AMPLIFY, || format!("is ready for {value} too: of the {count} that are, one must be loyal"));
        get_ready(config, instance, id, value, node);
    } else if count >= needed {
        node.because(DELIVER, || format!("delivers {value}: a quorum of {count} is ready for it"));
        (instance.has_delivered, instance.readies) = (true, Votes::default());
        node.deliver(value);
    } else if from != node.me {
        node.because(COUNT, || format!("has {count} of the {needed} READYs that {value} needs"));
    }
}

fn get_ready(config: &Bracha, instance: &mut Instance, id: BroadcastId, value: Datum, node: &mut Node<Message>) {
    (instance.ready, instance.echoes) = (Some(value.clone()), Votes::default());
    node.send_to_each(&node.others(), Message::Ready { sender: id.sender, number: id.number, value: value.clone() });
    if !instance.has_delivered {
        on_ready(config, instance, node.me, id, value, node);
    }
}

impl Votes {
    /// Returns how many are now for that value.
    fn add(&mut self, from: Pid, value: &Datum) -> usize {
        self.0.entry(from).or_insert_with(|| value.clone());
        self.0.values().filter(|vote| *vote == value).count()
    }

    /// "a:2 b:1".
    fn shown(&self) -> String {
        self.0.values().sorted().dedup_with_count().map(|(count, value)| format!("{value}:{count}")).join(" ")
    }
}

impl Message {
    fn broadcast(&self, from: Pid) -> BroadcastId {
        match *self {
            Message::Send { number, .. } => BroadcastId { sender: from.id(), number },
            Message::Echo { sender, number, .. } | Message::Ready { sender, number, .. } => {
                BroadcastId { sender, number }
            }
        }
    }
}

impl State {
    fn instance(&mut self, id: BroadcastId) -> &mut Instance {
        self.instances.entry(id).or_default()
    }

    /// Why the message cannot matter, now or later.
    fn why_obsolete(&self, from: Pid, message: &Message) -> Option<&'static str> {
        let instance = self.instances.get(&message.broadcast(from))?;
        match message {
            Message::Send { .. } if instance.has_echoed => Some("it has echoed already"),
            Message::Echo { .. } if instance.ready.is_some() => Some("it is ready already"),
            Message::Echo { .. } if instance.echoes.0.contains_key(&from) => {
                Some("only the first ECHO from each counts")
            }
            Message::Ready { .. } if instance.has_delivered => Some("it has delivered already"),
            Message::Ready { .. } if instance.readies.0.contains_key(&from) => {
                Some("only the first READY from each counts")
            }
            _ => None,
        }
    }
}

impl Algorithm for Bracha {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn stored(&self, before: &State, _: Surroundings) -> State {
        before.clone()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Broadcast(value)) => on_broadcast(self, state, value, node),
            Event::Message { from, message } if let Some(why) = state.why_obsolete(from, &message) => node.ignore(why),
            Event::Message { from, message } => {
                let id = message.broadcast(from);
                match message {
                    Message::Send { value, .. } => on_send(self, state.instance(id), id, value, node),
                    Message::Echo { value, .. } => on_echo(self, state.instance(id), from, id, value, node),
                    Message::Ready { value, .. } => on_ready(self, state.instance(id), from, id, value, node),
                }
            }
            _ => {}
        }
    }

    fn obsolescence(&self) -> Option<Obsolescence<State, Message>> {
        Some(|state, from, message| state.why_obsolete(from, message).is_some())
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let open = state.instances.values().filter(|instance| !instance.has_delivered);
        let unheard = |instance: &Instance| {
            let (kind, votes) =
                if instance.ready.is_some() { ("READY", &instance.readies) } else { ("ECHO", &instance.echoes) };
            let others = around.roster.iter().filter(|&other| other != around.me && !votes.0.contains_key(&other));
            Wait::on_each(kind, &others.collect())
        };
        let shown = |votes: fn(&Instance) -> &Votes| {
            Variable::Text(
                open.clone().map(|instance| votes(instance).shown()).filter(|text| !text.is_empty()).join(" "),
            )
        };
        let ready = state.instances.values().filter_map(|instance| instance.ready.as_ref());
        View {
            role: open
                .clone()
                .next()
                .and_then(|one| one.ready.as_ref().map(|_| "ready").or(one.has_echoed.then_some("echoed"))),
            cluster: ready.clone().next_back().map(|value| format!("ready for {value}")),
            awaits: open.clone().next().map(unheard).unwrap_or_default(),
            variables: vec![
                ("echoes", shown(|instance| &instance.echoes)),
                ("ready", Variable::Data(ready.cloned().collect())),
                ("readies", shown(|instance| &instance.readies)),
            ],
            ..View::default()
        }
    }

    fn label(&self, message: &Message) -> String {
        let (Message::Send { value, .. } | Message::Echo { value, .. } | Message::Ready { value, .. }) = message;
        super::label(message.as_ref(), value)
    }
}

options! {
    pub struct Bracha {
        /// how many traitors it must withstand; by default 1, or 0 with fewer than 4 processes
        f: Option<usize> = Count { least: 0, most: MAX_PROCESSES as u64, default: None },
        /// whether READY from f+1 makes a process ready too
        amplify: bool = Flag { default: true },
    }
    derived from setting {
        processes: usize = setting.roster.len(),
        traitors: usize = f.unwrap_or(usize::from(processes > 3)),
    }
}

impl BuiltIn for Bracha {
    type Problem = Broadcast;
    const ID: &str = "bracha";
    const NAME: &str = "Bracha's broadcast";
    const SUMMARY: &str = "All the loyal deliver one value or none does, even if the sender lies.";
    const ASSUMES: &str = "Any delays, and at most f traitors among more than 3f. No message is lost.";
    const SOURCE: &str = "Bracha, Asynchronous Byzantine agreement protocols (1987)";
    const USUAL_SIZE: usize = 4;

    fn problem(&self) -> Broadcast {
        Broadcast { senders: Senders::First, ..Broadcast::default() }
    }

    fn profile(&self) -> Profile {
        let (feared, processes) = (self.f.unwrap_or(1), self.processes);
        let amplify = self.amplify.then_some(AMPLIFY);
        Profile {
            rules: [SEND, ECHO, COUNT, READY].into_iter().chain(amplify).chain([DELIVER]).collect(),
            cost: "(n-1)(2n+1) messages per broadcast",
            formula: (processes > self.traitors)
                .then(|| Formula::new(|n, _| Fit::Exactly.to("(n-1)(2n+1)", (n - 1.0) * (2.0 * n + 1.0)))),
            unpromised: &[UNIFORM_AGREEMENT, FIFO_ORDER, CAUSAL_ORDER],
            warning: (processes <= 3 * feared).then(|| {
                let (needed, feared) = (3 * feared + 1, words::count(feared, "traitor"));
                format!("it takes {needed} processes to withstand {feared}, and this run has {processes}")
            }),
            ..Profile::default()
        }
    }
}
