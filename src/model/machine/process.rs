//! One process: an algorithm's state, with the Lamport clock and suspicions kept for it.

use crate::model::words::Mistake;
use crate::model::{
    Algorithm, Chooser, Effect, Event, Invocation, Node, Pid, PidSet, Reason, Round, Stamp, Surroundings, Timer,
};

/// What sets off an event.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Stimulus<M> {
    Boot,
    Restart,
    Input(Invocation),
    Timeout(Timer),
    Round(Round),
    Local,
    /// A `tell` has no message: it never reaches the algorithm.
    Receive {
        from: Pid,
        stamp: Stamp,
        message: Option<M>,
    },
}

impl<M> Stimulus<M> {
    #[inline]
    pub fn map<N>(self, convert: impl FnOnce(M) -> Option<N>) -> Stimulus<N> {
        match self {
            Stimulus::Boot => Stimulus::Boot,
            Stimulus::Restart => Stimulus::Restart,
            Stimulus::Input(input) => Stimulus::Input(input),
            Stimulus::Timeout(timer) => Stimulus::Timeout(timer),
            Stimulus::Round(round) => Stimulus::Round(round),
            Stimulus::Local => Stimulus::Local,
            Stimulus::Receive { from, stamp, message } => {
                Stimulus::Receive { from, stamp, message: message.and_then(convert) }
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Process<S> {
    pub state: S,
    pub lamport: Stamp,
    pub suspects: PidSet,
}

impl<S> Process<S> {
    pub fn new(state: S) -> Process<S> {
        Process { state, lamport: 0, suspects: PidSet::default() }
    }

    /// Returns the event's Lamport time, or `None` for a start-up that sends nothing and so is no event.
    #[inline(always)]
    pub fn react<A: Algorithm<State = S>>(
        &mut self,
        algorithm: &A,
        around: Surroundings,
        stimulus: Stimulus<A::Message>,
        effects: &mut Vec<Effect<A::Message>>,
        reason: Option<&mut Reason>,
        chooser: Chooser,
    ) -> Option<Stamp> {
        let is_boot = matches!(stimulus, Stimulus::Boot);
        if let Some(event) = self.prepare(algorithm, around, stimulus) {
            let clock = algorithm.reads_clock().then_some(self.lamport + 1);
            let mut node = Node::new(around, clock, &self.suspects, effects, reason, chooser);
            algorithm.handle(&mut self.state, event, &mut node);
        }
        if around.topology.is_binding {
            keep_to_links(around, effects);
        }
        if is_boot && !effects.iter().any(|effect| matches!(effect, Effect::Send { .. })) {
            return None;
        }
        self.lamport += 1;
        Some(self.lamport)
    }

    /// Does what comes before the tick, and returns the event that the algorithm is to see.
    #[inline]
    fn prepare<A: Algorithm<State = S>>(
        &mut self,
        algorithm: &A,
        around: Surroundings,
        stimulus: Stimulus<A::Message>,
    ) -> Option<Event<A::Input, A::Message>> {
        match stimulus {
            Stimulus::Receive { from, stamp, message } => {
                self.lamport = self.lamport.max(stamp);
                self.suspects.remove(from);
                message.map(|message| Event::Message { from, message })
            }
            Stimulus::Input(input) => {
                if let (Some(stamp), None) = (input.stamp(), algorithm.own_clock(&self.state)) {
                    self.lamport = stamp - 1;
                }
                Some(Event::Input(input.into()))
            }
            Stimulus::Restart => {
                self.state = algorithm.stored(&self.state, around);
                self.suspects.clear();
                Some(Event::Recover)
            }
            Stimulus::Boot => Some(Event::Init),
            Stimulus::Timeout(timer) => Some(Event::Timeout(timer)),
            Stimulus::Round(round) => Some(Event::Round(round)),
            Stimulus::Local => None,
        }
    }
}

/// Replaces all the effects by a failure, if one of them sends along a link that is not there.
fn keep_to_links<M>(around: Surroundings, effects: &mut Vec<Effect<M>>) {
    let stray = effects.iter().find_map(|effect| match *effect {
        Effect::Send { to, .. } if !around.topology.linked(around.me, to) => Some(to),
        _ => None,
    });
    if let Some(to) = stray {
        let cause = format!("{} sent a message to {to}, which is not a neighbour", around.me);
        *effects = vec![Effect::Fail(Mistake::new(cause, "link the two, or use `shape = \"complete\"`").into())];
    }
}
