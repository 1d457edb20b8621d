//! Finds the answer file in a submission, and marks it against a lesson.

use std::path::Path;

use itertools::Itertools;

use crate::course::{Assignment, Marks};
use crate::grade::assessment::{Assessment, Mark, Zero};
use crate::grade::class::names::parts;
use crate::grade::intake::item::{file_name, has_extension};
use crate::grade::intake::workspace::Workspace;
use crate::grade::lab::Visibility;
use crate::lesson::{Diagnostic, FileKind, Source};
use crate::model::words;

pub const EXTENSIONS: [&str; 2] = ["toml", "txt"];

pub fn mark(assignment: &Assignment, workspace: &Workspace, assessment: &mut Assessment) -> Result<(), Diagnostic> {
    let with =
        |extensions| workspace.files.iter().filter(|file| has_extension(&file_name(file), extensions)).collect_vec();
    let candidates =
        Some(with(&EXTENSIONS[..1])).filter(|files| !files.is_empty()).unwrap_or_else(|| with(&EXTENSIONS));
    let chosen = workspace.only(&candidates, "answer file (.toml)");
    assessment.warnings.extend(chosen.clone().err().filter(|_| candidates.len() > 1));
    let read = chosen.and_then(|file| {
        assessment.remarks.extend(workspace.remark_on_choice(file));
        read(assignment, workspace, file)
    });
    let marks = match read {
        Ok(marks) => marks,
        Err(sentence) => {
            assessment.zero = Some(Zero::Packaging(sentence.clone()));
            let mut blank = assignment.blank()?;
            blank.marks.iter_mut().for_each(|mark| mark.message.clone_from(&sentence));
            Marks { remarks: vec![sentence], ..blank }
        }
    };
    if !marks.student.is_empty() {
        sign(assessment, words::clean_line(&marks.student));
    }
    marks.astray.iter().for_each(|sentence| assessment.warn(words::clean_line(sentence)));
    assessment.remarks.extend(marks.remarks.iter().map(|remark| words::clean_line(remark)));
    assessment.marks.extend(marks.marks.into_iter().map(|mark| {
        Mark::new(mark.name, mark.score, mark.max_score, Some(words::clean_line(&mark.message)), Visibility::Visible)
    }));
    Ok(())
}

/// Only a platform's name, which comes with an id, can be held against the signature.
fn sign(assessment: &mut Assessment, signature: String) {
    // Canvas runs the names together, surname first.
    let name = parts(&assessment.name).concat();
    if assessment.id.is_none() {
        assessment.remarks.push(format!("Signed: {signature}."));
    } else if !parts(&signature).iter().all(|part| name.contains(part)) {
        assessment.warn(format!("Signed with another name: {signature}."));
    }
    assessment.signature = Some(signature);
}

/// A file that was copied whole still bears its author's name.
pub fn compare_signatures(assessments: &mut [Assessment]) {
    let signed = assessments
        .iter()
        .enumerate()
        .filter_map(|(place, assessment)| Some((parts(assessment.signature.as_ref()?), place)));
    for alike in signed.into_group_map().into_values().filter(|alike| alike.len() > 1) {
        for &place in &alike {
            let others = alike.iter().filter(|&&other| other != place).map(|&other| &assessments[other].name);
            let sentence = format!("It has the same signature as {}.", words::shorten(&words::list(others), 200));
            assessments[place].warn(sentence);
        }
    }
}

fn read(assignment: &Assignment, workspace: &Workspace, file: &Path) -> Result<Marks, String> {
    let marks = Source::read_as(FileKind::Answers, &workspace.path().join(file))
        .map_err(Diagnostic::from)
        .and_then(|source| assignment.mark(&source));
    // The workspace has another name each time, and marks must not.
    let folder = workspace.path().join("").display().to_string();
    marks.map_err(|diagnostic| format!("Nothing was marked: {}.", diagnostic.in_one_line().replace(&folder, "")))
}
