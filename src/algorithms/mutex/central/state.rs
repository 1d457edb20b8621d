//! What the three parts of the remedy share.

use super::{Central, Message};
use crate::model::*;

/// The default is what a crash leaves: not even who coordinates, which may change while the process is down.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub plain: super::State,
    /// The only process whose REPLY it obeys.
    pub coordinator: Option<Pid>,
    pub role: Role,
    pub election: Option<Election>,
    pub detector: Option<Detector>,
}

#[derive(Clone)]
pub struct Failover {
    pub plain: Central,
    pub round_trip: Ticks,
}

pub const TIMERS: &[Timer] = &[PING, PONG, ANSWER, ANNOUNCEMENT, STATUS];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Client,
    /// With those that have yet to answer.
    Asking(PidSet),
    Serving,
}

pub const STATUS: Timer = Timer::time_out("status");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Election {
    Called,
    Outranked,
}

pub const ANSWER: Timer = Timer::time_out("answer");
pub const ANNOUNCEMENT: Timer = Timer::time_out("announcement");

pub fn end_election(state: &mut State, node: &mut Node<Message>) {
    match state.election.take() {
        Some(Election::Called) => node.cancel_timer(ANSWER),
        Some(Election::Outranked) => node.cancel_timer(ANNOUNCEMENT),
        None => {}
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detector {
    Trusting(Pid),
    Pinged(Pid),
}

pub const PING: Timer = Timer::period("ping");
pub const PONG: Timer = Timer::time_out("pong");

pub fn stop_detector(state: &mut State, node: &mut Node<Message>) {
    match state.detector.take() {
        Some(Detector::Trusting(_)) => node.cancel_timer(PING),
        Some(Detector::Pinged(_)) => node.cancel_timer(PONG),
        None => {}
    }
}
