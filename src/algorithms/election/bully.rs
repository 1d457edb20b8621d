//! Garcia-Molina's bully (1982): challenge every better process, and lead if none answers.

use serde::{Deserialize, Serialize};

use super::{Ranking, WINNER, name_leader};
use crate::model::*;
use crate::problems::election::{self, Election, Event, Input};

const CALL: Rule = Rule::new("To call an election", "send ELECTION to every better process that you do not suspect.");
const WIN: Rule = Rule::new("With no OK in time, or nobody to ask", "lead: send COORDINATOR to every worse process.");
const TAKE_OVER: Rule = Rule::new("On ELECTION", "send OK, and call an election unless yours is under way.");
const STAND_DOWN: Rule = Rule::new("On the first OK", "wait for COORDINATOR.");
const CALL_AGAIN: Rule = Rule::new("With no COORDINATOR in time", "call again.");
const FOLLOW: Rule = Rule::new("On COORDINATOR", "name its sender leader, and end your election.");
const DOUBT: Rule = Rule::new("If that sender is worse than the leader you named", "also call an election.");
const RETURN: Rule = Rule::new("On recovery", "call an election.");

const ANSWER: Timer = Timer::time_out("answer");
const ANNOUNCEMENT: Timer = Timer::time_out("announcement");

#[derive(Clone)]
pub struct Bully {
    ranking: Ranking,
    timeout: Ticks,
    literal: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    stage: Stage,
    leader: Option<Pid>,
}

/// How far its own election has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Stage {
    #[default]
    Idle,
    Calling,
    Answered,
    /// Under `literal`: answered by this process, and with no timer to end the wait.
    Trusting(Pid),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::AsRefStr)]
#[serde(tag = "kind", rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Message {
    Election,
    Ok,
    Coordinator,
}

impl Algorithm for Bully {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, _: Surroundings) -> State {
        State::default()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Elect) if state.stage == Stage::Calling => node.ignore("it is already calling one"),
            Event::Input(Input::Elect) => self.call(state, node),
            Event::Recover => {
                node.because(RETURN, || "knows no leader".into());
                self.call(state, node);
            }
            Event::Message { from, message } => match message {
                Message::Election => self.on_election(state, from, node),
                Message::Ok => self.on_ok(state, from, node),
                Message::Coordinator => self.on_coordinator(state, from, node),
            },
            Event::Timeout(timer) if timer == ANSWER => self.win(state, "no OK came", node),
            Event::Timeout(_) => {
                node.because(CALL_AGAIN, || "has had no COORDINATOR".into());
                self.call(state, node);
            }
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let (stage, wait) = match state.stage {
            Stage::Idle => (None, None),
            Stage::Calling => (Some("calling"), Some(Wait::on_anyone("OK"))),
            Stage::Answered => (Some("answered"), Some(Wait::on_anyone("COORDINATOR"))),
            Stage::Trusting(answerer) => (Some("answered"), Some(Wait::on("COORDINATOR", answerer))),
        };
        View {
            role: (state.leader == Some(around.me)).then_some("leader"),
            awaits: Vec::from_iter(wait),
            variables: vec![("election", stage.into())],
            ..View::default()
        }
    }
}

impl Bully {
    fn call(&self, state: &mut State, node: &mut Node<Message>) {
        let better: PidSet = self.ranking.better_than(node.me).filter(|&other| !node.suspects(other)).collect();
        if better.is_empty() {
            return self.win(state, "it has nobody to ask", node);
        }
        node.send_to_each(&better, Message::Election);
        self.move_to(Stage::Calling, state, node);
        node.because(CALL, || format!("challenges {better}"));
    }

    fn win(&self, state: &mut State, why: &str, node: &mut Node<Message>) {
        self.move_to(Stage::Idle, state, node);
        name_leader(&mut state.leader, node.me, node);
        node.send_to_each(&self.ranking.worse_than(node.me).collect(), Message::Coordinator);
        node.because(WIN, || format!("announces itself: {why}"));
    }

    fn on_election(&self, state: &mut State, from: Pid, node: &mut Node<Message>) {
        node.send(from, Message::Ok);
        if state.stage == Stage::Idle {
            node.because(TAKE_OVER, || "answers OK".into());
            self.call(state, node);
        } else {
            node.because(TAKE_OVER, || "answers OK: its own election is under way".into());
        }
    }

    fn on_ok(&self, state: &mut State, from: Pid, node: &mut Node<Message>) {
        match state.stage {
            Stage::Calling => {
                self.move_to(if self.literal { Stage::Trusting(from) } else { Stage::Answered }, state, node);
                node.because(STAND_DOWN, || format!("stands down for {from}, and awaits COORDINATOR"));
            }
            Stage::Idle => node.ignore("it has no election under way"),
            Stage::Answered | Stage::Trusting(_) => node.ignore("one OK was enough"),
        }
    }

    fn on_coordinator(&self, state: &mut State, from: Pid, node: &mut Node<Message>) {
        let better_before = state.leader.filter(|&named| self.ranking.beats(named, from));
        self.move_to(Stage::Idle, state, node);
        name_leader(&mut state.leader, from, node);
        node.because(FOLLOW, || format!("names {from}"));
        // Either the better one has died or two announcements crossed. Only asking can tell.
        if let Some(before) = better_before {
            node.because(DOUBT, || format!("doubts it, having named the better {before}"));
            self.call(state, node);
        }
    }

    /// Each stage has its own timer, which runs for as long as the stage lasts.
    fn move_to(&self, stage: Stage, state: &mut State, node: &mut Node<Message>) {
        if let Some((timer, _)) = self.timer_of(state.stage) {
            node.cancel_timer(timer);
        }
        if let Some((timer, ticks)) = self.timer_of(stage) {
            node.set_timer(timer, ticks);
        }
        state.stage = stage;
    }

    fn timer_of(&self, stage: Stage) -> Option<(Timer, Ticks)> {
        match stage {
            Stage::Calling => Some((ANSWER, self.timeout)),
            Stage::Answered => Some((ANNOUNCEMENT, 2 * self.timeout)),
            Stage::Idle | Stage::Trusting(_) => None,
        }
    }
}

impl BuiltIn for Bully {
    const SPEC: &'static Spec = &Spec {
        id: "bully",
        name: "Bully",
        summary: "Challenge every better process, and lead if none of them answers.",
        problem: &election::SPEC,
        options: &[
            WINNER,
            OptionSpec::new(
                "timeout",
                OptionKind::Ticks { default: "a round trip at the largest delay" },
                "how long to wait for OK; the wait for COORDINATOR is twice that",
            ),
            OptionSpec::flag("literal", "after an OK, wait for COORDINATOR with no time-out"),
        ],
        messages: &[
            MessageSpec::new("ELECTION", &[]),
            MessageSpec::new("OK", &[]),
            MessageSpec::new("COORDINATOR", &[]),
        ],
        timers: &[ANSWER, ANNOUNCEMENT],
    };

    fn build(setting: &Setting) -> Result<Self, BadOption> {
        Ok(Bully {
            ranking: Ranking::by_id(setting),
            timeout: setting.options.ticks("timeout").unwrap_or(setting.round_trip()),
            literal: setting.options.flag("literal"),
        })
    }

    fn problem(&self) -> impl Problem + 'static {
        Election { ranking: self.ranking.best_first(), is_by_merit: false }
    }

    fn profile(&self) -> Profile {
        let mut rules = vec![CALL, WIN, TAKE_OVER, STAND_DOWN, CALL_AGAIN, FOLLOW, DOUBT, RETURN];
        rules.retain(|&rule| !(self.literal && rule == CALL_AGAIN));
        Profile {
            rules,
            cost: "n-1 messages if the best calls; (n-1)(2n-1) if the worst does, with equal delays",
            formula: Some(Formula::new(|n, load| match load {
                Load::Light => Fit::Exactly.to("(n-1)(2n-1)", (n - 1.0) * (2.0 * n - 1.0)),
                Load::Heavy => Fit::Exactly.to("2n(n-1)", 2.0 * n * (n - 1.0)),
            })),
            ..Profile::default()
        }
    }
}
