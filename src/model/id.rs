//! Who is who: ids as users write them, and the processes that bear them.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::words;

pub const MAX_PROCESSES: usize = 256;

/// An id as a file or a message carries it. It may name nobody: messages get corrupted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Id(pub u32);

impl Id {
    /// The largest id that a process may have: it must fit in a [`Pid`] beside the slot.
    pub const MAX: u32 = 9_999_999;

    /// Reads `p7`, `P7` or `7`.
    pub fn parse(text: &str) -> Option<Id> {
        let digits = text.strip_prefix(['p', 'P']).unwrap_or(text);
        digits.parse().ok().map(Id)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "p{}", self.0)
    }
}

/// A process of the run. It sorts by id, and knows its slot in per-process tables.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pid(u32);

impl Pid {
    pub fn id(self) -> Id {
        Id(self.0 >> 8)
    }

    /// Its position in the lesson's list of processes, which is also the ring order.
    pub fn slot(self) -> usize {
        (self.0 & 0xff) as usize
    }
}

impl fmt::Display for Pid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.id().fmt(f)
    }
}

impl fmt::Debug for Pid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A set of processes that iterates by ascending id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PidSet(Vec<Pid>);

impl PidSet {
    pub fn insert(&mut self, process: Pid) {
        if let Err(place) = self.0.binary_search(&process) {
            self.0.insert(place, process);
        }
    }

    /// Returns whether the process was a member.
    pub fn remove(&mut self, process: Pid) -> bool {
        let place = self.0.binary_search(&process);
        place.map(|place| self.0.remove(place)).is_ok()
    }

    pub fn contains(&self, process: Pid) -> bool {
        self.0.binary_search(&process).is_ok()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Pid> + Clone + '_ {
        self.0.iter().copied()
    }
}

impl FromIterator<Pid> for PidSet {
    fn from_iter<I: IntoIterator<Item = Pid>>(processes: I) -> Self {
        let mut members: Vec<Pid> = processes.into_iter().collect();
        members.sort_unstable();
        members.dedup();
        PidSet(members)
    }
}

impl fmt::Display for PidSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&words::processes(self.iter()))
    }
}

/// A set of processes as bits: cheap to copy and test, but it cannot list its members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mask([u64; MAX_PROCESSES / 64]);

impl Mask {
    pub const EVERYONE: Mask = Mask([u64::MAX; MAX_PROCESSES / 64]);

    #[inline]
    pub fn contains(&self, process: Pid) -> bool {
        self.0[process.slot() / 64] >> (process.slot() % 64) & 1 == 1
    }

    pub fn insert(&mut self, process: Pid) {
        self.0[process.slot() / 64] |= 1 << (process.slot() % 64);
    }

    pub fn remove(&mut self, process: Pid) {
        self.0[process.slot() / 64] &= !(1 << (process.slot() % 64));
    }

    pub fn union(self, other: Mask) -> Mask {
        Mask(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn is_empty(&self) -> bool {
        *self == Mask::default()
    }
}

impl FromIterator<Pid> for Mask {
    fn from_iter<I: IntoIterator<Item = Pid>>(processes: I) -> Self {
        let mut mask = Mask::default();
        processes.into_iter().for_each(|process| mask.insert(process));
        mask
    }
}

/// Two processes that take each other's place.
#[derive(Clone, Copy, Debug)]
pub struct Swap(pub Pid, pub Pid);

impl Swap {
    pub fn of(self, process: Pid) -> Pid {
        match process {
            _ if process == self.0 => self.1,
            _ if process == self.1 => self.0,
            _ => process,
        }
    }

    pub fn of_mask(self, mask: Mask) -> Mask {
        let mut image = mask;
        for process in [self.0, self.1] {
            if mask.contains(self.of(process)) { image.insert(process) } else { image.remove(process) }
        }
        image
    }
}

/// The processes of a run in the lesson's order, with the names it gives them.
#[derive(Clone, Debug)]
pub struct Roster {
    in_order: Vec<Pid>,
    by_id: PidSet,
    names: Vec<Option<String>>,
}

#[expect(clippy::len_without_is_empty, reason = "a roster is never empty")]
impl Roster {
    /// `ids` are distinct, at most [`Id::MAX`], and from one to [`MAX_PROCESSES`] in number.
    pub fn new(ids: &[Id]) -> Roster {
        assert!((1..=MAX_PROCESSES).contains(&ids.len()));
        let in_order: Vec<Pid> = ids.iter().zip(0..).map(|(id, slot)| Pid(id.0 << 8 | slot)).collect();
        Roster { by_id: in_order.iter().copied().collect(), names: vec![None; ids.len()], in_order }
    }

    /// Processes p1 to p`count`.
    pub fn numbered(count: usize) -> Roster {
        Roster::new(&(1..).map(Id).take(count).collect::<Vec<_>>())
    }

    pub fn len(&self) -> usize {
        self.in_order.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Pid> + Clone + '_ {
        self.in_order.iter().copied()
    }

    pub fn by_id(&self) -> &PidSet {
        &self.by_id
    }

    pub fn at(&self, slot: usize) -> Pid {
        self.in_order[slot]
    }

    pub fn first(&self) -> Pid {
        self.in_order[0]
    }

    pub fn highest(&self) -> Pid {
        self.by_id.0[self.len() - 1]
    }

    /// The successor on the ring.
    pub fn after(&self, process: Pid) -> Pid {
        self.in_order[(process.slot() + 1) % self.len()]
    }

    pub fn find(&self, id: Id) -> Option<Pid> {
        let place = self.by_id.0.binary_search_by_key(&id, |process| process.id());
        place.ok().map(|place| self.by_id.0[place])
    }

    pub fn name(&self, process: Pid) -> Option<&str> {
        self.names[process.slot()].as_deref()
    }

    /// Its name, or else its id.
    pub fn called(&self, process: Pid) -> String {
        self.name(process).map_or_else(|| process.to_string(), str::to_string)
    }

    /// The text with each word such as `p2` replaced by that process's name, if it has one.
    pub fn named(&self, text: &str) -> String {
        if self.names.iter().all(Option::is_none) {
            return text.to_string();
        }
        let name = |word: &str| {
            let id = Id::parse(word).filter(|id| word == format!("p{}", id.0))?;
            self.name(self.find(id)?)
        };
        let is_break = |c: char| !c.is_alphanumeric() && c != '_';
        let pieces = text.split_inclusive(is_break).flat_map(|piece| {
            let word = piece.trim_end_matches(is_break);
            [name(word).unwrap_or(word), &piece[word.len()..]]
        });
        pieces.collect()
    }

    pub fn set_name(&mut self, process: Pid, name: String) {
        self.names[process.slot()] = Some(name);
    }

    /// The process that a user means by `p2`, `P2`, `2` or its name in any case, with or without its accents.
    pub fn resolve(&self, text: &str) -> Result<Pid, words::Mistake> {
        let text = text.trim();
        let named = |fits: &dyn Fn(&str) -> bool| {
            self.iter().filter(|&process| self.name(process).is_some_and(fits)).exactly_one().ok()
        };
        let found = match Id::parse(text) {
            Some(id) => self.find(id),
            None => named(&|name| words::same(name, text))
                .or_else(|| named(&|name| words::same(&words::unaccented(name), &words::unaccented(text)))),
        };
        found.ok_or_else(|| self.unknown(text))
    }

    fn unknown(&self, text: &str) -> words::Mistake {
        let names = self.names.iter().flatten().map(String::as_str);
        let remedy = match words::closest(text, names) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("the processes are {}", self.by_id),
        };
        words::Mistake::new(format!("unknown process `{text}`"), remedy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn processes_sort_by_id_and_keep_their_ring_order() {
        let roster = Roster::new(&[Id(17), Id(Id::MAX), Id(0)]);
        let by_id: Vec<_> = roster.by_id().iter().map(|p| (p.id().0, p.slot())).collect();
        assert_eq!(by_id, [(0, 2), (17, 0), (Id::MAX, 1)]);
        assert_eq!(roster.after(roster.at(2)).id(), Id(17));
    }

    #[test]
    fn a_process_answers_to_its_id_and_its_name_in_any_case() {
        let mut roster = Roster::numbered(3);
        let second = roster.at(1);
        roster.set_name(second, "Ζωή".into());
        for spelling in ["p2", "P2", "2", " ζωή "] {
            assert_eq!(roster.resolve(spelling), Ok(second));
        }
        assert!(roster.resolve("p4").is_err());
        assert_eq!(roster.named("p2's (2, p2) p1→p2 p22 step2 p02"), "Ζωή's (2, Ζωή) p1→Ζωή p22 step2 p02");
    }
}
