//! What Jeton writes, and what it will not overwrite.

use crate::support::Folder;

#[test]
fn a_saved_run_replays_with_its_seed() {
    let folder = Folder::new();
    folder.write("drawn.toml", "algorithm = 'chandy'\nnetwork.delay = [1, 50]\nworkload.requests = 3");
    let first = folder.jeton(&["run", "drawn.toml", "--json", "--seed", "7", "--save", "seven.toml"]).json();
    assert_eq!(folder.jeton(&["run", "seven.toml", "--json"]).json(), first);
    assert_ne!(folder.jeton(&["run", "drawn.toml", "--json"]).json(), first);
}

#[test]
fn saving_replaces_a_file_only_when_forced() {
    let (folder, save) = (Folder::new(), ["run", "raymond", "--processes", "5", "--save", "mine.toml"]);
    folder.write("mine.toml", "precious");
    folder.jeton(&save).exits(2).complains(&["mine.toml already exists", "--force"]);
    assert_eq!(folder.read("mine.toml"), "precious");
    folder.jeton(&[&save[..], &["--force"]].concat()).exits(0);
    folder.jeton(&["run", "mine.toml"]).exits(0).prints(&["raymond, 5 processes"]);
    assert_eq!(folder.path("").read_dir().unwrap().count(), 1, "no temporary file is left");
}

#[test]
fn new_never_overwrites() {
    let folder = Folder::new();
    folder.write("mine.toml", "precious");
    folder.jeton(&["new", "lesson", "lamport", "mine.toml"]).exits(2).complains(&["already exists", "another name"]);
    assert_eq!(folder.read("mine.toml"), "precious");
}

#[test]
fn a_missing_folder_is_named() {
    Folder::new().jeton(&["new", "lesson", "lamport", "no/mine.toml"]).exits(2).complains(&["no/mine.toml", "folder"]);
}
