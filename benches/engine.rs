//! `jeton run --quiet` against the same algorithm in simcore, and against itself at ten times the length.
//! Every time is that of a whole process, from start to exit.

mod support;

use std::process::Command;
use std::time::{Duration, Instant};

use support::*;

const DELIVERIES: u64 = 1_000_000;
const ROUNDS_AGAINST_PEER: usize = 21;
const ROUNDS_OF_SCALING: usize = 5;

fn main() -> Result<()> {
    if is_benchmarking() {
        against_peer()?;
        scaling()?;
    }
    Ok(())
}

fn against_peer() -> Result<()> {
    let mut jeton = Simulator::jeton(DELIVERIES)?;
    let mut peer = Simulator::peer(jeton.deliveries)?;
    race([&mut jeton, &mut peer], ROUNDS_AGAINST_PEER)?;
    println!("Ricart-Agrawala, {PROCESSES} processes, delays 1-5 (median of {ROUNDS_AGAINST_PEER})");
    for (name, simulator) in [("jeton", &jeton), ("simcore", &peer)] {
        println!("  {name:8}{}  {:5.1}M deliveries/s", simulator.summary(), simulator.rate() / 1e6);
    }
    println!("  jeton / simcore: {:.2}", jeton.rate() / peer.rate());
    Ok(())
}

fn scaling() -> Result<()> {
    let (mut short, mut long) = (Simulator::jeton(DELIVERIES)?, Simulator::jeton(10 * DELIVERIES)?);
    race([&mut short, &mut long], ROUNDS_OF_SCALING)?;
    println!("Ten times the deliveries (median of {ROUNDS_OF_SCALING})");
    for simulator in [&mut short, &mut long] {
        let peak = megabytes(peak_of(&mut simulator.command)?);
        println!("  {:8}{}  peak memory {peak}", "jeton", simulator.summary());
    }
    println!("  long / short: {:.1}", long.time().div_duration_f64(short.time()));
    Ok(())
}

/// They take turns, so that whatever else the machine is doing slows both alike.
fn race(mut simulators: [&mut Simulator; 2], rounds: usize) -> Result<()> {
    for _ in 0..rounds {
        for simulator in &mut simulators {
            let start = Instant::now();
            output_of(&mut simulator.command)?;
            simulator.times.push(start.elapsed());
        }
    }
    Ok(())
}

struct Simulator {
    command: Command,
    /// As it reports them, in a first run that is not timed.
    deliveries: u64,
    times: Vec<Duration>,
}

impl Simulator {
    fn jeton(least_deliveries: u64) -> Result<Simulator> {
        let mut command = run_quietly(&lesson(least_deliveries.div_ceil(DELIVERIES_PER_ENTRY))?);
        let deliveries = number_between(&output_of(&mut command)?, " ", " delivered")?;
        Ok(Simulator { command, deliveries, times: Vec::new() })
    }

    fn peer(deliveries: u64) -> Result<Simulator> {
        let mut command = Command::new(build_peer("simcore")?);
        command.args([PROCESSES.to_string(), deliveries.to_string()]);
        let deliveries = number_between(&output_of(&mut command)?, "deliveries=", " ")?;
        Ok(Simulator { command, deliveries, times: Vec::new() })
    }

    fn time(&self) -> Duration {
        median(self.times.iter().copied())
    }

    fn rate(&self) -> f64 {
        self.deliveries as f64 / self.time().as_secs_f64()
    }

    fn summary(&self) -> String {
        format!("{:8} deliveries in {:.3} s", self.deliveries, self.time().as_secs_f64())
    }
}
