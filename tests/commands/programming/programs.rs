//! Users' programs in place of the built-in algorithms.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Ended, Folder, jeton};

const ALONE: &str = "algorithm = 'lamport'\ntopology.processes = 1";
const PYTHON: &str = "../labs/ricart-agrawala/reference.py";
const JAVA: &str = "../labs/ricart-agrawala/Solution.java";

fn sample(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(name).display().to_string()
}

fn run(lesson: &str, name: &str, source: &str, flags: &[&str]) -> Ended {
    let folder = Folder::new();
    folder.write("lesson.toml", lesson);
    folder.write(name, source);
    folder.jeton(&[&["run", "lesson.toml", "--program", name], flags].concat())
}

/// The methods start at line 3.
fn python(lesson: &str, methods: &str, flags: &[&str]) -> Ended {
    run(lesson, "mine.py", &format!("import jeton\nclass Mine(jeton.Node):\n{methods}\n"), flags)
}

#[test]
fn a_solution_in_either_kit_costs_what_the_formula_says() {
    for name in [PYTHON, JAVA] {
        let report =
            jeton(&["run", "ricart-agrawala", "--processes", "4", "--json", "--program", &sample(name)]).json();
        assert_eq!(report["messages"]["sent"], 4 * 2 * (4 - 1));
        assert_eq!(report["entries"], json!([1, 2, 3, 4]));
        assert_eq!(report["processes"]["p1"]["state"]["deferred"], json!([]));
    }
}

#[test]
fn values_of_every_kind_survive_in_states_and_messages() {
    let read = |name| fs::read_to_string(sample(name)).unwrap();
    run(ALONE, "Κώστας 1.PY", &format!("\u{feff}{}", read("keeps.py").replace('\n', "\r\n")), &[]).exits(0);
    let renamed = run(ALONE, "léa_12_34_Keeps-1.java", &format!("\u{feff}{}", read("Keeps.java")), &[]);
    renamed.exits(0).prints(&["prints: tout va bien à check"]);
}

#[test]
fn notes_and_prints_show_beside_their_event() {
    let methods = " def on_init(self): print('hello')\n def on_request(self):\n  print('a\\x1b[2J', 1); self.note('Mine.'); self.enter()";
    python(ALONE, methods, &[]).exits(0).prints(&["prints: hello", "Mine.; prints: a\u{fffd}[2J 1"]);
}

#[test]
fn a_lesson_of_the_course_judges_only_properties() {
    let ended = jeton(&["run", "ricart-agrawala-race", "--program", &sample(PYTHON)]).exits(0);
    assert_eq!(ended.stderr, "");
}

#[test]
fn a_users_own_lesson_still_holds_the_program_to_its_figures() {
    let lesson = |expect| format!("{ALONE}\n[[step]]\ndo = ['request p1 stamp=7']\nexpect = {{ {expect} }}");
    let methods = " def on_request(self): self.stamp = self.event['stamp']; self.enter()";
    python(&lesson("'processes.p1.state.stamp' = 7, 'processes.p1.queue' = [1]"), methods, &[]).exits(0);
    python(&lesson("'processes.p1.state.stamp' = 8"), methods, &[]).exits(1).complains(&["found 7"]);
}

#[test]
fn a_program_needs_no_kit_and_is_told_where_it_stands() {
    let echo = "import sys, json\nfor line in sys.stdin:\n print(json.dumps({'state': json.loads(line)}))";
    let told = |lesson: &str| {
        let lesson = format!("properties = []\n{lesson}");
        run(&lesson, "echo.py", echo, &["--json"]).json()["processes"]["p2"]["state"].take()
    };
    let tree = "algorithm = 'raymond'\noptions.holder = 3\nworkload.requests = 0\ntopology.shape = 'line'";
    let expected = json!({"protocol": 1, "id": 2, "processes": [1, 2, 3], "neighbours": [1, 3], "next": null, "parent": 3,
        "input": null, "suspects": [], "options": {"holder": 3}, "stored": null, "state": null, "event": {"type": "init"}});
    assert_eq!(told(tree), expected);
    let bully = told("algorithm = 'bully'\nnetwork.delay = 4\nprocess.p2.suspects = [3]");
    assert_eq!((&bully["options"]["timeout"], &bully["suspects"]), (&json!(2 * 4), &json!([3])));
    assert_eq!(told("algorithm = 'chang-roberts'\ntopology.processes = [2, 9, 4]")["next"], 9);
}

#[test]
fn timers_fire_unless_cancelled() {
    let methods = " def on_request(self): self.set_timer('a', 3); self.set_timer('b', 5)\n \
                   def on_timeout(self, timer): self.cancel_timer('b'); self.enter()";
    assert_eq!(
        python(ALONE, methods, &["--json"]).json()["outputs"],
        json!([{"time": 3, "process": 1, "enter": true}])
    );
}

#[test]
fn a_java_timer_can_be_set_from_an_option() {
    let source = r#"class Mine extends jeton.Node {
        protected void onElect() { setTimer("a", option("timeout")); }
        protected void onTimeout(String timer) { if (timer == "a") setTimer("b", 2 * optionInt("timeout")); else nameLeader(1); }
    }"#;
    let lesson = "algorithm = 'bully'\ntopology.processes = 1\noptions.timeout = 7\nstep = [{ do = ['elect p1'] }]";
    assert_eq!(run(lesson, "Mine.java", source, &["--json"]).json()["outputs"][0]["time"], 7 + 2 * 7);
}

#[test]
fn only_what_is_stored_survives_a_crash() {
    let lesson = format!("{ALONE}\n[[step]]\ndo = ['request p1', 'crash p1', 'recover p1']");
    let methods = " def __init__(self): self.lost = 0\n def on_request(self): self.lost = 1; self.store({4}); self.enter()\n \
                   def on_recover(self): self.found = max(self.stored)";
    let state = python(&lesson, methods, &["--json"]).json()["processes"]["p1"]["state"].take();
    assert_eq!(state, json!({"found": 4, "lost": 0, "stored": [4]}));
}

#[test]
fn a_field_of_a_programs_message_can_be_corrupted() {
    let lesson = format!("{ALONE}\n[[step]]\ndo = ['request p1', 'corrupt m1 n=9']");
    let methods =
        " def on_request(self): self.send(1, 'N', n=1)\n def on_message(self, _, m): self.n = m.n; self.enter()";
    assert_eq!(python(&lesson, methods, &["--json"]).json()["processes"]["p1"]["state"]["n"], 9);
}

#[test]
fn rounds_go_on_until_everyone_has_decided() {
    let lesson = "algorithm = 'flooding'\noptions.f = 2\ntopology.processes = 4\nprocess.p3.input = -5";
    let methods = " def __init__(self): self.least = self.input\n \
                   def on_message(self, _, m): self.least = min(self.least, m.value)\n \
                   def on_round(self, n):\n  \
                   if n <= self.options['f'] + 1: self.send_each(self.others, 'LEAST', value=self.least)\n  \
                   else: self.decide(self.least)";
    let report = python(lesson, methods, &["--json"]).json();
    assert_eq!((&report["rounds"], &report["messages"]["sent"]), (&json!(2 + 1), &json!(3 * 4 * 3)));
    assert_eq!(report["processes"]["p1"]["decision"], -5);
}

#[test]
fn a_traitor_rewrites_the_value_in_a_programs_message() {
    let lesson = "algorithm = 'oral-messages'\noptions.m = 0\nbreaks = ['agreement']\nprocess.p1.traitor = 'split'";
    let methods = " def on_message(self, _, m): self.decide(m.value)\n \
                   def on_round(self, n):\n  \
                   if self.id == self.options['commander']: self.send_each(self.others, 'GO', value=self.input)";
    let told = python(lesson, methods, &["--json"]).json()["processes"].take();
    assert_eq!((&told["p3"]["decision"], &told["p2"]["decision"]), (&json!("attack"), &json!("retreat")));
}

#[test]
fn a_search_finds_a_mistake_that_a_friendly_run_hides() {
    let (folder, right) = (Folder::new(), fs::read_to_string(sample(PYTHON)).unwrap());
    folder.write("right.py", &right);
    folder.write("wrong.py", right.replace("self.clock = max(self.clock, message.stamp)", "pass"));
    folder.jeton(&["check", "ricart-agrawala", "--program", "right.py"]).exits(0);
    folder.jeton(&["run", "ricart-agrawala", "--program", "wrong.py"]).exits(0);
    folder.jeton(&["check", "ricart-agrawala", "--program", "wrong.py", "--save", "found.toml"]).exits(1);
    let replay = folder.jeton(&["run", "found.toml", "--program", "wrong.py"]);
    assert!(replay.stdout.contains("is violated"), "{replay:?}");
}

#[test]
fn a_failure_ends_the_run_with_its_place_and_no_verdict() {
    let ended = python(ALONE, " def on_request(self):\n  self.x = 1 // 0", &[]).exits(1);
    let ended =
        ended.prints(&["The program failed"]).complains(&["mine.py, line 4: ZeroDivisionError", "p1 asked to enter"]);
    assert!(!ended.stdout.contains("progress") && !ended.stderr.contains("progress"), "{ended:?}");
    let report = python(ALONE, " def oops(:", &["--json"]).exits(1).complains(&["mine.py, line 3: SyntaxError"]);
    assert_eq!(serde_json::from_str::<Value>(&report.stdout).unwrap()["messages"]["sent"], 0);
}

#[test]
fn what_is_missing_is_bad_input_and_not_the_programs_fault() {
    jeton(&["run", "lamport", "--program", "nowhere.py"]).exits(2).complains(&["cannot read the program nowhere.py"]);
    run(ALONE, "notes.txt", "text", &[]).exits(2).complains(&["cannot start notes.txt"]);
    for (name, missing) in [("keeps.py", "python3 is missing"), ("Keeps.java", "the JDK is missing")] {
        let (folder, program) = (Folder::new(), sample(name));
        let ended = Ended::of(folder.command(&["run", "lamport", "--program", &program]).env("PATH", "/nowhere"));
        ended.exits(2).complains(&[missing]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_child_or_grandchild_outlives_a_killed_jeton() {
    use crate::support::eventually;

    let folder = Folder::new();
    let source = "import os, time\nparent = os.getpid()\nif os.fork() == 0:\n try: os.setsid()\n except OSError: pass\n \
                  open('ids', 'w').write(f'{parent} {os.getpid()}')\ntime.sleep(60)";
    folder.write("forks.py", source);
    let mut running = folder.command(&["run", "lamport", "--program", "forks.py"]).spawn().unwrap();
    let ids = eventually(|| fs::read_to_string(folder.path("ids")).ok().filter(|ids| !ids.is_empty()));
    running.kill().unwrap();
    running.wait().unwrap();
    for id in ids.split(' ') {
        eventually(|| {
            fs::read_to_string(format!("/proc/{id}/stat")).map_or(true, |stat| stat.contains(") Z")).then_some(())
        });
    }
}
