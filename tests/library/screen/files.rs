//! Saving a run, opening it again, and following a file as it is edited.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::driver::Screen;

fn scratch() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("é.toml");
    (folder, path)
}

fn answer<'a>(screen: &'a mut Screen, key: &str, path: &Path) -> &'a mut Screen {
    screen.press(key).press("ctrl-u").write(path.to_str().unwrap()).press("enter")
}

fn rewrite<'a>(screen: &'a mut Screen, path: &Path, text: &str) -> &'a mut Screen {
    fs::write(path, text).unwrap();
    screen.app.reload();
    screen.draw()
}

#[test]
fn a_saved_branch_opens_to_the_same_run() {
    let (_folder, path) = scratch();
    let mut screen = Screen::play("ricart-agrawala-race");
    screen.press("enter enter right").act("crash p2").press("end");
    answer(&mut screen, "s", &path).shows("Saved");
    let mut reopened = Screen::catalogue();
    answer(&mut reopened, "o", &path).press("end");
    screen.resize(120, 50);
    reopened.resize(120, 50);
    for pane in ["Processes", "Log"] {
        assert_eq!(reopened.pane(pane).replace('›', ""), screen.pane(pane).replace('›', ""));
    }
}

#[test]
fn saving_asks_before_it_replaces_a_file() {
    let (_folder, path) = scratch();
    fs::write(&path, "my notes").unwrap();
    let mut screen = Screen::play("lamport");
    answer(&mut screen, "s", &path).shows("already exists").press("enter");
    assert_eq!(fs::read_to_string(&path).unwrap(), "my notes");
    answer(&mut screen, "s", &path).click("replace it");
    Screen::play(&path).shows("Lamport");
}

#[test]
fn a_path_that_cannot_be_used_is_explained() {
    let (folder, path) = scratch();
    let mut screen = Screen::play("lamport");
    answer(&mut screen, "s", &folder.path().join("no/such.toml")).shows("cannot write").press("esc");
    answer(&mut screen, "o", &path).shows("cannot read").press("esc").shows("Lamport");
}

#[test]
fn a_reload_keeps_the_place_and_survives_a_mistake() {
    let (_folder, path) = scratch();
    let draft = |say, action| {
        format!("algorithm = 'clocks'\n[[step]]\nsay = 'One'\n[[step]]\nsay = '{say}'\ndo = ['{action}']")
    };
    fs::write(&path, draft("Two", "event p1")).unwrap();
    let mut screen = Screen::play(&path);
    screen.press("enter enter");
    rewrite(&mut screen, &path, &draft("Three", "evnet p1")).shows("6 | do =").shows("did you mean `event`?");
    screen.press("esc").shows("Two").shows("✗ mistake in the file");
    rewrite(&mut screen, &path, &draft("Three", "event p2")).shows("Three").shows("p2 local event").lacks("mistake");
}

#[test]
fn carets_stay_under_a_mistake_far_along_its_line() {
    let (_folder, path) = scratch();
    fs::write(&path, "algorithm = 'clocks'").unwrap();
    let mut screen = Screen::play(&path);
    rewrite(&mut screen, &path, &format!("algorithm = 'clocks'\n[[step]]\ndo = [{}'oops']", "'event p1', ".repeat(8)));
    let (column, row) = screen.find("'oops'");
    assert_eq!(screen.find("^^^^^^"), (column, row + 1));
}
