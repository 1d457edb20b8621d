//! The marks that a folder of feedback remembers, so that a marking can be resumed, or done again for one student.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::grade::assessment::{Assessment, Digest, Secrecy};

/// No student's folder has an underscore in its name.
const FOLDER: &str = "_marks";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Record {
    format: u32,
    /// Of the tests that it was marked by.
    pub task: Digest,
    pub secrecy: Secrecy,
    /// Its paths start from the folder of feedback.
    pub assessment: Assessment,
}

impl Record {
    pub fn new(feedback: &Path, task: Digest, secrecy: Secrecy, assessment: &Assessment) -> Record {
        let mut assessment = assessment.clone();
        if secrecy == Secrecy::Kept {
            assessment.conceal();
        }
        assessment.move_paths(|path| path.strip_prefix(feedback).unwrap_or(path).to_owned());
        Record { format: FORMAT, task, secrecy, assessment }
    }

    pub fn path(feedback: &Path, slug: &str) -> PathBuf {
        feedback.join(FOLDER).join(format!("{slug}.json"))
    }

    /// One that cannot be read is as good as none: the work is marked again.
    pub fn read(feedback: &Path, slug: &str) -> Option<Record> {
        let mut record: Record = serde_json::from_slice(&fs::read(Record::path(feedback, slug)).ok()?).ok()?;
        record.assessment.move_paths(|path| feedback.join(path));
        (record.format == FORMAT && record.assessment.slug == slug).then_some(record)
    }

    pub fn all(feedback: &Path) -> Vec<Record> {
        let files = feedback.join(FOLDER).read_dir().into_iter().flatten().flatten();
        files.filter_map(|file| Record::read(feedback, file.path().file_stem()?.to_str()?)).collect()
    }
}
