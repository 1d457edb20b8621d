//! A cache of whole deliveries. Most depend on a few fields only: the channel, the recipient, and the
//! channels that it sends on. Given those, a delivery always flips the same bits of a packed state.

use super::batch::{are_equal, tag};
use crate::check::state::layout::Layout;
use crate::check::state::tables::{ENVIRONMENT, Link, TIMERS, Tables};
use crate::check::state::world::Position;

/// Few enough to stay in the processor's own cache.
const ENTRIES: usize = 1 << 14;
/// Wider states have so many channels that their masks alone would crowd it.
const MOST_WORDS: usize = 8;

/// What it holds changes how soon a successor is found, never which.
pub struct DeliveryCache {
    /// For each channel's field, the bits that a delivery on it is expected to touch.
    footprints: Vec<u64>,
    /// Each is a name for the spot, the state within its footprint, and the bits to flip.
    entries: Vec<u64>,
}

/// A delivery that the cache does not hold.
pub struct CacheMiss {
    start: usize,
    name: u64,
}

impl DeliveryCache {
    /// `None` if the states are too wide.
    pub fn new(tables: &Tables, layout: &Layout) -> Option<DeliveryCache> {
        let width = Some(layout.words).filter(|&words| words <= MOST_WORDS)?;
        let fields = layout.links.iter().map(|link| link.field as usize + 1).max()?;
        let mut footprints = vec![0; fields * width];
        for &link in &layout.links {
            let outgoing = layout.links.iter().filter(|other| other.from == link.to).map(|other| other.field as usize);
            let own = [link.field as usize, tables.machine_field(link.to), tables.predecessors_field(link.to), TIMERS];
            let footprint = &mut footprints[link.field as usize * width..][..width];
            outgoing
                .chain(own)
                .chain((!tables.is_fault_free).then_some(ENVIRONMENT))
                .for_each(|field| layout.cover(footprint, field));
        }
        Some(DeliveryCache { footprints, entries: vec![0; ENTRIES * (1 + 2 * width)] })
    }

    #[inline(always)]
    pub fn footprint(&self, link: Link, width: usize) -> &[u64] {
        &self.footprints[link.field as usize * width..][..width]
    }

    /// Turns the state into its successor, if the cache knows how.
    #[inline(always)]
    pub fn follow(&self, position: Position, state: &mut [u64]) -> Result<(), CacheMiss> {
        let (width, name) = (state.len(), u64::from(position.link.field) << 32 | u64::from(position.place));
        let mut key = [0; MOST_WORDS];
        let key = &mut key[..width];
        key.iter_mut()
            .zip(state.iter().zip(self.footprint(position.link, width)))
            .for_each(|(key, (word, footprint))| *key = word & footprint);
        let place =
            tag(key).wrapping_add((position.link.field + (position.place << 8)).wrapping_mul(2_654_435_761) >> 16);
        let start = place as usize % ENTRIES * (1 + 2 * width);
        let (known, flips) = self.entries[start..][..1 + 2 * width].split_at(1 + width);
        if known[0] != name || !are_equal(&known[1..], key) {
            return Err(CacheMiss { start, name });
        }
        state.iter_mut().zip(flips).for_each(|(word, flip)| *word ^= flip);
        Ok(())
    }

    /// The delivery must have touched nothing outside its footprint.
    pub fn fill(&mut self, miss: CacheMiss, link: Link, before: &[u64], after: &[u64]) {
        let width = before.len();
        let entry = &mut self.entries[miss.start..][..1 + 2 * width];
        entry[0] = miss.name;
        for word in 0..width {
            entry[1 + word] = before[word] & self.footprints[link.field as usize * width + word];
            entry[1 + width + word] = before[word] ^ after[word];
        }
    }
}
