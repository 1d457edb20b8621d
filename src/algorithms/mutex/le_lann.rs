//! Le Lann (1977): a token circles a ring, and only its holder may enter.

mod acknowledge;
mod election;
mod monitor;
mod relay;

use serde::{Deserialize, Serialize};

use super::{HOLDER, Mode};
use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::mutex::{self, Event, Input, MutualExclusion};
use acknowledge::Handover;
use monitor::{Monitoring, Verdict, Watch};

const LAUNCH: Rule = Rule::new("At the start", "the holder sends TOKEN to its successor.");
const ASK: Rule = Rule::new("To enter", "send nothing: wait for the token.");
const ENTER: Rule = Rule::new("On TOKEN, if you want to enter", "keep it and enter.");
const PASS: Rule = Rule::new("On TOKEN otherwise", "send it to your successor.");
const LEAVE: Rule = Rule::new("To leave", "send TOKEN to your successor.");

#[derive(Clone)]
pub struct LeLann {
    holder: Pid,
    /// With `acknowledge`, how long to wait for an ACK.
    patience: Option<Ticks>,
    monitoring: Option<Monitoring>,
}

/// A remedy's part is there only if its option is on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    mode: Mode,
    handover: Option<Handover>,
    watch: Option<Watch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::AsRefStr)]
#[serde(tag = "kind", rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Message {
    Token,
    Ack,
    Probe { by: Id, even: bool, marked: bool },
    Election { candidate: Id },
    Alive,
}

impl Algorithm for LeLann {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, around: Surroundings) -> State {
        State {
            mode: Mode::Idle,
            handover: self.patience.map(Handover::new),
            watch: self.monitoring.map(|monitoring| Watch::new(monitoring, around)),
        }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Init if node.me == self.holder => {
                state.pass(node, LAUNCH, |next| format!("has the token, and passes it to {next}"));
                if let Some(watch) = &mut state.watch {
                    watch.call_first_election(node);
                }
            }
            Event::Input(Input::Request { .. }) => {
                state.mode = Mode::Wanting;
                node.because(ASK, || "waits for the token to come round".into());
            }
            Event::Input(Input::Release) => {
                state.mode = Mode::Idle;
                state.pass(node, LEAVE, |next| format!("leaves, and passes the token to {next}"));
            }
            Event::Message { from, message: Message::Token } => {
                if state.handover.is_some() {
                    acknowledge::confirm(from, node);
                }
                state.take_token(node);
            }
            event => state.apply_remedies(event, node),
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let mut view = View {
            has_token: state.mode == Mode::Inside,
            awaits: Vec::from_iter((state.mode == Mode::Wanting).then(|| Wait::on_anyone(TOKEN))),
            ..View::default()
        };
        state.handover.iter().for_each(|handover| handover.show(&mut view));
        state.watch.iter().for_each(|watch| watch.show(around.me, &mut view));
        view
    }
}

impl State {
    fn take_token(&mut self, node: &mut Node<Message>) {
        if let Some(watch) = &mut self.watch {
            watch.note_token(node);
        }
        if self.mode == Mode::Wanting {
            self.mode = Mode::Inside;
            node.enter();
            node.because(ENTER, || "enters: it has the token".into());
        } else if self.mode == Mode::Inside {
            self.pass(node, PASS, |next| format!("is inside already, so passes this second token to {next}"));
        } else {
            self.pass(node, PASS, |next| format!("is idle, so passes the token to {next}"));
        }
    }

    fn pass(&mut self, node: &mut Node<Message>, rule: Rule, sentence: impl FnOnce(Pid) -> String) {
        let next = match (&mut self.handover, &mut self.watch) {
            (Some(handover), _) => handover.begin(node),
            (None, Some(watch)) => Some(watch.route_token(node)),
            (None, None) => Some(node.next()),
        };
        if let Some(next) = next {
            node.send(next, Message::Token);
            node.because(rule, || sentence(next));
        }
    }

    fn apply_remedies(&mut self, event: Event<Message>, node: &mut Node<Message>) {
        let has_custody = self.mode == Mode::Inside || self.handover.as_ref().is_some_and(Handover::is_under_way);
        match (event, &mut self.handover, &mut self.watch) {
            (Event::Message { from, message: Message::Ack }, Some(handover), _) => handover.on_ack(from, node),
            (Event::Timeout(acknowledge::TIMER), Some(handover), watch) => {
                handover.skip(node);
                watch.iter_mut().for_each(Watch::note_detour);
            }
            (event, _, Some(watch)) => {
                let Some(Verdict::TokenLost) = watch.handle(event, has_custody, node) else { return };
                self.take_token(node);
            }
            _ => {}
        }
    }
}

impl BuiltIn for LeLann {
    const SPEC: &'static Spec = &Spec {
        id: "le-lann",
        name: "Le Lann's token ring",
        summary: "A token circles a ring, and only its holder may enter.",
        problem: &mutex::SPEC,
        options: &[
            HOLDER,
            OptionSpec::flag("acknowledge", "the token is acknowledged, and a silent successor is skipped"),
            OptionSpec::flag("monitor", "an elected monitor probes the ring, and replaces a lost token"),
            OptionSpec::flag("literal", "with `monitor`: trust an unmarked probe, even if the token went by"),
        ],
        messages: &[
            MessageSpec::new(TOKEN, &[]),
            MessageSpec::new("ACK", &[]),
            MessageSpec::new("PROBE", &["by", "even", "marked"]),
            MessageSpec::new("ELECTION", &["candidate"]),
            MessageSpec::new("ALIVE", &[]),
        ],
        timers: &[acknowledge::TIMER, monitor::PERIOD, election::SILENCE, relay::TIMER],
    };

    fn build(setting: &Setting) -> Result<Self, BadOption> {
        let options = setting.options;
        if options.flag("literal") && !options.flag("monitor") {
            let why =
                Mistake::new("`literal` changes a rule of the monitor, and there is none", "add `monitor = true`");
            return Err(BadOption::Named("literal", why));
        }
        Ok(LeLann {
            holder: options.process("holder"),
            patience: options.flag("acknowledge").then(|| setting.round_trip()),
            monitoring: options.flag("monitor").then(|| Monitoring::new(setting)),
        })
    }

    fn problem(&self) -> impl Problem + 'static {
        MutualExclusion::default()
    }

    fn profile(&self) -> Profile {
        let mut rules = vec![LAUNCH, ASK, ENTER, PASS, LEAVE];
        rules.extend(self.patience.iter().flat_map(|_| acknowledge::RULES));
        rules.extend(self.monitoring.iter().flat_map(Monitoring::rules));
        Profile {
            wiring: Wiring::Ring,
            rules,
            cost: match (self.patience, self.monitoring) {
                (None, None) => "1 message per entry when all want it, without bound when few do",
                (Some(_), None) => "2 messages per entry when all want it, without bound when few do",
                (None, Some(_)) => "1 message per hop of the token, and 2n per probe",
                (Some(_), Some(_)) => "2 messages per hop of the token, and 2n per probe",
            },
            formula: (self.patience.is_none() && self.monitoring.is_none()).then(|| {
                Formula::new(|n, load| match load {
                    Load::Light => Fit::AtLeast.to("n/2", n / 2.0),
                    Load::Heavy => Fit::Exactly.to("1", 1.0),
                })
            }),
            unpromised: &[mutex::CAUSAL_ORDER],
            needs_fifo: self.monitoring.is_some(),
            never_rests: true,
            ..Profile::default()
        }
    }
}
