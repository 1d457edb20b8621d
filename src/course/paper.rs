//! What a student is asked at one sitting: a lesson's questions, or those of a sheet or an exam.

use std::path::Path;

use super::{Item, Quiz};
use crate::lesson::library::catalogue;
use crate::lesson::library::practice::{self, Kind};
use crate::lesson::{Challenge, Diagnostic, Lesson};

#[derive(Clone)]
pub struct Paper {
    /// What an answer file calls it.
    pub id: String,
    pub title: String,
    /// Never empty. The questions are numbered through them all.
    pub parts: Vec<(Lesson, Quiz)>,
}

impl Paper {
    pub fn of(lesson: Lesson) -> Paper {
        Paper::of_parts(lesson.id(), lesson.title.clone(), vec![lesson])
    }

    pub fn of_kind(kind: Kind, seed: &str) -> Result<Paper, Diagnostic> {
        Ok(Paper::of_parts(kind.id(seed), kind.title(seed), kind.lessons(seed)?))
    }

    /// The sheet with that id, if it is one that no single lesson can hold.
    pub fn of_several(name: &Path) -> Result<Option<Paper>, Diagnostic> {
        let id = name.to_string_lossy();
        let Some((kind, seed)) = practice::parse_id(&id).filter(|_| !name.is_file()).transpose()? else {
            return Ok(None);
        };
        Ok(Some(Paper::of_kind(kind, seed.unwrap_or(practice::FIRST_SEED))?).filter(|paper| paper.parts.len() > 1))
    }

    /// A built-in lesson, as it stands in this release.
    pub fn built_in(id: &str) -> Option<Paper> {
        catalogue::listings().iter().find(|listing| listing.id == id)?.open().ok().map(Paper::of)
    }

    fn of_parts(id: String, title: String, lessons: Vec<Lesson>) -> Paper {
        let mut parts: Vec<_> = lessons
            .into_iter()
            .map(|lesson| (Quiz::of(&lesson), lesson))
            .map(|(quiz, lesson)| (lesson, quiz))
            .collect();
        parts.iter_mut().flat_map(|(_, quiz)| &mut quiz.items).zip(1..).for_each(|(item, number)| item.number = number);
        Paper { id, title, parts }
    }

    pub fn questions(&self) -> impl Iterator<Item = (&Lesson, &Item)> + Clone {
        self.parts.iter().flat_map(|(lesson, quiz)| quiz.items.iter().map(move |item| (lesson, item)))
    }

    pub fn challenge(&self) -> Option<(&Lesson, &Challenge)> {
        self.parts.iter().find_map(|(lesson, _)| Some((lesson, lesson.challenge.as_ref()?)))
    }
}
