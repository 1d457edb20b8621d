//! Safra (1987): a token goes round the passive processes, and adds up the jobs that are on their way.

use crate::model::*;
use crate::problems::global::termination::{Event, Input, Termination};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    is_active: bool,
    /// Jobs sent, less jobs received.
    count: i64,
    /// Whether it has received a job since the token last left it.
    is_black: bool,
    token: Option<Token>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Token {
    /// The first process has it, and no round has begun.
    Fresh,
    Travelling {
        sum: i64,
        is_black: bool,
    },
}

messages! {
    Job,
    Token { sum: i64, black: bool },
}

const SEND: Rule = Rule::new("To send a job", "send JOB, and add 1 to your count.");
const SEND_UNCOUNTED: Rule = Rule::new("To send a job", "send JOB.");
fn on_activate(config: &Safra, state: &mut State, to: Pid, node: &mut Node<Message>) {
    state.count += i64::from(config.count);
    node.send(to, Message::Job);
    node.because(config.sending_rule(), || match config.count {
        true => format!("sends it: its count is {}", state.count),
        false => "sends it".into(),
    });
}

const RECEIVE: Rule = Rule::new("On JOB", "take 1 from your count, and turn black.");
const RECEIVE_UNCOUNTED: Rule = Rule::new("On JOB", "turn black.");
const RECEIVE_UNCOLOURED: Rule = Rule::new("On JOB", "take 1 from your count.");
const RECEIVE_ONLY: Rule = Rule::new("On JOB", "take it up.");
fn on_job(config: &Safra, state: &mut State, node: &mut Node<Message>) {
    (state.is_active, state.is_black) = (true, config.colour);
    state.count -= i64::from(config.count);
    node.wake();
    let (count, colour) = (state.count, colour(state.is_black));
    node.because(config.receiving_rule(), || match config.count {
        true => format!("takes up the job: its count is {count}, and it is {colour}"),
        false => format!("takes up the job, and is {colour}"),
    });
}

const HOLD: Rule = Rule::new("With the TOKEN, while active", "keep it.");
const PASS: Rule = Rule::new(
    "With the TOKEN, when passive",
    "add your count to its sum, blacken it if you are black, pass it on, and turn white.",
);
fn on_token(state: &mut State, node: &mut Node<Message>) {
    if state.is_active {
        return node.because(HOLD, || "keeps it until it finishes".into());
    }
    let Some(token) = state.token.take() else { return node.remark(|| "is passive".into()) };
    let was_black = std::mem::take(&mut state.is_black);
    let Token::Travelling { sum, is_black } = token else { return begin_round(node) };
    let (sum, black) = (sum.saturating_add(state.count), is_black || was_black);
    if node.me == node.roster().first() {
        return end_round(sum, black, node);
    }
    node.send(node.next(), Message::Token { sum, black });
    node.because(PASS, || {
        format!("adds its count, {}, and passes the token on: {}, with sum {sum}", state.count, colour(black))
    });
}

const ANNOUNCE: Rule = Rule::new(
    "At the first process, if you and the TOKEN are white, and the sum with your count is 0",
    "announce the end.",
);
fn end_round(sum: i64, is_black: bool, node: &mut Node<Message>) {
    match (is_black, sum) {
        (true, _) => node.remark(|| "cannot tell: a process was black".into()),
        (false, ..0 | 1..) => node.remark(|| format!("cannot tell: the sum is {sum}")),
        (false, 0) => {
            node.detect();
            return node.because(ANNOUNCE, || "announces the end: all were white, and the sum is 0".into());
        }
    }
    begin_round(node);
}

const BEGIN: Rule =
    Rule::new("At the first process, when passive, otherwise", "turn white, and send a white TOKEN with sum 0.");
fn begin_round(node: &mut Node<Message>) {
    if node.next() == node.me {
        node.detect();
        return node.because(ANNOUNCE, || "announces the end: it is passive, and alone".into());
    }
    node.send(node.next(), Message::Token { sum: 0, black: false });
    node.because(BEGIN, || "sends a white token round the ring".into());
}

fn colour(is_black: bool) -> &'static str {
    if is_black { "black" } else { "white" }
}

impl Safra {
    fn sending_rule(&self) -> Rule {
        if self.count { SEND } else { SEND_UNCOUNTED }
    }

    fn receiving_rule(&self) -> Rule {
        match (self.count, self.colour) {
            (true, true) => RECEIVE,
            (false, true) => RECEIVE_UNCOUNTED,
            (true, false) => RECEIVE_UNCOLOURED,
            (false, false) => RECEIVE_ONLY,
        }
    }
}

impl Algorithm for Safra {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Init if node.me == node.roster().first() => {
                (state.is_active, state.token) = (true, Some(Token::Fresh))
            }
            Event::Input(Input::Activate(to)) if let Some(to) = node.find(to) => on_activate(self, state, to, node),
            Event::Input(Input::Finish) => {
                state.is_active = false;
                on_token(state, node);
            }
            Event::Message { message: Message::Job, .. } => on_job(self, state, node),
            Event::Message { message: Message::Token { sum, black }, .. } => {
                state.token = Some(Token::Travelling { sum, is_black: black });
                on_token(state, node);
            }
            _ => {}
        }
    }

    fn view(&self, state: &State, _: Surroundings) -> View {
        let count = Datum::number(state.count as f64);
        View {
            role: (!state.is_active).then_some("passive"),
            has_token: state.token.is_some(),
            cluster: state.is_black.then(|| "black".into()),
            variables: vec![("count", count.into()), ("colour", colour(state.is_black).into())],
            ..View::default()
        }
    }
}

options! {
    pub struct Safra {
        /// whether a process turns black when it receives a job
        colour: bool = Flag { default: true },
        /// whether a process counts the jobs that it sends and receives
        count: bool = Flag { default: true },
    }
}

impl BuiltIn for Safra {
    type Problem = Termination;
    const ID: &str = "safra";
    const NAME: &str = "Safra";
    const SUMMARY: &str = "Detects the end of a computation by a token that counts the jobs on their way.";
    const ASSUMES: &str = "A ring for the token, and only a job wakes a process. Nothing fails.";
    const SOURCE: &str = "Dijkstra, Shmuel Safra's version of termination detection (1987)";

    fn problem(&self) -> Termination {
        Termination
    }

    fn profile(&self) -> Profile {
        Profile {
            rules: vec![self.sending_rule(), self.receiving_rule(), HOLD, PASS, ANNOUNCE, BEGIN],
            cost: "n messages for each round of the token",
            // The jobs, a round that finds their recipients black, and a round that finds them white.
            formula: self
                .colour
                .then(|| Formula::new(|n, _| Fit::Exactly.to("(n-1) + 2n", if n > 1.0 { 3.0 * n - 1.0 } else { 0.0 }))),
            ..Profile::default()
        }
    }
}
