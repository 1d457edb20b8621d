//! A mistake gives exit status 2, with its line, its cause and a remedy.

use crate::support::{Folder, jeton, run};

/// The mistake is on the last line of `rest`, which follows a line that names the algorithm.
#[track_caller]
fn assert_refused(rest: &str, cause: &str, remedy: &str) {
    let lesson = format!("algorithm = 'ricart-agrawala'\n{rest}");
    let place = format!("lesson.toml:{}:", lesson.lines().count());
    let ended = run(lesson, &["--json"]).exits(2).complains(&[&place, cause, remedy]);
    assert_eq!(ended.stdout, "");
}

#[test]
fn what_comes_with_text_copied_from_a_page_is_named() {
    assert_refused("seed =\u{a0}2", "no-break space", "type its spaces again");
    assert_refused("```", "Markdown", "remove the lines");
    assert_refused("format = '1'", "whole number", "with no quotes");
}

#[test]
fn an_unknown_name_gets_a_suggestion() {
    assert_refused("titel = 'Mine'", "unknown key `titel`", "did you mean `title`?");
    assert_refused("[network]\ndealy = 2", "unknown key `dealy`", "did you mean `delay`?");
    assert_refused("[options]\ntiebreak = 'none'", "option `tiebreak`", "did you mean `tie-break`?");
    assert_refused("[options]\nclock = 'sequense'", "`sequense`", "did you mean `sequence`?");
    assert_refused("breaks = ['progres']", "property `progres`", "did you mean `progress`?");
    assert_refused("[[step]]\ndo = ['requets p1']", "unknown action `requets`", "did you mean `request`?");
    assert_refused("[[step]]\ndo = ['request p9']", "unknown process `p9`", "p1, p2 and p3");
    assert_refused("process.p1.name = 'Alice'\n[[step]]\ndo = ['crash Alise']", "`Alise`", "did you mean `Alice`?");
    assert_refused("[process.p4]", "unknown process `p4`", "p1, p2 and p3");
    assert_refused("[[step]]\nexpect = { 'mesages.sent' = 1 }", "`mesages`", "did you mean `messages`?");
    run("\nalgorithm = 'lamprot'", &[]).exits(2).complains(&["lesson.toml:2:", "did you mean `lamport`?"]);
    jeton(&["run", "raymon"]).exits(2).complains(&["`raymon`", "did you mean `raymond`?"]);
    jeton(&["new", "lesson", "chandi", "mine.toml"]).exits(2).complains(&["did you mean `chandy`?"]);
}

#[test]
fn a_setting_that_cannot_be_is_explained() {
    assert_refused("[topology]\nprocesses = [1, 2, 1]", "p1 is listed twice", "its own id");
    assert_refused("[topology]\nshape = 'tree'\nedges = [[1, 2], [2, 3],\n[3, 1]]", "no cycle", "remove this edge");
    assert_refused("[topology]\nprocesses = 4\nshape = 'ring'", "needs a link between p1 and p3", "complete");
    assert_refused("[network]\ndelay = [5, 1]", "wrong way round", "write [1, 5]");
    assert_refused("[network]\nloss = 10", "a probability", "from 0 to 1");
    assert_refused("[workload]\ninitiators = [1]", "is not for this mutual-exclusion", "remove it");
    assert_refused("format = 2", "reads format 1", "newer jeton");
    assert_refused("title = “Mine”", "error", "straight quotes");
    assert_refused("[[step]]\ndo = 'request p1'", "expected a list", "write a list");
    run("", &[]).exits(2).complains(&["names no algorithm", "algorithm = "]);
}

#[test]
fn an_option_that_cannot_work_is_explained() {
    let cases = [
        ("le-lann", "literal = true", "a rule of the monitor", "`monitor = true`"),
        ("maekawa", "quorums = { p1 = [1], p2 = [2] }", "do not intersect", "add a member"),
        ("central", "coordinator = 9", "unknown process `9`", "p1, p2 and p3"),
        ("central", "deny = 'yes'", "expected true or false", "no quotes"),
        ("bully", "timeout = 0", "found 0", "from 1 to"),
    ];
    for (algorithm, option, cause, remedy) in cases {
        let lesson = format!("algorithm = '{algorithm}'\n[options]\n{option}");
        run(lesson, &[]).exits(2).complains(&["lesson.toml:3:", cause, remedy]);
    }
}

#[test]
fn an_action_that_is_impossible_at_that_moment_is_explained() {
    let cases = [
        ("'request p1',\n'request p1'", "p1 is already wanting", "one request at a time"),
        ("'request p1',\n'release p1'", "p1 is not inside", "let it enter first"),
        ("'crash p1',\n'request p1'", "p1 is down", "`recover p1` first"),
        ("'request p1',\n'drop p2->p1'", "no message `p2->p1` is in flight", "m1 (p1->p2 REQUEST 1)"),
        ("'request p1', 'tell p1->p2',\n'deliver m3'", "m3 cannot overtake m1", "order = \"any\""),
        ("'wait 5',\n'at 3 event p1'", "t=3 is past", "`at 5` or later"),
        ("'event p1',\n'request p1 stamp=1'", "clocks never go back", "stamp=2"),
        ("'timeout p1'", "no timer running", "set one first"),
        ("'elect p1'", "means nothing to ricart-agrawala", "request"),
        ("'cut p1 p2'", "expected `->`", "cut P->Q"),
    ];
    for (actions, cause, remedy) in cases {
        assert_refused(&format!("[[step]]\ndo = [{actions}]"), cause, remedy);
    }
}

#[test]
fn a_limit_is_named() {
    assert_refused("[topology]\nprocesses = 257", "256", "use fewer");
    jeton(&["run", "lamport", "--processes", "257"]).exits(2).complains(&["256"]);
    run(vec![b'\n'; (16 << 20) + 1], &[]).exits(2).complains(&["lesson.toml", "16 MiB", "shorten"]);
}

#[test]
fn a_file_that_would_fill_the_memory_is_refused_unread() {
    for (piece, count) in [("[[step]]\n", 1_200_000), ("{", 1_500_000), ("a.", 1_500_000)] {
        run(piece.repeat(count), &[]).exits(2).complains(&["lesson.toml", "896 MiB", "shorten"]);
    }
    assert_refused(&format!("[[step]]\nexpect.events.{}.lamport = 1", "e".repeat(200)), "200 bytes", "shorter");
}

#[test]
fn labs_and_answer_files_have_limits_of_their_own() {
    let folder = Folder::with("ada.toml", "#".repeat((1 << 20) + 1));
    folder.jeton(&["grade", "practice:clocks:1", "ada.toml"]).exits(0).prints(&["0/5", "1 MiB"]);
    let lab = |title: usize, cases| {
        format!("lesson.title = '{}'\n[[test]]\nname = 'a'\ncase = [{}]", "x".repeat(title), "{},".repeat(cases))
    };
    for (lab, limit) in [(lab(2 << 20, 1), "2 MiB"), (lab(1, 2_001), "2000 cases"), (lab(1 << 20, 8), "8 MiB")] {
        folder.write("lab.toml", lab);
        folder.jeton(&["grade", "lab.toml", "ada.toml"]).exits(2).complains(&["lab.toml", limit]);
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    jeton(&["run", "missing.toml"]).exits(2).complains(&["cannot read missing.toml", "jeton list"]);
    run(b"algorithm = 'lamport'\ntitle = '\xe9t\xe9'", &[]).exits(2).complains(&["line 2", "UTF-8"]);
}

#[test]
fn the_screen_needs_a_terminal() {
    jeton(&["play", "lamport"]).exits(2).complains(&["needs a terminal", "jeton run lamport"]);
    jeton(&[]).exits(2).complains(&["needs a terminal", "jeton list"]);
}
