//! A program as an algorithm in its own right.

use serde_json::{Value, json};

use crate::support::{Folder, jeton};

const CUSTOM: &str = "program = 'mine.py'\nproblem = 'custom'\n";

/// The statements are on line 4.
fn python(on_start: &str) -> String {
    format!("import jeton\nclass Mine(jeton.Node):\n def on_start(self):\n  {on_start}\n")
}

fn custom(rest: &str, program: &str) -> Folder {
    let folder = Folder::with("lesson.toml", format!("{CUSTOM}workload.initiators = [1]\n{rest}"));
    folder.write("mine.py", program);
    folder
}

fn report(folder: &Folder, lesson: &str) -> Value {
    folder.jeton(&["run", lesson, "--json", "--trust"]).exits(0).json()
}

fn starter(problem: &str, language: &str) -> Folder {
    let folder = Folder::new();
    folder.jeton(&["new", "algorithm", problem, ".", "--language", language]).exits(0);
    folder
}

#[test]
fn every_problem_has_a_starter_that_runs_and_costs_what_it_says() {
    for problem in jeton(&["list", "--json"]).json()["problems"].as_array().unwrap() {
        let folder = starter(problem["id"].as_str().unwrap(), "python");
        let verdicts = report(&folder, "lesson.toml")["properties"].clone();
        if folder.path("algorithm.py").exists() {
            assert!(verdicts.as_object().unwrap().values().all(|verdict| verdict == "holds"), "{problem}: {verdicts}");
            let costs = folder.jeton(&["compare", "lesson.toml", "--processes", "4", "--format", "json", "--trust"]);
            for row in costs.exits(0).json()["rows"].as_array().unwrap() {
                assert_eq!(row["messages"].as_f64().unwrap(), row["predicted"].as_f64().unwrap(), "{problem}: {row}");
            }
        }
    }
}

#[test]
fn a_java_starter_runs_as_the_python_one_does() {
    for problem in ["mutual-exclusion", "register"] {
        let [python, java] = ["python", "java"].map(|language| report(&starter(problem, language), "lesson.toml"));
        assert_eq!(python, java);
    }
}

#[test]
fn options_weights_and_invocations_reach_both_kits() {
    let lesson = r#"problem = "custom"
        options = { Odd_Name = { deep = [1, true] } }
        topology.edges = [[1, 2, 7], [1, 3]]
        step = [{ do = ['invoke p1 put {"a": [1, "b"]}', "invoke p1 poke", "choose p1 2", "start p1"] }]"#;
    let python =
        python("self.output('seen', [self.options['Odd_Name'], self.weights[2], self.weights[3], self.choose('abc')])")
            + " def on_invoke(self, name, value): self.output(name, value)";
    let java = r#"import java.util.*;
        class Mine extends jeton.Node {
            protected void onStart() {
                Object odd = option("Odd_Name");
                output("seen", List.of(odd, weights().get(2), weights().get(3), choose(List.of("a", "b", "c"))));
            }
            protected void onInvoke(String name, Object value) { output(name, value); }
        }"#;
    let expected = json!({ "poke": null, "put": { "a": [1, "b"] }, "seen": [{ "deep": [1, true] }, 7, 1, "c"] });
    for (name, program) in [("mine.py", python.as_str()), ("Mine.java", java)] {
        let folder = Folder::with(name, program);
        folder.write("lesson.toml", format!("program = '{name}'\n{lesson}"));
        let processes = &report(&folder, "lesson.toml")["processes"];
        assert_eq!((&processes["p1"]["outputs"], &processes["p2"]["outputs"]), (&expected, &json!({})));
    }
}

#[test]
fn values_read_as_a_person_writes_them() {
    let folder = custom("", &python("self.send(2, 'NEWS', seen={'a': [True, None]})"));
    folder.jeton(&["run", "lesson.toml", "--trust"]).exits(0).prints(&["NEWS seen={a: [yes,none]}"]);
}

#[test]
fn a_counterexample_carries_its_program_with_what_that_imports() {
    let program = python("from parts.coin import SIDES; self.output('coin', self.choose(SIDES))");
    let folder = custom("property.heads.always = \"!has(p1.outputs.coin) || p1.outputs.coin == 'heads'\"", &program);
    folder.write("parts/coin.py", "SIDES = ['heads', 'tails']");
    folder.write("private.py", "MARKS = 'not for anyone'");
    folder.jeton(&["check", "lesson.toml", "--save", "found.toml", "--trust"]).exits(1);
    assert!(!folder.read("found.toml").contains("not for anyone"));
    let moved = report(&Folder::with("found.toml", folder.read("found.toml")), "found.toml");
    assert_eq!(moved["processes"]["p1"]["outputs"]["coin"], "tails");
    assert_eq!(moved["properties"]["heads"], "violated");
}

#[test]
fn a_lab_sets_a_problem_and_its_replay_opens_by_itself() {
    let folder = Folder::with("lab.toml", format!("[lesson]\n{CUSTOM}workload.initiators = [1]\n"));
    let test = "[[test]]\nname = 'Four'\nlesson.property.four.finally = 'p1.outputs.done == 4'";
    folder.write("lab.toml", folder.read("lab.toml") + test);
    folder.write("right.py", python("self.output('done', 4)"));
    folder.write("wrong.py", python("self.output('done', 5)"));
    let marks = folder.marks(&["lab.toml", "right.py", "wrong.py", "--out", "out"]);
    assert_eq!([&marks[0]["score"], &marks[1]["score"]], [1, 0]);
    let replay = Folder::with("replay.toml", folder.read(marks[1]["tests"][0]["replay"].as_str().unwrap()));
    replay.jeton(&["run", "replay.toml", "--trust"]).exits(1).prints(&["done 5"]);
    folder.jeton(&["new", "lab", "lab.toml", "student"]).exits(0);
    assert!(!folder.read("student/lab.toml").contains("mine.py"));
}

#[test]
fn a_traitor_in_rounds_says_one_of_the_lies() {
    let program = "import jeton\nclass Mine(jeton.Node):\n def on_round(self, n):\n  if n == 1: self.send_each(self.others, 'V', value=0)\n \
                   def on_message(self, sender, message): self.output('got', message.value)";
    let rest = "timing = 'rounds'\noptions.lies = [0, 5]\ntopology.processes = 2\nprocess.p1.traitor = 'flip'";
    assert_eq!(report(&custom(rest, program), "lesson.toml")["processes"]["p2"]["outputs"]["got"], 5);
}

#[test]
fn a_period_lets_a_run_come_to_rest() {
    let program = "import jeton\n@jeton.about('Beat', periods=['beat'])\nclass Mine(jeton.Node):\n \
                   def on_start(self): self.set_timer('beat', 3)\n def on_timeout(self, timer): self.on_start()";
    custom("", program).jeton(&["run", "lesson.toml", "--trust"]).exits(0).prints(&["At rest"]);
}

#[test]
fn each_mistake_is_shown_at_its_line() {
    let cases = [
        ("self.send(9, 'X')", "p9, which does not exist"),
        ("self.set_timer('t', -1)", "a timer's length"),
        ("self.show(queue=[9])", "an item of `queue`"),
        ("self.show(tokn=True)", "`tokn`"),
        ("self.choose([])", "nothing to choose from"),
        ("self.because('ASK')", "takes a jeton.Rule"),
        ("jeton.Rule('a', 'b')", "make each Rule once"),
    ];
    for (statement, words) in cases {
        let ended = custom("", &python(statement)).jeton(&["run", "lesson.toml", "--trust"]);
        ended.exits(1).complains(&["mine.py, line 4: ", words]);
    }
    let folder = custom("", "import jeton\n@jeton.about('A', cost='2(n')\nclass Mine(jeton.Node): pass");
    folder.jeton(&["run", "lesson.toml", "--trust"]).exits(1).complains(&["mine.py, line 2: ", "not a formula"]);
}

#[test]
fn a_lesson_that_cannot_have_its_program_is_refused() {
    let cases = [
        ("problem = 'custom'", "no program"),
        ("program = 'mine.py'", "what its program solves"),
        ("problem = 'custom'\nalgorithm = 'lamport'", "not both"),
        ("algorithm = 'lamport'\ntiming = 'rounds'", "its own timing"),
        ("problem = 'custom'\nprogram = 'none.py'", "cannot read"),
        ("problem = 'custom'\nprogram = '../mine.py'", "cannot leave"),
        ("problem = 'custom'\nprogram = '/mine.py'", "cannot leave"),
        ("problem = 'custom'\nprogram = 'a.py'\nsources = { 'a.py' = '', '../b.py' = '' }", "cannot leave"),
    ];
    for (lesson, words) in cases {
        let folder = Folder::with("course/lesson.toml", lesson);
        folder.write("mine.py", python("pass"));
        folder.jeton(&["run", "course/lesson.toml", "--trust"]).exits(2).complains(&[words]);
    }
}

#[cfg(unix)]
#[test]
fn a_link_cannot_lead_out_of_the_folder() {
    let folder = Folder::with("course/lesson.toml", CUSTOM);
    folder.write("outside.py", python("pass"));
    std::os::unix::fs::symlink("../outside.py", folder.path("course/mine.py")).unwrap();
    folder.jeton(&["run", "course/lesson.toml", "--trust"]).exits(2).complains(&["cannot leave"]);
}

#[test]
fn a_text_that_a_lesson_calls_its_program_is_never_carried_off() {
    let folder = Folder::with("lesson.toml", "problem = 'custom'\nprogram = 'notes.txt'");
    folder.write("notes.txt", "private");
    folder.jeton(&["check", "lesson.toml", "--trust", "--save", "found.toml"]).exits(2);
    assert!(!folder.path("found.toml").exists());
}

#[test]
fn a_lessons_program_is_confined_or_else_does_not_run() {
    use jeton::program::{Runner, Trust};

    let folder = custom("", "");
    folder.write("notes.txt", "private");
    folder.write("mine.py", python(&format!("self.output('read', open({:?}).read())", folder.path("notes.txt"))));
    let ended = folder.jeton(&["run", "lesson.toml"]);
    match Runner::is_allowed(Trust::OnlyConfined) {
        true => ended.exits(1).complains(&["PermissionError"]),
        false => ended.exits(2).complains(&["--trust"]),
    };
}

#[test]
fn a_program_that_knows_nothing_new_is_an_algorithm_too() {
    let folder = Folder::with("mine.py", include_str!("../../labs/ricart-agrawala/reference.py"));
    folder.write("own.toml", "program = 'mine.py'\nproblem = 'mutual-exclusion'");
    // Three entries at 2(n-1).
    assert_eq!(report(&folder, "own.toml")["messages"]["sent"], 12);
    let flags =
        ["compare", "lamport", "--program", "mine.py", "--processes", "3", "--load", "light", "--format", "json"];
    let rows = &folder.jeton(&flags).exits(0).json()["rows"];
    assert_eq!([&rows[0]["messages"], &rows[1]["messages"]].map(|cost| cost.as_f64()), [Some(6.0), Some(4.0)]);
}

#[test]
fn a_test_that_searches_asks_only_that_some_schedule_make_sometimes_true() {
    let lesson = format!("[lesson]\n{CUSTOM}workload.initiators = [1, 2]\ntopology.processes = 2\n");
    let property = "property.second-first.sometimes = 'has(p2.outputs.done) && !has(p1.outputs.done)'";
    let tests = "[[test]]\nname = 'One run'\n[[test]]\nname = 'Every run'\nsearch = true";
    let folder = Folder::with("lab.toml", format!("{lesson}{property}\n{tests}"));
    folder.write("mine.py", python("self.output('done', 4)"));
    let tests = &folder.marks(&["lab.toml", "mine.py"])[0]["tests"];
    assert_eq!([&tests[0]["score"], &tests[1]["score"]], [0, 1]);
}

#[test]
fn a_program_that_never_sets_its_clock_has_not_synchronised() {
    let folder = Folder::with("idle.py", "import jeton\n\nclass Idle(jeton.Node):\n    def on_start(self): pass\n");
    folder.write("a.toml", "problem = 'clock-synchronisation'\nprogram = 'idle.py'\nstep = [{ do = ['start p2'] }]");
    folder.jeton(&["run", "a.toml", "--trust"]).exits(1).prints(&["p2 started, and has not set its clock"]);
}
