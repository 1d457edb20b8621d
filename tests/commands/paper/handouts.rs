//! `jeton new handout`, and the aids that a student prints.

use itertools::Itertools;

use crate::support::{Folder, jeton};

/// Each student's pages.
fn papers(folder: &Folder, lesson: &str, flags: &[&str]) -> Vec<String> {
    _ = std::fs::remove_file(folder.path("out.html"));
    folder.jeton(&[&["new", "handout", lesson, "out.html"], flags].concat()).exits(0);
    folder.read("out.html").split("<article>").skip(1).map(String::from).collect()
}

fn questions(paper: &str) -> Vec<&str> {
    paper.split("<div class=\"question\">").skip(1).map(|rest| rest.split("</div>").next().unwrap()).collect()
}

#[test]
fn each_student_has_other_numbers_and_the_key_has_the_same() {
    let folder = Folder::with("class.csv", "name\nAda\nΖωή\n<b>Bob\n");
    let with = |more: &[&str]| papers(&folder, "practice:trees", &[&["--students", "class.csv"], more].concat());
    let (blank, key, other) = (with(&[]), with(&["--key"]), with(&["--secret", "another"]));
    assert!(blank.iter().map(|paper| questions(paper)).all_unique() && blank[2].contains("&lt;b&gt;Bob"));
    for ((blank, key), other) in blank.iter().zip(&key).zip(&other) {
        assert!(questions(blank) == questions(key) && questions(blank) != questions(other));
        assert_eq!([blank, key].map(|paper| paper.matches("class=\"answer\"").count()), [0, 4]);
    }
    assert!(!other[0].contains("another"), "the secret is not printed");
    let own = jeton(&["run", "practice:trees:Ada", "--json"]).json();
    assert!(!blank[0].contains(own["questions"][0]["ask"].as_str().unwrap().split('.').next().unwrap()));
}

#[test]
fn a_class_list_reads_the_same_however_it_was_saved() {
    let lists = [
        "id,name\n7,Zoé Quill\n8,Bob Reed\n",
        "\u{feff}Group A;;\r\n\r\nID;First Name;SURNAME\r\n7;Zoé;Quill\r\n;;\r\n8; Bob ;Reed\r\n",
        "Student,ID,Section\n    Points Possible,,\n\"Zoé Quill\",7,A\nBob Reed,8,A\n",
    ];
    let made = lists
        .map(|list| papers(&Folder::with("a.csv", list), "practice:rings", &["--students", "a.csv", "--secret", "s"]));
    assert!(made.iter().all_equal() && made[0].len() == 2 && made[0][0].contains("Zoé Quill (7)"));
    for (list, cause) in [
        ("name\nAda\n\nAda\n", "row 4: Ada is listed twice"),
        ("a,b\n1,2\n", "no column of names"),
        ("name\n", "names nobody"),
    ] {
        Folder::with("a.csv", list)
            .jeton(&["new", "handout", "practice:rings", "a.html", "--students", "a.csv"])
            .exits(2)
            .complains(&[cause]);
    }
}

#[test]
fn a_lesson_differs_between_students_only_where_its_run_is_drawn() {
    let drawn =
        "algorithm = 'bellman-ford'\n[[step]]\nask = 'How far?'\ndo = ['settle']\nanswer = 'processes.p5.distance'";
    let folder = Folder::with("drawn.toml", drawn);
    folder.write("class.csv", "Ada\nBob\n");
    let pictures = papers(&folder, "drawn.toml", &["--students", "class.csv", "--secret", "s"]);
    assert!(pictures.iter().map(|paper| paper.split("<svg").nth(1).unwrap().split("</svg>").next()).all_unique());
    folder
        .jeton(&["new", "handout", "bully-eight", "b.html", "--students", "class.csv"])
        .exits(0)
        .complains(&["all the papers are alike"]);
}

#[test]
fn the_summary_and_the_glossary_are_printed() {
    let folder = Folder::new();
    folder.jeton(&["summary", "passing", "a", "token"]).exits(0).prints(&["Suzuki-Kasami", "Assumes", "(1989)"]);
    folder.jeton(&["summary", "-o", "all.html"]).exits(0);
    assert!(folder.read("all.html").contains("<h3>Raft</h3>"));
    folder.jeton(&["summary", "-o", "all.html"]).exits(2).complains(&["already exists"]);
    jeton(&["explain", "two", "phase", "commit"]).exits(0).prints(&["2PC", "Lessons: commit-everyone-agrees"]);
    jeton(&["explain", "zzzz"]).exits(2).complains(&["no `zzzz`"]);
}
