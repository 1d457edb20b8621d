//! The image of the number in one field.

use super::Symmetry;
use crate::check::state::parts::{Channel, Environment, Item, Timers};
use crate::check::state::tables::{ENVIRONMENT, Field, Link, TIMERS, Tables};
use crate::model::Swap;

const UNKNOWN: u32 = u32::MAX;

impl Tables {
    pub(super) fn link_under(&self, swap: Swap, link: Link) -> Link {
        self.link(swap.of(link.from), swap.of(link.to))
    }

    /// The tables must be verified, which gives every machine and judge its image.
    pub fn learn_image(&mut self, symmetry: usize, field: Field, number: u32) -> u32 {
        self.symmetries[symmetry].image(field, number).unwrap_or_else(|| {
            let known = &self.symmetries[symmetry];
            let image = match field {
                ENVIRONMENT => self.environments.number(known.environment_image(self.environments.value(number))),
                TIMERS => self.timers.number(known.timers_image(self.timers.value(number))),
                _ if field >= self.first_channel_field() => {
                    let mut image = known.channel_image(self.channels.value(number));
                    if self.allows_overtaking {
                        image.0.sort_unstable();
                    }
                    self.channels.number(image)
                }
                _ => unreachable!("a verified symmetry knows the image of each machine and judge"),
            };
            self.symmetries[symmetry].try_image(field, number, image);
            image
        })
    }
}

impl Symmetry {
    #[inline(always)]
    fn column(&self, field: Field) -> usize {
        field.min(self.numbers.len() - 1)
    }

    #[inline(always)]
    pub fn image(&self, field: Field, number: u32) -> Option<u32> {
        self.numbers[self.column(field)].get(number as usize).copied().filter(|&image| image != UNKNOWN)
    }

    /// Returns whether it had no other.
    pub(super) fn try_image(&mut self, field: Field, number: u32, image: u32) -> bool {
        let column = self.column(field);
        let images = &mut self.numbers[column];
        images.resize(images.len().max(number as usize + 1), UNKNOWN);
        [UNKNOWN, image].contains(&std::mem::replace(&mut images[number as usize], image))
    }

    pub(super) fn environment_image(&self, environment: &Environment) -> Environment {
        Environment {
            health: environment.health.under(self.swap),
            omitters: self.swap.of_mask(environment.omitters),
            inputs_left: self.inputs.iter().map(|&place| environment.inputs_left[place]).collect(),
            ..*environment
        }
    }

    pub(super) fn timers_image(&self, Timers(timers): &Timers) -> Timers {
        let mut image =
            Vec::from_iter(timers.iter().map(|&(process, timer, left)| (self.swap.of(process), timer, left)));
        image.sort_unstable();
        Timers(image)
    }

    fn channel_image(&self, Channel(items): &Channel) -> Channel {
        Channel(
            items
                .iter()
                .map(|&item| Item { body: self.bodies.image(&item.body).unwrap_or(item.body), ..item })
                .collect(),
        )
    }
}
