//! Practice sheets: lessons written from a seed.

use itertools::Itertools;

use crate::algorithms::practice::Draw;
pub use crate::algorithms::practice::Kind;
use crate::engine::untimed::SeededRng;
use crate::lesson::parse::forms::FORMAT;
use crate::lesson::{Diagnostic, Lesson, Source};
use crate::model::words::{self, Mistake};

const PREFIX: &str = "practice";
/// For a sheet whose id names no seed.
pub const FIRST_SEED: &str = "1";

/// `None` if the id is not that of a sheet: `practice:KIND`, or `practice:KIND:SEED`.
pub fn parse_id(id: &str) -> Option<Result<(Kind, Option<&str>), Mistake>> {
    let mut parts = id.splitn(3, ':');
    parts.next().filter(|prefix| words::same(prefix, PREFIX))?;
    let (kind, seed) = (parts.next()?, parts.next().filter(|seed| !seed.trim().is_empty()));
    Some(Kind::named(kind).map(|kind| (kind, seed)))
}

/// `7` is followed by `8`, `ada` by `ada-2`, and that by `ada-3`.
pub fn seed_after(seed: &str) -> String {
    let stem = seed.trim_end_matches(|c: char| c.is_ascii_digit());
    match seed[stem.len()..].parse::<u32>() {
        Ok(number) => format!("{stem}{}", u64::from(number) + 1),
        Err(_) => format!("{seed}-2"),
    }
}

impl Kind {
    pub fn id(self, seed: &str) -> String {
        format!("{PREFIX}:{self}:{}", tidy(seed))
    }

    pub fn title(self, seed: &str) -> String {
        format!("{}: sheet {}", self.about().0, tidy(seed))
    }

    /// One lesson, or one for each question.
    pub fn lessons(self, seed: &str) -> Result<Vec<Lesson>, Diagnostic> {
        let mut random = SeededRng::new(hash(&self.id(seed)));
        let lesson = |(kind, questions): (Kind, toml::Table)| {
            let mut sheet = toml::toml! { format = FORMAT title = (kind.title(seed)) summary = (kind.about().1) };
            sheet.extend(questions);
            Lesson::parse(Source::new(&kind.id(seed), &sheet.to_string()))
        };
        self.questions(&mut Draw(&mut |bound| random.below(bound))).into_iter().map(lesson).collect()
    }

    /// For what needs a single run.
    pub fn sheet(self, seed: &str) -> Result<Lesson, Diagnostic> {
        self.lessons(seed)?.into_iter().exactly_one().map_err(|_| {
            let cause = format!("each question of {} has a run of its own", self.id(seed));
            Mistake::new(cause, "give it to `play`, `run`, `grade`, `new answers` or `new handout`").into()
        })
    }
}

/// A name gives the same sheet whatever its letter case, and whatever stands between its words.
fn tidy(seed: &str) -> String {
    let seed = words::clean_line(seed).to_lowercase().replace('ς', "σ");
    let parts = seed.split(|c: char| c.is_whitespace() || "-_,".contains(c)).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("-")
}

/// FNV-1a, because the standard library's hash may change between releases.
pub fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_hash_gives_the_published_values_of_fnv_1a() {
        assert_eq!(["a", "foobar"].map(super::hash), [0xaf63_dc4c_8601_ec8c, 0x8594_4171_f739_67e8]);
    }
}
