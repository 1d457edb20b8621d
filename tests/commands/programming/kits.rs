//! Right programs, in whatever style, work with the kits.
//!
//! `tests/programs/right/LAB` has whole solutions: a file each, or a folder for one of several files.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Ended, Folder};

const ALONE: &str = "algorithm = 'lamport'\ntopology.processes = 1";

fn sample(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(name).display().to_string()
}

fn run(folder: &Folder, program: &str, flags: &[&str]) -> Ended {
    folder.write("lesson.toml", ALONE);
    let mut command = folder.command(&[&["run", "lesson.toml", "--program", program], flags].concat());
    Ended::of(command.env_remove("LANG").env_remove("LC_ALL").env_remove("LC_CTYPE"))
}

fn state(name: &str, source: &str) -> Value {
    run(&Folder::with(name, source), name, &["--json"]).json()["processes"]["p1"]["state"].take()
}

fn earn_full_marks(lab: &str) {
    let home = sample(&format!("right/{lab}"));
    let cards = Folder::new().marks(&[lab, &home]);
    assert_eq!(cards.len(), Path::new(&home).read_dir().unwrap().count());
    for card in cards {
        assert_eq!(card["score"], card["max_score"], "{card:#}");
        assert!(!card.to_string().contains("several programs"), "{card:#}");
    }
}

#[test]
fn right_programs_earn_full_marks_in_central_and_bully() {
    earn_full_marks("central");
    earn_full_marks("bully");
}

#[test]
fn right_programs_earn_full_marks_in_lamport() {
    earn_full_marks("lamport");
}

#[test]
fn right_programs_earn_full_marks_in_ricart_agrawala() {
    earn_full_marks("ricart-agrawala");
}

#[test]
fn every_style_of_state_survives() {
    for name in ["styles.py", "Styles.java"] {
        assert_eq!(run(&Folder::new(), &sample(name), &["--json"]).json()["entries"], json!([1]));
    }
}

#[test]
fn shared_objects_and_counters_are_shown_and_tools_are_not() {
    let python = "import jeton, itertools, logging, threading\nclass Mine(jeton.Node):\n def on_request(self):\n  \
        self.mine = [4]; self.queue = [self.mine]; self.count = itertools.count(7); self.lock = threading.Lock()\n  \
        self.log = logging.getLogger(); self.table = {'a': self.enter, 'b': lambda: self}; self.enter()";
    let java = "import java.util.*; class Mine extends jeton.Node {
        int[] mine = {4}; List<int[]> queue = List.of(mine); Object lock = new Object();
        Number count = new java.util.concurrent.atomic.AtomicInteger(7); Object log = java.util.logging.Logger.getGlobal();
        Map<String, Runnable> table = Map.of(\"a\", this::enter); protected void onRequest() { enter(); } }";
    for (name, source) in [("mine.py", python), ("Mine.java", java)] {
        assert_eq!(state(name, source), json!({"count": 7, "mine": [4], "queue": [[4]]}));
    }
}

#[test]
fn a_search_merges_states_that_were_built_in_another_order() {
    let states = |oks: &str, add: &str| {
        let source = std::fs::read_to_string(sample("right/ricart-agrawala/ra_main_guard.py")).unwrap();
        let source = source.replace("self.oks.add(sender)", add).replace("class S", &format!("{oks}\nclass S"));
        let report = Folder::with("a.py", source).jeton(&["check", "ricart-agrawala", "--program", "a.py", "--json"]);
        report.json()["states"].as_u64().unwrap()
    };
    let class = "class Ok:\n def __init__(self, who): self.who, self.me = who, self";
    assert_eq!(states(class, "self.oks.add(Ok(sender))"), states("", "self.oks.add(sender)"));
}

#[test]
fn a_program_without_the_kit_still_runs_its_main_block() {
    let source = "import sys\nif __name__ == '__main__':\n for _ in sys.stdin: print('{\"state\": 5}')";
    let folder = Folder::with("mine.py", source);
    run(&folder, "mine.py", &[]).exits(1).prints(&["progress"]);
    assert!(!run(&folder, "mine.py", &[]).stdout.contains("The program failed"));
}

#[test]
fn java_takes_only_the_files_that_it_needs_whatever_the_locale() {
    let folder = Folder::new();
    let main = "class Mine extends jeton.Node { État état = État.LIBRE; // Draft\n\
                protected void onRequest() { note(\"Draft \" + état); état.check(); } }";
    folder.write("Élève.java", main);
    folder.write("ada_12_34_Etat-1.java", b"enum \xc9tat { LIBRE;\nvoid check() { int n = 1 / ordinal(); } }");
    folder.write("Draft.java", "class Draft { oops }");
    folder.write("Other.java", "class Mine extends jeton.Node {}");
    for flags in [&[][..], &["--confine"]] {
        run(&folder, "Élève.java", flags).exits(1).complains(&["ada_12_34_Etat-1.java, line 2: ArithmeticException"]);
    }
}

#[test]
fn what_cannot_be_kept_is_named_with_its_field_and_line() {
    let python = "import jeton\nclass Mine(jeton.Node):\n def turns(self):\n  return (n for n in [1])\n \
                  def on_request(self):\n  self.all = []\n  self.all.append(self.turns())\n  self.enter()";
    let java = "class Mine extends jeton.Node {\nint n;\nObject all;\n\
                protected void onRequest() { all = others().iterator(); } }";
    let cases = [
        ("mine.py", python, "mine.py, line 7: in `all`, a generator cannot be kept"),
        ("Mine.java", java, "Mine.java, line 3: in `all`, an iterator cannot be kept"),
    ];
    for (name, source, words) in cases {
        run(&Folder::with(name, source), name, &[]).exits(1).complains(&[words]);
    }
}
