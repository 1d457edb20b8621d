//! Marks, for other tools to read.

use std::io::{self, Write};

use itertools::Itertools;
use quick_junit::{NonSuccessKind, Property, Report, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value, json};

use super::similar::Similar;
use super::text;
use crate::grade::assessment::{Assessment, Mark};
use crate::grade::lab::{Lab, Visibility};
use crate::model::words::cell;

pub fn json(assessments: &[Assessment], similar: Option<&[Similar]>, out: &mut impl Write) -> io::Result<()> {
    let test = |mark: &Mark| {
        let replay = mark.replay.as_ref().map(|replay| replay.to_string_lossy());
        present(json!({
            "name": mark.name, "score": mark.score, "max_score": mark.max_score, "message": mark.message(),
            "replay": replay, "hidden": mark.is_hidden().then_some(true),
        }))
    };
    let submission = |assessment: &Assessment| {
        present(json!({
            "name": assessment.name, "id": assessment.id, "score": number(assessment.score()), "max_score": assessment.max_score(),
            "remarks": assessment.all_remarks(), "program": assessment.program.as_ref().map(|program| program.to_string_lossy()),
            "tests": assessment.marks.iter().map(test).collect_vec(),
        }))
    };
    let pair = |pair: &Similar| json!({ "names": pair.names, "similarity": pair.similarity });
    let (submissions, similar) =
        (assessments.iter().map(submission).collect_vec(), similar.map(|pairs| pairs.iter().map(pair).collect_vec()));
    writeln!(out, "{:#}", present(json!({ "submissions": submissions, "similar": similar })))
}

/// A whole score has no decimal point.
fn number(score: f64) -> Value {
    if score.fract() == 0.0 { (score as u64).into() } else { score.into() }
}

/// Without the fields that do not apply.
fn present(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}

pub fn csv(assessments: &[Assessment], out: &mut impl Write) -> io::Result<()> {
    // Sheets drawn for different students may differ in their questions.
    let tests = assessments
        .iter()
        .flat_map(|assessment| &assessment.marks)
        .map(|mark| mark.name.as_str())
        .unique()
        .collect_vec();
    let mut table = csv::Writer::from_writer(out);
    let heads = ["name", "id", "score", "max_score", "percent"].into_iter().chain(tests.iter().copied());
    table.write_record(heads.chain(["remarks"]).map(cell))?;
    for assessment in assessments {
        let who = [cell(assessment.student().bare_name()), cell(assessment.id.as_deref().unwrap_or_default())];
        let totals = [
            assessment.score().to_string(),
            assessment.max_score().to_string(),
            format!("{:.1}", assessment.percent()),
        ];
        let score =
            |test: &&str| assessment.marks.iter().find(|mark| mark.name == *test).map(|mark| mark.score.to_string());
        let scores = tests.iter().map(|test| score(test).unwrap_or_default());
        table.write_record(
            who.into_iter().chain(totals).chain(scores).chain([cell(&assessment.all_remarks().join(" "))]),
        )?;
    }
    table.flush()
}

pub fn junit(assessments: &[Assessment], out: &mut impl Write) -> io::Result<()> {
    let mut report = Report::new("jeton");
    for assessment in assessments {
        let mut suite = TestSuite::new(assessment.name.as_str());
        let totals = [("score", assessment.score()), ("max_score", assessment.max_score().into())];
        suite.add_properties(totals.map(|(name, points)| Property::new(name, points.to_string())));
        suite.add_test_cases(assessment.marks.iter().map(|mark| test_case(assessment, mark)));
        if !assessment.all_remarks().is_empty() {
            suite.set_system_out(assessment.all_remarks().join("\n"));
        }
        report.add_test_suite(suite);
    }
    // The library always counts `skipped` on the root, which is the first element. Jenkins's schema forbids it there.
    out.write_all(report.to_string().map_err(io::Error::other)?.replacen(r#" skipped="0""#, "", 1).as_bytes())
}

fn test_case(assessment: &Assessment, mark: &Mark) -> TestCase {
    let mut status = TestCaseStatus::success();
    if !mark.is_full() {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(mark.message()).set_description(explanation(assessment, mark));
    }
    let mut case = TestCase::new(mark.name.as_str(), status);
    case.set_classname(assessment.name.as_str());
    case
}

fn explanation(assessment: &Assessment, mark: &Mark) -> String {
    [mark.message().to_string()].into_iter().chain(text::command(assessment, mark)).join("\n")
}

/// Gradescope does the hiding itself, so that staff see everything.
pub fn gradescope(assessment: &Assessment, out: &mut impl Write) -> io::Result<()> {
    let test = |mark: &Mark| {
        json!({
            "name": mark.name, "score": mark.score, "max_score": mark.max_score,
            "status": if mark.is_full() { "passed" } else { "failed" },
            "output": mark.message(), "output_format": "text", "visibility": mark.visibility,
        })
    };
    let visible = assessment.marks.iter().filter(|mark| !mark.is_hidden());
    let subtotal = subtotal(visible.clone().map(|mark| mark.score).sum(), visible.map(|mark| mark.max_score).sum());
    let output = [subtotal].into_iter().chain(assessment.all_remarks()).join("\n");
    writeln!(out, "{:#}", results(assessment.score(), &output, assessment.marks.iter().map(test).collect()))
}

/// For when the marking fails. Why it did may tell of hidden tests, so only staff see that, in the autograder's log.
pub fn gradescope_unmarked(lab: &Lab) -> String {
    let visible = lab.tests.iter().filter(|test| test.visibility == Visibility::Visible);
    let output = subtotal(0, visible.map(|test| test.points).sum())
        + "\nNothing was marked: the autograder did not finish. Check that you handed in only your own work. \
           If you did, tell your teacher, who can see the cause.";
    format!("{:#}\n", results(0.0, &output, Vec::new()))
}

/// Gradescope shows students no total while any test is hidden.
fn subtotal(score: u32, max_score: u32) -> String {
    format!("Visible tests: {score}/{max_score}.")
}

fn results(score: f64, output: &str, tests: Vec<Value>) -> Value {
    json!({
        "score": number(score),
        "output": output,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    })
}
