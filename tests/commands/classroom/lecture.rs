//! A presenter and viewers: following, forking, and handing over the controls.

use rustix::process::Signal;

use super::rig::{CODE, ESCAPE, RACE, RIGHT, SMALL, eventually, present};
use crate::support::Folder;

const END: &str = "\x1b[F";
const DOWN: &str = "\x1b[B";

#[test]
fn the_presenter_is_told_how_others_join() {
    let folder = Folder::new();
    let (mut presenter, address) = present(&folder, &RACE);
    presenter.press("j").awaits(&format!("ssh -p {} {CODE}@127.0.0.1", address.port));
    presenter.awaits("--listen 0.0.0.0").awaits("ssh -J");
    let text = presenter.awaits("SHA256:").text();
    let fingerprint = text.split([' ', '│']).find(|word| word.starts_with("SHA256:")).unwrap();
    address.call("ssh", &["-v", "-T"], CODE, &[]).complains(&[fingerprint]);
    assert_eq!(presenter.press("q").ends(), 0);
}

#[test]
fn viewers_follow_from_lesson_to_lesson_at_their_own_size_and_get_a_goodbye() {
    let folder = Folder::new();
    let (mut presenter, address) = present(&folder, &RACE);
    let mut early = address.join(CODE, SMALL);
    early.awaits("two requests at once").awaits("Following");
    presenter.awaits("1 viewer ").press("\r\r\r").awaits("step 3 of 7");
    early.awaits("step 3 of 7").lacks("Rule that").resize(160, 50).awaits("Rule that").awaits("step 3 of 7");

    let mut late = address.join(CODE, (60, 20));
    late.awaits("step 3 of 7").press(RIGHT).awaits("You are watching").press(":f\r n").press("?").awaits("Keys");
    presenter.awaits("2 viewers").awaits("step 3 of 7").press("c");
    early.awaits("choosing a lesson");
    presenter.press("/sandboxes bully\r");
    early.awaits("Bully").awaits("sandbox");
    late.press(ESCAPE).awaits("sandbox");

    assert_eq!(presenter.press("q").awaits("end the class for 2 viewers").press("q").ends(), 0);
    early.ends_with("The class is over. Goodbye.");
    late.ends_with("The class is over. Goodbye.");
}

#[test]
fn a_presenter_that_is_killed_or_hung_up_on_still_says_goodbye() {
    for signal in [Signal::TERM, Signal::HUP] {
        let folder = Folder::new();
        let (mut presenter, address) = present(&folder, &RACE);
        let mut viewer = address.join(CODE, SMALL);
        let mut stalled = address.join(CODE, SMALL);
        stalled.awaits("Following").signal(Signal::STOP);
        viewer.awaits("Following");
        presenter.signal(signal);
        viewer.ends_with("The class is over. Goodbye.");
        assert_eq!(presenter.ends(), 128 + signal.as_raw() as u32);
    }
}

#[test]
fn a_viewer_chooses_panes_for_nobody_else() {
    let folder = Folder::new();
    let (mut presenter, address) = present(&folder, &RACE);
    let (mut curious, mut other) = (address.join(CODE, (80, 22)), address.join(CODE, SMALL));
    curious.awaits("Following").press("r").awaits("Rules").awaits("▼ more");
    assert!(eventually(|| !curious.press(DOWN).text().contains("▼ more")), "{}", curious.text());
    presenter.press("\r").awaits("step 1 of 7").lacks("Rules").press("p");
    other.awaits("Properties").lacks("Rules");
    curious.awaits("step 1 of 7").awaits("Rules").press(ESCAPE).awaits("Properties");
}

#[test]
fn a_fork_starts_at_the_present_and_one_key_rejoins() {
    let folder = Folder::new();
    let (mut presenter, address) = present(&folder, &RACE);
    let mut viewer = address.join(CODE, SMALL);
    presenter.press("\r\r");
    viewer.awaits("step 2 of 7").press("y").awaits("Your own copy").awaits("step 2 of 7");
    viewer.press(":crash p1\r").awaits("p1 crashes").press("soxa?").awaits("rejoin the class").lacks("save");
    presenter.press("\r").awaits("step 3 of 7").lacks("crashes");
    viewer.press("\r").awaits("p1 crashes").press("y").awaits("Following").awaits("step 3 of 7").lacks("crashes");
}

#[test]
fn a_viewer_plays_the_traitor_until_the_controls_are_taken_back() {
    let folder = Folder::new();
    let (mut presenter, address) = present(&folder, &["oral-messages"]);
    let mut other = address.join(CODE, SMALL);
    other.awaits("Viewer 1");
    let mut traitor = address.join("tiger+Ζωή", SMALL);
    traitor.awaits("Ζωή (2)").press("g");
    presenter.awaits("1 asking").press("g").awaits("› Ζωή (2)").press("\r");
    other.awaits("Ζωή (2) has the controls");
    traitor.awaits("You have the controls").press(":traitor p1\r\r").awaits("truth");
    other.awaits("truth").awaits("p1 traitor");

    presenter
        .press(":crash p2\r")
        .press("g")
        .awaits("no longer has the controls")
        .awaits("p1 traitor")
        .lacks("crashes");
    traitor.awaits("You no longer have the controls").press(":crash p3\r").awaits("You are watching");
    presenter.press(":crash p4\r").awaits("p4 crashes").lacks("p3 crashes");
    traitor.awaits("p4 crashes");
}

#[test]
fn the_controls_bring_no_files_and_a_small_budget_and_return_when_their_holder_vanishes() {
    let folder = Folder::new();
    folder.write("secret-name.toml", "algorithm = 'le-lann'");
    let (mut presenter, address) = present(&folder, &["secret-name.toml"]);
    let mut viewer = address.join(CODE, SMALL);
    presenter.awaits("1 viewer ").press("g\r");
    viewer.awaits("You have the controls").press("s\rx\ra\ro\rc/?").awaits("Keys").lacks("save").lacks("catalogue");
    viewer.press("\r:step 20000\r").awaits("limit of 10000 events").lacks("secret-name");
    assert_eq!(std::fs::read_dir(folder.path(".")).unwrap().count(), 3, "the lesson, the key and known_hosts");
    viewer.signal(Signal::KILL);
    presenter.awaits("no longer has the controls").awaits("0 viewers").press(":step 20000\r").awaits("t=");
    presenter.loses("Action").lacks("limit of");
}

#[test]
fn viewers_never_see_the_presenters_paths() {
    let folder = Folder::new();
    folder.write("secret-name.toml", "algorithm = 'central'");
    let (mut presenter, address) = present(&folder, &["secret-name.toml"]);
    let mut viewer = address.join(CODE, SMALL);
    // The answer to a key of its own shows that the viewer is up to date.
    let mut is_spared = || _ = viewer.press("f").awaits("You are watching").lacks("secret").press("0").awaits("? help");
    presenter.awaits("1 viewer ").press("o").awaits("secret-name.toml");
    is_spared();
    presenter.press("secret-missing.toml\r").awaits("cannot read");
    is_spared();
    presenter.press("\rs\x15secret-name.toml\r").awaits("already exists");
    is_spared();
    presenter.press("\rs\x15secret-run.toml\r").awaits("Saved secret-run");
    is_spared();
    folder.write("secret-name.toml", "algorithm = 'centre'");
    presenter.awaits("A mistake in the file");
    is_spared();
    folder.write("secret-name.toml", "algorithm = 'central'\ntitle = 'Mended'");
    viewer.awaits("Mended");
}

#[test]
fn a_stalled_viewer_delays_nobody_and_is_dropped_unless_it_wakes() {
    let folder = Folder::new();
    let (mut presenter, address) = present(&folder, &RACE);
    let [mut stalled, mut napping, mut other] = [(250, 80), SMALL, SMALL].map(|size| address.join(CODE, size));
    stalled.awaits("Following").signal(Signal::STOP);
    napping.awaits("Following").signal(Signal::STOP);
    presenter.awaits("3 viewers").press(END);
    other.awaits("step 7 of 7");
    napping.signal(Signal::CONT);
    napping.awaits("step 7 of 7").signal(Signal::KILL);
    presenter.awaits("2 viewers");

    // These frames fill all that ssh will take, and then one waits until its time is up.
    let is_dropped = (0..3000).any(|_| {
        presenter.press("c");
        other.awaits("choosing a lesson");
        presenter.press("\r");
        other.awaits("two requests at once");
        presenter.text().contains("1 viewer ")
    });
    assert!(is_dropped);
    other.press("q").ends_with("You have left the class. Goodbye.");
}
