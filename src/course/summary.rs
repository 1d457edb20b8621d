//! The revision sheet. All of it is drawn from the algorithms and the lessons.

use itertools::Itertools;
use maud::html;

use crate::algorithms;
use crate::export::html::page;
use crate::lesson::library::catalogue;
use crate::lesson::{Diagnostic, Lesson};
use crate::model::words::{self, Mistake};
use crate::model::{Property, Spec};

pub struct Summary {
    title: String,
    chapters: Vec<Chapter>,
}

struct Chapter {
    title: String,
    /// Their sandboxes, which have the default options.
    algorithms: Vec<Lesson>,
    /// The title and the closing rule of each lesson.
    points: Vec<(String, String)>,
}

pub fn chapters() -> Vec<&'static str> {
    catalogue::lessons().iter().map(|(chapter, _)| chapter.as_str()).dedup().collect()
}

impl Summary {
    /// Each algorithm stands once, where it is first used.
    pub fn of_course() -> Result<Summary, Diagnostic> {
        let mut chapters: Vec<Chapter> = chapters().into_iter().map(Chapter::new).try_collect()?;
        let mut seen = Vec::new();
        for chapter in &mut chapters {
            chapter.algorithms.retain(|sandbox| !seen.contains(&sandbox.setup.spec.id));
            seen.extend(chapter.algorithms.iter().map(|sandbox| sandbox.setup.spec.id));
        }
        let others = algorithms::all().map(|entry| entry.spec).filter(|spec| !seen.contains(&spec.id));
        chapters.push(Chapter { title: "Other algorithms".into(), algorithms: sandboxes(others)?, points: Vec::new() });
        Ok(Summary { title: "Distributed algorithms: a summary".into(), chapters })
    }

    /// By its number, or by words of its title.
    pub fn of_chapter(name: &str) -> Result<Summary, Diagnostic> {
        let all = (1..).zip(chapters()).collect_vec();
        let has_words =
            |title: &str| String::from_iter(words::folded(title)).contains(&String::from_iter(words::folded(name)));
        let exact = all.iter().find(|(number, title)| name.trim().parse() == Ok(*number) || words::same(title, name));
        let Some((_, title)) = exact.or_else(|| all.iter().filter(|(_, title)| has_words(title)).exactly_one().ok())
        else {
            let known = all.iter().map(|(number, title)| format!("{number} {title}")).join(", ");
            let cause = format!("`{}` does not name one chapter", words::shorten(name, 60));
            return Err(Mistake::new(cause, format!("give a number or a title: {known}")).into());
        };
        Ok(Summary { title: format!("{title}: a summary"), chapters: vec![Chapter::new(title)?] })
    }

    pub fn lines(&self, width: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for chapter in &self.chapters {
            lines.extend([chapter.title.to_uppercase(), String::new()]);
            for sandbox in &chapter.algorithms {
                lines.push(sandbox.setup.spec.name.to_string());
                let rules = rules(sandbox)
                    .enumerate()
                    .map(|(place, rule)| (if place == 0 { "Rules" } else { "" }, format!("- {rule}")));
                for (label, text) in facts(sandbox).into_iter().chain(rules) {
                    lines.extend(words::wrap(&text, &format!("  {label:10}"), &" ".repeat(14), width));
                }
                lines.push(String::new());
            }
            for (title, point) in &chapter.points {
                lines.extend(
                    [title.clone()].into_iter().chain(words::wrap(point, "  ", "  ", width)).chain([String::new()]),
                );
            }
        }
        lines.pop();
        lines
    }

    pub fn html(&self) -> String {
        page(
            &self.title,
            "summary",
            html! {
                h1 { (self.title) }
                @for chapter in &self.chapters {
                    @if self.chapters.len() > 1 { h2 { (chapter.title) } }
                    @for sandbox in &chapter.algorithms {
                        section {
                            h3 { (sandbox.setup.spec.name) }
                            dl { @for (label, text) in facts(sandbox) { dt { (label) } dd { (text) } } }
                            ul { @for rule in rules(sandbox) { li { (rule) } } }
                        }
                    }
                    @for (title, point) in &chapter.points { p { b { (title) } br; (point) } }
                }
            },
        )
    }
}

impl Chapter {
    fn new(title: &str) -> Result<Chapter, Diagnostic> {
        let lessons = catalogue::lessons().iter().filter(|(chapter, _)| chapter == title).map(|(_, lesson)| lesson);
        let point = |lesson: &Lesson| {
            let rule = lesson.steps.last()?.say.as_ref()?.strip_prefix("Remember: ")?;
            // What there is to try on screen is of no use on paper.
            Some((lesson.title.clone(), as_sentence(rule.split(" Try it").next()?)))
        };
        let algorithms = sandboxes(lessons.clone().map(|lesson| lesson.setup.spec).unique_by(|spec| spec.id))?;
        Ok(Chapter { title: title.to_string(), algorithms, points: lessons.filter_map(point).collect() })
    }
}

fn sandboxes(specs: impl Iterator<Item = &'static Spec>) -> Result<Vec<Lesson>, Diagnostic> {
    specs.map(|spec| catalogue::sandbox(spec, None)).collect()
}

fn facts(sandbox: &Lesson) -> Vec<(&'static str, String)> {
    let (spec, promises) = (sandbox.setup.spec, sandbox.judged.iter().copied().map(Property::in_words).join(", "));
    let facts = [
        ("Idea", spec.summary),
        ("Assumes", spec.assumes),
        ("Promises", &promises),
        ("Costs", sandbox.setup.profile.cost),
        ("Source", spec.source),
    ];
    facts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| (label, text.to_string())).collect()
}

fn rules(sandbox: &Lesson) -> impl Iterator<Item = String> {
    sandbox.setup.profile.rules.iter().map(|rule| format!("{}: {}", rule.when, rule.then))
}

/// A formula such as f+1 keeps its letter.
fn as_sentence(text: &str) -> String {
    let is_word = text
        .split(' ')
        .next()
        .is_some_and(|first| first == "a" || first.chars().take(2).filter(|c| c.is_alphabetic()).count() == 2);
    if is_word { words::capitalised(text) } else { text.to_string() }
}
