//! Sleep sets. If two moves commute, the search makes them in one order only.
//!
//! Say that a state has the moves b and then a, which commute. The state after a may skip b, since the state after b comes
//! earlier and reaches the same place by a. Only a way to a state that is not the first is ever skipped. So the
//! states, their order and every counterexample are those of a search that skips nothing.

use crate::check::state::choice::Choice;
use crate::check::state::tables::Tables;
use crate::check::state::world::Reach;
use crate::model::Pid;

/// For each process, a bit for the deliveries from each sender, and then one for its inputs. Moves past the last bit are never skipped.
pub type Moves = u64;

pub struct Commuting {
    processes: usize,
    /// Those of the first process.
    own: Moves,
    deliveries: Moves,
    /// Those from the first process, if a new message on a channel makes a new delivery possible.
    overtaken: Moves,
}

/// The moves of one state that later ones need not be followed by.
#[derive(Clone, Copy)]
pub struct Earlier {
    made: Moves,
    /// These reach too far to commute.
    spoilt: Moves,
}

#[inline(always)]
fn shifted(moves: Moves, by: usize) -> Moves {
    moves.checked_shl(by as u32).unwrap_or(0)
}

impl Earlier {
    pub fn new(skipped: Moves) -> Earlier {
        Earlier { made: skipped, spoilt: 0 }
    }
}

impl Commuting {
    /// `None` if some states leave moves out, since the other order may then be missing.
    pub fn of(tables: &Tables) -> Option<Commuting> {
        let processes = Some(tables.processes).filter(|_| !tables.is_reduced())?;
        let for_each_process = |moves| (0..processes).fold(0, |all, slot| all | shifted(moves, slot * (processes + 1)));
        Some(Commuting {
            processes,
            own: !shifted(!0, processes + 1),
            deliveries: for_each_process(!shifted(!0, processes)),
            overtaken: for_each_process(tables.allows_overtaking.into()),
        })
    }

    #[inline(always)]
    fn first_bit(&self, process: Pid) -> usize {
        process.slot() * (self.processes + 1)
    }

    #[inline(always)]
    fn bit(&self, choice: Choice) -> Moves {
        match choice {
            Choice::Deliver(position) => shifted(1, self.first_bit(position.link.to) + position.link.from.slot()),
            Choice::Input(process, ..) => shifted(1, self.first_bit(process) + self.processes),
            _ => 0,
        }
    }

    /// Which ones go is too hard for the processor to guess, so this has no branch for it.
    #[inline(always)]
    pub fn skip(&self, skipped: Moves, choices: &mut Vec<Choice>) {
        let mut kept = 0;
        for place in 0..choices.len() {
            choices[kept] = choices[place];
            kept += usize::from(self.bit(choices[kept]) & skipped == 0);
        }
        choices.truncate(kept);
    }

    /// Notes a move, and returns those that the state after it may skip. Two moves of different processes commute
    /// unless the judge hears of both. It hears of every input, so only the deliveries that it does not hear of are kept.
    #[inline(always)]
    pub fn after(&self, choice: Choice, reach: Reach, earlier: &mut Earlier) -> Moves {
        let (process, farthest) = match choice {
            Choice::Deliver(position) => (position.link.to, Reach::Process),
            Choice::Input(process, ..) | Choice::Release(process) => (process, Reach::Judge),
            _ => return 0,
        };
        let others = !shifted(self.own, self.first_bit(process)) & !shifted(self.overtaken, process.slot());
        let commuting = match reach {
            Reach::Process => others,
            Reach::Judge => others & self.deliveries,
            Reach::Everything => 0,
        };
        let skipped = earlier.made & !earlier.spoilt & commuting;
        *if reach <= farthest { &mut earlier.made } else { &mut earlier.spoilt } |= self.bit(choice);
        skipped
    }
}
