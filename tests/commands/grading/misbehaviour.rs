//! When a program or the machine is at fault.

use super::*;
use crate::support::Ended;

/// The statements are on line 19.
fn on_entry(statements: &str) -> String {
    RIGHT.replace("self.enter()", &format!("import os, random, time; {statements}; self.enter()"))
}

#[test]
fn a_program_that_misbehaves_costs_only_its_own_marks() {
    let misdeeds = [
        ("self.x = = 1", "line 19: SyntaxError"),
        ("self.x = 1 // 0", "line 19: ZeroDivisionError"),
        ("os._exit(0)", "exited with status 0"),
        ("self.note('x' * (2 << 20))", "longer than 1 MiB"),
        ("self.x = 'x' * 70000", "larger than 64 KiB"),
        ("self.send(99, 'HI')", "p99, which does not exist"),
        ("self.x = random.random()", "not pure"),
        ("self.x = bytearray(600 << 20)", if cfg!(target_os = "linux") { "out of memory" } else { "fails" }),
    ];
    let folder = with_lab();
    for (place, (statements, _)) in misdeeds.iter().enumerate() {
        folder.write(&format!("class/{place}.py"), on_entry(statements));
    }
    folder.write("class/right.py", on_entry("print('in')"));
    let cards = folder.marks(&["lab.toml", "class", "--out", "out"]);
    for (card, (_, words)) in cards.iter().zip(misdeeds) {
        assert_eq!(card["score"], 0);
        assert_says(&card["tests"][0]["message"], words);
        assert!(folder.path(card["tests"][0]["replay"].as_str().unwrap()).is_file());
    }
    assert_eq!(scores(&cards)[misdeeds.len()], ("right.py", 8));
}

#[test]
fn an_endless_loop_costs_only_the_test_that_meets_it() {
    let folder = with_lab();
    folder.write("loops.py", on_entry("self.id != 2 or any(iter(int, 1))"));
    let cards = folder.marks(&["lab.toml", "loops.py", "--test", "alone", "--test", "In turn"]);
    assert_eq!((&cards[0]["score"], &cards[0]["max_score"]), (&4.into(), &5.into()));
    assert_says(&cards[0]["tests"][0]["message"], "without replying");
}

#[test]
fn a_program_reads_neither_the_lab_nor_anothers_work_unless_the_marker_is_warned() {
    let folder = with_class();
    for file in ["lab.toml", "class/Ann.py"] {
        folder.write("nosy.py", on_entry(&format!("open({:?}).read()", folder.path(file))));
        let ended = folder.jeton(&["grade", "lab.toml", "nosy.py"]).exits(0);
        assert_ne!(ended.stdout.contains("PermissionError"), ended.stderr.contains("not confined"), "{ended:?}");
    }
}

#[test]
fn a_missing_language_stops_the_marking() {
    let folder = with_class();
    folder.write("Solution.java", "class Solution extends jeton.Node {}");
    for (submission, missing) in [("class", "python3 is missing"), ("Solution.java", "the JDK is missing")] {
        let ended = Ended::of(folder.command(&["grade", "lab.toml", submission]).env("PATH", "/nowhere"));
        assert_eq!(ended.exits(2).complains(&[missing]).stdout, "");
    }
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_no_temporary_file() {
    use rustix::process::{Pid, Signal, kill_process};

    use crate::support::eventually;

    let folder = with_lab();
    folder.write("slow.py", on_entry("open('asleep', 'w'); time.sleep(60)"));
    std::fs::create_dir(folder.path("tmp")).unwrap();
    let left = || walkdir::WalkDir::new(folder.path("tmp")).min_depth(1).into_iter().flatten();
    for signal in [Signal::TERM, Signal::KILL] {
        let mut command = folder.command(&["grade", "lab.toml", "slow.py"]);
        let mut running = command.env("TMPDIR", folder.path("tmp")).spawn().unwrap();
        eventually(|| left().find(|file| file.file_name() == "asleep"));
        kill_process(Pid::from_child(&running), signal).unwrap();
        running.wait().unwrap();
        eventually(|| left().next().is_none().then_some(()));
    }
}
