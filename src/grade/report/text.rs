//! Marks, for people to read.

use std::cmp::Reverse;
use std::path::Path;

use itertools::Itertools;

use crate::grade::assessment::{Assessment, Mark, Zero};
use crate::model::words;

const WIDTH: usize = 80;

/// One assessment is shown whole. Of a class it shows the lost marks, and then a summary.
pub fn report(assessments: &[Assessment]) -> String {
    match assessments {
        [only] => assessment(only, |_| true),
        _ => assessments
            .iter()
            .map(|one| assessment(one, |mark| !mark.is_full()))
            .chain([summary(assessments)])
            .join("\n"),
    }
}

fn assessment(assessment: &Assessment, is_shown: impl Fn(&Mark) -> bool) -> String {
    let mut lines = vec![format!("{}: {}/{}", assessment.name, assessment.score(), assessment.max_score())];
    lines.extend(assessment.all_remarks().iter().map(|remark| wrapped("  ", remark)));
    let quoted = assessment
        .marks
        .iter()
        .filter(|mark| assessment.remarks.iter().any(|remark| remark == mark.message()))
        .collect_vec();
    let is_remarked = |mark: &&Mark| quoted.iter().any(|other| mark.has_same_reason(other));
    let (remarked, others): (Vec<_>, Vec<_>) =
        assessment.marks.iter().filter(|mark| is_shown(mark)).partition(is_remarked);
    lines.extend(remarked.first().and_then(|mark| command(assessment, mark)).map(|command| format!("  {command}")));
    let mut previous = None;
    for mark in others {
        let sign = if mark.is_full() { '✓' } else { '✗' };
        lines.push(format!("  {sign} {}/{}  {}", mark.score, mark.max_score, mark.name));
        let is_repeat = previous.replace(mark).is_some_and(|previous| mark.has_same_reason(previous))
            && mark.message().len() > WIDTH;
        if let Some(comment) = &mark.comment {
            lines.push(wrapped("         ", if is_repeat { "As above." } else { comment }));
        }
        lines.extend(command(assessment, mark).map(|command| format!("         {command}")));
    }
    lines.join("\n") + "\n"
}

/// What to type to step through a lost mark.
pub fn command(assessment: &Assessment, mark: &Mark) -> Option<String> {
    Some(format!("jeton play {} --program {}", quoted(mark.replay.as_ref()?), quoted(assessment.program.as_ref()?)))
}

/// For a shell.
pub fn quoted(path: &Path) -> String {
    let text = words::clean_line(&path.display().to_string());
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c) || std::path::is_separator(c));
    match is_plain {
        true => text,
        // `cmd` knows no single quotes, and no name on Windows has a double one.
        false if cfg!(windows) => format!("\"{text}\""),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

/// How the class did, which tests it failed most, and which zeros deserve a look.
pub fn summary(assessments: &[Assessment]) -> String {
    let count =
        |is_counted: fn(&Assessment) -> bool| assessments.iter().filter(|assessment| is_counted(assessment)).count();
    let mean = assessments.iter().map(Assessment::percent).sum::<f64>() / assessments.len().max(1) as f64;
    let (full, none) =
        (count(|assessment| assessment.percent() == 100.0), count(|assessment| assessment.score() == 0.0));
    let size = words::count(assessments.len(), "submission");
    let mut lines = vec![format!("{size}: mean {mean:.1}%, {full} with full marks, {none} with none.")];
    let lost = assessments
        .iter()
        .flat_map(|assessment| assessment.marks.iter().enumerate())
        .filter(|(_, mark)| !mark.is_full());
    let failures = lost.map(|(place, mark)| (place, &mark.name)).counts();
    lines.extend((!failures.is_empty()).then(|| "Most failed:".to_string()));
    let ranked = failures.into_iter().sorted_by_key(|&(test, failed)| (Reverse(failed), test));
    lines.extend(ranked.map(|((_, name), failed)| format!("  {failed:4}  {name}")));
    lines.extend(zeros(assessments));
    lines.join("\n") + "\n"
}

fn zeros(assessments: &[Assessment]) -> Vec<String> {
    let (mut packaging, mut never_ran) = (Vec::new(), Vec::new());
    for assessment in assessments {
        let (lines, sentence) = match &assessment.zero {
            Some(Zero::Packaging(sentence)) => (&mut packaging, sentence),
            Some(Zero::NeverRan(sentence)) => (&mut never_ran, sentence),
            None => continue,
        };
        lines.push(format!("  {}: {sentence}", assessment.student().name_and_id()));
    }
    let lists = [("Zeros from packaging:", packaging), ("Zeros from a program that fails in every test:", never_ran)];
    let lists = lists.into_iter().filter(|(_, lines)| !lines.is_empty());
    lists.flat_map(|(heading, lines)| [vec![heading.to_string()], lines].concat()).collect()
}

fn wrapped(indent: &str, text: &str) -> String {
    textwrap::fill(
        text,
        textwrap::Options::new(WIDTH).initial_indent(indent).subsequent_indent(indent).break_words(false),
    )
}
