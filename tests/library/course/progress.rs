//! The file of progress loses nothing.

use std::{fs, thread};

use tempfile::TempDir;

use jeton::course::{Achievement, Moment, Progress, ProgressFile};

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

#[test]
fn a_missed_question_comes_back_at_growing_intervals_until_it_is_known() {
    let (mut progress, mut now) = (Progress::default(), Moment::now());
    progress.note_miss("a", 2, now);
    let mut waits = Vec::new();
    while let [(due, "a", 2)] = progress.to_review()[..] {
        waits.push(due.hours_since(now).div_ceil(24));
        now = due;
        progress.note_recall("a", 2, now);
    }
    assert_eq!(waits, [0, 1, 3, 7]);
    progress.note_miss("a", 2, now);
    assert_eq!(progress.to_review(), [(now, "a", 2)]);
}

#[test]
fn of_two_copies_the_later_answer_counts() {
    let folder = TempDir::new().unwrap();
    let (file, now) = (ProgressFile::in_folder(folder.path().into()), Moment::now());
    let mut first = Progress::default();
    first.note_miss("a", 1, now);
    file.sync(&mut first).unwrap();
    let mut second = saved(&file);
    second.note_recall("a", 1, now.after(std::time::Duration::from_secs(1)));
    file.sync(&mut second).unwrap();
    file.sync(&mut first).unwrap();
    assert!(first == second && first.to_review()[0].0 > now);
}
