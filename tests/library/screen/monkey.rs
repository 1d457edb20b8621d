//! Random keys, clicks and resizes never panic or hang.

use std::path::Path;
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::driver::Screen;
use jeton::algorithms;
use jeton::lesson::library::catalogue;
use jeton::tui::{Glyphs, Mouse, Theme};

const MOVES: usize = 150;
/// Every key but those that save and open, which would scatter files.
const KEYS: &str = "space enter enter enter right right right left left up down down down tab shift-tab pgup pgdn \
                    home end e v + - f f f : backspace b z d r p l [ ] ] w t h esc ? m . u k | 1 é λ ctrl-w";
/// Each reaches a corner that single keys seldom do.
const PHRASES: [&str; 6] = [
    "f down enter up up enter enter",
    "f up enter down enter enter",
    "f enter down down down enter enter",
    ": tab tab space tab space tab enter esc",
    "d up up up left",
    "f enter t enter enter end down enter",
];

struct Monkey(Xoshiro256PlusPlus);

impl Monkey {
    fn below(&mut self, end: usize) -> usize {
        self.0.next_u32() as usize % end
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// As often tiny as not.
    fn length(&mut self, most: usize) -> u16 {
        let most = self.pick(&[most / 4, most]);
        1 + self.below(most) as u16
    }

    fn meddle(&mut self, screen: &mut Screen) {
        let area = screen.buffer().area;
        let mouse = [Mouse::Click, Mouse::ScrollDown, Mouse::ScrollUp];
        match self.below(16) {
            0 | 1 => screen.resize(self.length(150), self.length(48)),
            2..=4 => {
                let (column, row) = (self.below(area.width.into()), self.below(area.height.into()));
                screen.mouse(self.pick(&mouse), column as u16, row as u16)
            }
            5 => screen.wait(Duration::from_millis(self.below(3000) as u64)),
            6 => screen.press(self.pick(&PHRASES)),
            _ => screen.press(self.pick(&Vec::from_iter(KEYS.split_whitespace()))),
        };
    }
}

/// Afterwards the screen must still come back to its senses.
fn survives(mut screen: Screen, seed: u64) {
    let mut monkey = Monkey(Xoshiro256PlusPlus::seed_from_u64(seed));
    (0..MOVES).for_each(|_| monkey.meddle(&mut screen));
    screen.resize(80, 24).press("esc*4").shows("? help");
    assert!(!screen.has_quit && screen.press("q").has_quit);
}

#[test]
fn every_algorithm_survives_a_monkey() {
    for (seed, entry) in (0..).zip(algorithms::all()) {
        for processes in [1, 3, 7] {
            println!("{} with {processes} processes, seed {seed}", entry.spec.id);
            survives(Screen::sandbox(entry.spec.id, processes), seed * 10 + u64::from(processes));
        }
    }
}

#[test]
fn scripted_lessons_and_the_catalogue_survive_a_monkey() {
    for (seed, listing) in (0..).zip(catalogue::listings()).step_by(4) {
        println!("{}, seed {seed}", listing.id);
        survives(Screen::new(listing.open().ok(), Theme::plain(Glyphs::Ascii)), seed);
    }
    survives(Screen::catalogue(), 1);
    (0..4).for_each(|seed| survives(Screen::play("generals-two-worlds"), seed));
}

#[test]
fn every_view_can_be_drawn_at_every_small_size() {
    let lesson = catalogue::find(Path::new("raymond-two-leaves"), None).unwrap();
    for keys in ["", "d up", "z", ".", "m", "u", "r", "p", "f", "f enter", ": x enter", "?", "b", "c"] {
        let mut screen = Screen::of(lesson.clone());
        screen.press("enter*3").press(keys);
        let before = screen.text();
        for (columns, rows) in itertools::iproduct!([0, 1, 2, 3, 23, 24, 25, 40], 0..14) {
            screen.resize(columns, rows);
        }
        assert_eq!(screen.resize(80, 24).text(), before);
    }
}
