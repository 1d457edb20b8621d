//! Questions, challenges, handing in, progress, folders, and a screen with no disk.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::course::challenges::{OVERTAKE, SOLUTION};
use crate::screen::driver::Screen;
use crate::support::lesson;
use jeton::course::{Assignment, Paper, ProgressFile};
use jeton::lesson::library::folder;
use jeton::lesson::library::practice::Kind;
use jeton::lesson::{Overrides, Source};
use jeton::tui::{App, Disk, Glyphs, Opening, Theme};

const TWO: &str = "title = 'Two questions'\nalgorithm = 'ricart-agrawala'
[[step]]\nask = 'Who?'\ndo = ['request p2', 'settle']\nanswer = 'entries.0'\nhint = 'Only one asks.'
[[step]]\nask = 'Fair?'\nchoices = ['Never', 'Quite']\ncorrect = 2";

fn screen(opening: Opening, disk: Option<Disk>) -> Screen {
    Screen::of_app(App::new(opening, disk, Theme::coloured(Glyphs::Unicode)))
}

fn disk(data: &Path) -> Option<Disk> {
    Some(Disk::new(Overrides::default(), Some(ProgressFile::in_folder(data.to_owned()))))
}

fn handed_in(screen: &mut Screen, lesson_text: &str) -> (String, Vec<u32>) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("a.toml");
    screen
        .press("a")
        .write("Ζωή \"Z\"")
        .press("enter ctrl-u")
        .write(path.to_str().unwrap())
        .press("enter")
        .shows("Saved");
    let marks = Assignment::Paper(Paper::of(lesson(lesson_text))).mark(&Source::read(&path).unwrap()).unwrap();
    (marks.student, marks.marks.iter().map(|mark| mark.score).collect())
}

#[test]
fn a_question_waits_for_an_answer_and_the_first_try_is_handed_in() {
    let mut screen = Screen::of_text(TWO);
    screen.press("enter enter space").shows("Your answer:").lacks("Only one").lacks("p2 requests");
    screen.write("quorum").press("enter").shows("the processes are").lacks("Try again").press("backspace*6");
    screen.write("1").press("enter").shows("Hint: Only one asks.").write("P2").press("enter").shows("✓ Right.");
    screen.press("enter up").shows("Your answer: 2  Quite").press("enter").shows("1 of 2 points");
    assert!(!screen.has_quit);
    assert_eq!(handed_in(&mut screen, TWO), ("Ζωή \"Z\"".to_string(), vec![0, 1]));
}

#[test]
fn a_word_of_another_kind_is_asked_again_and_costs_nothing() {
    let text = "algorithm = 'two-phase-commit'\n[[step]]\nask = 'Well?'\ndo = ['start p1', 'settle']
answer = 'processes.p2.decision'";
    let mut screen = Screen::of_text(text);
    screen.press("enter").write("oui").press("enter").shows("(abort, commit or none)").lacks("Try again");
    screen.press("backspace*3").write("commits").press("enter").shows("1 of 1 point");
}

#[test]
fn saving_a_sheet_that_is_not_ones_own_offers_the_right_one() {
    let folder = TempDir::new().unwrap();
    let sheet = Kind::Clocks.sheet("1").unwrap();
    let mut screen = screen(Opening::Lesson(Box::new(sheet)), disk(folder.path()));
    screen.press("esc a").write("Ada").press("enter").shows("not your own sheet").press("enter").shows("Save your");
    screen.press("esc a enter down enter").shows("sheet ada").press("esc a enter").shows("Save your answers");
}

#[test]
fn one_may_look_around_or_skip_and_come_back() {
    let mut screen = Screen::of_text(TWO);
    screen.press("enter").write("p").press("esc r").shows("Rules").press("enter").write("2").shows("Your answer: p2");
    screen
        .press("backspace*2 right enter")
        .shows("Answer: p2.")
        .lacks("Right")
        .press("home enter")
        .shows("Your answer:");
}

#[test]
fn a_challenge_refuses_other_actions_counts_and_says_when_it_is_met() {
    let mut screen = Screen::of_text(OVERTAKE);
    screen.act("deliver m1").shows("has not begun").press("esc enter").shows("Allowed: deliver. Par: 2.");
    screen.lacks("Overtake.").press("i").shows("Hint: Overtake.");
    screen.act("crash p1").shows("does not allow `crash`").press("esc f enter").lacks("crash").press("esc");
    screen.press("f up enter").shows("deliver m2").lacks("drop").press("enter").shows("1 action so far");
    screen.press("enter").shows("Goal not met").press("backspace").shows("0 actions so far");
    screen.act(SOLUTION[0]).act(SOLUTION[1]).act("deliver p1->p2 REQUEST").press("enter").shows("over the par of 2");
    screen.press("backspace").act(SOLUTION[0]).act(SOLUTION[1]).press("enter").shows("✓ Goal met in 2 actions.");
    assert_eq!(handed_in(screen.press("backspace"), OVERTAKE).1, [2]);
}

#[test]
fn the_run_on_screen_is_exported_in_the_format_that_the_name_ends_with() {
    let (folder, mut screen) = (TempDir::new().unwrap(), Screen::of_text(TWO));
    screen.press("end");
    for (name, sign) in [("a.svg", "<svg"), ("a.mmd", "sequenceDiagram"), ("a.log", "(?<host>")] {
        let path = folder.path().join(name);
        screen.press("x ctrl-u").write(path.to_str().unwrap()).press("enter").shows("Saved");
        assert!(fs::read_to_string(path).unwrap().contains(sign));
    }
    screen.press("x").write("z").press("enter").shows("names no format");
}

#[test]
fn a_folder_opens_as_a_catalogue_that_remembers_and_outlives_a_broken_file() {
    let (lessons, data) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let path = |name| lessons.path().join(name);
    fs::create_dir(path("02-été-two")).unwrap();
    for (name, text) in [("2-a.toml", TWO), ("10-b.toml", "algorithm = 'lamprot'"), ("02-été-two/c.toml", OVERTAKE)] {
        fs::write(path(name), text).unwrap();
    }
    let open = || screen(Opening::Folder(folder::read(lessons.path()).unwrap()), disk(data.path()));
    let mut first = open();
    first
        .shows("→› Two questions")
        .shows("✗  10-b.toml")
        .shows("Été two")
        .press("enter enter")
        .write("p1")
        .press("enter")
        .write("p2")
        .press("enter enter")
        .write("2")
        .press("enter n");
    first.shows("did you mean `lamport`?").press("esc");
    fs::write(path("10-b.toml"), "title = 'Mended'\nalgorithm = 'lamport'").unwrap();
    first.press("enter c").shows("› Mended");
    open().shows("○  Two questions").shows("1 of 2 done").shows("→› Lamport");
    assert!(folder::read(data.path().join("none").as_path()).is_err());
}

#[test]
fn trouble_with_the_progress_file_is_told_once() {
    let blocker = tempfile::NamedTempFile::new().unwrap();
    let mut screen = screen(Opening::Lesson(Box::new(lesson(TWO))), disk(&blocker.path().join("jeton")));
    screen.shows("progress is not saved").press("esc enter").write("p2").press("enter enter").write("2").press("enter");
    screen.shows("2 of 2 points").lacks("not saved");
}

#[test]
fn with_no_disk_the_keys_for_files_do_not_exist() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("two.toml");
    fs::write(&path, TWO).unwrap();
    let opened = jeton::lesson::library::catalogue::find(&path, None).unwrap();
    let mut screen = screen(Opening::Lesson(Box::new(opened)), None);
    let before = screen.press("end").lacks("save").text();
    fs::write(&path, "broken").unwrap();
    screen.app.reload();
    for key in ["s", "o", "a", "x"] {
        assert_eq!(screen.press(key).text(), before);
    }
    assert_eq!(screen.app.files(), [None, None]);
    screen.press("?").lacks("save").lacks("export").press("esc c").lacks("a file").press("o").lacks("Open a");
}

#[test]
fn the_catalogue_is_searched_and_shows_measured_costs() {
    let mut screen = Screen::catalogue();
    screen.press("/").write("qqq").shows("Nothing has").press("enter down esc").shows("First steps");
    screen
        .press("/")
        .write("COSTS of elect")
        .lacks("First steps")
        .press("enter")
        .shows("Measured costs")
        .shows("bully");
    assert!(!screen.has_quit);
}
