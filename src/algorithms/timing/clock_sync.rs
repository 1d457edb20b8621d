//! Setting a clock by messages: Cristian (1989), the exchange of NTP (Mills, 1991), and Berkeley (Gusella and Zatti, 1989).
//! None can tell how a round trip divides into its two ways, so each takes them to be equal.

use std::collections::{BTreeMap, VecDeque};

use ordered_float::OrderedFloat;

use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::agreement::{Event, Input};
use crate::problems::timing::synchronisation::{Synchronisation, rounded, signed};

type Real = OrderedFloat<f64>;

/// `correction` and `attempt` are stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// What it adds to its physical clock.
    correction: Real,
    /// How far off its clock may be, once it has set it.
    bound: Option<Real>,
    /// At a server that takes time to answer: each client, with when it asked and when that arrived.
    requests: VecDeque<(Pid, Datum, Real)>,
    attempt: u64,
    poll: Option<Poll>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Poll {
    began: Real,
    /// How far each clock seems ahead of the server's, and how wrong that may be.
    estimates: BTreeMap<Pid, (Real, Real)>,
}

messages! {
    /// `asked` is read from the client's physical clock, which no correction moves.
    Request { asked: Datum },
    Reply { asked: Datum, arrived: Datum, time: Datum },
    Poll { attempt: u64 },
    Reading { attempt: u64, time: Datum },
    Adjust { by: Datum, within: Datum },
}

const SERVICE: Timer = Timer::time_out("service");

const ASK: Rule = Rule::new("To synchronise", "note the time, and send REQUEST to the server.");
fn on_ask(config: &ClockSync, state: &State, node: &mut Node<Message>) {
    node.send(config.server, Message::Request { asked: Datum::number(node.time()) });
    let now = rounded(state.clock(node));
    node.because(ASK, || format!("asks {} the time, when its own clock reads {now}", config.server));
}

const ANSWER: Rule = Rule::new("On REQUEST", "send REPLY with the time on your clock.");
const ANSWER_TWICE: Rule =
    Rule::new("On REQUEST", "send REPLY with the times at which it came and at which you answer.");
fn on_request(config: &ClockSync, state: &mut State, from: Pid, asked: Datum, node: &mut Node<Message>) {
    state.requests.push_back((from, asked, state.clock(node).into()));
    if config.service == 0 {
        return on_served(config, state, node);
    }
    if state.requests.len() == 1 {
        node.set_timer(SERVICE, config.service);
    }
    let now = rounded(state.clock(node));
    node.because(config.answering_rule(), || format!("gets it at {now}, and needs some time to answer"));
}

fn on_served(config: &ClockSync, state: &mut State, node: &mut Node<Message>) {
    let Some((client, asked, arrived)) = state.requests.pop_front() else { return };
    let time = state.clock(node);
    node.send(client, Message::Reply { asked, arrived: Datum::number(arrived.0), time: Datum::number(time) });
    node.because(config.answering_rule(), || format!("tells {client} that it is {}", rounded(time)));
    if !state.requests.is_empty() {
        node.set_timer(SERVICE, config.service);
    }
}

const SET: Rule = Rule::new("On REPLY", "set your clock to its time plus half the round trip.");
const SET_BY_BEST: Rule = Rule::new(
    "On REPLY",
    "take the server's own delay off the round trip. Unless you have had a shorter one, set your clock to its time plus half.",
);
fn on_reply(config: &ClockSync, state: &mut State, [asked, arrived, time]: [f64; 3], node: &mut Node<Message>) {
    let is_ntp = config.method == Method::Ntp;
    let round_trip = node.time() - asked - if is_ntp { time - arrived } else { 0.0 };
    let (half, trip) = (round_trip / 2.0, rounded(round_trip));
    if is_ntp && state.bound.is_some_and(|best| best.0 < half) {
        return node.because(SET_BY_BEST, || format!("keeps its clock: it has had a shorter round trip than {trip}"));
    }
    let (told, added, sum) = (rounded(time), rounded(half), rounded(time + half));
    node.because(config.setting_rule(), || {
        format!("the round trip is {trip}, so it sets its clock to {told} + {added} = {sum}")
    });
    state.adjust(time + half - state.clock(node), config.server, half, node);
}

const POLL: Rule = Rule::new("To synchronise, at the server", "note the time, and send POLL to all the others.");
fn on_begin_poll(state: &mut State, node: &mut Node<Message>) {
    state.attempt += 1;
    state.poll = Some(Poll { began: node.time().into(), estimates: BTreeMap::from([(node.me, Default::default())]) });
    node.send_to_each(&node.others(), Message::Poll { attempt: state.attempt });
    node.because(POLL, || "asks everyone the time".into());
    average_if_all_heard(state, node);
}

const READ: Rule = Rule::new("On POLL", "send READING with the time on your clock.");
fn on_poll(state: &State, from: Pid, attempt: u64, node: &mut Node<Message>) {
    let time = state.clock(node);
    node.send(from, Message::Reading { attempt, time: Datum::number(time) });
    node.because(READ, || format!("answers that it is {}", rounded(time)));
}

const ESTIMATE: Rule =
    Rule::new("On READING", "add half the round trip, and note how far that is ahead of your clock.");
fn on_reading(state: &mut State, from: Pid, time: f64, node: &mut Node<Message>) {
    let now = state.clock(node);
    let Some(poll) = state.poll.as_mut().filter(|poll| !poll.estimates.contains_key(&from)) else {
        return node.ignore("it awaits no such reading");
    };
    let half = (node.time() - poll.began.0) / 2.0;
    poll.estimates.insert(from, ((time + half - now).into(), half.into()));
    node.because(ESTIMATE, || format!("puts {from}'s clock at {} from its own", signed(time + half - now)));
    average_if_all_heard(state, node);
}

const AVERAGE: Rule =
    Rule::new("With every READING", "move your clock to the mean, and send each ADJUST with its own way there.");
fn average_if_all_heard(state: &mut State, node: &mut Node<Message>) {
    let everyone = node.roster().len();
    let Some(Poll { mut estimates, .. }) = state.poll.take_if(|poll| poll.estimates.len() == everyone) else { return };
    let mean = estimates.values().map(|(ahead, _)| ahead.0).sum::<f64>() / everyone as f64;
    node.because(AVERAGE, || format!("moves by the mean, {}, and tells each how far to move", signed(mean)));
    state.adjust(mean, node.me, 0.0, node);
    estimates.remove(&node.me);
    for (other, (ahead, within)) in estimates {
        node.send(other, Message::Adjust { by: Datum::number(mean - ahead.0), within: Datum::number(within.0) });
    }
}

const MOVE: Rule = Rule::new("On ADJUST", "move your clock by that much.");
fn on_adjust(state: &mut State, from: Pid, by: f64, within: f64, node: &mut Node<Message>) {
    node.because(MOVE, || format!("moves its clock by {}", signed(by)));
    state.adjust(by, from, within, node);
}

impl State {
    fn clock(&self, node: &Node<Message>) -> f64 {
        node.time() + self.correction.0
    }

    fn adjust(&mut self, by: f64, to: Pid, within: f64, node: &mut Node<Message>) {
        (self.correction, self.bound) = (self.correction + by, Some(within.into()));
        node.adjust_clock(by, to, within);
    }
}

/// A fault may have made it a text.
fn real(field: &Datum) -> f64 {
    field.as_number().unwrap_or(0.0)
}

impl ClockSync {
    fn answering_rule(&self) -> Rule {
        if self.method == Method::Ntp { ANSWER_TWICE } else { ANSWER }
    }

    fn setting_rule(&self) -> Rule {
        if self.method == Method::Ntp { SET_BY_BEST } else { SET }
    }

    fn on_message(&self, state: &mut State, from: Pid, message: Message, node: &mut Node<Message>) {
        match (message, self.method == Method::Berkeley) {
            (Message::Request { asked }, false) => on_request(self, state, from, asked, node),
            (Message::Reply { asked, arrived, time }, false) => {
                on_reply(self, state, [&asked, &arrived, &time].map(real), node)
            }
            (Message::Poll { attempt }, true) => on_poll(state, from, attempt, node),
            (Message::Reading { attempt, .. }, true) if attempt != state.attempt => node.ignore("that poll is over"),
            (Message::Reading { time, .. }, true) => on_reading(state, from, real(&time), node),
            (Message::Adjust { by, within }, true) => on_adjust(state, from, real(&by), real(&within), node),
            _ => node.ignore("it belongs to another method"),
        }
    }
}

impl Algorithm for ClockSync {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn stored(&self, before: &State, _: Surroundings) -> State {
        State { correction: before.correction, attempt: before.attempt, ..State::default() }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(_) => match (self.method == Method::Berkeley, node.me == self.server) {
                (true, true) => on_begin_poll(state, node),
                (false, false) => on_ask(self, state, node),
                _ => node.ignore("under this method it does not start"),
            },
            Event::Message { from, message } => self.on_message(state, from, message, node),
            Event::Timeout(_) => on_served(self, state, node),
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let unheard = |poll: &Poll| around.roster.iter().filter(|other| !poll.estimates.contains_key(other)).collect();
        let bound = state.bound.map(|bound| rounded(bound.0));
        View {
            role: (around.me == self.server).then_some("server"),
            awaits: state.poll.iter().flat_map(|poll| Wait::on_each("READING", &unheard(poll))).collect(),
            variables: vec![("correction", rounded(state.correction.0).into()), ("bound", bound.into())],
            ..View::default()
        }
    }

    fn label(&self, message: &Message) -> String {
        match message {
            Message::Reply { time, .. } | Message::Reading { time, .. } => {
                format!("{} {}", message.as_ref(), rounded(real(time)))
            }
            Message::Adjust { by, .. } => format!("ADJUST {}", signed(real(by))),
            Message::Request { .. } | Message::Poll { .. } => message.as_ref().to_string(),
        }
    }
}

choice! {
    enum Method { Cristian, Ntp, Berkeley }
}

options! {
    pub struct ClockSync {
        /// whether clients ask a server, as Cristian or NTP does, or the server moves all to the mean
        method: Method = Choice(Method::NAMES),
        /// whose clock the others are set by
        server: Pid = Process { default: Pick::First },
        /// the ticks that the server takes to answer a REQUEST
        service: Ticks = Count { least: 0, most: 1_000_000_000, default: Some(0) },
    }
    derived from setting {
        problem: Synchronisation = {
            let starters = setting.roster.iter().filter(|&process| (process == server) == (method == Method::Berkeley));
            Synchronisation::new(setting, starters.collect())?
        },
    }
}

impl BuiltIn for ClockSync {
    type Problem = Synchronisation;
    const ID: &str = "clock-sync";
    const NAME: &str = "Clock synchronisation";
    const SUMMARY: &str =
        "Sets physical clocks by messages, as Cristian, NTP or Berkeley does, to within half a round trip.";
    const ASSUMES: &str = "Clocks do not drift during an exchange, and nobody lies. Berkeley needs FIFO channels.";
    const SOURCE: &str = "Cristian (1989); Mills (1991) for NTP; Gusella and Zatti (1989) for Berkeley";
    const TIMERS: &[Timer] = &[SERVICE];

    fn problem(&self) -> Synchronisation {
        self.problem.clone()
    }

    fn check(&self, _: &Setting) -> Result<(), BadOption> {
        let mistake = Mistake::new("under Berkeley nobody sends the server a REQUEST", "remove `service`");
        if self.method == Method::Berkeley && self.service > 0 {
            Err(BadOption::Named("service", mistake))
        } else {
            Ok(())
        }
    }

    fn profile(&self) -> Profile {
        let star = Profile { wiring: Wiring::Hub(self.server), ..Profile::default() };
        match self.method {
            Method::Berkeley => Profile {
                rules: vec![POLL, READ, ESTIMATE, AVERAGE, MOVE],
                cost: "3(n-1) messages per poll",
                formula: Some(Formula::new(|n, _| Fit::Exactly.to("3(n-1)", 3.0 * (n - 1.0)))),
                needs_fifo: true,
                ..star
            },
            Method::Cristian | Method::Ntp => Profile {
                rules: vec![ASK, self.answering_rule(), self.setting_rule()],
                cost: "2 messages for each client",
                formula: Some(Formula::new(|n, load| match load {
                    Load::Light => Fit::Exactly.to("2", 2.0),
                    Load::Heavy => Fit::Exactly.to("2(n-1)", 2.0 * (n - 1.0)),
                })),
                ..star
            },
        }
    }
}
