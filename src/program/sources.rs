//! A program's files, as a lesson names them or carries them.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use crate::model::words::Mistake;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sources {
    /// One of the files.
    pub main: String,
    /// By relative path, with `/` between its parts.
    pub files: BTreeMap<String, Vec<u8>>,
}

/// Whether a program that comes with a lesson may run where it cannot be confined. Where it can, it always is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trust {
    #[default]
    OnlyConfined,
    Given,
}

impl Sources {
    pub const MOST_FILES: usize = 128;

    /// `None` unless every file is UTF-8.
    pub fn texts(&self) -> Option<Vec<(&str, &str)>> {
        self.files.iter().map(|(path, bytes)| Some((path.as_str(), str::from_utf8(bytes).ok()?))).collect()
    }

    /// Looks only at how the path is written.
    pub fn check_path(path: &str) -> Result<(), Mistake> {
        let is_plain =
            Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        match Path::new(path).file_name() {
            _ if !is_plain => Err(Sources::outside()),
            None => Err(Mistake::new("this names no file", "name one, such as \"mine.py\"")),
            Some(_) => Ok(()),
        }
    }

    pub fn outside() -> Mistake {
        Mistake::new(
            "a program's path cannot leave the lesson's folder",
            "put the file beside the lesson, or give --program",
        )
    }
}
