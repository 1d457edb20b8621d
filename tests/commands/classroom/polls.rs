//! Questions put to the class.

use rustix::process::Signal;

use super::rig::{CODE, ESCAPE, RACE, SMALL, present};
use crate::support::Folder;

#[test]
fn the_histogram_fills_and_the_answer_is_revealed_and_saved() {
    let folder = Folder::new();
    let (mut presenter, address) = present(&folder, &RACE);
    let [mut ada, mut bob, mut sly] = ["tiger+Ada", CODE, "tiger+=1+1"].map(|user| {
        let mut viewer = address.join(user, SMALL);
        viewer.awaits("Following");
        viewer
    });
    presenter.press("\r\r\r\r").awaits("Poll: 0 of 3 answered").lacks("Hint");
    ada.awaits("Your answer").press("p2\r").awaits("You answered: p2").press("\r0\r").awaits("You answered: p0");
    bob.awaits("Your answer").press("p9\r").awaits("unknown process").press("\x7f\x7fP0\r").awaits("You answered: p0");
    sly.awaits("Your answer").press("2\r").awaits("You answered: p2").lacks("█");
    let text = presenter.awaits("Poll: 3 of 3 answered").awaits("█ 2").awaits("█ 1").lacks("✓ p0").text();
    let bar = |label| text.lines().find(|line| line.contains(&format!("{label} █"))).unwrap().matches('█').count();
    assert_eq!(bar("p0").div_ceil(2), bar("p2"));

    // p0's request has the earlier stamp.
    presenter.press("\r").awaits("Answer: p0").awaits("✓ p0");
    ada.awaits("✓ Right").awaits("✓ p0 █");
    sly.awaits("✗ Not so");
    presenter.press("q").awaits("The polls are not saved").press("a\r").awaits("Saved polls-1.csv");
    let poll =
        "1,Ricart-Agrawala: two requests at once,Three OKs are in flight. Only one process will collect two. Which?";
    let votes = ["1,Ada,p0,yes", "2,,p0,yes", "3,'=1+1,p2,no"].map(|vote| format!("{poll},{vote}\n")).concat();
    assert_eq!(folder.read("polls-1.csv"), format!("poll,lesson,question,viewer,name,answer,right\n{votes}"));
    presenter.press("q").awaits("end the class");
}

#[test]
fn a_question_may_have_choices_or_no_right_answer_and_late_votes_do_not_count() {
    let folder = Folder::new();
    let steps =
        "[[step]]\nask = 'Tea?'\nchoices = ['Gladly', 'Never']\n[[step]]\nask = 'Why?'\n[[step]]\nsay = 'Thanks.'";
    folder.write("tea.toml", format!("algorithm = 'central'\n{steps}"));
    let (mut presenter, address) = present(&folder, &["tea.toml"]);
    presenter.press("\r").awaits("Poll: 0 of 0").awaits("2. Never");
    let (mut keen, mut slow) = (address.join(CODE, SMALL), address.join(CODE, SMALL));
    keen.awaits("Your answer").press("coffee\r").awaits("not one of the choices").press("\x1b[A\r");
    keen.awaits("You answered: Never");
    slow.awaits("Your answer").press("1").awaits("answer: 1  Gladly");
    presenter.awaits("Poll: 1 of 2").press("\r").awaits("Poll: 1 answer ").lacks("✓ 2.");
    slow.awaits("The poll has closed").press("q\r").awaits("Too late");

    presenter.press("\r").awaits("Why?");
    keen.awaits("Why?").awaits("Your answer").press("@me\u{9b}2J\u{202e}\r").awaits("You answered: @me2J");
    slow.awaits("Your answer").press(ESCAPE).awaits("A poll is open").press("y").awaits("The class has a poll");
    presenter.awaits("@me2J").press("a\r").awaits("Saved");
    let answers: Vec<String> =
        folder.read("polls-1.csv").lines().map(|line| line.split(",,").last().unwrap().into()).collect();
    assert_eq!(answers[1..], ["Never,", "'@me2J\u{fffd},"]);
}

#[test]
fn unsaved_votes_go_to_a_free_name_however_the_class_ends() {
    const NAME: &str = "Γιώργος Παπαδόπουλος-Κωνσταντινίδης";
    for signal in [None, Some(Signal::TERM), Some(Signal::HUP)] {
        let folder = Folder::new();
        folder.write("polls-1.csv", "last week");
        let (mut presenter, address) = present(&folder, &RACE);
        let mut viewer = address.join(&format!("{CODE}+{NAME}"), SMALL);
        presenter.press("\r\r\r\r");
        viewer.awaits("Your answer").press("p0\r").awaits("You answered").awaits("Κων… (1)");
        match signal {
            Some(signal) => presenter.signal(signal),
            None => _ = presenter.press("\x03").awaits("The polls are not saved").press("\x03").awaits("class is over"),
        }
        presenter.awaits("The polls are saved in").awaits("polls-2.csv").ends();
        assert!(folder.read("polls-2.csv").ends_with(&format!(",1,{NAME},p0,yes\n")));
        assert_eq!(folder.read("polls-1.csv"), "last week");
        assert!(!folder.path("polls-3.csv").exists());
    }
}
