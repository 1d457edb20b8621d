//! The zip of feedback that Moodle takes back.

use std::fs::{self, File};
use std::io::{self, Cursor, Write};
use std::path::Path;

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::feedback::Feedback;
use crate::grade::Assessment;
use crate::grade::intake::item::parts;
use crate::lesson::write::save::{self, IfExists};
use crate::model::words::Mistake;

/// The zip's comment, by which a later marking knows that it may replace it.
const STAMP: &str = "Feedback from jeton grade";
const IF_TAKEN: &str = "give --feedback-zip a new name";

pub fn check_target(path: &Path) -> Result<(), Mistake> {
    let earlier = File::open(path).ok().and_then(|file| ZipArchive::new(file).ok());
    match path.exists() && earlier.is_none_or(|zip| zip.comment() != STAMP.as_bytes()) {
        true => Err(save::explain_failure(path, &io::ErrorKind::AlreadyExists.into(), IF_TAKEN)),
        false => Ok(()),
    }
}

pub fn write(path: &Path, class: &[Assessment], feedback: &Feedback) -> Result<(), Mistake> {
    let written = zip(class, feedback).and_then(|bytes| save::write(path, &bytes, IfExists::Replace));
    written.map_err(|error| save::explain_failure(path, &error, IF_TAKEN))
}

fn zip(class: &[Assessment], feedback: &Feedback) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.set_comment(STAMP)?;
    for one in class {
        let (home, name) = (feedback.folder_of(&one.slug), folder_name(one, class));
        for file in
            WalkDir::new(&home).sort_by_file_name().into_iter().flatten().filter(|file| file.file_type().is_file())
        {
            zip.start_file(format!("{name}/{}", parts(file.path(), &home).join("/")), SimpleFileOptions::default())?;
            zip.write_all(&fs::read(file.path())?)?;
        }
    }
    Ok(zip.finish()?.into_inner())
}

/// Moodle splits the name at underscores. Work with no id of its own goes under a name that Moodle passes over.
fn folder_name(one: &Assessment, class: &[Assessment]) -> String {
    let plain = |text: &str| text.replace(['_', '/', '\\'], " ");
    match one.id.as_ref().filter(|_| class.iter().filter(|other| other.id == one.id).count() == 1) {
        Some(id) => format!("{}_{}_assignsubmission_file", plain(one.student().bare_name()), plain(id)),
        None => one.slug.clone(),
    }
}
