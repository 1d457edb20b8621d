//! Finds the answer file in a submission, and marks it against a lesson.

use std::path::Path;

use itertools::Itertools;

use super::card::{Card, Mark, Zero};
use super::file::Visibility;
use super::inventory::{file_name, has_extension};
use super::stage::Stage;
use crate::course::{Assignment, Marks};
use crate::lesson::{Diagnostic, FileKind, Source};
use crate::model::words;

pub const EXTENSIONS: [&str; 2] = ["toml", "txt"];

pub fn mark(assignment: &Assignment, stage: &Stage, card: &mut Card) -> Result<(), Diagnostic> {
    let with = |extensions| stage.files.iter().filter(|file| has_extension(&file_name(file), extensions)).collect_vec();
    let candidates =
        Some(with(&EXTENSIONS[..1])).filter(|files| !files.is_empty()).unwrap_or_else(|| with(&EXTENSIONS));
    let chosen = stage.only(&candidates, "answer file (.toml)");
    card.warnings.extend(chosen.clone().err().filter(|_| candidates.len() > 1));
    let read = chosen.and_then(|file| {
        card.remarks.extend(stage.remark_on_choice(file));
        read(assignment, stage, file)
    });
    let marks = match read {
        Ok(marks) => marks,
        Err(sentence) => {
            card.zero = Some(Zero::Packaging(sentence.clone()));
            let mut blank = assignment.blank()?;
            blank.marks.iter_mut().for_each(|mark| mark.message.clone_from(&sentence));
            Marks { remarks: vec![sentence], ..blank }
        }
    };
    if !marks.student.is_empty() {
        sign(card, words::clean_line(&marks.student));
    }
    marks.astray.iter().for_each(|sentence| card.warn(words::clean_line(sentence)));
    card.remarks.extend(marks.remarks.iter().map(|remark| words::clean_line(remark)));
    card.marks.extend(marks.marks.into_iter().map(|mark| Mark {
        name: mark.name,
        score: mark.score,
        max_score: mark.max_score,
        message: words::clean_line(&mark.message),
        visibility: Visibility::Visible,
        cause: None,
        replay: None,
    }));
    Ok(())
}

/// Only a platform's name, which comes with an id, can be held against the signature.
fn sign(card: &mut Card, signature: String) {
    // Canvas runs the names together, surname first.
    let name = parts(&card.name).concat();
    if card.id.is_none() {
        card.remarks.push(format!("Signed: {signature}."));
    } else if !parts(&signature).iter().all(|part| name.contains(part)) {
        card.warn(format!("Signed with another name: {signature}."));
    }
    card.signature = Some(signature);
}

/// A file that was copied whole still bears its author's name.
pub fn compare_signatures(cards: &mut [Card]) {
    let signed = cards.iter().enumerate().filter_map(|(place, card)| Some((parts(card.signature.as_ref()?), place)));
    for alike in signed.into_group_map().into_values().filter(|alike| alike.len() > 1) {
        for &place in &alike {
            let others = alike.iter().filter(|&&other| other != place).map(|&other| &cards[other].name);
            let sentence = format!("It has the same signature as {}.", words::shorten(&words::list(others), 200));
            cards[place].warn(sentence);
        }
    }
}

fn parts(name: &str) -> Vec<String> {
    let name = name.to_lowercase().replace('ς', "σ");
    name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).map(String::from).collect()
}

fn read(assignment: &Assignment, stage: &Stage, file: &Path) -> Result<Marks, String> {
    let marks = Source::read_as(FileKind::Answers, &stage.path().join(file))
        .map_err(Diagnostic::from)
        .and_then(|source| assignment.mark(&source));
    marks.map_err(|diagnostic| {
        // The stage has another name each time, and marks must not.
        let text = diagnostic.to_string().replace(&stage.path().join("").display().to_string(), "");
        let told = text.lines().filter_map(|line| {
            ["error: ", "--> ", "= help: ", "help: "].iter().find_map(|lead| line.trim().strip_prefix(lead))
        });
        format!("Nothing was marked: {}.", told.collect_vec().join("; "))
    })
}
