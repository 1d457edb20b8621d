//! The run's one source of chance. Saved runs depend on every draw, so none may change.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::Interval;
use crate::model::Ticks;

/// Uses only the generator's raw output, because `rand`'s range sampling differs between releases.
#[derive(Clone, Debug)]
pub struct SeededRng(Xoshiro256PlusPlus);

impl SeededRng {
    pub fn new(seed: u64) -> SeededRng {
        SeededRng(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// A number from 0 to `bound` - 1.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * u128::from(bound)) >> 64) as u64
    }

    /// A fixed length draws nothing, so it leaves the other draws where they were.
    #[inline]
    pub fn ticks(&mut self, interval: Interval) -> Ticks {
        match interval.most - interval.least {
            0 => interval.least,
            width => interval.least + self.below(width + 1),
        }
    }

    pub fn happens(&mut self, probability: f64) -> bool {
        const STEPS: u64 = 1 << 53;
        probability > 0.0 && (self.below(STEPS) as f64) < probability * STEPS as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// xoshiro256++ seeded by SplitMix64, from Blackman and Vigna's definitions.
    fn published(mut seed: u64) -> impl FnMut() -> u64 {
        let mut s = [0u64; 4].map(|_| {
            seed = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let z = (seed ^ seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            z ^ z >> 31
        });
        move || {
            let [a, b, c, d] = s;
            s = [a ^ d ^ b, b ^ c ^ a, c ^ a ^ b << 17, (d ^ b).rotate_left(45)];
            a.wrapping_add(d).rotate_left(23).wrapping_add(a)
        }
    }

    #[test]
    fn draws_are_the_top_bits_of_the_published_generator() {
        for seed in [0, 1, u64::MAX] {
            let (mut rng, mut raw) = (SeededRng::new(seed), published(seed));
            for _ in 0..100 {
                assert_eq!(rng.ticks(Interval::fixed(4)), 4);
                assert!(!rng.happens(0.0));
                assert_eq!(rng.ticks(Interval { least: 1, most: 8 }), 1 + (raw() >> 61));
                assert_eq!(rng.happens(0.5), raw() >> 63 == 0);
            }
        }
    }
}
