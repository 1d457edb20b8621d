//! Decides whether a register's history is linearizable, one event at a time, by Gibbons and Korach's test (1997).
//!
//! A write and the reads that return its value form a cluster, which any linearization keeps together. A cluster must
//! come before another if one of its operations returned before one of the other's began. The history is linearizable
//! unless two clusters must each come before the other.

use std::collections::BTreeSet;

use crate::model::Datum;

/// A moment in the history, counted in returns.
pub type Moment = u64;

/// Tells one write from the others: who began it, and when.
pub type WriteId = (usize, Moment);

/// Past this, overlapping writes of equal values leave too many ways to tell which one each read saw.
const MOST_EXPLANATIONS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Cluster {
    write: Option<WriteId>,
    value: Datum,
    first_return: Moment,
    last_start: Moment,
}

impl Cluster {
    fn precedes(&self, other: &Cluster) -> bool {
        self != other && self.first_return < other.last_start
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct History {
    now: Moment,
    /// Each is one way to give every read so far a write. With distinct values there is only one.
    explanations: BTreeSet<Vec<Cluster>>,
}

impl History {
    pub fn new() -> History {
        let initial = Cluster { write: None, value: Datum::Nothing, first_return: 0, last_start: 0 };
        History { now: 1, explanations: BTreeSet::from([vec![initial]]) }
    }

    pub fn now(&self) -> Moment {
        self.now
    }

    /// Whether it has given up, so that it accepts every read.
    pub fn is_undecided(&self) -> bool {
        self.explanations.is_empty()
    }

    pub fn start_write(&mut self, write: WriteId, value: &Datum) {
        let (value, last_start) = (value.clone(), self.now);
        let cluster = Cluster { write: Some(write), value, first_return: Moment::MAX, last_start };
        self.change(|clusters| clusters.insert(clusters.partition_point(|other| *other < cluster), cluster.clone()));
    }

    pub fn end_write(&mut self, write: WriteId) {
        let now = self.tick();
        self.change(|clusters| {
            let own = clusters.iter_mut().filter(|cluster| cluster.write == Some(write));
            own.for_each(|cluster| cluster.first_return = cluster.first_return.min(now));
        });
    }

    /// Returns whether a read that began at `start` may return that value. One that may not is left out.
    pub fn end_read(&mut self, start: Moment, value: &Datum) -> bool {
        let now = self.tick();
        let joined = |clusters: &Vec<Cluster>, place: usize| {
            let mut clusters = clusters.clone();
            let own = &mut clusters[place];
            (own.first_return, own.last_start) = (own.first_return.min(now), own.last_start.max(start));
            let own = &clusters[place];
            (!clusters.iter().any(|other| own.precedes(other) && other.precedes(own))).then_some(clusters)
        };
        let each_way = self.explanations.iter().flat_map(|clusters| {
            let candidates = (0..clusters.len()).filter(|&place| clusters[place].value == *value);
            candidates.filter_map(|place| joined(clusters, place))
        });
        let explanations: BTreeSet<_> = each_way.collect();
        let is_possible = !explanations.is_empty() || self.is_undecided();
        if is_possible {
            self.explanations = Some(explanations).filter(|all| all.len() <= MOST_EXPLANATIONS).unwrap_or_default();
        }
        is_possible
    }

    /// Forgets the clusters that no read begun at `start` or later can join, which keeps the state small.
    pub fn forget_before(&mut self, start: Moment) {
        self.change(|clusters| {
            let over: Vec<Cluster> = clusters.iter().filter(|cluster| cluster.first_return < start).cloned().collect();
            clusters.retain(|cluster| cluster.first_return >= start || !over.iter().any(|over| cluster.precedes(over)));
        });
    }

    /// Returns the moment that has just passed.
    pub fn tick(&mut self) -> Moment {
        self.now += 1;
        self.now - 1
    }

    fn change(&mut self, change: impl Fn(&mut Vec<Cluster>)) {
        let changed = |mut clusters| {
            change(&mut clusters);
            clusters
        };
        self.explanations = std::mem::take(&mut self.explanations).into_iter().map(changed).collect();
    }
}
