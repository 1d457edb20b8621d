//! What a lost mark says, and what its replay shows.

use serde_json::Value;

use crate::support::{Folder, run};

const CENTRAL: &str = include_str!("../../labs/central/reference.py");
const ECHOES: &str = include_str!("../../mutants/known/central_echoes.py");

/// The first test of a lab on the coordinator that has these lines, with the program in `wrong.py`.
fn marked(test: &str, program: &str) -> (Folder, Value) {
    let folder = Folder::with("lab.toml", format!("lesson.algorithm = 'central'\n[[test]]\nname = 'T'\n{test}"));
    folder.write("wrong.py", program);
    folder.write("right.py", CENTRAL);
    let test = folder.marks(&["lab.toml", "wrong.py", "--out", "out"])[0]["tests"][0].take();
    (folder, test)
}

fn message(test: &Value) -> &str {
    test["message"].as_str().unwrap()
}

fn slip(right: &str, wrong: &str) -> String {
    assert!(CENTRAL.contains(right));
    CENTRAL.replace(right, wrong)
}

#[test]
fn every_kind_of_failure_shows_in_its_replay_and_a_mended_program_passes() {
    let one = "lesson.step = [{ do = ['request p1', 'settle'] }]";
    let (silent, careless) = (slip("self.enter()", "pass"), slip("self.busy = True", "pass"));
    let no_release = slip(r#"self.send(self.options["coordinator"], "RELEASE")"#, "pass");
    let failures = [
        (one.to_string(), slip("self.enter()", "1 / 0"), "ZeroDivisionError"),
        (one.to_string(), ECHOES.to_string(), "never comes to an end"),
        (format!("max-events = 50\n{one}"), ECHOES.to_string(), "limit of 50 events"),
        (one.to_string(), silent.clone(), "`progress` is violated"),
        (String::new(), careless.clone(), "`mutual exclusion` is violated"),
        (format!("messages = 3\n{one}"), no_release, "costs 2 messages"),
        (format!("messages = [1, 3]\n{one}"), slip("self.enter()", "self.enter(); self.send(3, 'HI')"), "costs 4"),
        (
            format!("contacts.p3 = [1]\n{one}"),
            slip("self.busy = True", "self.busy = True; self.send(2, 'HI')").replace("else:", "elif self.id == 3:"),
            "p3 sends to p1 and p2",
        ),
        (
            "lesson.properties = []\nlesson.workload.hold = 'manual'\n\
             lesson.step = [{ do = ['request p1', 'settle', 'release p1'] }]"
                .to_string(),
            silent,
            "`release p1` is impossible",
        ),
        (
            "lesson.step = [{ do = ['settle'], expect.processes.p3.state.busy = false }]".to_string(),
            slip("self.busy", "self.taken"),
            "p3 has no variable `busy`",
        ),
        (format!("search = true\n{one}"), careless.clone(), "`mutual exclusion` is violated"),
        (format!("random = 50\n{one}"), careless, "`mutual exclusion` is violated"),
    ];
    for (lines, program, words) in failures {
        let (folder, test) = marked(&lines, &program);
        assert!(test["score"] == 0 && message(&test).contains(words), "{words}: {test:#}");
        let replay = test["replay"].as_str().unwrap();
        let shown = folder.jeton(&["run", replay, "--program", "wrong.py"]).exits(1).prints(&[words]);
        assert!(shown.stdout.lines().count() < 70 && !shown.stdout.contains("not follow"), "{shown:?}");
        folder.jeton(&["run", replay, "--program", "wrong.py", "--json"]).exits(1).complains(&[words]);
        let mended = folder.jeton(&["run", replay, "--program", "right.py"]).exits(0).prints(&["this run passes"]);
        assert!(!mended.stdout.contains("violated"), "{mended:?}");
    }
}

#[test]
fn the_replay_of_a_cost_names_the_cost() {
    let folder = Folder::with("slow.py", include_str!("../../mutants/known/flooding_extra_round.py"));
    let test = folder.marks(&["flooding", "slow.py", "--test", "Message cost", "--out", "out"])[0]["tests"][0].take();
    // With f = 0, each of four processes sends to three others in two rounds where one is enough.
    let shown = folder.jeton(&["run", test["replay"].as_str().unwrap(), "--program", "slow.py"]);
    shown.exits(1).prints(&["costs 24 messages, where this algorithm sends 12"]);
}

#[test]
fn a_run_that_is_cut_short_is_not_at_rest() {
    let (folder, test) = marked("lesson.step = [{ do = ['request p1'] }]", ECHOES);
    let shown = folder.jeton(&["run", test["replay"].as_str().unwrap(), "--program", "wrong.py"]).exits(1);
    assert!(!shown.stdout.contains("At rest"), "{shown:?}");
    let lesson = "algorithm = 'central'\nnetwork.delay = 5\nstep = [{ do = ['request p1', 'settle 13'] }]";
    run(lesson, &[]).exits(0).prints(&["Still going at t=13", "1 in flight"]);
}

#[test]
fn an_impure_program_is_replayed_where_that_came_to_light() {
    let tests = "lesson.topology.processes = 5\n[[test]]\nname = 'Smaller'\nlesson.topology.processes = 2";
    let impure = slip("self.enter()", "self.enter(); seen.append(0); self.n = len(seen) * (self.id == 4)");
    let (folder, _) = marked(tests, &format!("{impure}\nseen = []"));
    for test in folder.marks(&["lab.toml", "wrong.py", "--out", "out"])[0]["tests"].as_array().unwrap() {
        folder.jeton(&["run", test["replay"].as_str().unwrap(), "--program", "wrong.py"]).exits(1).complains(&["pure"]);
    }
}

#[test]
fn feedback_tells_the_scenario_as_far_as_the_step_that_failed() {
    let steps = "lesson.options.coordinator = 1\nlesson.step = [
        { do = ['request p2', 'delay p2->p1 9', 'at 2 request p3', 'settle'], expect.entries = [2, 3] },
        { do = ['crash p2'] }]";
    let (_, test) = marked(steps, CENTRAL);
    let scenario = "The scenario has 3 processes (p1, p2 and p3; `coordinator` is 1): p2 asks to enter; \
        the message from p2 to p1 takes 9 ticks; at t=2 p3 asks to enter; the run is left to settle.";
    assert!(message(&test).ends_with(scenario), "{test:#}");
    let (_, test) = marked("search = true\nlesson.step = [{ do = ['event p1'] }]", &slip("self.busy = True", "pass"));
    assert!(
        message(&test).contains("schedule of 6 actions: ") && message(&test).contains("REPLY from p3 to p2 arrives")
    );
}

#[test]
fn a_hint_is_given_only_for_a_cause_that_it_fits() {
    let (silent, careless) = (slip("self.enter()", "pass"), slip("self.busy = True", "pass"));
    let cases = [
        ("messages = 5", CENTRAL, true),
        ("messages = 6", &careless, false),
        ("", &careless, true),
        ("", ECHOES, true),
        ("lesson.properties = []", ECHOES, false),
        ("", &slip("self.enter()", "1 / 0"), false),
        ("hint-for = ['progress']", &silent, true),
        ("hint-for = ['progress']", &careless, false),
        ("messages = 5\ncase = [{ hint = 'Another.' }]", CENTRAL, false),
    ];
    for (lines, program, is_given) in cases {
        let (_, test) = marked(&format!("hint = 'Think.'\n{lines}"), program);
        assert!(test["score"] == 0 && message(&test).ends_with("Think.") == is_given, "{lines}: {test:#}");
    }
    let folder = Folder::with(
        "lab.toml",
        "[[test]]\nname = 'T'\nlesson.algorithm = 'central'\nhint = ''\nhint-for = ['mesages']",
    );
    folder.jeton(&["new", "lab", "lab.toml", "mine"]).exits(2).complains(&["lab.toml:5", "did you mean `messages`?"]);
}

#[test]
fn a_property_that_breaks_in_the_first_test_brings_no_hint_about_a_later_one() {
    let (folder, _) = marked("[[test]]\nname = 'Later'\nhint = 'Think.'", &slip("self.enter()", "pass"));
    assert!(!message(&folder.marks(&["lab.toml", "wrong.py"])[0]["tests"][1]).contains("Think."));
}

#[test]
fn a_program_that_sends_for_ever_is_stopped_soon_and_briefly() {
    let folder = Folder::with("endless.py", include_str!("../../mutants/known/endless_sender.py"));
    let run = |flags: &[&str]| folder.jeton(&[&["run", "ricart-agrawala", "--program", "endless.py"], flags].concat());
    let ended = run(&[]).exits(3).complains(&["does not come to rest", "--max-events"]);
    assert!(ended.stdout.lines().take(5).any(|line| line.contains("does not come to rest")), "{ended:?}");
    assert!(ended.stdout.lines().count() < 60, "{ended:?}");
    let report: Value = serde_json::from_str(&run(&["--json"]).exits(3).stdout).unwrap();
    assert_eq!(report["properties"]["progress"], "pending");
    assert!(run(&["--max-events", "300"]).exits(3).stdout.lines().count() > 300);
}

#[test]
fn a_long_run_of_a_right_program_is_not_taken_for_an_endless_one() {
    let folder = Folder::with("right.py", CENTRAL);
    // Two clients, and five events for each entry.
    folder.write("long.toml", "algorithm = 'central'\nworkload.requests = 1100");
    folder.jeton(&["run", "long.toml", "--program", "right.py", "--quiet"]).exits(0).prints(&["11000 events"]);
}

#[test]
fn the_copy_of_a_program_keeps_the_folders_of_its_packages() {
    let folder = Folder::with("lab.toml", "lesson.algorithm = 'central'\n[[test]]\nname = 'T'");
    let node = "package lab; import lab.util.Rule; public class Solution extends jeton.Node {
        protected void onRequest() { if (Rule.ALWAYS) enter(); } }";
    folder.write("Lee/src/lab/Solution.java", node);
    folder.write(
        "Lee/src/lab/util/Rule.java",
        "package lab.util; public class Rule { public static final boolean ALWAYS = true; }",
    );
    let test = folder.marks(&["lab.toml", "Lee", "--single", "--out", "out"])[0]["tests"][0].take();
    let replay = ["run", test["replay"].as_str().unwrap(), "--program", "out/Lee/program/lab/Solution.java"];
    folder.jeton(&replay).exits(1).prints(&["mutual exclusion"]);
}

/// One compiler serves them all in turn.
#[test]
fn a_java_program_is_not_disturbed_by_those_compiled_before_it() {
    let folder = Folder::with(
        "lab.toml",
        "lesson.algorithm = 'central'\n[[test]]\nname = 'T'\nlesson.workload.requesters = [1]",
    );
    let node =
        |statement| format!("class Solution extends jeton.Node {{ protected void onRequest() {{ {statement} }} }}");
    let helper = "class Helper { static boolean agrees() { return true; } }";
    folder.write("class/a.java", node("if (Helper.agrees()) enter();") + helper);
    folder.write("class/b.java", node("if (Helper.agrees()) enter();"));
    folder.write("class/c.java", node("enter();"));
    let marks = folder.marks(&["lab.toml", "class", "--jobs", "1"]);
    assert_eq!([0, 1, 2].map(|student| marks[student]["tests"][0]["score"].as_u64().unwrap()), [1, 0, 1]);
    assert!(message(&marks[1]["tests"][0]).contains("b.java, line 1: cannot find symbol"));
}
