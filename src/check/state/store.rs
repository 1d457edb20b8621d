//! The two ways to hold a state while a move is made on it: quickly from memory, or slowly while learning.

use std::cell::Cell;

use super::layout::Layout;
use super::reaction::{Reaction, receipt_key};
use super::reduction::independence::Question;
use super::tables::{Field, Link, Tabled, Tables};
use super::truths::Truths;
use crate::model::machine::Stimulus;
use crate::model::words::Mistake;
use crate::model::{Pid, Timer};

pub trait Store {
    fn tables(&self) -> &Tables;
    /// At least the channels that hold a message.
    fn links(&self) -> &[Link];
    fn get(&self, field: Field) -> u32;
    fn set(&mut self, field: Field, value: u32);
    fn after<P: Tabled>(&mut self, number: u32, change: P::Change) -> u32;
    fn receipt(&mut self, link: Link, machine: u32, body: u32) -> Reaction;
    fn reaction(&mut self, process: Pid, machine: u32, stimulus: Stimulus<u32>) -> Reaction;
    /// The body with the traitor's value of that number in it.
    fn forgery(&mut self, body: u32, value: usize) -> u32;
    /// What the symmetry at that place makes of the number in the field.
    fn image(&mut self, symmetry: usize, field: Field) -> u32;
    fn is_independent(&mut self, question: Question) -> bool;
    fn truths(&mut self) -> Truths;
    /// Whether the tables have fallen short.
    fn is_void(&self) -> bool {
        false
    }
    /// Ends the whole search.
    fn refuse(&mut self, why: Mistake);
    fn note_timer_set(&mut self, _process: Pid, _timer: Timer) {}
    fn note_picks(&mut self, _process: Pid, _branch: u32) {}

    /// A bit for each of the 64 links from `first` on that holds a message.
    fn busy(&self, first: usize) -> u64 {
        let links = self.links()[first..].iter().take(u64::BITS as usize);
        links.rfold(0, |busy, link| busy << 1 | u64::from(self.get(link.field as usize) != 0))
    }

    #[inline(always)]
    fn part<P: Tabled>(&self, field: Field) -> &P {
        P::table(self.tables()).value(self.get(field))
    }

    #[inline(always)]
    fn change<P: Tabled>(&mut self, field: Field, change: P::Change) {
        let next = self.after::<P>(self.get(field), change);
        self.set(field, next);
    }
}

/// Only reads the tables, so that many threads can. If they lack something, its result is void.
pub struct Packed<'a> {
    pub tables: &'a Tables,
    pub layout: &'a Layout,
    pub words: &'a mut [u64],
    pub is_void: bool,
    /// The bits to which the move is expected to keep.
    pub footprint: Option<&'a [u64]>,
    pub has_strayed: Cell<bool>,
}

impl Packed<'_> {
    #[inline(always)]
    fn touch(&self, field: Field) {
        if self.footprint.is_some_and(|footprint| !self.layout.is_covered(footprint, field)) {
            self.has_strayed.set(true);
        }
    }

    #[inline(always)]
    fn or_void<T>(&mut self, recalled: Option<T>, harmless: T) -> T {
        self.is_void |= recalled.is_none();
        recalled.unwrap_or(harmless)
    }
}

impl Store for Packed<'_> {
    #[inline(always)]
    fn tables(&self) -> &Tables {
        self.tables
    }

    #[inline(always)]
    fn links(&self) -> &[Link] {
        &self.layout.links
    }

    #[inline(always)]
    fn get(&self, field: Field) -> u32 {
        self.touch(field);
        self.layout.get(self.words, field)
    }

    #[inline(always)]
    fn busy(&self, first: usize) -> u64 {
        self.has_strayed.set(true);
        self.layout.busy(self.words, first)
    }

    #[inline(always)]
    fn set(&mut self, field: Field, value: u32) {
        self.touch(field);
        self.is_void |= !self.layout.set(self.words, field, value);
    }

    #[inline(always)]
    fn after<P: Tabled>(&mut self, number: u32, change: P::Change) -> u32 {
        self.or_void(P::table(self.tables).recall(number, change), number)
    }

    #[inline(always)]
    fn receipt(&mut self, link: Link, machine: u32, body: u32) -> Reaction {
        self.or_void(self.tables.receipts.get(&receipt_key(link, machine, body)).cloned(), Reaction::default())
    }

    fn reaction(&mut self, process: Pid, machine: u32, stimulus: Stimulus<u32>) -> Reaction {
        self.or_void(self.tables.reactions.get(&(process, machine, stimulus)).cloned(), Reaction::default())
    }

    #[inline(always)]
    fn image(&mut self, symmetry: usize, field: Field) -> u32 {
        self.or_void(self.tables.symmetries[symmetry].image(field, self.get(field)), 0)
    }

    fn is_independent(&mut self, question: Question) -> bool {
        let recalled = self.tables.independence.as_ref().and_then(|known| known.answers.get(&question).copied());
        self.or_void(recalled, true)
    }

    #[inline(always)]
    fn is_void(&self) -> bool {
        self.is_void
    }

    #[inline(never)]
    fn truths(&mut self) -> Truths {
        let recalled = self.tables.truths.recall(&self.layout.links, |field| self.layout.get(self.words, field));
        self.or_void(recalled, Truths::default())
    }

    fn refuse(&mut self, _: Mistake) {
        self.is_void |= self.tables.refusal.is_none();
    }

    fn forgery(&mut self, body: u32, value: usize) -> u32 {
        self.or_void(self.tables.forgeries.get(&(body, value)).copied(), body)
    }
}

/// Works out whatever the tables lack, and adds it to them.
pub struct Learning<'a> {
    pub tables: &'a mut Tables,
    pub state: Vec<u32>,
    /// Every value that was set, even for a moment.
    pub written: Vec<(Field, u32)>,
    /// Starting a timer afresh may leave no trace in the state, yet it bears on fairness.
    pub timers_set: Vec<(Pid, Timer)>,
    /// The choices that handlers made, in order.
    pub picks: Vec<(Pid, usize)>,
}

impl Store for Learning<'_> {
    fn tables(&self) -> &Tables {
        self.tables
    }

    fn links(&self) -> &[Link] {
        &self.tables.links
    }

    fn get(&self, field: Field) -> u32 {
        self.state[field]
    }

    fn set(&mut self, field: Field, value: u32) {
        self.state[field] = value;
        self.written.push((field, value));
    }

    fn after<P: Tabled>(&mut self, number: u32, change: P::Change) -> u32 {
        P::table_mut(self.tables).learn(number, change)
    }

    fn receipt(&mut self, link: Link, machine: u32, body: u32) -> Reaction {
        self.tables.learn_receipt(link, machine, body)
    }

    fn reaction(&mut self, process: Pid, machine: u32, stimulus: Stimulus<u32>) -> Reaction {
        self.tables.learn_reaction(process, machine, stimulus)
    }

    fn forgery(&mut self, body: u32, value: usize) -> u32 {
        self.tables.learn_forgery(body, value)
    }

    fn image(&mut self, symmetry: usize, field: Field) -> u32 {
        self.tables.learn_image(symmetry, field, self.state[field])
    }

    fn is_independent(&mut self, question: Question) -> bool {
        self.tables.learn_independence(question)
    }

    fn truths(&mut self) -> Truths {
        self.tables.learn_truths(&self.state)
    }

    fn refuse(&mut self, why: Mistake) {
        self.tables.refusal = Some(why);
    }

    fn note_picks(&mut self, process: Pid, branch: u32) {
        self.picks.extend(self.tables.branches[branch as usize].1.iter().map(|&pick| (process, pick)));
    }

    fn note_timer_set(&mut self, process: Pid, timer: Timer) {
        self.timers_set.push((process, timer));
    }
}
