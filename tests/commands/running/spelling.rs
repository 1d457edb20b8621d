//! The forms in which people type and save a lesson, and text that must not reach a terminal.

use crate::support::{jeton, run};

const PLAIN: &str = "algorithm = 'ricart-agrawala'\n[[step]]\nsay = '''Two\nlines.'''\n\
                     do = ['request p1', 'deliver p1->p2 REQUEST', 'request p2']\nexpect = { 'processes.p1.sent' = 2 }\n";

#[test]
fn every_spelling_gives_the_same_run() {
    let expected = run(PLAIN, &[]).exits(0).stdout;
    let variants = [
        format!("\u{feff}{PLAIN}"),
        PLAIN.replace('\n', "\r\n"),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace("ricart-agrawala", "Ricart-Agrawala"),
        PLAIN.replace("p1", "P1"),
        PLAIN.replace("request", "Request").replace("REQUEST", "request"),
        PLAIN.replace("->", " -> "),
        PLAIN.replace("->", "→"),
        PLAIN.replace("request p", "request\u{a0}p"),
    ];
    for variant in variants {
        assert_eq!(run(&variant, &[]).exits(0).stdout, expected, "{variant}");
    }
    jeton(&["run", "Ricart-Agrawala"]).exits(0);
}

#[test]
fn a_line_number_is_right_after_a_bom_and_crlf() {
    run("\u{feff}algorithm = 'lamport'\r\n\r\nsede = 1\r\n", &[]).exits(2).complains(&["lesson.toml:3:1"]);
}

#[test]
fn greek_is_read_in_any_case_and_printed_as_it_is() {
    let lesson = "algorithm = 'lamport'\ntitle = 'Αμοιβαίος αποκλεισμός'\nprocess.p2.name = 'Νίκος'\n\
                  [[step]]\ndo = ['request ΝΊΚΟΣ as α', 'settle']\nexpect = { entries = [2], 'events.α.lamport' = 1 }";
    run(lesson, &["--ascii"]).exits(0).prints(&["Αμοιβαίος αποκλεισμός", "(α)"]);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let places = [
        "title = \"@\"\nsummary = \"@\"",
        "\"@\" = 1",
        "# @\nseed = \"@\"",
        "options.clock = \"@\"",
        "process.p1.name = \"@\"\n[[step]]\ndo = ['crash p9']",
        "[[step]]\nsay = \"@\"\nask = \"@\"\nchoices = [\"@\"]\ncorrect = 1\nexplain = \"@\"",
        "[[step]]\ndo = [\"request p1 resource='@' as '@'\", \"corrupt m1 resource='@'\"]",
        "[[step]]\ndo = [\"@\"]",
        "[[step]]\nexpect = { \"time.@\" = \"@\" }",
    ];
    assert_harmless(&places);
}

#[test]
fn an_escape_in_a_corrupted_value_never_reaches_the_terminal() {
    assert_harmless(&["[[step]]\ndo = ['request p1', '''corrupt m1 resource='\"@\"' ''']"]);
}

/// Each `@` stands for a text with control characters in it.
fn assert_harmless(places: &[&str]) {
    let controls = [r"a\u001b[2J\u0007", r"a\u009b2J\u007f\u202e", "a\u{1b}[2J", "a\u{9b}2J\u{202e}"];
    for (place, control) in itertools::iproduct!(places, controls) {
        for flags in [&[][..], &["--json"]] {
            let ended = run(format!("algorithm = 'ricart-agrawala'\n{}", place.replace('@', control)), flags);
            assert!(matches!(ended.status, Some(0..=2)), "{ended:?}");
            let is_harmless = |c: char| c == '\n' || !(c.is_control() || c == '\u{202e}');
            assert!(ended.stdout.chars().chain(ended.stderr.chars()).all(is_harmless), "{place}: {ended:?}");
        }
    }
}
