//! Follows a lesson's own properties through a run.

use itertools::Itertools;

use super::semantics::step::World;
use super::{Engine, Order, RecordKind, RunState, Standing};
use crate::expression::{Assertion, Bits, Mode, Observation};
use crate::model::{Pid, View, Violation};

#[derive(Clone, Copy, Debug, Default)]
pub struct Truths {
    now: Bits,
    ever: Bits,
    /// Whether the run stopped because one could not be evaluated.
    pub has_failed: bool,
}

impl Engine {
    #[cold]
    pub(super) fn check_assertions(&mut self) {
        if self.failure.is_some() {
            return;
        }
        let (setup, observation) = (self.setup.clone(), observe(self));
        // A mistake is explained best with every variable at hand.
        match setup
            .assertions
            .evaluate(&observation)
            .or_else(|_| setup.assertions.evaluate(&observe_with(self, Engine::view)))
        {
            Ok(now) => (self.truths.now, self.truths.ever) = (now, self.truths.ever | now),
            Err(mistake) => return (self.failure, self.truths.has_failed) = (Some(mistake.into()), true),
        }
        for (bit, assertion) in setup.assertions.iter().filter(|(_, assertion)| assertion.mode == Mode::Always) {
            if self.truths.now & bit == 0 && !self.violations.contains_key(&assertion.property) {
                let violation = assertion.property.violation(setup.assertions.explain(assertion, &observation));
                self.log(|_| RecordKind::Violation(violation.clone(), Vec::new()));
                self.violations.insert(assertion.property, (self.now, violation));
            }
        }
    }

    /// Whether a liveness property is still waiting for something.
    pub fn is_owed(&self) -> bool {
        self.judge.is_owed() || unmet(self).next().is_some()
    }

    /// The violations that there will be if nothing more happens.
    pub fn debts(&self) -> Vec<Violation> {
        let debt = |one: &Assertion| one.property.violation(self.setup.assertions.explain(one, &observe(self)));
        self.judge.debts().into_iter().chain(unmet(self).map(debt)).collect()
    }
}

impl Truths {
    pub fn was_ever(self, bit: Bits) -> bool {
        self.ever & bit != 0
    }

    /// How a `sometimes` property stands.
    pub fn standing(self, bit: Bits, engine: &Engine) -> Standing {
        match engine.run_state {
            _ if self.was_ever(bit) => Standing::Holds,
            RunState::Moving => Standing::Pending("it has not been true yet".into()),
            _ => Standing::Violated { time: engine.now, account: "it was never true".into() },
        }
    }
}

/// The `finally` properties that are false now.
fn unmet(engine: &Engine) -> impl Iterator<Item = &Assertion> {
    let all = engine.setup.assertions.iter().filter(|_| !engine.truths.has_failed);
    all.filter(|(bit, one)| one.mode == Mode::Finally && engine.truths.now & bit == 0).map(|(_, one)| one)
}

fn observe(engine: &Engine) -> Observation {
    observe_with(engine, if engine.setup.assertions.reads.has_view() { Engine::view } else { |_, _| View::default() })
}

fn observe_with(engine: &Engine, view: fn(&Engine, Pid) -> View) -> Observation {
    let (setup, mut observation) = (&engine.setup, Observation::default());
    for process in setup.roster.iter() {
        let view = view(engine, process);
        observation.add_process(process, setup.input(process), engine.health.is_up(process), &view, engine.judge());
    }
    let messages = engine.between(|_, _| setup.assertions.reads.has_messages());
    for (from, to) in messages.iter().map(|message| (message.from, message.to)).sorted().dedup() {
        let mut contents =
            engine.channel(from, to).iter().map(|sent| engine.machines.contents(sent.body)).collect_vec();
        if setup.network.order == Order::Any {
            contents.sort();
        }
        observation.add_messages(Observation::channel(from, to, contents.into_iter()));
    }
    observation
}
