//! Finds the program in a submission, and marks it against a lab.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;

use super::Lab;
use super::card::{Card, Mark};
use super::feedback::Shelf;
use super::file::Visibility;
use super::inventory::{file_name, has_extension, stem};
use super::lab::Test;
use super::stage::Stage;
use super::starter::SOLUTION;
use super::trial;
use crate::model::words::{self, Mistake};
use crate::program::{Confinement, Limits, Runner};

pub const EXTENSIONS: [&str; 2] = ["py", "java"];
/// So that a program that loops or sleeps in every test does not hold up the class.
const PATIENCE: Duration = Duration::from_secs(12);
const MOST_SOURCE_BYTES: u64 = 1 << 20;

/// An error stops the marking: it is no fault of the student's.
pub fn mark(lab: &Lab, stage: &Stage, card: &mut Card, shelf: Option<&Shelf>) -> Result<(), Mistake> {
    let opened = match stage.only(&candidates(stage), "program (a .py file, a .java file or an executable)") {
        Ok(file) => open(stage, file)?.map(|runner| (file, runner)),
        Err(sentence) => Err(sentence),
    };
    let (file, runner) = match opened {
        Ok(opened) => opened,
        Err(sentence) => {
            card.marks = lab.tests.iter().map(|test| test.mark(0, sentence.clone())).collect();
            card.remarks.push(sentence);
            return Ok(());
        }
    };
    card.remarks.extend(stage.remark_on_choice(file));
    // Hidden tests go last, so that nothing of them can show in the reason for another's mark.
    let turns = lab.tests.iter().zip(1..).sorted_by_key(|(test, _)| test.visibility != Visibility::Visible);
    let outcomes = turns.map(|(test, number)| (number, test, trial::judge(test, &runner)));
    for (number, test, outcome) in outcomes.sorted_by_key(|&(number, ..)| number) {
        card.marks.push(match outcome {
            Ok(sentence) => test.mark(test.points, sentence),
            Err(failure) => {
                // A hint is about the algorithm, which a program that crashes never got to.
                let hint = test.hint.iter().filter(|_| !failure.is_misbehaviour());
                let mut mark = test.mark(0, [&failure.sentence].into_iter().chain(hint).join(" "));
                if let Some(shelf) = shelf {
                    mark.replay = shelf.keep_replay(number, &mark, || failure.replay(&test.name))?;
                }
                mark
            }
        });
    }
    card.program = shelf.map(|shelf| shelf.keep_program(stage, file)).transpose()?;
    Ok(())
}

impl Test {
    fn mark(&self, score: u32, message: String) -> Mark {
        Mark {
            name: self.name.clone(),
            score,
            max_score: self.points,
            message,
            visibility: self.visibility,
            replay: None,
        }
    }
}

/// The outer error is a missing Python or JDK. The inner one is a sentence on an executable that does not start.
fn open(stage: &Stage, file: &Path) -> Result<Result<Runner, String>, Mistake> {
    let (path, is_source) = (stage.path().join(file), has_extension(&file_name(file), &EXTENSIONS));
    // Zips and learning platforms drop this permission.
    #[cfg(unix)]
    let _ = std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755));
    let limits = Limits { slow_replies: Some(PATIENCE), ..Limits::default() };
    match Runner::open(&path, limits, Confinement::ToFolder(stage.path().to_owned())) {
        Err(mistake) if !is_source => Ok(Err(format!("Nothing was marked: {mistake}."))),
        opened => opened.map(Ok),
    }
}

/// Each rule narrows them only if it leaves one or more.
fn candidates(stage: &Stage) -> Vec<&PathBuf> {
    let is_source = |file: &Path| has_extension(&file_name(file), &EXTENSIONS);
    let is_executable = |file: &Path| {
        let head = head(stage, file, 4);
        [b"#!".as_slice(), b"\x7fELF", b"\xcf\xfa\xed\xfe"].iter().any(|magic| head.starts_with(magic))
            || cfg!(windows) && has_extension(&file_name(file), &["exe"])
    };
    let mut programs = stage.files.iter().filter(|file| is_source(file) || is_executable(file)).collect_vec();
    let modules: HashSet<String> = programs.iter().flat_map(|file| imports(stage, file)).collect();
    let rules: [&dyn Fn(&Path) -> bool; 3] =
        [&|file| words::same(stem(&file_name(file)), SOLUTION), &is_source, &|file| {
            !modules.contains(stem(&file_name(file)))
        }];
    for rule in rules {
        if programs.iter().any(|file| rule(file)) {
            programs.retain(|file| rule(file));
        }
    }
    programs
}

fn head(stage: &Stage, file: &Path, most_bytes: u64) -> Vec<u8> {
    let mut head = Vec::new();
    _ = File::open(stage.path().join(file)).and_then(|file| file.take(most_bytes).read_to_end(&mut head));
    head
}

/// The names in the import lines of a Python file.
fn imports(stage: &Stage, file: &Path) -> Vec<String> {
    let source =
        if has_extension(&file_name(file), &["py"]) { head(stage, file, MOST_SOURCE_BYTES) } else { Vec::new() };
    let source = String::from_utf8_lossy(&source);
    let lines = source.lines().filter(|line| matches!(line.split_whitespace().next(), Some("import" | "from")));
    lines.flat_map(|line| line.split([' ', ',', '.'])).map(String::from).collect()
}
