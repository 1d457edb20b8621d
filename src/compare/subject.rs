//! What is measured: a lesson's algorithm or program, with its options and its shape.

use std::sync::Arc;

use itertools::Itertools;
use toml::{Table, Value};

use crate::engine::Setup;
use crate::lesson::{Diagnostic, Lesson, Overrides, Source};
use crate::model::PidSet;

const KEPT: [&str; 5] = ["algorithm", "problem", "timing", "options", "seed"];

pub struct Subject {
    pub name: String,
    /// Its program, if it has one, has been started.
    pub lesson: Lesson,
}

impl Subject {
    /// Each lesson once. It goes by its program's name or its own id or, if another has that too, by its path.
    pub fn told_apart(lessons: Vec<Lesson>) -> Vec<Subject> {
        let lessons = lessons.into_iter().unique_by(|lesson| lesson.source.name.clone()).collect_vec();
        let short = |lesson: &Lesson| match lesson.runner() {
            Some(_) if !lesson.has_stand_in() => lesson.setup.spec.name.to_string(),
            _ => lesson.id(),
        };
        let shared = lessons.iter().map(short).duplicates().collect_vec();
        let name = |lesson: &Lesson| Some(short(lesson)).filter(|name| !shared.contains(name));
        let subject = |lesson: Lesson| Subject { name: name(&lesson).unwrap_or(lesson.source.name.clone()), lesson };
        lessons.into_iter().map(subject).collect()
    }

    pub fn has_program(&self) -> bool {
        self.lesson.runner().is_some()
    }

    fn document(&self) -> Table {
        self.lesson.source.text.parse().unwrap_or_default()
    }

    /// A graph that is drawn edge by edge has one size.
    pub(super) fn only_size(&self) -> Option<usize> {
        self.document().get("topology")?.get("edges").map(|_| self.lesson.setup.roster.len())
    }

    /// With these processes, unless it has only one size, and with no step and no fault.
    pub(super) fn setup(&self, ids: &[u32]) -> Result<Setup, Diagnostic> {
        let mut document = self.document();
        let mut topology = document.get("topology").and_then(Value::as_table).cloned().unwrap_or_default();
        if !topology.contains_key("edges") {
            topology.insert("processes".into(), ids.to_vec().into());
        }
        document.retain(|key, _| KEPT.contains(&key));
        document.insert("topology".into(), topology.into());
        let name = format!("{} with {} processes", self.name, ids.len());
        let mut lesson = Lesson::parse(Source::new(&name, &document.to_string()))?;
        lesson.apply(Overrides { program: self.lesson.runner().cloned(), ..Overrides::default() });
        let mut setup = Arc::unwrap_or_clone(lesson.setup);
        // Where by default nobody does a task, the lesson's own choice does, or else the first process.
        let quotas = setup.workload.quotas.iter_mut().zip(&self.lesson.scope.workload.quotas);
        for (quota, given) in quotas.filter(|(quota, _)| quota.group.is_empty()) {
            let chosen: PidSet = given.group.iter().filter_map(|process| setup.roster.find(process.id())).collect();
            quota.group = if chosen.is_empty() { PidSet::from_iter([setup.roster.first()]) } else { chosen };
        }
        Ok(setup)
    }
}
