//! Vector clocks: one for each process, and the copies that messages carry.

use crate::model::{Mask, Pid, Roster};

/// A copy of a vector, shared by all the messages that one event sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Snapshot(u32);

/// Rows are padded to whole blocks, which the compiler merges several entries at a time.
type Block = [u32; BLOCK_WIDTH];
const BLOCK_WIDTH: usize = 4;

/// Rows of one table: first the processes', then the snapshots, which are reused so that a
/// long run allocates nothing.
#[derive(Clone, Debug)]
pub struct Vectors {
    width: usize,
    blocks_per_row: usize,
    blocks: Vec<Block>,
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
        let blocks_per_row = width.div_ceil(BLOCK_WIDTH);
        Vectors {
            width,
            blocks_per_row,
            blocks: vec![Block::default(); width * blocks_per_row],
            carriers: vec![0; width],
            free: Vec::new(),
            latest: None,
            requested_at: vec![0; width],
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.blocks.as_slice())
    }

    pub fn of(&self, process: Pid) -> &[u32] {
        self.carried(Snapshot(process.slot() as u32))
    }

    pub fn carried(&self, snapshot: Snapshot) -> &[u32] {
        &self.blocks[snapshot.0 as usize * self.blocks_per_row..].as_flattened()[..self.width]
    }

    /// Whether the process's latest request happened before the event that has this vector.
    pub fn covers_request(&self, vector: &[u32], process: Pid) -> bool {
        (1..=vector[process.slot()]).contains(&self.requested_at[process.slot()])
    }

    #[inline(always)]
    pub fn tick(&mut self, process: Pid) {
        let row = process.slot() * self.blocks_per_row;
        self.blocks[row + process.slot() / BLOCK_WIDTH][process.slot() % BLOCK_WIDTH] += 1;
        self.latest = None;
    }

    /// The sender's vector, for one more message to carry.
    #[inline(always)]
    pub fn carry(&mut self, sender: Pid) -> Snapshot {
        let snapshot = self.latest.unwrap_or_else(|| self.copy_of(sender));
        self.latest = Some(snapshot);
        self.share(snapshot);
        snapshot
    }

    #[inline]
    fn copy_of(&mut self, process: Pid) -> Snapshot {
        let snapshot = self.free.pop().unwrap_or_else(|| {
            self.blocks.resize(self.blocks.len() + self.blocks_per_row, Block::default());
            self.carriers.push(0);
            Snapshot(self.carriers.len() as u32 - 1)
        });
        let (own, carried) = self.rows(process, snapshot);
        carried.copy_from_slice(own);
        snapshot
    }

    #[inline(always)]
    fn rows(&mut self, process: Pid, snapshot: Snapshot) -> (&mut [Block], &mut [Block]) {
        let length = self.blocks_per_row;
        let (earlier, later) = self.blocks.split_at_mut(snapshot.0 as usize * length);
        (&mut earlier[process.slot() * length..][..length], &mut later[..length])
    }

    #[inline]
    pub fn share(&mut self, snapshot: Snapshot) {
        self.carriers[snapshot.0 as usize] += 1;
    }

    #[inline(always)]
    pub fn release(&mut self, snapshot: Snapshot) {
        self.carriers[snapshot.0 as usize] -= 1;
        if self.carriers[snapshot.0 as usize] == 0 {
            self.free.push(snapshot);
            self.latest.take_if(|latest| *latest == snapshot);
        }
    }

    /// Raises the recipient's vector to the snapshot, which the message then lets go.
    #[inline(always)]
    pub fn merge(&mut self, recipient: Pid, snapshot: Snapshot) {
        let (own, carried) = self.rows(recipient, snapshot);
        for (own, carried) in own.iter_mut().zip(carried) {
            *own = std::array::from_fn(|entry| own[entry].max(carried[entry]));
        }
        self.release(snapshot);
    }

    /// As [`crate::engine::semantics::step::World::order_request`].
    pub fn order_request(&mut self, process: Pid, roster: &Roster) -> Mask {
        let known = self.of(process);
        let earlier = roster.iter().filter(|&other| self.covers_request(known, other)).collect();
        self.requested_at[process.slot()] = known[process.slot()];
        earlier
    }
}
