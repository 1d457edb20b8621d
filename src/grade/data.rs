//! Marks, for other tools to read.

use std::io::{self, Write};

use itertools::Itertools;
use quick_junit::{NonSuccessKind, Property, Report, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value, json};

use super::card::{Card, Mark};
use super::file::Visibility;
use super::{Lab, text};
use crate::model::words::cell;

pub fn json(cards: &[Card], out: &mut impl Write) -> io::Result<()> {
    let test = |mark: &Mark| {
        let replay = mark.replay.as_ref().map(|replay| replay.to_string_lossy());
        present(json!({
            "name": mark.name, "score": mark.score, "max_score": mark.max_score, "message": mark.message,
            "replay": replay, "hidden": mark.is_hidden().then_some(true),
        }))
    };
    let submission = |card: &Card| {
        present(json!({
            "name": card.name, "id": card.id, "score": card.score(), "max_score": card.max_score(),
            "remarks": card.remarks, "program": card.program.as_ref().map(|program| program.to_string_lossy()),
            "tests": card.marks.iter().map(test).collect_vec(),
        }))
    };
    writeln!(out, "{:#}", json!({ "submissions": cards.iter().map(submission).collect_vec() }))
}

/// Without the fields that do not apply.
fn present(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}

pub fn csv(cards: &[Card], out: &mut impl Write) -> io::Result<()> {
    // Sheets drawn for different students may differ in their questions.
    let tests = cards.iter().flat_map(|card| &card.marks).map(|mark| mark.name.as_str()).unique().collect_vec();
    let mut table = csv::Writer::from_writer(out);
    let heads = ["name", "id", "score", "max_score", "percent"].into_iter().chain(tests.iter().copied());
    table.write_record(heads.chain(["remarks"]).map(cell))?;
    for card in cards {
        let who = [cell(card.bare_name()), cell(card.id.as_deref().unwrap_or_default())];
        let totals = [card.score().to_string(), card.max_score().to_string(), format!("{:.1}", card.percent())];
        let score = |test: &&str| card.marks.iter().find(|mark| mark.name == *test).map(|mark| mark.score.to_string());
        let scores = tests.iter().map(|test| score(test).unwrap_or_default());
        table.write_record(who.into_iter().chain(totals).chain(scores).chain([cell(&card.remarks.join(" "))]))?;
    }
    table.flush()
}

pub fn junit(cards: &[Card], out: &mut impl Write) -> io::Result<()> {
    let mut report = Report::new("jeton");
    for card in cards {
        let mut suite = TestSuite::new(card.name.as_str());
        let totals = [("score", card.score()), ("max_score", card.max_score())];
        suite.add_properties(totals.map(|(name, points)| Property::new(name, points.to_string())));
        suite.add_test_cases(card.marks.iter().map(|mark| test_case(card, mark)));
        if !card.remarks.is_empty() {
            suite.set_system_out(card.remarks.join("\n"));
        }
        report.add_test_suite(suite);
    }
    // The library always counts `skipped` on the root, which is the first element. Jenkins's schema forbids it there.
    out.write_all(report.to_string().map_err(io::Error::other)?.replacen(r#" skipped="0""#, "", 1).as_bytes())
}

fn test_case(card: &Card, mark: &Mark) -> TestCase {
    let mut status = TestCaseStatus::success();
    if !mark.is_full() {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(mark.message.as_str()).set_description(explanation(card, mark));
    }
    let mut case = TestCase::new(mark.name.as_str(), status);
    case.set_classname(card.name.as_str());
    case
}

fn explanation(card: &Card, mark: &Mark) -> String {
    [mark.message.clone()].into_iter().chain(text::command(card, mark)).join("\n")
}

/// Gradescope does the hiding itself, so that staff see everything.
pub fn gradescope(card: &Card, out: &mut impl Write) -> io::Result<()> {
    let test = |mark: &Mark| {
        json!({
            "name": mark.name, "score": mark.score, "max_score": mark.max_score,
            "status": if mark.is_full() { "passed" } else { "failed" },
            "output": mark.message, "output_format": "text", "visibility": mark.visibility,
        })
    };
    let visible = card.marks.iter().filter(|mark| !mark.is_hidden());
    let subtotal = subtotal(visible.clone().map(|mark| mark.score).sum(), visible.map(|mark| mark.max_score).sum());
    let output = [&subtotal].into_iter().chain(&card.remarks).join("\n");
    writeln!(out, "{:#}", results(card.score(), &output, card.marks.iter().map(test).collect()))
}

/// For when the marking fails. Why it did may tell of hidden tests, so only staff see that, in the autograder's log.
pub fn gradescope_unmarked(lab: &Lab) -> String {
    let visible = lab.tests.iter().filter(|test| test.visibility == Visibility::Visible);
    let output = subtotal(0, visible.map(|test| test.points).sum())
        + "\nNothing was marked: the autograder did not finish. Check that you handed in only your own work. \
           If you did, tell your teacher, who can see the cause.";
    format!("{:#}\n", results(0, &output, Vec::new()))
}

/// Gradescope shows students no total while any test is hidden.
fn subtotal(score: u32, max_score: u32) -> String {
    format!("Visible tests: {score}/{max_score}.")
}

fn results(score: u32, output: &str, tests: Vec<Value>) -> Value {
    json!({
        "score": score,
        "output": output,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    })
}
