//! Vector clocks: one for each process, and the copies that messages carry.

use crate::model::{Mask, Pid, Roster};

/// A copy of a vector, shared by all the messages that one event sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Snapshot(u32);

/// Rows of one table: first the processes', then the snapshots, which are reused so that a
/// long run allocates nothing.
#[derive(Clone, Debug)]
pub struct Vectors {
    width: usize,
    entries: Vec<u32>,
    /// By row, how many messages carry it.
    carriers: Vec<u32>,
    free: Vec<Snapshot>,
    /// The current event's snapshot, once it has sent something.
    latest: Option<Snapshot>,
    /// By slot, a process's own entry at its latest request; 0 if it has made none.
    requested_at: Vec<u32>,
}

impl Vectors {
    pub fn new(width: usize) -> Vectors {
        Vectors {
            width,
            entries: vec![0; width * width],
            carriers: vec![0; width],
            free: Vec::new(),
            latest: None,
            requested_at: vec![0; width],
        }
    }

    pub fn of(&self, process: Pid) -> &[u32] {
        &self.entries[process.slot() * self.width..][..self.width]
    }

    #[inline]
    pub fn tick(&mut self, process: Pid) {
        self.entries[process.slot() * (self.width + 1)] += 1;
        self.latest = None;
    }

    /// The sender's vector, for one more message to carry.
    #[inline]
    pub fn carry(&mut self, sender: Pid) -> Snapshot {
        let snapshot = self.latest.unwrap_or_else(|| self.copy_of(sender));
        self.latest = Some(snapshot);
        self.share(snapshot);
        snapshot
    }

    #[inline]
    fn copy_of(&mut self, process: Pid) -> Snapshot {
        let snapshot = self.free.pop().unwrap_or_else(|| {
            self.entries.resize(self.entries.len() + self.width, 0);
            self.carriers.push(0);
            Snapshot(self.carriers.len() as u32 - 1)
        });
        let start = process.slot() * self.width;
        self.entries.copy_within(start..start + self.width, snapshot.0 as usize * self.width);
        snapshot
    }

    #[inline]
    pub fn share(&mut self, snapshot: Snapshot) {
        self.carriers[snapshot.0 as usize] += 1;
    }

    #[inline]
    pub fn release(&mut self, snapshot: Snapshot) {
        self.carriers[snapshot.0 as usize] -= 1;
        if self.carriers[snapshot.0 as usize] == 0 {
            self.free.push(snapshot);
            self.latest.take_if(|latest| *latest == snapshot);
        }
    }

    /// Raises the recipient's vector to the snapshot, which the message then lets go.
    #[inline]
    pub fn merge(&mut self, recipient: Pid, snapshot: Snapshot) {
        let (earlier_rows, carried) = self.entries.split_at_mut(snapshot.0 as usize * self.width);
        let own = &mut earlier_rows[recipient.slot() * self.width..][..self.width];
        for (own, carried) in own.iter_mut().zip(carried) {
            *own = (*own).max(*carried);
        }
        self.release(snapshot);
    }

    /// As [`super::step::World::order_request`].
    pub fn order_request(&mut self, process: Pid, roster: &Roster) -> Mask {
        let known = self.of(process);
        let came_before = |other: &Pid| (1..=known[other.slot()]).contains(&self.requested_at[other.slot()]);
        let earlier = roster.iter().filter(came_before).collect();
        self.requested_at[process.slot()] = known[process.slot()];
        earlier
    }
}
