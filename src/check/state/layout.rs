//! Packs the fields of a state into words, each field only as wide as its values need.

use std::cmp::Ordering;

use rayon::prelude::*;

use crate::model::Pid;

/// A place in a state.
pub type Field = usize;

/// A channel, and the field that holds its messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Link {
    pub from: Pid,
    pub to: Pid,
    pub field: u32,
}

const WORD: u32 = u64::BITS;

#[derive(Clone, Copy, Debug, Default)]
struct Span {
    word: u32,
    shift: u32,
    /// The largest value that fits. A field that has always been 0 takes no room.
    most: u32,
    /// The largest value that it may be given. It keeps the search out of the spare bits until [`Layout::admit`] hears
    /// of the need, as the next layout may take them back.
    admitted: u32,
}

impl Span {
    #[inline(always)]
    fn bits(self) -> (usize, u64) {
        (self.word as usize, u64::from(self.most) << self.shift)
    }
}

#[derive(Clone, Debug)]
pub struct Layout {
    spans: Vec<Span>,
    pub words: usize,
    /// The channels that have room for a message.
    pub links: Vec<Link>,
    /// For each of them, its word and its bits there.
    link_bits: Vec<(usize, u64)>,
}

impl Layout {
    /// Room for each field's largest value. Spare bits are shared out, to put off the next repacking.
    pub fn new(largest: &[u32], links: &[Link]) -> Layout {
        let mut words: Vec<Vec<(Field, u32)>> = vec![Vec::new()];
        let used = |word: &[(Field, u32)]| word.iter().map(|(_, bits)| bits).sum::<u32>();
        for (field, value) in largest.iter().enumerate().filter(|(_, value)| **value > 0) {
            let bits = value.ilog2() + 1;
            match words.iter_mut().rev().take(4).filter(|word| used(word) + bits <= WORD).min_by_key(|word| used(word))
            {
                Some(word) => word.push((field, bits)),
                None => words.push(vec![(field, bits)]),
            }
        }
        let mut spans = vec![Span::default(); largest.len()];
        for (word, fields) in (0..).zip(balanced(words)) {
            let (spare, count, mut shift) = (WORD - used(&fields), fields.len() as u32, 0);
            for (rank, (field, bits)) in (0..).zip(fields) {
                let bits = u32::BITS.min(bits + spare / count + u32::from(rank < spare % count));
                spans[field] = Span { word, shift, most: u32::MAX >> (u32::BITS - bits), admitted: 0 };
                shift += bits;
            }
        }
        let links: Vec<Link> = links.iter().copied().filter(|link| spans[link.field as usize].most > 0).collect();
        let link_bits = links.iter().map(|link| spans[link.field as usize].bits()).collect();
        let words = spans.iter().map(|span| span.word as usize + 1).max().unwrap_or(1);
        let mut layout = Layout { link_bits, words, spans, links };
        layout.admit(largest);
        layout
    }

    /// Lets each field use as many bits as its largest value does. Returns whether they all have that many.
    pub fn admit(&mut self, largest: &[u32]) -> bool {
        for (span, value) in self.spans.iter_mut().zip(largest) {
            span.admitted = span.most & u32::MAX.checked_shr(value.leading_zeros()).unwrap_or(0);
        }
        self.spans.iter().zip(largest).all(|(span, value)| *value <= span.admitted)
    }

    #[inline(always)]
    pub fn get(&self, words: &[u64], field: Field) -> u32 {
        let span = self.spans[field];
        (words[span.word as usize] >> span.shift) as u32 & span.most
    }

    /// Returns whether the value fitted. If not, the field is left as it was.
    #[inline(always)]
    pub fn set(&self, words: &mut [u64], field: Field, value: u32) -> bool {
        let span = self.spans[field];
        let fits = value <= span.admitted;
        if fits {
            let word = &mut words[span.word as usize];
            *word = *word & !(u64::from(span.most) << span.shift) | u64::from(value) << span.shift;
        }
        fits
    }

    /// A bit for each of the 64 links from `first` on that holds a message.
    #[inline(always)]
    pub fn busy(&self, words: &[u64], first: usize) -> u64 {
        let links = &self.link_bits[first..self.link_bits.len().min(first + WORD as usize)];
        links.iter().rfold(0, |busy, &(word, bits)| busy << 1 | u64::from(words[word] & bits != 0))
    }

    /// Adds the field's bits to a mask.
    pub fn cover(&self, mask: &mut [u64], field: Field) {
        let (word, bits) = self.spans[field].bits();
        mask[word] |= bits;
    }

    #[inline(always)]
    pub fn is_covered(&self, mask: &[u64], field: Field) -> bool {
        let (word, bits) = self.spans[field].bits();
        bits & !mask[word] == 0
    }

    pub fn pack(&self, state: &[u32]) -> Vec<u64> {
        let mut words = vec![0; self.words];
        for (field, &value) in state.iter().enumerate() {
            assert!(self.set(&mut words, field, value), "the layout has room for every value met");
        }
        words
    }

    pub fn unpack(&self, words: &[u64]) -> Vec<u32> {
        (0..self.spans.len()).map(|field| self.get(words, field)).collect()
    }

    /// These states, laid out anew. In place, as a second copy of them all might not fit in memory.
    pub fn repack(&self, states: &mut Vec<u64>, wider: &Layout) {
        let used: Vec<Field> = (0..self.spans.len()).filter(|&field| self.spans[field].most > 0).collect();
        let (count, room) = (states.len() / self.words, self.words.max(wider.words));
        respace(states, count, self.words, room);
        states.par_chunks_exact_mut(room).with_min_len(1024).for_each_init(Vec::new, |old, state| {
            old.clear();
            old.extend_from_slice(state);
            state.fill(0);
            for &field in &used {
                assert!(wider.set(state, field, self.get(old, field)), "a wider layout has room for every value");
            }
        });
        respace(states, count, room, wider.words);
    }
}

/// Gives each of `count` states `new` words in place of `old`, and keeps the first of them.
fn respace(states: &mut Vec<u64>, count: usize, old: usize, new: usize) {
    states.resize(count * old.max(new), 0);
    let shift = |index: usize| states.copy_within(index * old..index * old + old.min(new), index * new);
    match new.cmp(&old) {
        Ordering::Greater => (0..count).rev().for_each(shift),
        Ordering::Less => (0..count).for_each(shift),
        Ordering::Equal => {}
    }
    states.truncate(count * new);
}

/// The same number of words, with the widest fields first dealt to the emptiest, if they fit that way.
fn balanced(words: Vec<Vec<(Field, u32)>>) -> Vec<Vec<(Field, u32)>> {
    let mut fields = words.concat();
    fields.sort_by_key(|&(_, bits)| std::cmp::Reverse(bits));
    let mut dealt = vec![(0, Vec::new()); words.len()];
    for (field, bits) in fields {
        let Some((used, word)) = dealt.iter_mut().min_by_key(|(used, _)| *used).filter(|(used, _)| used + bits <= WORD)
        else {
            return words;
        };
        *used += bits;
        word.push((field, bits));
    }
    dealt.into_iter().map(|(_, word)| word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_survives_packing_and_a_wider_layout() {
        let state: Vec<u32> =
            (0..40).map(|field| if field % 3 == 0 { 0 } else { u32::MAX >> (field * 7 % 32) }).collect();
        let (narrow, wide) = (Layout::new(&state, &[]), Layout::new(&[u32::MAX; 40], &[]));
        assert_eq!(narrow.unpack(&narrow.pack(&state)), state);
        let mut two = narrow.pack(&state).repeat(2);
        narrow.repack(&mut two, &wide);
        assert_eq!(two, wide.pack(&state).repeat(2));
        wide.repack(&mut two, &narrow);
        assert_eq!(two, narrow.pack(&state).repeat(2));
        assert!(!narrow.set(&mut narrow.pack(&state), 0, 1));
        assert_eq!(wide.words, 20);
    }

    #[test]
    fn spare_bits_hold_nothing_until_they_are_admitted() {
        let (mut layout, mut words) = (Layout::new(&[2, 1], &[]), [0]);
        assert!(layout.set(&mut words, 0, 3) && !layout.set(&mut words, 0, 4));
        assert!(layout.admit(&[4, 1]) && layout.set(&mut words, 0, 7));
    }
}
