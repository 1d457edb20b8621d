//! `jeton new handout`

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use itertools::Itertools;
use rayon::prelude::*;

use crate::cli::lesson_args::TrustArg;
use crate::cli::{Status, complain, study};
use crate::course::handout::{self, Edition};
use crate::course::{Assignment, FOLDER_VARIABLE, Paper, data_folder};
use crate::grade::class::roll;
use crate::lesson::library::practice::{self, Kind};
use crate::lesson::write::save;
use crate::lesson::{Answer, Diagnostic, Lesson, Overrides};
use crate::model::words::{self, Mistake};

const EXAMPLES: &str = "\
Examples:
  jeton new handout bully-eight bully.html
  jeton new handout practice:exam papers.html --students class.csv
  jeton new handout practice:exam key.html --students class.csv --key";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct NewHandout {
    /// A lesson's id, a lesson file, or a kind of practice such as practice:exam
    #[arg(value_hint = ValueHint::FilePath)]
    lesson: PathBuf,
    /// Where to write it; an existing file is never replaced
    #[arg(value_hint = ValueHint::FilePath, value_name = "FILE.html")]
    file: PathBuf,
    /// A class list. Each student gets pages of their own, with other numbers
    #[arg(long, value_name = "FILE.csv", value_hint = ValueHint::FilePath)]
    students: Option<PathBuf>,
    /// Write the same papers with their answers
    #[arg(long)]
    key: bool,
    /// What the numbers are drawn from, besides each student's name [default: one that Jeton makes, and keeps for you]
    #[arg(long, value_name = "TEXT")]
    secret: Option<String>,
    #[command(flatten)]
    trust: TrustArg,
}

impl NewHandout {
    pub(super) fn execute(self) -> Result<Status, Diagnostic> {
        study::require_html(&self.file)?;
        let (assignment, edition) = (
            Assignment::find(&self.lesson, self.trust.get())?,
            if self.key { Edition::Key } else { Edition::Questions },
        );
        let sheet = practice::parse_id(&self.lesson.to_string_lossy())
            .and_then(Result::ok)
            .map(|(kind, seed)| (kind, seed.map(String::from)));
        let students = match &self.students {
            Some(list) => roll::read(list)?.into_iter().map(Some).collect(),
            None => vec![None],
        };
        let (title, is_fixed) = match (&sheet, &assignment) {
            (None, Assignment::Paper(paper)) => (paper.title.clone(), self.students.is_none()),
            (sheet, _) => (
                sheet.iter().map(|(kind, _)| kind.about().0).join(""),
                self.students.is_none() && matches!(sheet, Some((_, Some(_)))),
            ),
        };
        let secret = if is_fixed { None } else { Some(self.secret.clone().map_or_else(kept_secret, Ok)?) };
        let copy = |student: Option<String>| {
            let paper = match &secret {
                Some(secret) => own_paper(
                    &assignment,
                    sheet.as_ref(),
                    &format!("{secret} {}", student.as_deref().unwrap_or_default()),
                )?,
                None => assignment.paper_for("")?,
            };
            Ok((student, handout::questions(&paper, edition)?))
        };
        let copies: Vec<_> =
            students.into_par_iter().map(copy).collect::<Vec<Result<_, Diagnostic>>>().into_iter().try_collect()?;
        if copies.len() > 1 && copies.iter().map(|(_, questions)| &questions.0).all_equal() {
            complain(
                &"warning: nothing in this lesson is drawn, so all the papers are alike. A sheet such as practice:exam differs for each.",
            );
        }
        let advice = format!("Print its {} from a browser.", words::count(copies.len(), "paper"));
        super::create(&self.file, &handout::write(&title, edition, &copies), &advice)
    }
}

fn own_paper(assignment: &Assignment, sheet: Option<&(Kind, Option<String>)>, seed: &str) -> Result<Paper, Diagnostic> {
    if let Some((kind, edition)) = sheet {
        return Paper::of_kind(*kind, &format!("{} {seed}", edition.as_deref().unwrap_or_default()));
    }
    let paper = assignment.paper_for(seed)?;
    Ok(reseeded(&paper.parts[0].0, seed).map_or(paper, Paper::of))
}

/// `None` unless the run supplies every answer, and the steps and what they expect still hold.
fn reseeded(lesson: &Lesson, seed: &str) -> Option<Lesson> {
    let has_fixed_answer = lesson
        .steps
        .iter()
        .flat_map(|step| &step.question)
        .any(|question| matches!(question.answer, Answer::Choice(_)));
    let mut lesson = Some(lesson.clone()).filter(|_| !has_fixed_answer)?;
    lesson.apply(Overrides { seed: Some(practice::hash(seed) >> 1), ..Overrides::default() });
    lesson.rehearse().is_ok_and(|failures| failures.is_empty()).then_some(lesson)
}

/// It is made at the first call, so that the papers and their key agree.
fn kept_secret() -> Result<String, Mistake> {
    let remedy = format!("give --secret TEXT, or set {FOLDER_VARIABLE} to a folder that you may write in");
    let folder = data_folder().ok_or_else(|| Mistake::new("there is no folder to keep a secret in", &remedy))?;
    let path = folder.join("handout-secret");
    let keep = || {
        if !path.exists() {
            let secret = format!(
                "{:016x}{:016x}\n",
                getrandom::u64().map_err(std::io::Error::other)?,
                getrandom::u64().map_err(std::io::Error::other)?
            );
            fs::create_dir_all(&folder)?;
            save::write_private(&path, &secret)
                .or_else(|error| if error.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })?;
        }
        fs::read_to_string(&path)
    };
    keep()
        .map(|secret| secret.trim().to_string())
        .map_err(|error| Mistake::new(format!("cannot keep a secret in {}: {error}", path.display()), remedy))
}
