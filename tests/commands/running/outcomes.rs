//! What `run` says of a run, and the status that it exits with.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::{Folder, JETON, jeton, run};

const CRASH: &str = "algorithm = 'ricart-agrawala'\n[[step]]\ndo = ['at 4 crash p3', 'request p1']";

#[test]
fn a_broken_property_fails_unless_the_lesson_means_it() {
    let why = "p1 awaits OK from p3, which crashed at t=4";
    run(CRASH, &[]).exits(1).prints(&["Stuck", why]).complains(&["progress is violated", "`breaks`"]);
    run(format!("breaks = ['progress']\n{CRASH}"), &["--quiet"]).exits(0).prints(&[why]);
    run(format!("properties = ['mutual-exclusion']\n{CRASH}"), &[]).exits(0).prints(&["not judged"]);
    run("algorithm = 'lamport'\nbreaks = ['progress']", &[]).exits(1).complains(&["is in `breaks`, but it held"]);
}

#[test]
fn a_failed_expectation_shows_both_values() {
    let lesson = "algorithm = 'lamport'\n[[step]]\ndo = ['request p1']\nexpect = { 'messages.sent' = 7 }";
    run(lesson, &[]).exits(1).complains(&["lesson.toml:4:", "to be 7, but found 2"]);
}

#[test]
fn an_expectation_on_what_is_not_set_yet_says_so() {
    let unset = [
        ("flooding", "processes.p1.decision", "p1 has not decided"),
        ("lamport", "events.a.lamport", "no event has been named `a` so far"),
        ("lamport", "entries.0", "the list has 0 items so far"),
        ("lamport", "processes.p2.state.nothing", "p2 has no variable `nothing`"),
        ("lamport", "messages.by_kind.HELLO", "no message of the kind `HELLO` has been sent"),
        ("flooding", "processes.p1.snt", "did you mean `sent`?"),
    ];
    for (algorithm, path, words) in unset {
        let ended = run(format!("algorithm = '{algorithm}'\nstep = [{{ expect = {{ '{path}' = 1 }} }}]"), &[]);
        assert!(!ended.exits(1).complains(&[words]).stderr.contains("unknown field"));
    }
}

#[test]
fn a_long_run_stops_at_the_limit() {
    // Three entries, each a request, a release and six messages.
    jeton(&["run", "lamport", "--max-events", "24"]).exits(0);
    jeton(&["run", "lamport", "--max-events", "23"]).exits(3).complains(&["limit of 23 events", "--max-events"]);
}

#[test]
fn a_storm_stops_with_its_cause() {
    let storm = "algorithm = 'le-lann'\nnetwork.duplication = 1\n[[step]]\ndo = ['wait 1000']";
    run(storm, &["--quiet", "--max-events", "20000"]).exits(3).complains(&["20000 events", "TOKEN", "`duplication`"]);
}

#[test]
fn a_deadlock_is_told_as_a_cycle() {
    jeton(&["run", "maekawa-deadlock", "--quiet"]).exits(0).prints(&["Stuck", "deadlock", "p1 → p2 → p3 → p1"]);
}

#[test]
fn a_run_in_which_everyone_dies_is_valid() {
    for algorithm in ["central", "le-lann", "maekawa", "bully", "chang-roberts"] {
        let lesson = format!("algorithm = '{algorithm}'\n[[step]]\ndo = ['crash p1', 'crash p2', 'crash p3']");
        run(lesson, &[]).exits(0).prints(&["At rest"]);
    }
}

#[test]
fn quiet_prints_the_summary_alone() {
    let [log, summary] = [&[][..], &["--quiet"]].map(|flags| run(CRASH, flags).stdout);
    assert!(log.ends_with(&summary) && log.contains("p3 crashes") && !summary.contains("p3 crashes"));
}

#[test]
fn ascii_output_is_ascii() {
    assert!(!run(CRASH, &[]).stdout.is_ascii());
    assert!(run(CRASH, &["--ascii"]).exits(1).stdout.is_ascii());
}

#[test]
fn a_reader_that_leaves_early_ends_the_run_quietly() {
    let folder = Folder::new();
    // Its log is many times what a pipe holds.
    folder.write("long.toml", "algorithm = 'lamport'\nworkload.requests = 1000");
    let mut command = Command::new(JETON);
    command.arg("run").arg(folder.path("long.toml")).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "Lamport");
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}
