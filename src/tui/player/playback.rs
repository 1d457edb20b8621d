//! The pace of a run that plays by itself.

use std::time::{Duration, Instant};

use crate::tui::input::Direction;

const SPEEDS: [f64; 8] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 32.0, 256.0];
const BEAT: Duration = Duration::from_millis(800);
/// Reading time for each character of a lesson's text.
const PER_CHARACTER: Duration = Duration::from_millis(45);
const FRAME: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug)]
pub struct Playback {
    /// A place in [`SPEEDS`].
    speed: usize,
    /// While playing, when the wait for the next beat began and when it ends.
    wait: Option<(Instant, Instant)>,
}

impl Default for Playback {
    fn default() -> Playback {
        Playback { speed: 2, wait: None }
    }
}

impl Playback {
    pub fn speed(&self) -> f64 {
        SPEEDS[self.speed]
    }

    pub fn change_speed(&mut self, way: Direction) {
        self.speed = way.nudge(self.speed, SPEEDS.len() - 1);
    }

    pub fn is_playing(&self) -> bool {
        self.wait.is_some()
    }

    pub fn pause(&mut self) {
        self.wait = None;
    }

    /// Waits for one beat, and for so many characters to be read.
    pub fn wait_from(&mut self, start: Instant, characters: usize) {
        let length = BEAT + PER_CHARACTER * characters.min(400) as u32;
        self.wait = Some((start, start + length.div_f64(self.speed())));
    }

    /// If a beat is due, the moment from which to wait for the next. After a stall it does not race to catch up.
    pub fn due(&self, now: Instant) -> Option<Instant> {
        let (_, end) = self.wait.filter(|&(_, end)| end <= now)?;
        Some(if now - end > 2 * FRAME { now } else { end })
    }

    /// How much of the wait is over, from 0 to 1.
    pub fn progress(&self, now: Instant) -> f64 {
        self.wait
            .map_or(0.0, |(start, end)| now.saturating_duration_since(start).div_duration_f64(end - start).min(1.0))
    }

    /// When to draw next. Only messages on the move need frames between beats.
    pub fn next_frame(&self, now: Instant, is_moving: bool) -> Option<Instant> {
        self.wait.map(|(_, end)| if is_moving { now + FRAME } else { end.max(now + FRAME) })
    }
}
