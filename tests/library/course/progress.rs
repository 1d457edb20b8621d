//! The file of progress loses nothing.

use std::{fs, thread};

use tempfile::TempDir;

use jeton::course::{Achievement, Progress, ProgressFile};

fn with(lesson: &str, points: usize) -> Progress {
    let mut progress = Progress::default();
    progress.note(lesson, Achievement { points, out_of: 3 });
    progress
}

fn saved(file: &ProgressFile) -> Progress {
    let mut progress = Progress::default();
    file.sync(&mut progress).unwrap();
    progress
}

#[test]
fn copies_that_save_at_once_keep_the_best_of_each() {
    let folder = TempDir::new().unwrap();
    let file = || ProgressFile::in_folder(folder.path().join("new"));
    assert_eq!(saved(&file()), Progress::default());
    assert!(!folder.path().join("new").exists());
    thread::scope(|scope| {
        for copy in 0..8 {
            scope.spawn(move || file().sync(&mut with(&format!("é.{copy}"), 1)).unwrap());
            scope.spawn(move || file().sync(&mut with("shared", copy % 4)).unwrap());
        }
    });
    let progress = saved(&file());
    assert!((0..8).all(|copy| progress.of(&format!("é.{copy}")).is_some()));
    assert_eq!(progress.of("shared").unwrap().points, 3);
}

#[test]
fn a_damaged_file_is_set_aside_and_a_newer_one_is_left_alone() {
    let folder = TempDir::new().unwrap();
    let (file, path) = (ProgressFile::in_folder(folder.path().into()), folder.path().join("progress.toml"));
    for (number, damage) in (1..).zip([&b"format = 1\nfinished = 3"[..], b"\xff\0", b"[fini"]) {
        fs::write(&path, damage).unwrap();
        assert!(file.sync(&mut with("a", 1)).unwrap_err().cause.contains("damaged"));
        assert_eq!(fs::read(folder.path().join(format!("progress-damaged-{number}.toml"))).unwrap(), damage);
        assert_eq!(saved(&file), with("a", 1));
    }
    fs::write(&path, "format = 2").unwrap();
    assert!(file.sync(&mut with("a", 1)).unwrap_err().cause.contains("newer"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "format = 2");
}

#[test]
fn a_folder_that_cannot_be_written_is_reported_and_the_progress_stays_in_memory() {
    let blocker = tempfile::NamedTempFile::new().unwrap();
    let mut progress = with("a", 1);
    let error = ProgressFile::in_folder(blocker.path().join("jeton")).sync(&mut progress).unwrap_err();
    assert!(error.remedy.contains("JETON_DATA"));
    assert_eq!(progress, with("a", 1));
}

#[test]
fn the_progress_of_release_1_still_counts() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("progress.toml"), include_str!("../../released/written/progress.toml")).unwrap();
    let progress = saved(&ProgressFile::in_folder(folder.path().into()));
    assert_eq!(progress.of("ricart-agrawala-race"), Some(Achievement { points: 0, out_of: 2 }));
}
