//! Likely copies among the programs in a folder of feedback.

use std::fs;

use itertools::Itertools;
use walkdir::WalkDir;

use super::feedback::Feedback;
use crate::grade::class::similarity;
use crate::grade::intake::item::{file_name, has_extension};
use crate::grade::lab::starter::Language;
use crate::grade::{Assessment, Lab};

pub struct Similar<'a> {
    pub names: [&'a str; 2],
    pub similarity: f64,
}

/// It also lays the sources out for other tools: a folder for each student, and one for the starter.
pub fn find<'a>(lab: &Lab, class: &'a [Assessment], feedback: &Feedback) -> Vec<Similar<'a>> {
    let starters = [Language::Python, Language::Java].map(|language| {
        let text = language.program(lab);
        feedback.keep_source(&["starter", language.file()], &text);
        text
    });
    let extensions = lab.extensions();
    let program = |one: &Assessment| {
        let files = WalkDir::new(feedback.program_folder(&one.slug)).sort_by_file_name().into_iter().flatten();
        let sources = files.filter(|file| has_extension(&file_name(file.path()), &extensions)).filter_map(|file| {
            let text = String::from_utf8_lossy(&fs::read(file.path()).ok()?).into_owned();
            feedback.keep_source(&["submissions", &one.slug, &file_name(file.path())], &text);
            Some(text)
        });
        sources.collect_vec().join("\n")
    };
    let pairs = similarity::pairs(&class.iter().map(program).collect_vec(), &starters);
    let named = |pair: similarity::Pair| Similar {
        names: pair.programs.map(|place| class[place].name.as_str()),
        similarity: (pair.similarity * 100.0).round() / 100.0,
    };
    pairs.into_iter().map(named).collect()
}

pub const MOST_ON_SCREEN: usize = 20;

pub fn text(pairs: &[Similar], most: usize) -> String {
    if pairs.is_empty() {
        return "No two programs are unusually alike.\n".to_string();
    }
    let line = |Similar { names: [a, b], similarity }: &Similar| format!("  {similarity:.2}  {a} and {b}\n");
    let rest =
        (pairs.len() > most).then(|| format!("  and {} more: see summary.txt under --out\n", pairs.len() - most));
    let lines: String = pairs.iter().take(most).map(line).chain(rest).collect();
    format!("Unusually alike. Read them before you judge; no mark was changed:\n{lines}")
}
