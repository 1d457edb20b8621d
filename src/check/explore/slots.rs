//! A hash table of numbers, to which many threads can add at once.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::MmapMut;
use rayon::prelude::*;

const LEAST_SLOTS: usize = 1 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// A slot is 0, or a number plus 1 under the low bits of its tag. A tag's top bits are its first slot.
pub struct Slots {
    /// Zeroed, and on huge pages where the system has them: a look-up then seldom misses the cache of addresses.
    memory: MmapMut,
    /// Of a slot's place, and of a number.
    bits: u32,
}

/// It takes no memory until it is written, so the table before it has gone by then.
fn map(slots: usize) -> MmapMut {
    let memory = MmapMut::map_anon(slots * size_of::<u32>()).expect("memory for the table of states");
    #[cfg(target_os = "linux")]
    let _only_a_hint = memory.advise(memmap2::Advice::HugePage);
    memory
}

impl Slots {
    pub fn new() -> Slots {
        Slots { memory: map(LEAST_SLOTS), bits: LEAST_SLOTS.ilog2() }
    }

    /// Empties it, with room for so many.
    pub fn reset(&mut self, count: usize) {
        let len = (count / 3 * 4 + 4).next_power_of_two();
        if len > 1 << self.bits {
            *self = Slots { memory: map(len), bits: len.ilog2() };
        }
        // Even a new map, so that the threads share its page faults.
        self.memory.par_chunks_mut(HUGE_PAGE).for_each(|page| page.fill(0));
    }

    pub fn has_room_for(&self, count: usize) -> bool {
        count <= (3 << self.bits) / 4
    }

    #[inline(always)]
    fn slot(&self, place: u32) -> &AtomicU32 {
        // SAFETY: the map is page-aligned and writable, has a slot for each masked place, and is shared only as atomics.
        unsafe { &*self.memory.as_ptr().cast::<AtomicU32>().add((place & self.mask()) as usize) }
    }

    #[inline(always)]
    fn mask(&self) -> u32 {
        (1 << self.bits) - 1
    }

    #[inline(always)]
    fn home(&self, tag: u32) -> u32 {
        tag >> (u32::BITS - self.bits)
    }

    /// Brings the tag's first slot into the cache. Where the processor can be told to, it does not wait for that.
    #[inline(always)]
    pub fn prefetch(&self, tag: u32) {
        let slot = self.slot(self.home(tag));
        cfg_select! {
            target_arch = "x86_64" => {
                use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
                // SAFETY: every x86-64 has SSE, and a prefetch changes nothing.
                unsafe { _mm_prefetch::<_MM_HINT_T0>(slot.as_ptr().cast()) }
            }
            _ => _ = std::hint::black_box(slot.load(Relaxed)),
        }
    }

    #[inline(always)]
    fn number_in(&self, entry: u32) -> usize {
        (entry & self.mask()) as usize - 1
    }

    #[inline(always)]
    pub fn number_at(&self, place: u32) -> usize {
        self.number_in(self.slot(place).load(Relaxed))
    }

    #[inline(always)]
    pub fn renumber(&self, place: u32, number: usize) {
        let slot = self.slot(place);
        slot.store(slot.load(Relaxed) & !self.mask() | (number as u32 + 1), Relaxed);
    }

    pub fn find(&self, tag: u32, is_same: impl Fn(usize) -> bool) -> Option<usize> {
        let entries = (self.home(tag)..).map(|place| self.slot(place).load(Relaxed)).take_while(|&entry| entry != 0);
        let alike = entries.filter(|entry| entry & !self.mask() == tag << self.bits);
        alike.map(|entry| self.number_in(entry)).find(|&number| is_same(number))
    }

    /// Returns the slot, and the number that it held. It now holds the lower of that one and this one.
    #[inline(always)]
    pub fn find_or_add(&self, tag: u32, number: usize, is_same: impl Fn(usize) -> bool) -> (u32, Option<usize>) {
        let (mut place, own) = (self.home(tag), tag << self.bits | (number as u32 + 1));
        loop {
            let (slot, mut entry) = (self.slot(place), self.slot(place).load(Relaxed));
            if entry == 0 {
                let Err(first) = slot.compare_exchange(0, own, Relaxed, Relaxed) else { return (place, None) };
                entry = first;
            }
            if (entry ^ own) & !self.mask() == 0 && is_same(self.number_in(entry)) {
                return (place, Some(self.number_in(if entry < own { entry } else { slot.fetch_min(own, Relaxed) })));
            }
            place += 1;
        }
    }
}
