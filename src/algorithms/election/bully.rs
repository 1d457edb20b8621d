//! Garcia-Molina's bully (1982): challenge every better process, and lead if none answers.

use super::{Ranking, Winner, name_leader};
use crate::model::*;
use crate::problems::election::{Election, Event, Input};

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

messages! {
    Election,
    Ok,
    Coordinator,
}

const ANSWER: Timer = Timer::time_out("answer");
const ANNOUNCEMENT: Timer = Timer::time_out("announcement");

const CALL: Rule = Rule::new("To call an election", "send ELECTION to every better process that you do not suspect.");
fn on_elect(config: &Bully, state: &mut State, node: &mut Node<Message>) {
    let better: PidSet = config.ranking.better_than(node.me).filter(|&other| !node.suspects(other)).collect();
    if better.is_empty() && !config.always_wait {
        return win(config, state, "it has nobody to ask", node);
    }
    node.send_to_each(&better, Message::Election);
    move_to(config, Stage::Calling, state, node);
    node.because(CALL, || match better.is_empty() {
        true => "has nobody to challenge, and waits out its time-out".into(),
        false => format!("challenges {better}"),
    });
}

const TAKE_OVER: Rule = Rule::new("On ELECTION", "send OK, and call an election unless yours is under way.");
fn on_election(config: &Bully, state: &mut State, from: Pid, node: &mut Node<Message>) {
    node.send(from, Message::Ok);
    if state.stage == Stage::Idle {
        node.because(TAKE_OVER, || "answers OK".into());
        on_elect(config, state, node);
    } else {
        node.because(TAKE_OVER, || "answers OK: its own election is under way".into());
    }
}

const STAND_DOWN: Rule = Rule::new("On the first OK", "wait for COORDINATOR.");
fn on_ok(config: &Bully, state: &mut State, from: Pid, node: &mut Node<Message>) {
    match state.stage {
        Stage::Calling => {
            move_to(config, if config.literal { Stage::Trusting(from) } else { Stage::Answered }, state, node);
            node.because(STAND_DOWN, || format!("stands down for {from}, and awaits COORDINATOR"));
        }
        Stage::Idle => node.ignore("it has no election under way"),
        Stage::Answered | Stage::Trusting(_) => node.ignore("one OK was enough"),
    }
}

const WIN: Rule = Rule::new("With no OK in time, or nobody to ask", "lead: send COORDINATOR to every worse process.");
const WIN_AFTER_WAIT: Rule = Rule::new("With no OK in time, even if you asked nobody", WIN.then);
fn win(config: &Bully, state: &mut State, why: &str, node: &mut Node<Message>) {
    move_to(config, Stage::Idle, state, node);
    name_leader(&mut state.leader, node.me, node);
    node.send_to_each(&config.ranking.worse_than(node.me).collect(), Message::Coordinator);
    node.because(win_rule(config), || format!("announces itself: {why}"));
}

const CALL_AGAIN: Rule = Rule::new("With no COORDINATOR in time", "call again.");
fn on_no_coordinator(config: &Bully, state: &mut State, node: &mut Node<Message>) {
    node.because(CALL_AGAIN, || "has had no COORDINATOR".into());
    on_elect(config, state, node);
}

const FOLLOW: Rule = Rule::new("On COORDINATOR", "name its sender leader, and end your election.");
const DOUBT: Rule = Rule::new("If that sender is worse than the leader you named", "also call an election.");
fn on_coordinator(config: &Bully, state: &mut State, from: Pid, node: &mut Node<Message>) {
    let better_before = state.leader.filter(|&named| config.ranking.beats(named, from));
    move_to(config, Stage::Idle, state, node);
    name_leader(&mut state.leader, from, node);
    node.because(FOLLOW, || format!("names {from}"));
    // Either the better one has died or two announcements crossed. Only asking can tell.
    if let Some(before) = better_before {
        node.because(DOUBT, || format!("doubts it, having named the better {before}"));
        on_elect(config, state, node);
    }
}

const RETURN: Rule = Rule::new("On recovery", "call an election.");
fn on_recover(config: &Bully, state: &mut State, node: &mut Node<Message>) {
    node.because(RETURN, || "knows no leader".into());
    on_elect(config, state, node);
}

/// Each stage has its own timer, which runs for as long as the stage lasts.
fn move_to(config: &Bully, stage: Stage, state: &mut State, node: &mut Node<Message>) {
    if let Some((timer, _)) = timer_of(config, state.stage) {
        node.cancel_timer(timer);
    }
    if let Some((timer, ticks)) = timer_of(config, stage) {
        node.set_timer(timer, ticks);
    }
    state.stage = stage;
}

fn win_rule(config: &Bully) -> Rule {
    if config.always_wait { WIN_AFTER_WAIT } else { WIN }
}

fn timer_of(config: &Bully, stage: Stage) -> Option<(Timer, Ticks)> {
    match stage {
        Stage::Calling => Some((ANSWER, config.timeout)),
        Stage::Answered => Some((ANNOUNCEMENT, 2 * config.timeout)),
        Stage::Idle | Stage::Trusting(_) => None,
    }
}

impl Algorithm for Bully {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Elect) if state.stage == Stage::Calling => node.ignore("it is already calling one"),
            Event::Input(Input::Elect) => on_elect(self, state, node),
            Event::Recover => on_recover(self, state, node),
            Event::Message { from, message } => match message {
                Message::Election => on_election(self, state, from, node),
                Message::Ok => on_ok(self, state, from, node),
                Message::Coordinator => on_coordinator(self, state, from, node),
            },
            Event::Timeout(timer) if timer == ANSWER => win(self, state, "no OK came", node),
            Event::Timeout(_) => on_no_coordinator(self, state, node),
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

options! {
    pub struct Bully {
        /// which process is the best
        winner: Winner = Choice(Winner::NAMES),
        /// how long to wait for OK; the wait for COORDINATOR is twice that
        timeout: Ticks = Ticks { default: "a round trip at the largest delay", resolve: |setting| setting.round_trip() },
        /// after an OK, wait for COORDINATOR with no time-out
        literal: bool = Flag { default: false },
        /// even a caller with nobody to ask waits out its time-out
        always_wait: bool = Flag { default: false },
    }
    derived from setting {
        ranking: Ranking = Ranking::by_id(setting, winner),
    }
}

impl BuiltIn for Bully {
    type Problem = Election;
    const ID: &str = "bully";
    const NAME: &str = "Bully";
    const SUMMARY: &str = "Challenge every better process, and lead if none of them answers.";
    const ASSUMES: &str = "All know each other, and delays have a known bound. Processes may crash and recover.";
    const SOURCE: &str = "Garcia-Molina, Elections in a distributed computing system (1982)";
    const TIMERS: &[Timer] = &[ANSWER, ANNOUNCEMENT];

    fn problem(&self) -> Election {
        Election { ranking: self.ranking.best_first(), is_by_merit: false }
    }

    fn profile(&self) -> Profile {
        let mut rules = vec![CALL, win_rule(self), TAKE_OVER, STAND_DOWN, CALL_AGAIN, FOLLOW, DOUBT, RETURN];
        rules.retain(|&rule| !(self.literal && rule == CALL_AGAIN));
        if self.always_wait {
            let cost = "n-1 messages if the best calls; n^2 - 1 if the worst does, with equal delays";
            let formula = Some(Formula::new(|n, _| Fit::Exactly.to("n^2 - 1", n * n - 1.0)));
            return Profile { rules, cost, formula, ..Profile::default() };
        }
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
