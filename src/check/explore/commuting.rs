//! Sleep sets. If two moves commute, the search makes them in one order only.
//!
//! Say that a state has the moves b and then a, which commute. The state after a may skip b, since the state after b comes
//! earlier and reaches the same place by a. Only a way to a state that is not the first is ever skipped. So the
//! states, their order and every counterexample are those of a search that skips nothing. Nor is a cycle missed: if a skipped
//! move leads back to a level already reached, so does one of the two earlier moves that stand for it.

use crate::check::state::choice::Choice;
use crate::check::state::layout::Layout;
use crate::check::state::tables::Tables;
use crate::check::state::world::Reach;

/// The low half has a bit for the deliveries on each of a layout's links, and then one for the inputs of each process.
/// A move for which no bit is left is never skipped. The high half marks those that the judge does not hear of.
pub type Moves = u64;

const HALF: u32 = Moves::BITS / 2;
const UNHEARD: Moves = !0 << HALF;

pub struct Commuting {
    /// By the field of a link.
    deliveries: Vec<Moves>,
    /// By slot.
    inputs: Vec<Moves>,
    /// By slot, the moves that nothing which this process does can change.
    unaffected: Vec<Moves>,
    pub all_deliveries: Moves,
}

/// The moves of one state that later ones need not be followed by.
#[derive(Clone, Copy)]
pub struct Earlier {
    made: Moves,
    /// Several moves may share a bit, and one of them has reached too far for it.
    spoilt: Moves,
}

impl Earlier {
    pub fn new(skipped: Moves) -> Earlier {
        Earlier { made: skipped, spoilt: 0 }
    }
}

impl Commuting {
    pub fn new(tables: &Tables, layout: &Layout) -> Commuting {
        // Where some states leave moves out, the other order may be missing.
        let (is_usable, count) = (!tables.hurries(), tables.processes);
        let bit = |place: usize| if is_usable && place < HALF as usize { (1 << HALF | 1) << place } else { 0 };
        let inputs = Vec::from_iter((0..count).map(|slot| bit(layout.links.len() + slot)));
        let (mut deliveries, mut unaffected) =
            (vec![0; tables.fields()], Vec::from_iter(inputs.iter().map(|own| !own)));
        for (place, link) in layout.links.iter().enumerate() {
            deliveries[link.field as usize] = bit(place);
            unaffected[link.to.slot()] &= !bit(place);
            // Another message on the link is then another delivery.
            if tables.allows_overtaking {
                unaffected[link.from.slot()] &= !bit(place);
            }
        }
        Commuting { all_deliveries: deliveries.iter().sum::<Moves>() & !UNHEARD, deliveries, inputs, unaffected }
    }

    #[inline(always)]
    pub fn is_skipped_input(&self, choice: Choice, skipped: Moves) -> bool {
        matches!(choice, Choice::Input(process, ..) if self.inputs[process.slot()] & skipped != 0)
    }

    /// Notes a move, and returns those that the state after it may skip. Two moves of different processes commute,
    /// unless the judge hears of both.
    #[inline(always)]
    pub fn after(&self, choice: Choice, reach: Reach, earlier: &mut Earlier) -> Moves {
        let (process, bits) = match choice {
            Choice::Deliver(position) => (position.link.to, self.deliveries[position.link.field as usize]),
            Choice::Input(process, ..) => (process, self.inputs[process.slot()]),
            Choice::Release(process) => (process, 0),
            _ => return 0,
        };
        let others = earlier.made & !earlier.spoilt & self.unaffected[process.slot()];
        let (skipped, spoilt) = match reach {
            Reach::Process => (others, 0),
            Reach::Judge => (others & UNHEARD | others >> HALF, UNHEARD),
            Reach::Everything => (0, !0),
        };
        *earlier = Earlier { made: earlier.made | bits, spoilt: earlier.spoilt | bits & spoilt };
        skipped
    }
}
