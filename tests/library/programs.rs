//! Programs that misbehave, under limits tight enough to be met quickly.

use std::fs;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use jeton::lesson::{Lesson, Overrides, Run, Source};
use jeton::program::sandbox::{Confinement, Enforcement, Landlock};
use jeton::program::{Limits, Runner};

const THREE: &str = "algorithm = 'raymond'\ntopology.shape = 'line'";

fn tight() -> Limits {
    Limits { cpu: Duration::from_secs(1), sleep: Duration::from_millis(400), ..Limits::default() }
}

fn lesson(text: &str, runner: &Runner) -> Lesson {
    let mut lesson = Lesson::parse(Source::new("a test", text)).unwrap();
    lesson.apply(Overrides { program: Some(runner.clone()), ..Overrides::default() });
    lesson
}

fn failure_of(runner: &Runner) -> Option<String> {
    Run::of(&lesson(THREE, runner), 0, None).unwrap().engine.failure().map(ToString::to_string)
}

fn open(folder: &TempDir, name: &str, source: &str, limits: Limits, confinement: Confinement) -> Runner {
    fs::write(folder.path().join(name), source).unwrap();
    Runner::open(&folder.path().join(name), limits, confinement).unwrap()
}

#[track_caller]
fn assert_fails_within(limits: Limits, name: &str, source: &str, words: &str) {
    let failure = failure_of(&open(&TempDir::new().unwrap(), name, source, limits, Confinement::ToFile));
    assert!(failure.as_ref().is_some_and(|failure| failure.contains(words)), "{source}\nno `{words}` in {failure:?}");
}

#[track_caller]
fn assert_fails(name: &str, source: &str, words: &str) {
    assert_fails_within(Limits::default(), name, source, words);
}

/// The statements are on line 5.
fn python(on_request: &str) -> String {
    format!("import jeton, os, sys, time\nseen = []\nclass Mine(jeton.Node):\n def on_request(self):\n  {on_request}\n")
}

/// The statements are on line 3.
fn java(on_request: &str) -> String {
    format!(
        "public class Mine extends jeton.Node {{ static int seen; int n;\nprotected void onRequest() {{\n{on_request}\n}} }}"
    )
}

#[test]
fn each_misdeed_in_python_is_named() {
    let cases = [
        ("self.x = undefined", "a.py, line 5: NameError"),
        ("if True print()", "a.py, line 5: SyntaxError"),
        ("self.on_request()", "line 5: RecursionError"),
        ("input()", "line 5: EOFError"),
        ("exit(0)", "line 5: the program called exit"),
        ("print('bye', flush=True); os._exit(3)", "exited with status 3 instead of replying, after printing: bye"),
        ("os.abort()", "was killed"),
        ("self.x = bytearray(600 << 20)", "ran out of memory: it may use 512 MiB"),
        ("self.note('x' * (2 << 20))", "reply is longer than 1 MiB"),
        ("self.x = 'x' * 70000", "the state is larger than 64 KiB"),
        ("self.x = open(os.devnull)", "line 5: in `x`, a TextIOWrapper cannot be kept"),
        ("self.send(2, 'OK', me=self)", "line 5: in `me`, a process cannot be sent"),
        ("self.set_timer('t', 4.5)", "a timer's length is 4.5"),
        ("self.send(9, 'OK')", "sent OK to p9, which does not exist"),
        ("self.send(3, 'OK')", "sent OK to p3, which is not a neighbour"),
        ("self.send(None, 'OK')", "recipient is null"),
        ("self.set_timer('t', -1)", "a timer's length is -1"),
        ("[self.set_timer(str(n), 1) for n in range(2000)]", "more than 1024 kinds"),
        ("self.decide(1)", "`decide` has no meaning"),
    ];
    cases.into_iter().for_each(|(statements, words)| assert_fails("a.py", &python(statements), words));
}

#[cfg(target_os = "linux")]
#[test]
fn computing_and_sleeping_meet_different_limits() {
    assert_fails_within(tight(), "a.py", &python("while True: print('x')"), "computed for more than 1s");
    assert_fails_within(tight(), "a.py", &python("time.sleep(60)"), "slept or waited for 400ms");
    assert_fails_within(tight(), "a.py", &python("os.system('while :; do :; done')"), "computed for more than 1s");
    assert_fails_within(tight(), "a.java", &java("while (n == 0) {}"), "computed for more than 1s");
}

#[test]
fn short_sleeps_add_up() {
    let limits = Limits { slow_replies: Some(Duration::from_millis(100)), ..Limits::default() };
    assert_fails_within(limits, "a.py", &python("time.sleep(0.3)"), "slept for more than 100ms in all");
}

#[test]
fn each_misdeed_in_java_is_named() {
    let hoard = "var all = new java.util.ArrayList<long[]>(); while (true) all.add(new long[1 << 20]);";
    let cases = [
        ("n = 1", "a.java, line 3: ';' expected"),
        ("n = 1 / n;", "a.java, line 3: ArithmeticException"),
        (hoard, "ran out of memory"),
        ("n = (int) System.nanoTime();", "its variable `n` differed"),
    ];
    cases.into_iter().for_each(|(statements, words)| assert_fails("a.java", &java(statements), words));
}

#[test]
fn a_reply_that_breaks_the_protocol_is_quoted() {
    let cases = [
        ("debug 1", "wrote `debug 1` on its standard output"),
        (r#"{"state": 1"#, "is not JSON"),
        ("{}", "has no `state`"),
        (r#"{"state": 1, "sends": []}"#, "did you mean `send`?"),
    ];
    for (line, words) in cases {
        assert_fails("a.py", &format!("import sys\nfor _ in sys.stdin: print('{line}')"), words);
    }
    assert_fails("a.py", "import jeton", "has no subclass of jeton.Node");
    assert_fails("a.py", "", "the file is empty");
    assert_fails("A.java", "\u{feff}\r\n", "the file is empty");
}

#[test]
fn an_impure_handler_is_caught_in_the_same_words_each_time() {
    let cases = [
        "seen.append(1); self.n = len(seen)",
        "import random; self.n = random.randrange(4)",
        "self.n = time.time_ns()",
        // Asked twice in a row, it answers alike. Only asking later tells.
        "self.n = len(set(seen + [self.id])); seen.append(self.id)",
    ];
    for statements in cases {
        assert_fails("a.py", &python(statements), "not pure");
        let folder = TempDir::new().unwrap();
        let failure = || failure_of(&open(&folder, "a.py", &python(statements), Limits::default(), Confinement::Off));
        assert_eq!(failure(), failure());
        assert!(!failure().unwrap().contains("(as p"));
    }
}

#[test]
fn a_global_that_is_set_only_once_is_caught_by_a_fresh_child() {
    assert_fails("a.py", &python("seen.append(self.id); self.first = seen[0]; self.enter()"), "not pure");
}

#[test]
fn a_set_of_texts_and_a_counter_that_is_only_printed_are_pure() {
    let source = python("seen.append(1); print(len(seen)); self.order = list(set('abcdefgh')); self.enter()");
    let runner = open(&TempDir::new().unwrap(), "a.py", &source, Limits::default(), Confinement::Off);
    assert_eq!(failure_of(&runner), None);
}

#[test]
fn a_static_field_is_named_unless_it_is_only_printed() {
    assert_fails("A.java", &java("n = seen; seen = 1;"), "not pure: it depends on the static field `seen`");
    let listed = java("ids.add(id()); n = ids.size();")
        .replace("int seen;", "final java.util.List<Integer> ids = new java.util.ArrayList<>();");
    assert_fails("A.java", &listed, "the static field `ids`");
    let printed = java("System.out.println(++seen); enter();");
    assert_eq!(
        failure_of(&open(&TempDir::new().unwrap(), "A.java", &printed, Limits::default(), Confinement::Off)),
        None
    );
}

#[test]
fn a_misspelt_handler_is_named_and_a_helper_is_not() {
    for stray in ["on_relase", "onRelease"] {
        let source = python(&format!("self.enter()\n def {stray}(self): pass"));
        assert_fails("a.py", &source, &format!("`{stray}` is not a handler; did you mean `on_release`?"));
    }
    let helper = python("self.on_released()\n def on_released(self): self.enter()");
    assert_eq!(failure_of(&open(&TempDir::new().unwrap(), "a.py", &helper, Limits::default(), Confinement::Off)), None);
}

#[test]
fn java_says_how_to_get_a_number_and_where_a_class_goes() {
    assert_fails("A.java", &java("n = 2 * option(\"holder\");"), "to get a number, write optionInt");
    assert_fails("A.java", &java("long id = option(\"holder\");"), "Integer cannot be cast to Long (as");
    assert_fails("A.java", &java("Stamp stamp;"), "put its file beside this one");
}

#[test]
fn a_replay_asks_nothing_and_a_dead_child_is_replaced() {
    let source = python("self.enter() if self.id != 3 else os._exit(1)");
    let runner = open(&TempDir::new().unwrap(), "a.py", &source, Limits::default(), Confinement::Off);
    let failure = failure_of(&runner);
    // Three start-ups and three requests, of which the last kills the child.
    assert_eq!((failure.is_some(), runner.usage().calls), (true, 3 + 3));
    assert_eq!((failure_of(&runner), runner.usage().calls), (failure, 3 + 3));
    let alone = lesson("algorithm = 'lamport'\ntopology.processes = 1", &runner);
    assert_eq!(Run::of(&alone, 0, None).unwrap().engine.counters().grants, 1);
}

#[test]
fn a_timeline_shows_the_failing_event_and_can_be_rewound() {
    let runner = open(&TempDir::new().unwrap(), "a.py", &python("1 / 0"), Limits::default(), Confinement::Off);
    let mut timeline = lesson(THREE, &runner).timeline();
    for _ in 0..2 {
        timeline.seek(0);
        assert!(timeline.engine().failure().is_none());
        timeline.seek(usize::MAX);
        assert!(timeline.halt().is_some() && timeline.records().last().unwrap().explanation().contains("ZeroDivision"));
    }
}

#[cfg(unix)]
#[test]
fn any_executable_runs_as_it_is() {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/barges-in.sh");
    let runner = Runner::open(&script, Limits::default(), Confinement::ToFile).unwrap();
    assert_eq!(Run::of(&lesson(THREE, &runner), 0, None).unwrap().engine.counters().grants, 3);
}

#[test]
fn confinement_holds_exactly_where_it_is_said_to() {
    let (folder, listener) = (TempDir::new().unwrap(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let (other, port) = (folder.path().join("other.txt"), listener.local_addr().unwrap().port());
    fs::write(&other, "another submission").unwrap();
    let is_stopped = |statements: &str, confinement| {
        let failure = failure_of(&open(&folder, "a.py", &python(statements), Limits::default(), confinement));
        failure.inspect(|failure| assert!(failure.contains("PermissionError"), "{failure}")).is_some()
    };
    let (read, write) = (format!("open({other:?}).read()"), format!("open({other:?}, 'a').write('!')"));
    let connect = format!("import socket; socket.create_connection(('127.0.0.1', {port}))");
    let (own_folder, enforcement) = (Confinement::ToFolder(folder.path().to_owned()), Enforcement::here());
    assert!([&read, &write, &connect].iter().all(|deed| !is_stopped(deed, Confinement::Off)));
    assert_eq!(is_stopped(&read, Confinement::ToFile), enforcement.files != Landlock::Absent);
    assert_eq!(is_stopped(&write, own_folder.clone()), enforcement.files != Landlock::Absent);
    assert!(is_stopped(&connect, Confinement::ToFile) || !enforcement.has_filter);
    assert!(!is_stopped(&read, own_folder));
    assert!(!is_stopped("open('scratch', 'w').write('!'); assert 'CARGO' not in os.environ", Confinement::ToFile));
}
