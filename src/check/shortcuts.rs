//! A cache of whole deliveries. Most depend on a few fields only: the channel, the recipient, and the
//! channels that it sends on. Given those, a delivery always flips the same bits of a packed state.

use super::layout::Layout;
use super::tables::{LEDGER, Link, TIMERS, Tables};
use super::visited::tag;
use super::world::Spot;

/// Few enough to stay in the processor's own cache.
const ENTRIES: usize = 1 << 14;
/// Wider states have so many channels that their masks alone would crowd it.
const MOST_WORDS: usize = 8;

/// What it holds changes how soon a successor is found, never which.
pub struct Shortcuts {
    /// For each channel's field, the bits that a delivery on it is expected to touch.
    fences: Vec<u64>,
    /// Each is a name for the spot, the state within its fence, and the bits to flip.
    entries: Vec<u64>,
}

/// A delivery that the cache does not hold.
pub struct Vacancy {
    start: usize,
    name: u64,
}

impl Shortcuts {
    /// `None` if the states are too wide.
    pub fn new(tables: &Tables, layout: &Layout) -> Option<Shortcuts> {
        let width = Some(layout.words).filter(|&words| words <= MOST_WORDS)?;
        let fields = layout.links.iter().map(|link| link.field as usize + 1).max()?;
        let mut fences = vec![0; fields * width];
        for &link in &layout.links {
            let outgoing = layout.links.iter().filter(|other| other.from == link.to).map(|other| other.field as usize);
            let own = [link.field as usize, tables.machine_field(link.to), tables.news_field(link.to), TIMERS];
            let fence = &mut fences[link.field as usize * width..][..width];
            outgoing.chain(own).chain((!tables.is_calm).then_some(LEDGER)).for_each(|field| layout.cover(fence, field));
        }
        Some(Shortcuts { fences, entries: vec![0; ENTRIES * (1 + 2 * width)] })
    }

    #[inline(always)]
    pub fn fence(&self, link: Link, width: usize) -> &[u64] {
        &self.fences[link.field as usize * width..][..width]
    }

    /// Turns the state into its successor, if the cache knows how.
    #[inline(always)]
    pub fn follow(&self, spot: Spot, state: &mut [u64]) -> Result<(), Vacancy> {
        let (width, name) = (state.len(), u64::from(spot.link.field) << 32 | u64::from(spot.place));
        let mut key = [0; MOST_WORDS];
        let key = &mut key[..width];
        key.iter_mut()
            .zip(state.iter().zip(self.fence(spot.link, width)))
            .for_each(|(key, (word, fence))| *key = word & fence);
        let place = tag(key).wrapping_add((spot.link.field + (spot.place << 8)).wrapping_mul(2_654_435_761) >> 16);
        let start = place as usize % ENTRIES * (1 + 2 * width);
        let (known, flips) = self.entries[start..][..1 + 2 * width].split_at(1 + width);
        if known[0] != name || known[1..] != *key {
            return Err(Vacancy { start, name });
        }
        state.iter_mut().zip(flips).for_each(|(word, flip)| *word ^= flip);
        Ok(())
    }

    /// The delivery must have touched nothing outside its fence.
    pub fn fill(&mut self, vacancy: Vacancy, link: Link, before: &[u64], after: &[u64]) {
        let width = before.len();
        let entry = &mut self.entries[vacancy.start..][..1 + 2 * width];
        entry[0] = vacancy.name;
        for word in 0..width {
            entry[1 + word] = before[word] & self.fences[link.field as usize * width + word];
            entry[1 + width + word] = before[word] ^ after[word];
        }
    }
}
