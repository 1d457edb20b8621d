//! Wraps the plain ring in [`acknowledge`], [`monitor`] or both.

use super::acknowledge::{self, Handover};
use super::monitor::{self, Monitor, Monitoring, Verdict};
use super::{LeLann, Message, Mode, handle_along};
use crate::model::*;
use crate::problems::mutex::{Event, Input};

#[derive(Clone)]
pub struct Remedies {
    plain: LeLann,
    /// With `acknowledge`, how long to wait for an ACK.
    ack_timeout: Option<Ticks>,
    monitoring: Option<Monitoring>,
}

/// A remedy's part is there only if its option is on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    plain: super::State,
    handover: Option<Handover>,
    monitor: Option<Monitor>,
}

impl Remedies {
    pub fn new(plain: LeLann, setting: &Setting) -> Remedies {
        let ack_timeout = plain.acknowledge.then(|| setting.round_trip());
        Remedies { ack_timeout, monitoring: plain.monitor.then(|| Monitoring::new(setting, plain.literal)), plain }
    }

    fn on_token(&self, state: &mut State, from: Pid, node: &mut Node<Message>) {
        state.monitor.iter_mut().for_each(|monitor| monitor.note_token(node));
        self.apply_plain(state, Event::Message { from, message: Message::Token }, node);
    }

    fn apply_plain(
        &self,
        State { plain, handover, monitor }: &mut State,
        event: Event<Message>,
        node: &mut Node<Message>,
    ) {
        let mut route = |node: &mut Node<Message>| match handover {
            Some(handover) => handover.begin(node),
            None => monitor.as_mut().map(|monitor| monitor.route_token(node)),
        };
        handle_along(&self.plain, &mut route, plain, event, node);
    }
}

impl Algorithm for Remedies {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn initial(&self, around: Surroundings) -> State {
        let monitor = self.monitoring.map(|monitoring| Monitor::new(monitoring, around));
        State { handover: self.ack_timeout.map(Handover::new), monitor, ..State::default() }
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        let holds_token =
            state.plain.mode == Mode::Inside || state.handover.as_ref().is_some_and(Handover::is_under_way);
        match (event, &mut state.handover, &mut state.monitor) {
            (Event::Init, ..) if node.me == self.plain.holder => {
                self.apply_plain(state, Event::Init, node);
                state.monitor.iter_mut().for_each(|monitor| monitor.call_first_election(node));
            }
            (event @ Event::Input(_), ..) => self.apply_plain(state, event, node),
            (Event::Message { from, message: Message::Token }, handover, _) => {
                if handover.is_some() {
                    acknowledge::confirm(from, node);
                }
                self.on_token(state, from, node);
            }
            (Event::Message { from, message: Message::Ack }, Some(handover), _) => handover.on_ack(from, node),
            (Event::Timeout(acknowledge::TIMER), Some(handover), monitor) => {
                handover.skip(node);
                monitor.iter_mut().for_each(Monitor::note_detour);
            }
            (event, _, Some(monitor)) => {
                let Some(Verdict::TokenLost) = monitor.handle(event, holds_token, node) else { return };
                self.on_token(state, node.me, node);
            }
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        let mut view = self.plain.view(&state.plain, around);
        state.handover.iter().for_each(|handover| handover.show(&mut view));
        state.monitor.iter().for_each(|monitor| monitor.show(around.me, &mut view));
        view
    }
}

pub fn profile(config: &LeLann, mut plain: Profile) -> Profile {
    let cost = match (config.acknowledge, config.monitor) {
        (false, false) => return plain,
        (true, false) => "2 messages per entry when all want it, without bound when few do",
        (false, true) => "1 message per hop of the token, and 2n per probe",
        (true, true) => "2 messages per hop of the token, and 2n per probe",
    };
    plain.rules.extend(acknowledge::RULES.iter().filter(|_| config.acknowledge));
    plain.rules.extend(monitor::rules(config.literal).iter().filter(|_| config.monitor));
    Profile { cost, formula: None, needs_fifo: config.monitor, ..plain }
}
