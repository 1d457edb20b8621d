//! Answer files, marked by replaying.

use super::*;

/// Two entries cost 2 × 3(n-1) = 6 messages, and the lower id goes first.
const LESSON: &str = r#"
algorithm = "lamport"
topology.processes = 2
network.order = "any"
step = [
  { ask = "Who enters first?", do = ["request p1", "request p2", "settle"], answer = "entries.0" },
  { ask = "How many messages was that?", answer = "messages.sent" },
  { say = "Both ask again. Get both inside.", do = ["request p2 stamp=30", "request p1 stamp=70"] },
]
challenge = { goal = { "properties.mutual-exclusion" = "violated" }, allow = ["deliver"], par = 2 }
"#;

/// Of 1 + 1 + 2 points, ann has 4, bob 1, and the others none.
fn with_answers() -> Folder {
    let folder = Folder::new();
    folder.write("quiz.toml", LESSON);
    let actions = "actions = ['deliver p1->p2 REQUEST', 'deliver p2->p1 REPLY']";
    folder.write("class/ann.toml", format!("student = 'Ann'\n{actions}\n[answers]\n1 = 'p1'\n2 = 6"));
    folder.write("class/bob.txt", "\u{feff}actions = ['crash p1']\r\n1 = P2\r\n2 = “6 messages”\r\n");
    folder.write("class/cat.toml", "score = 4");
    folder.write("class/dan.pdf", "%PDF");
    folder
}

#[test]
fn answers_are_marked_in_every_format() {
    let folder = with_answers();
    let cards = folder.marks(&["quiz.toml", "class", "--out", "out"]);
    assert_eq!(scores(&cards), [("ann.toml", 4), ("bob.txt", 1), ("cat.toml", 0), ("dan.pdf", 0)]);
    let reasons = ["Signed: Ann.", "Action 1 is refused", "`score`", "no answer file"];
    cards.iter().zip(reasons).for_each(|(card, reason)| assert_says(card, reason));
    assert!(folder.read("out/bob-txt/feedback.txt").contains("`P2` is wrong"));

    let printed = |what, format| folder.jeton(&["grade", "quiz.toml", what, "--format", format]).exits(0);
    printed("class", "text").prints(&["bob.txt: 1/4", "4 submissions: mean 31.2%"]);
    assert_eq!(rows(&printed("class", "csv").stdout)[2], ["bob.txt", "", "1", "4", "25.0", "0", "1", "0", ""]);
    let cases = cases(&printed("class", "junit").stdout);
    assert_eq!((cases.len(), cases.iter().filter(|case| case.2).count()), (4 * 3, 3 + 1));
    assert_eq!(printed("class/bob.txt", "gradescope").json()["score"], 1);
}

#[test]
fn a_sheet_of_ones_own_is_drawn_again_from_the_name() {
    let folder = Folder::new();
    let sheet = folder.jeton(&["run", "practice:clocks:Ζωή"]).exits(0).stdout;
    let right = sheet.lines().filter_map(|line| line.trim().strip_prefix("Answer: ")?.split('.').next());
    let answers = String::from_iter(right.zip(1..).map(|(answer, number)| format!("{number} = {answer:?}\n")));
    for (file, student) in [("class/own.toml", "Ζωή"), ("class/taken.toml", "Bob")] {
        folder.write(file, format!("lesson = 'practice:clocks:Ζωή'\nstudent = '{student}'\n{answers}"));
    }
    let cards = folder.marks(&["practice:clocks", "class"]);
    assert_eq!(cards[0]["score"], cards[0]["max_score"], "{:#}", cards[0]);
    assert!(cards[1]["score"].as_u64() < cards[1]["max_score"].as_u64());
    assert_says(&cards[1]["remarks"], "was marked as `practice:clocks:bob`");
}
