//! The part of a run whose types belong to the algorithm: states and the contents of messages.
//! The engine and the search hold only keys to them, and so are compiled once.

mod numbered;
mod process;

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use serde_json::{Map, Value};
use slab::Slab;

pub use numbered::Interner;
pub use process::Stimulus;

use super::{
    Algorithm, Chooser, Datum, Effect, Evidence, Message, Pid, PidSet, Reason, Roster, Stamp, Surroundings, Topology,
    Variable, View,
};
use numbered::Numbered;
use process::Process;

const TELL: &str = "TELL";

/// The contents of one message. It is used up by being received or discarded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Body {
    key: u32,
    /// Its place in [`Machines::kinds`].
    kind: u32,
}

impl Body {
    pub const TELL: Body = Body { key: u32::MAX, kind: 0 };

    pub fn kind(self) -> usize {
        self.kind as usize
    }
}

pub trait Machines: Send + Sync {
    fn boxed_clone(&self) -> Box<dyn Machines>;

    /// As [`Process::react`].
    fn react(
        &mut self,
        around: Surroundings,
        stimulus: Stimulus<Body>,
        effects: &mut VecDeque<Effect<Body>>,
        reason: Option<&mut Reason>,
        chooser: Chooser,
    ) -> Option<Stamp>;

    fn view(&self, around: Surroundings) -> View;
    /// The variables that would outlast a crash now, without those that are as they began.
    fn stored(&self, around: Surroundings) -> Vec<(&'static str, Variable)>;
    fn evidence(&self, around: Surroundings) -> Option<Evidence>;
    /// A hash of its state and suspicions.
    fn fingerprint(&self, process: Pid) -> u64;
    fn reads_clock(&self) -> bool;
    fn lamport(&self, process: Pid) -> Stamp;
    fn set_lamport(&mut self, process: Pid, lamport: Stamp);
    /// The clock that its next request will be stamped from.
    fn request_clock(&self, process: Pid) -> Stamp;
    fn suspects(&self, process: Pid) -> &PidSet;
    fn suspect(&mut self, process: Pid, suspect: Pid);

    /// The kinds of message seen so far.
    fn kinds(&self) -> &[String];
    fn label(&self, body: Body) -> String;
    fn fields(&self, body: Body) -> Vec<(String, Value)>;
    /// A record of its kind and its fields.
    fn contents(&self, body: Body) -> Datum;
    fn claim(&self, body: Body) -> Option<(String, Datum)>;
    fn body_fingerprint(&self, body: Body) -> u64;
    /// Returns whether the value suited the field.
    fn rewrite(&mut self, body: Body, field: &str, value: Value) -> bool;
    /// A message from its `kind` and its fields, if the algorithm has one like that.
    fn forge(&mut self, message: Map<String, Value>) -> Option<Body>;
    fn copy(&mut self, body: Body) -> Body;
    fn discard(&mut self, body: Body);

    /// The present states as numbers, and the numbers of these messages.
    fn interner(&self, messages: &[(Body, Stamp)]) -> (Box<dyn Interner>, Vec<u32>);
}

impl Clone for Box<dyn Machines> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}

/// Any algorithm, with its types hidden.
pub trait Code: Send + Sync {
    /// Every process in its blank state.
    fn machines(&self, roster: &Roster, topology: &Topology) -> Box<dyn Machines>;
}

impl<A: Algorithm> Code for A {
    fn machines(&self, roster: &Roster, topology: &Topology) -> Box<dyn Machines> {
        let begin = |me| Process::new(self.initial(Surroundings { me, roster, topology, time: None }));
        Box::new(Typed {
            algorithm: self.clone(),
            processes: roster.iter().map(begin).collect(),
            messages: Slab::new(),
            kinds: vec![TELL.to_string()],
            effects: Vec::new(),
        })
    }
}

#[derive(Clone)]
struct Typed<A: Algorithm> {
    algorithm: A,
    processes: Vec<Process<A::State>>,
    messages: Slab<A::Message>,
    kinds: Vec<String>,
    /// Kept between calls only for its allocation.
    effects: Vec<Effect<A::Message>>,
}

#[inline(always)]
fn store<M: Message>(message: M, messages: &mut Slab<M>, kinds: &mut Vec<String>) -> Body {
    // Kinds are a few letters long, and `==` would spend more than that on calling `memcmp`.
    let name = message.kind();
    let is_same = |kind: &String| kind.len() == name.len() && kind.bytes().zip(name.bytes()).all(|(a, b)| a == b);
    let kind = kinds.iter().position(is_same).unwrap_or_else(|| {
        kinds.push(name.to_string());
        kinds.len() - 1
    });
    Body { key: messages.insert(message) as u32, kind: kind as u32 }
}

/// A `tell` has no message.
fn contents(message: Option<&impl Message>) -> Datum {
    let fields = message.map(Message::fields).unwrap_or_default().into_iter();
    let kind = ("kind".to_string(), Datum::text(message.map_or(TELL, Message::kind)));
    Datum::record([kind].into_iter().chain(fields.map(|(name, value)| (name, Datum::from_json(value)))))
}

fn hash_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl<A: Algorithm> Typed<A> {
    /// `None` for a `tell`.
    fn message(&self, body: Body) -> Option<&A::Message> {
        self.messages.get(body.key as usize)
    }
}

impl<A: Algorithm> Machines for Typed<A> {
    fn boxed_clone(&self) -> Box<dyn Machines> {
        Box::new(self.clone())
    }

    fn react(
        &mut self,
        around: Surroundings,
        stimulus: Stimulus<Body>,
        effects: &mut VecDeque<Effect<Body>>,
        reason: Option<&mut Reason>,
        chooser: Chooser,
    ) -> Option<Stamp> {
        let process = &mut self.processes[around.me.slot()];
        let stimulus = stimulus.map(|body| self.messages.try_remove(body.key as usize));
        let lamport = process.react(&self.algorithm, around, stimulus, &mut self.effects, reason, chooser);
        // Most receipts have no effect, and even an empty drain takes time.
        if !self.effects.is_empty() {
            for effect in self.effects.drain(..) {
                effects.push_back(effect.map(|message| store(message, &mut self.messages, &mut self.kinds)));
            }
        }
        lamport
    }

    fn view(&self, around: Surroundings) -> View {
        self.algorithm.view(&self.processes[around.me.slot()].state, around)
    }

    fn stored(&self, around: Surroundings) -> Vec<(&'static str, Variable)> {
        let states =
            [self.algorithm.stored(&self.processes[around.me.slot()].state, around), self.algorithm.initial(around)];
        let [kept, fresh] = states.map(|state| self.algorithm.view(&state, around).variables);
        kept.into_iter().filter(|variable| !fresh.contains(variable)).collect()
    }

    fn evidence(&self, around: Surroundings) -> Option<Evidence> {
        self.algorithm.evidence(&self.processes[around.me.slot()].state, around)
    }

    fn fingerprint(&self, process: Pid) -> u64 {
        let process = &self.processes[process.slot()];
        hash_of((&process.state, &process.suspects))
    }

    fn lamport(&self, process: Pid) -> Stamp {
        self.processes[process.slot()].lamport
    }

    fn set_lamport(&mut self, process: Pid, lamport: Stamp) {
        self.processes[process.slot()].lamport = lamport;
    }

    fn reads_clock(&self) -> bool {
        self.algorithm.reads_clock()
    }

    fn request_clock(&self, process: Pid) -> Stamp {
        let process = &self.processes[process.slot()];
        self.algorithm.own_clock(&process.state).unwrap_or(process.lamport)
    }

    fn suspects(&self, process: Pid) -> &PidSet {
        &self.processes[process.slot()].suspects
    }

    fn suspect(&mut self, process: Pid, suspect: Pid) {
        self.processes[process.slot()].suspects.insert(suspect);
    }

    fn kinds(&self) -> &[String] {
        &self.kinds
    }

    fn label(&self, body: Body) -> String {
        self.message(body).map_or_else(|| self.kinds[body.kind()].clone(), |message| self.algorithm.label(message))
    }

    fn fields(&self, body: Body) -> Vec<(String, Value)> {
        self.message(body).map(Message::fields).unwrap_or_default()
    }

    fn contents(&self, body: Body) -> Datum {
        contents(self.message(body))
    }

    fn claim(&self, body: Body) -> Option<(String, Datum)> {
        self.message(body)?.claim()
    }

    fn body_fingerprint(&self, body: Body) -> u64 {
        hash_of(self.message(body))
    }

    fn rewrite(&mut self, body: Body, field: &str, value: Value) -> bool {
        let rewritten = self.message(body).and_then(|message| message.with_field(field, value));
        rewritten.map(|message| self.messages[body.key as usize] = message).is_some()
    }

    fn forge(&mut self, given: Map<String, Value>) -> Option<Body> {
        let message: A::Message = serde_json::from_value(given.clone().into()).ok()?;
        let has_field = |name: &String| name == "kind" || message.fields().iter().any(|(field, _)| field == name);
        given.keys().all(has_field).then(|| store(message.clone(), &mut self.messages, &mut self.kinds))
    }

    fn copy(&mut self, body: Body) -> Body {
        match self.message(body).cloned() {
            Some(message) => store(message, &mut self.messages, &mut self.kinds),
            None => body,
        }
    }

    fn discard(&mut self, body: Body) {
        self.messages.try_remove(body.key as usize);
    }

    fn interner(&self, messages: &[(Body, Stamp)]) -> (Box<dyn Interner>, Vec<u32>) {
        let mut numbered = Numbered::new(self.algorithm.clone(), &self.processes);
        let bodies = messages.iter().map(|&(body, stamp)| numbered.body(self.message(body).cloned(), stamp)).collect();
        (Box::new(numbered), bodies)
    }
}
