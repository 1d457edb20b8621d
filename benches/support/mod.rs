//! What the benchmarks share: the workload, and ways to measure the real binary at it.
#![allow(dead_code, reason = "each benchmark uses a part of this")]

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub const JETON: &str = env!("CARGO_BIN_EXE_jeton");
pub const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
pub const PROCESSES: u64 = 10;
/// A request to each of the others, and an OK from each.
pub const DELIVERIES_PER_ENTRY: u64 = 2 * (PROCESSES - 1);

/// `cargo test --all-targets` also starts a benchmark, but with a debug build and without this flag.
pub fn is_benchmarking() -> bool {
    std::env::args().any(|argument| argument == "--bench")
}

/// Writes a Ricart-Agrawala lesson that has at least this many entries.
pub fn lesson(entries: u64) -> Result<PathBuf> {
    let requests = entries.div_ceil(PROCESSES);
    let text = format!(
        r#"algorithm = "ricart-agrawala"
topology.processes = {PROCESSES}
network.delay = [1, 5]
workload = {{ requests = {requests}, hold = 1 }}

[[step]]
do = ["settle"]
"#
    );
    let path = Path::new(SCRATCH).join(format!("ricart-agrawala-{requests}.toml"));
    fs::write(&path, text)?;
    Ok(path)
}

pub fn run_quietly(lesson: &Path) -> Command {
    let mut command = Command::new(JETON);
    command.arg("run").arg(lesson).args(["--quiet", "--max-events", "100000000"]);
    command
}

pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The first number in the text that stands between these two markers.
pub fn number_between(text: &str, before: &str, after: &str) -> Result<u64> {
    let mut numbers = text.match_indices(before).filter_map(|(start, _)| {
        let rest = &text[start + before.len()..];
        let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        digits.parse().ok().filter(|_| rest.starts_with(after))
    });
    numbers.next().ok_or_else(|| format!("no `{before}N{after}` in:\n{text}").into())
}

pub fn states_in(report: &str) -> Result<u64> {
    number_between(report, "\"states\": ", ",")
}

pub fn timed(command: &mut Command) -> Result<(Duration, String)> {
    let start = Instant::now();
    output_of(command).map(|output| (start.elapsed(), output))
}

pub fn median<T: Ord + Copy>(samples: impl IntoIterator<Item = T>) -> T {
    let mut samples = Vec::from_iter(samples);
    samples.sort_unstable();
    samples[samples.len() / 2]
}

/// The most memory that a live process has had resident. Only Linux tells.
pub fn peak_kibibytes(process: u32) -> Option<u64> {
    kibibytes(process, "VmHWM:")
}

pub fn resident_kibibytes(process: u32) -> Option<u64> {
    kibibytes(process, "VmRSS:")
}

fn kibibytes(process: u32, field: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?.parse().ok()
}

/// Of all the threads of a process. Only Linux tells.
pub fn cpu_time_during(process: Option<u32>, activity: impl FnOnce()) -> String {
    let so_far = || -> Option<Duration> {
        let threads = fs::read_dir(format!("/proc/{}/task", process?)).ok()?;
        let times = threads.map(|thread| {
            let counts = fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
            counts.split_whitespace().next()?.parse().ok().map(Duration::from_nanos)
        });
        times.sum()
    };
    let before = so_far();
    activity();
    let spent = so_far().zip(before).and_then(|(after, before)| after.checked_sub(before));
    spent.map_or("not measured".to_string(), |time| format!("{time:.1?}"))
}

pub fn megabytes(kibibytes: Option<u64>) -> String {
    kibibytes.map_or("not measured".to_string(), |size| format!("{:.1} MB", size as f64 * 1024.0 / 1e6))
}

/// From a run of its own. The high-water mark goes with the process, so it is read until the exit.
pub fn peak_of(command: &mut Command) -> Result<Option<u64>> {
    let mut child = command.stdout(Stdio::null()).spawn()?;
    let mut peak = None;
    loop {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(peak),
            Some(status) => return Err(format!("{command:?} failed: {status}").into()),
            None => peak = peak_kibibytes(child.id()).or(peak),
        }
        thread::sleep(Duration::from_millis(1));
    }
}

/// Builds the program in that folder of `benches/peers`, and returns its path.
pub fn build_peer(name: &str) -> Result<PathBuf> {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers").join(name).join("Cargo.toml");
    let target = Path::new(SCRATCH).join("peers");
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--release", "--locked", "--examples", "--manifest-path"]).arg(manifest);
    output_of(build.arg("--target-dir").arg(&target))?;
    Ok(target.join(format!("release/examples/{name}-peer")))
}
