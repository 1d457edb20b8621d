//! Measures a program that is slow to reply, together with all that it has started.

use std::time::Duration;

use crate::model::words::Mistake;
use crate::program::Limits;

/// How often a program that has not replied is looked at.
pub const TICK: Duration = Duration::from_millis(50);
/// More than an interpreter takes to start.
const START_UP: Duration = Duration::from_millis(400);

/// What one reply has cost so far. Most come before the first look, and so cost nothing to measure.
#[derive(Default)]
pub struct Meter {
    /// The processor time at the last look.
    before: Option<Duration>,
    computed: Duration,
    slept: Duration,
}

#[derive(Default)]
pub struct Sample {
    pub cpu: Duration,
    pub memory_bytes: usize,
    /// Running, or waiting for a processor or a disk.
    pub is_awake: bool,
}

impl Meter {
    /// The time that was the program's own doing.
    pub fn slow_time(&self) -> Duration {
        self.slept + if self.computed > START_UP { self.computed } else { Duration::ZERO }
    }

    /// To be called once a tick. Where nothing can be measured, all time counts as sleep.
    pub fn check(&mut self, sample: Sample, limits: &Limits) -> Result<(), Mistake> {
        let spent = sample.cpu.saturating_sub(self.before.replace(sample.cpu).unwrap_or(sample.cpu));
        self.computed += spent;
        if !sample.is_awake {
            self.slept += TICK.saturating_sub(spent);
        }
        if sample.memory_bytes > limits.memory_bytes {
            Err(limits.past_memory())
        } else if self.computed > limits.cpu {
            Err(limits.past_cpu())
        } else if self.slept > limits.sleep {
            Err(limits.past_sleep())
        } else {
            Ok(())
        }
    }
}

#[cfg(all(unix, not(target_os = "linux")))]
pub fn sample(_group: u32) -> Sample {
    Sample::default()
}

#[cfg(target_os = "linux")]
pub fn sample(group: u32) -> Sample {
    use std::path::{Path, PathBuf};

    use rustix::param::{clock_ticks_per_second, page_size};

    // Places in `/proc/PID/stat`, counted from the field after the name.
    const STATE: usize = 0;
    const GROUP: usize = 2;
    const TIMES: std::ops::Range<usize> = 11..15;
    const RESIDENT_PAGES: usize = 21;

    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let stat = |folder: &Path| -> Vec<String> {
        let bytes = std::fs::read(folder.join("stat")).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        text.rsplit(')').next().unwrap_or_default().split_whitespace().map(str::to_string).collect()
    };
    let is_process = |folder: &PathBuf| folder.to_string_lossy().ends_with(|last: char| last.is_ascii_digit());
    let mut sample = Sample::default();
    for process in entries(Path::new("/proc")).filter(is_process) {
        let fields = stat(&process);
        let number = |place: usize| fields.get(place).and_then(|field| field.parse::<u64>().ok()).unwrap_or(0);
        if number(GROUP) != u64::from(group) {
            continue;
        }
        sample.cpu += Duration::from_millis(TIMES.map(number).sum::<u64>() * 1000 / clock_ticks_per_second());
        sample.memory_bytes += number(RESIDENT_PAGES) as usize * page_size();
        let is_awake = |thread: PathBuf| stat(&thread).get(STATE).is_some_and(|state| state == "R" || state == "D");
        sample.is_awake |= entries(&process.join("task")).any(is_awake);
    }
    sample
}
