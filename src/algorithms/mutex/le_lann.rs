//! Le Lann (1977): a token circles a ring, and only its holder may enter.

use serde::{Deserialize, Serialize};

use super::{HOLDER, Mode};
use crate::model::*;

const LAUNCH: Rule = Rule::new("At the start", "the holder sends TOKEN to its successor.");
const ASK: Rule = Rule::new("To enter", "send nothing: wait for the token.");
const ENTER: Rule = Rule::new("On TOKEN, if you want to enter", "keep it and enter.");
const PASS: Rule = Rule::new("On TOKEN otherwise", "send it to your successor.");
const LEAVE: Rule = Rule::new("To leave", "send TOKEN to your successor.");

#[derive(Clone)]
pub struct LeLann {
    holder: Pid,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::AsRefStr)]
#[serde(tag = "kind", rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Message {
    Token,
}

impl Algorithm for LeLann {
    type State = Mode;
    type Message = Message;

    const SPEC: &'static Spec = &Spec {
        id: "le-lann",
        name: "Le Lann's token ring",
        summary: "A token circles a ring, and only its holder may enter.",
        problem: Problem::MutualExclusion,
        options: &[HOLDER],
        messages: &[MessageSpec::new(TOKEN, &[])],
        timers: &[],
    };

    fn build(setting: &Setting) -> Result<Self, BadOption> {
        Ok(LeLann { holder: setting.options.process("holder") })
    }

    fn profile(&self) -> Profile {
        Profile {
            wiring: Wiring::Ring,
            rules: vec![LAUNCH, ASK, ENTER, PASS, LEAVE],
            cost: "1 message per entry when all want it, without bound when few do",
            unpromised: &[Property::CausalOrder],
            never_rests: true,
            ..Profile::default()
        }
    }

    fn initial(&self, _: Surroundings) -> Mode {
        Mode::Idle
    }

    fn handle(&self, mode: &mut Mode, event: Event<Message>, node: &mut Node<Message>) {
        let next = node.next();
        match event {
            Event::Init if node.me == self.holder => {
                node.send(next, Message::Token);
                node.because(LAUNCH, || format!("has the token, and passes it to {next}"));
            }
            Event::Input(Input::Request { .. }) => {
                *mode = Mode::Wanting;
                node.because(ASK, || "waits for the token to come round".into());
            }
            Event::Input(Input::Release) => {
                *mode = Mode::Idle;
                node.send(next, Message::Token);
                node.because(LEAVE, || format!("leaves, and passes the token to {next}"));
            }
            Event::Message { .. } if *mode == Mode::Wanting => {
                *mode = Mode::Inside;
                node.enter();
                node.because(ENTER, || "enters: it has the token".into());
            }
            Event::Message { .. } => {
                node.send(next, Message::Token);
                node.because(PASS, || format!("passes it to {next}: it is not waiting"));
            }
            _ => {}
        }
    }

    fn view(&self, mode: &Mode, _: Surroundings) -> View {
        View {
            has_token: *mode == Mode::Inside,
            awaits: Vec::from_iter((*mode == Mode::Wanting).then(|| Wait::on_anyone(TOKEN))),
            ..View::default()
        }
    }
}
