//! `jeton check` against Stateright and Spin on the same model, and on other work.
//! Every time is that of a whole process. Add `-- --large` for the searches of tens of millions of states.

mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use support::*;

const ROUNDS: usize = 9;
/// As Stateright and Spin count them, for one request each and for two.
const STATES: [u64; 2] = [1_402_298, 51_574_482];

const OTHER_WORK: [(&str, &str); 6] = [
    (
        "Raft, 3 servers, 2 terms, 1 command, 2 early time-outs",
        "algorithm = 'raft'\ntopology.processes = 3\noptions.terms = 2\nworkload.requesters = [1]\nfaults.early-timeouts = 2",
    ),
    (
        "Paxos, 5 processes, 2 proposers, reduced",
        "algorithm = 'paxos'\ntopology.processes = 5\noptions.proposers = [1, 2]\ncheck.reduce = true",
    ),
    (
        "Bully, 5 processes, 1 caller, reduced",
        "algorithm = 'bully'\ntopology.processes = 5\nworkload.initiators = [1]\ncheck.reduce = true",
    ),
    (
        "Ricart-Agrawala, Lamport clocks, 3 processes, 2 requests",
        "algorithm = 'ricart-agrawala'\nworkload.requests = 2",
    ),
    (
        "Bully, 4 processes, 1 crash",
        "algorithm = 'bully'\ntopology.processes = 4\nworkload.initiators = [1]\nfaults.crashes = 1",
    ),
    (
        "Paxos, 3 processes, 1 crash and recovery",
        "algorithm = 'paxos'\noptions.attempts = 1\nfaults = { crashes = 1, recoveries = 1 }",
    ),
];

fn main() -> Result<()> {
    if is_benchmarking() {
        let per_state = against_peers()?;
        own_property()?;
        other_work()?;
        every_lesson()?;
        if env::args().any(|argument| argument == "--large") {
            large(per_state)?;
            peers_own_work()?;
        }
    }
    Ok(())
}

fn check(name: &str, lesson: &str) -> Result<Command> {
    let path = Path::new(SCRATCH).join(name).with_extension("toml");
    fs::write(&path, lesson)?;
    let mut command = Command::new(JETON);
    command.arg("check").arg(path).args(["--json", "--max-states", "60000000"]);
    Ok(command)
}

fn peers_work(requests: u64) -> Result<Command> {
    let lesson =
        "algorithm = 'ricart-agrawala'\nproperties = ['mutual-exclusion', 'progress']\noptions.clock = 'sequence'";
    check(&format!("peers-{requests}"), &format!("{lesson}\ntopology.processes = 4\nworkload.requests = {requests}"))
}

/// The peers' work again, with a property in CEL that restates mutual exclusion, and with one that reads every state.
fn own_property() -> Result<()> {
    let lesson =
        "algorithm = 'ricart-agrawala'\nproperties = ['mutual-exclusion', 'progress']\noptions.clock = 'sequence'";
    let with =
        |name, always| check(name, &format!("{lesson}\ntopology.processes = 4\nproperty.own.always = '{always}'"));
    let mut searches = [
        ("no property of its own", peers_work(1)?),
        ("one that reads who is inside", with("inside", "processes.filter(p, p.inside).size() <= 1")?),
        ("one that reads variables", with("stamps", "processes.all(p, !p.inside || p.state.stamp != null)")?),
    ];
    let mut times = vec![Vec::new(); searches.len()];
    for _ in 0..ROUNDS {
        for ((_, command), times) in searches.iter_mut().zip(&mut times) {
            times.push(timed(command)?.0);
        }
    }
    println!("\nThe same with a lesson's own property (median of {ROUNDS})");
    let plain = median(times[0].iter().copied());
    for ((name, _), times) in searches.iter().zip(times) {
        let time = median(times);
        println!("  {name:32} {:6.2} s  {:4.2}x", time.as_secs_f64(), time.div_duration_f64(plain));
    }
    Ok(())
}

/// Stateright's own example of ABD: three replicas, two clients that each write and read, and messages in any order.
/// The models cannot be made equal: its clients are processes apart, and each writes before it reads.
fn peers_own_work() -> Result<()> {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers/stateright/Cargo.toml");
    let cargo = || Command::new(env!("CARGO"));
    let metadata = output_of(cargo().args(["metadata", "--format-version=1", "--manifest-path"]).arg(manifest))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let package = metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == "stateright");
    let (own, target) = (package.and_then(|one| one["manifest_path"].as_str()), Path::new(SCRATCH).join("peers"));
    let build = ["build", "--release", "--locked", "--example=linearizable-register", "--manifest-path"];
    output_of(cargo().args(build).arg(own.ok_or("no Stateright")?).arg("--target-dir").arg(&target))?;
    let (time, report) = timed(Command::new(target.join("release/examples/linearizable-register")).arg("check"))?;
    let states = number_between(&report[report.rfind("Done").unwrap_or(0)..], "unique=", ",")?;
    println!("\nABD, 3 replicas, 2 clients\n  Stateright's example: {states} states in {:.2} s", time.as_secs_f64());
    let lesson = "algorithm = 'abd'\nnetwork.order = 'any'\nworkload = { writers = [1, 2], readers = [1, 2] }";
    for (name, flags) in [("jeton", &[][..]), ("jeton --reduce", &["--reduce"])] {
        let start = std::time::Instant::now();
        let report: serde_json::Value = serde_json::from_slice(&check("abd", lesson)?.args(flags).output()?.stdout)?;
        println!(
            "  {name}: {}, {} states in {:.2} s",
            report["verdict"],
            report["states"],
            start.elapsed().as_secs_f64()
        );
    }
    Ok(())
}

/// `None` where Spin is not installed. Its time leaves out the compilation of its verifier.
fn spin() -> Result<Option<Command>> {
    let model = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers/ricart_agrawala.pml");
    if output_of(Command::new("spin").args(["-DN=4", "-DK=1", "-DPACKED", "-a"]).arg(model).current_dir(SCRATCH))
        .is_err()
    {
        return Ok(None);
    }
    output_of(Command::new("cc").args(["-O2", "-DSAFETY", "-DNOREDUCE", "-o", "pan", "pan.c"]).current_dir(SCRATCH))?;
    let mut verifier = Command::new(PathBuf::from(SCRATCH).join("pan"));
    verifier.args(["-m1000", "-w21"]).current_dir(SCRATCH);
    Ok(Some(verifier))
}

/// Returns Jeton's seconds per state. They take turns, so that whatever else the machine does slows all alike.
fn against_peers() -> Result<f64> {
    let (peer, cores) = (build_peer("stateright")?, std::thread::available_parallelism()?.to_string());
    let stateright = |threads: &str, model, order| {
        let mut command = Command::new(&peer);
        command.args(["4", "1", threads, model, order]);
        (format!("Stateright, {model}, {order}, {threads} thread(s)"), command)
    };
    let mut alone = peers_work(1)?;
    alone.args(["--threads", "1"]);
    let mut checkers =
        vec![(format!("jeton, {cores} thread(s)"), peers_work(1)?), ("jeton, 1 thread".to_string(), alone)];
    checkers.extend(
        [("1", "packed", "dfs"), (&cores, "packed", "dfs"), ("1", "packed", "bfs"), (&cores, "actor", "bfs")]
            .map(|(threads, model, order)| stateright(threads, model, order)),
    );
    checkers.extend(spin()?.map(|verifier| ("Spin".to_string(), verifier)));
    let mut times = vec![Vec::new(); checkers.len()];
    for _ in 0..ROUNDS {
        for ((name, command), times) in checkers.iter_mut().zip(&mut times) {
            let (time, output) = timed(command)?;
            if !output.contains(&STATES[0].to_string()) {
                return Err(format!("{name} did not count {} states:\n{output}", STATES[0]).into());
            }
            times.push(time);
        }
    }
    println!("Ricart-Agrawala, 4 processes, 1 request, {} states (median of {ROUNDS})", STATES[0]);
    let ours = median(times[0].iter().copied());
    for ((name, _), times) in checkers.iter().zip(times) {
        let time = median(times);
        println!("  {name:40}{:7.3} s  {:5.1} times jeton's", time.as_secs_f64(), time.div_duration_f64(ours));
    }
    report_memory(&mut checkers[0].1, STATES[0])?;
    Ok(ours.as_secs_f64() / STATES[0] as f64)
}

/// In kibibytes. The search must last long enough to be measured.
fn least_peak() -> Result<u64> {
    Ok(peak_of(&mut check("few", "algorithm = 'ricart-agrawala'")?)?.unwrap_or(0))
}

fn report_memory(command: &mut Command, states: u64) -> Result<()> {
    let (peak, least) = (peak_of(command)?, least_peak()?);
    let [whole, added] = [peak.unwrap_or(0), peak.unwrap_or(0).saturating_sub(least)].map(|peak| peak * 1024 / states);
    println!(
        "  jeton's peak memory: {}, {whole} bytes a state, or {added} above a search of few states",
        megabytes(peak)
    );
    Ok(())
}

fn other_work() -> Result<()> {
    for (name, lesson) in OTHER_WORK {
        let mut command = check("other", lesson)?;
        let (time, report) = timed(&mut command)?;
        let (time, states) = (time.as_secs_f64(), states_in(&report)?);
        println!("{name}: {states} states in {time:.2} s, {}", megabytes(peak_of(&mut command)?));
    }
    Ok(())
}

fn every_lesson() -> Result<()> {
    let list: serde_json::Value = serde_json::from_str(&output_of(Command::new(JETON).args(["list", "--json"]))?)?;
    let lessons = list["lessons"].as_array().into_iter().flatten().filter(|lesson| lesson["not_searched"].is_null());
    let time = |id: &str| Ok((timed(Command::new(JETON).args(["check", id]))?.0, id.to_string()));
    let times = lessons.filter_map(|lesson| lesson["id"].as_str()).map(time).collect::<Result<Vec<_>>>()?;
    let (slowest, id) = times.iter().max().ok_or("no lesson is searched")?;
    println!("The slowest of {} built-in lessons: {id}, {:.2} s", times.len(), slowest.as_secs_f64());
    Ok(())
}

fn large(seconds_per_state_when_small: f64) -> Result<()> {
    let (time, report) = timed(&mut peers_work(2)?)?;
    if states_in(&report)? != STATES[1] {
        return Err(format!("not {} states:\n{report}", STATES[1]).into());
    }
    let growth = time.as_secs_f64() / STATES[1] as f64 / seconds_per_state_when_small;
    println!("With 2 requests: {} states in {:.1} s, {growth:.2} times as long a state", STATES[1], time.as_secs_f64());
    report_memory(&mut peers_work(2)?, STATES[1])
}
