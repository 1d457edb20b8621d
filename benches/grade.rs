//! How long students' programs take to search and to mark. Every time is that of a whole process.
//! Add `-- --small` to try the benchmark itself on less work.

mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use serde_json::Value;
use support::*;

/// It has right solutions in both languages, and a search that one of them cannot finish.
const CLASS_LAB: &str = "ricart-agrawala";

struct Size {
    rounds: usize,
    processes: usize,
    classes: [usize; 2],
}

fn main() -> Result<()> {
    if is_benchmarking() {
        let size = match env::args().any(|argument| argument == "--small") {
            true => Size { rounds: 1, processes: 3, classes: [2, 4] },
            false => Size { rounds: 3, processes: 4, classes: [20, 200] },
        };
        search(&size)?;
        labs(&size)?;
        size.classes.into_iter().try_for_each(class)?;
    }
    Ok(())
}

fn home(lab: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/labs").join(lab)
}

fn right_solutions(lab: &str) -> Vec<PathBuf> {
    let files = ["reference.py", "other.py", "Solution.java"].map(|name| home(lab).join(name));
    files.into_iter().filter(|file| file.exists()).collect()
}

/// Fails unless every submission gets full marks.
fn grade(lab: &str, submission: &Path) -> Command {
    let mut command = Command::new(JETON);
    command.args(["grade", lab]).arg(submission).args(["--fail-under", "100"]);
    command
}

/// The reference solution keeps its clock as this option does, so that both do the same work.
fn search(size: &Size) -> Result<()> {
    let lesson = Path::new(SCRATCH).join("program.toml");
    let text =
        "algorithm = 'ricart-agrawala'\nproperties = ['mutual-exclusion', 'progress']\noptions.clock = 'sequence'";
    fs::write(&lesson, format!("{text}\ntopology.processes = {}", size.processes))?;
    let mut checks = [Command::new(JETON), Command::new(JETON)];
    checks.iter_mut().for_each(|check| _ = check.arg("check").arg(&lesson).arg("--json"));
    checks[1].arg("--program").arg(home("ricart-agrawala").join("reference.py"));
    // They take turns, so that whatever else the machine does slows both alike.
    let runs = (0..size.rounds).map(|_| Ok([timed(&mut checks[0])?, timed(&mut checks[1])?]));
    let runs = runs.collect::<Result<Vec<_>>>()?;
    let times = [0, 1].map(|side| median(runs.iter().map(|run| run[side].0)));
    println!("Searching Ricart-Agrawala, {} processes, 1 request (median of {})", size.processes, size.rounds);
    for ((name, time), (_, report)) in ["built in", "Python"].iter().zip(times).zip(&runs[0]) {
        let (states, ratio) = (states_in(report)?, time.div_duration_f64(times[0]));
        println!("  {name:10}{states:9} states {:7.3} s  {ratio:.2} times the built-in's", time.as_secs_f64());
    }
    Ok(())
}

fn labs(size: &Size) -> Result<()> {
    println!("Marking a right solution, in seconds (median of {})", size.rounds);
    println!("  {:18}{:>10}{:>10}{:>10}", "", "reference", "other", "Java");
    let list: Value = serde_json::from_str(&output_of(Command::new(JETON).args(["list", "--json"]))?)?;
    for lab in list["labs"].as_array().into_iter().flatten().filter_map(|lab| lab["id"].as_str()) {
        print!("  {lab:18}");
        for solution in right_solutions(lab) {
            let times = (0..size.rounds).map(|_| Ok(timed(&mut grade(lab, &solution))?.0));
            print!("{:10.2}", median(times.collect::<Result<Vec<_>>>()?).as_secs_f64());
        }
        println!();
    }
    Ok(())
}

/// Right solutions are the worst case, since no search ends early. Python and Java take turns as 2 to 1.
fn class(students: usize) -> Result<()> {
    let folder = tempfile::tempdir_in(SCRATCH)?;
    for (number, solution) in (1..=students).zip(right_solutions(CLASS_LAB).iter().cycle()) {
        let own = folder.path().join(format!("class/Student {number}_{number}_assignsubmission_file_"));
        fs::create_dir_all(&own)?;
        fs::copy(solution, own.join(solution.file_name().unwrap_or_default()))?;
    }
    let mut command = grade(CLASS_LAB, &folder.path().join("class"));
    command.args(["--jobs", "2", "--out"]).arg(folder.path().join("feedback"));
    let start = Instant::now();
    let peak = megabytes(peak_of(&mut command)?);
    let seconds = start.elapsed().as_secs_f64();
    println!("{students} submissions to {CLASS_LAB}, 2 jobs: {seconds:.1} s; peak memory without the programs: {peak}");
    Ok(())
}
