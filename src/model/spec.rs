//! How an algorithm describes itself, so that nothing else need know it by name.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::{OptionSpec, Pid, ProblemSpec, Property, Shape, Ticks, Timer, Wiring};

/// The kind of message that the screen draws as the token.
pub const TOKEN: &str = "TOKEN";

/// What holds whatever the options.
#[derive(Debug)]
pub struct Spec {
    pub id: &'static str,
    pub name: &'static str,
    pub summary: &'static str,
    pub assumes: &'static str,
    pub source: &'static str,
    pub problem: &'static ProblemSpec,
    pub options: &'static [OptionSpec],
    pub messages: &'static [MessageSpec],
    pub timers: &'static [Timer],
    /// How many processes a lesson has unless it says.
    pub usual_size: usize,
    /// How many its sandbox has, if that is another number.
    pub sandbox_size: Option<u16>,
}

impl Spec {
    /// The one lasting copy of a program's description. It has these timers in place of its own.
    pub fn intern(self, timers: Vec<Timer>) -> &'static Spec {
        type Key = ([&'static str; 4], Vec<Timer>, bool);
        static SPECS: LazyLock<Mutex<HashMap<Key, &'static Spec>>> = LazyLock::new(Mutex::default);
        let key = ([self.id, self.name, self.summary, self.problem.name], timers.clone(), self.messages.is_empty());
        let mut specs = SPECS.lock().unwrap_or_else(PoisonError::into_inner);
        specs.entry(key).or_insert_with(|| Box::leak(Box::new(Spec { timers: timers.leak(), ..self })))
    }
}

#[derive(Debug)]
pub struct MessageSpec {
    pub kind: &'static str,
    pub fields: &'static [&'static str],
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Timing {
    #[default]
    Asynchronous,
    Rounds,
}

/// How much is asked of an algorithm whose cost is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Load {
    /// One process at a time.
    Light,
    /// Everyone at once.
    Heavy,
}

/// How a measured cost stands to its formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Fit {
    Exactly,
    About,
    #[strum(to_string = "at least")]
    AtLeast,
    #[strum(to_string = "at most")]
    AtMost,
}

/// Messages for each of the problem's units of work, with no fault and equal delays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    pub fit: Fit,
    pub text: &'static str,
    pub messages: f64,
}

impl Fit {
    pub fn to(self, text: &'static str, messages: f64) -> Prediction {
        Prediction { fit: self, text, messages }
    }
}

/// The message cost as a function of the numbers of processes and edges, and the load.
#[derive(Clone)]
pub struct Formula(Arc<dyn Fn(f64, f64, Load) -> Prediction + Send + Sync>);

impl Formula {
    pub fn new(formula: impl Fn(f64, Load) -> Prediction + Send + Sync + 'static) -> Formula {
        Formula::with_edges(move |processes, _, load| formula(processes, load))
    }

    pub fn with_edges(formula: impl Fn(f64, f64, Load) -> Prediction + Send + Sync + 'static) -> Formula {
        Formula(Arc::new(formula))
    }

    pub fn at(&self, processes: usize, edges: usize, load: Load) -> Prediction {
        self.0(processes as f64, edges as f64, load)
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Formula")
    }
}

/// What depends on the options.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub wiring: Wiring,
    /// The shape that it has unless a lesson says, where that is not its wiring's.
    pub usual_shape: Option<Shape>,
    /// The root of the spanning tree that it starts with, if it uses one.
    pub root: Option<Pid>,
    pub rules: Vec<Rule>,
    /// The message cost, as a formula in words.
    pub cost: &'static str,
    /// The same cost in figures, where these options have one.
    pub formula: Option<Formula>,
    /// The properties of its problem that it does not promise.
    pub unpromised: &'static [Property],
    pub needs_fifo: bool,
    pub timing: Timing,
    /// Whether messages keep moving when nobody wants anything.
    pub never_rests: bool,
    /// For one that never rests, the ticks after which a `settle` gives up on what is still owed.
    pub longest_settle: Option<Ticks>,
    /// Why its promises may not hold with these options.
    pub warning: Option<String>,
}

impl Profile {
    pub fn promises(&self, problem: &ProblemSpec) -> Vec<Property> {
        problem.properties.iter().copied().filter(|property| !self.unpromised.contains(property)).collect()
    }
}
