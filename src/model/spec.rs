//! How an algorithm describes itself, so that nothing else need know it by name.

use ordered_float::OrderedFloat;

use super::{Datum, OptionSpec, Pid, PidSet, Problem, Property, Timer, Wiring};

/// The kind of message that the screen draws as the token.
pub const TOKEN: &str = "TOKEN";

/// What holds whatever the options.
#[derive(Debug)]
pub struct Spec {
    pub id: &'static str,
    pub name: &'static str,
    pub summary: &'static str,
    pub problem: Problem,
    pub options: &'static [OptionSpec],
    pub messages: &'static [MessageSpec],
    pub timers: &'static [Timer],
}

#[derive(Debug)]
pub struct MessageSpec {
    pub kind: &'static str,
    pub fields: &'static [&'static str],
}

impl MessageSpec {
    pub const fn new(kind: &'static str, fields: &'static [&'static str]) -> MessageSpec {
        MessageSpec { kind, fields }
    }
}

/// One line of the algorithm as a slide would state it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    pub when: &'static str,
    pub then: &'static str,
}

impl Rule {
    pub const TICK: Rule =
        Rule::new("At every event", "add 1 to your Lamport clock, and to your own entry in your vector.");
    pub const CARRY: Rule = Rule::new("When sending", "put both clocks on the message.");
    pub const MERGE: Rule = Rule::new(
        "On receiving",
        "before adding 1, raise your Lamport clock and each entry of your vector to the message's, where that is larger.",
    );
    /// The rules of the clocks, which the engine applies to every algorithm.
    pub const CLOCKS: [Rule; 3] = [Rule::TICK, Rule::CARRY, Rule::MERGE];

    pub const fn new(when: &'static str, then: &'static str) -> Rule {
        Rule { when, then }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Timing {
    #[default]
    Asynchronous,
    Rounds,
}

/// How far decisions may differ and still agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tolerance {
    /// At most this many different ones.
    Values(usize),
    Within(OrderedFloat<f64>),
}

impl Default for Tolerance {
    fn default() -> Tolerance {
        Tolerance::Values(1)
    }
}

/// What depends on the options.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub wiring: Wiring,
    pub rules: Vec<Rule>,
    /// The message cost, as a formula in words.
    pub cost: &'static str,
    /// The properties of its problem that it does not promise.
    pub unpromised: &'static [Property],
    pub needs_fifo: bool,
    pub timing: Timing,
    /// Whether its handler reads the Lamport clock, which is then part of its state.
    pub reads_clock: bool,
    /// Whether requests may name a resource.
    pub has_resources: bool,
    /// Whether messages keep moving when nobody wants anything.
    pub never_rests: bool,
    /// Processes that serve the others, and do not ask unless told to.
    pub servers: PidSet,
    /// For an election: every process, the best first.
    pub ranking: Vec<Pid>,
    /// By slot, what each process proposes, orders or votes, with defaults filled in.
    pub inputs: Vec<Datum>,
    /// What a traitor chooses from.
    pub values: Vec<Datum>,
    pub tolerance: Tolerance,
    pub commander: Option<Pid>,
    /// Those who `start` it. With none, it begins at start-up.
    pub starters: PidSet,
    /// Why its promises may not hold with these options.
    pub warning: Option<String>,
}

impl Profile {
    pub fn is_client(&self, process: Pid) -> bool {
        !self.servers.contains(process)
    }

    pub fn input(&self, process: Pid) -> Datum {
        self.inputs.get(process.slot()).cloned().unwrap_or_default()
    }

    pub fn promises(&self, problem: Problem) -> Vec<Property> {
        let all = problem.properties().iter().copied();
        all.filter(|property| !self.unpromised.contains(property)).collect()
    }
}
