//! Marks an answer file by replaying the lesson that the teacher names.

use std::path::Path;

use super::{Answers, Item, Judgement, Paper};
use crate::engine::Command;
use crate::lesson::library::catalogue;
use crate::lesson::library::practice::{self, Kind};
use crate::lesson::{Attempt, Challenge, Diagnostic, Lesson, Overrides, Source};
use crate::model::words::{self, Mistake};
use crate::program::Trust;

/// A challenge that is met over par earns half.
const CHALLENGE_POINTS: u32 = 2;

/// What the students were asked to do.
pub enum Assignment {
    /// The same for everyone.
    Paper(Paper),
    /// A practice sheet whose seed is each student's name.
    OwnSheet(Kind),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marks {
    /// As the file gives it. It may be empty, except for an own sheet.
    pub student: String,
    pub marks: Vec<Mark>,
    /// A sentence, if the file says that it answers another lesson.
    pub astray: Option<String>,
    /// What a teacher should look at, such as an answer that could not be read.
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    /// "question 3", or "challenge".
    pub name: String,
    pub score: u32,
    pub max_score: u32,
    pub message: String,
}

impl Assignment {
    /// A lesson's id or path, `practice:KIND:SEED` for one sheet, or `practice:KIND` for a sheet each.
    pub fn find(name: &Path, trust: Trust) -> Result<Assignment, Diagnostic> {
        if let Some((kind, None)) = practice::parse_id(&name.to_string_lossy()).transpose()? {
            return Ok(Assignment::OwnSheet(kind));
        }
        if let Some(paper) = Paper::of_several(name)? {
            return Ok(Assignment::Paper(paper));
        }
        let mut lesson = catalogue::find(name, None)?;
        lesson.start(Overrides::default(), trust)?;
        lesson.rehearse()?;
        let paper = Paper::of(lesson);
        if paper.challenge().is_none() && paper.questions().next().is_none() {
            let cause = format!("{} has no question and no challenge", paper.parts[0].0.source.name);
            return Err(Mistake::new(cause, "name a lesson that has one, or a sheet such as `practice:clocks`").into());
        }
        Ok(Assignment::Paper(paper))
    }

    /// Marks the text of one answer file. An error means that the file cannot be read as one.
    ///
    /// Only the answers, the actions and the student's name are taken from the file. An own sheet is made afresh from
    /// that name, whatever seed the file's `lesson` gives, so a friend's answers earn nothing under one's own name.
    /// Show [`Marks::student`] beside the submitter's name: a file copied whole still bears the friend's.
    pub fn mark(&self, file: &Source) -> Result<Marks, Diagnostic> {
        let answers = Answers::read(file)?;
        Ok(Marks::of(&self.paper_for(&answers.student)?, &answers))
    }

    /// The marks of a student who hands in nothing: every name and maximum, and no score.
    pub fn blank(&self) -> Result<Marks, Diagnostic> {
        Ok(Marks::of(&self.paper_for(practice::FIRST_SEED)?, &Answers::default()))
    }

    pub fn paper_for(&self, student: &str) -> Result<Paper, Diagnostic> {
        match self {
            Assignment::Paper(paper) => Ok(paper.clone()),
            Assignment::OwnSheet(_) if student.trim().is_empty() => {
                let cause = "no student is named, and the name is the sheet's seed";
                Err(Mistake::new(cause, "give `student` in the answer file, or --student to `jeton new answers`")
                    .into())
            }
            Assignment::OwnSheet(kind) => Paper::of_kind(*kind, student),
        }
    }
}

impl Marks {
    fn of(paper: &Paper, file: &Answers) -> Marks {
        let items = paper.questions().map(|(_, item)| item);
        let questions = items.clone().map(|item| question(item, file.answers.get(&item.number)));
        let challenge = paper.challenge().map(|(lesson, challenge)| attempt(challenge, lesson, &file.actions));
        let is_astray = !file.lesson.is_empty() && !words::same(&file.lesson, &paper.id);
        let astray =
            is_astray.then(|| format!("The file answers `{}`, but was marked as `{}`.", file.lesson, paper.id));
        let asked = 1..=items.clone().count();
        let unasked = file.answers.keys().filter(|number| !asked.contains(number));
        let unread = items.filter_map(|item| match item.judge(file.answers.get(&item.number)?) {
            Judgement::Unreadable(why) => Some(format!("Question {} was not read: {}.", item.number, why.cause)),
            _ => None,
        });
        let remarks = unread.chain(unasked.map(|number| format!("There is no question {number}."))).collect();
        Marks { student: file.student.clone(), marks: questions.chain(challenge).collect(), astray, remarks }
    }
}

fn question(item: &Item, typed: Option<&String>) -> Mark {
    let (right, shown) = (item.right_answer(), typed.map(|typed| words::shorten(typed, 60)).unwrap_or_default());
    let (score, message) = match typed.map(|typed| item.judge(typed)) {
        Some(Judgement::Right) => (1, format!("Right: {right}.")),
        Some(Judgement::Wrong) => (0, format!("`{shown}` is wrong. The answer is: {right}.")),
        Some(Judgement::Unreadable(mistake)) => (0, format!("Not read: {}. The answer is: {right}.", mistake.cause)),
        None => (0, "Not answered.".to_string()),
    };
    Mark { name: format!("question {}", item.number), score, max_score: 1, message }
}

fn attempt(challenge: &Challenge, lesson: &Lesson, actions: &[String]) -> Mark {
    let parse = |(place, action): (usize, &String)| {
        Command::parse(action, &lesson.setup).map_err(|mistake| Attempt::Refused(place, mistake))
    };
    let commands: Result<Vec<_>, _> = actions.iter().enumerate().map(parse).collect();
    let met = |cost| format!("The goal is met in {}. Par is {}.", words::count(cost, "action"), challenge.par);
    let (score, message) = match commands.map(|commands| challenge.attempt_to_rest(lesson, &commands)) {
        _ if actions.is_empty() => (0, "Not attempted.".to_string()),
        Ok(Attempt::Met(cost)) if cost <= challenge.par => (CHALLENGE_POINTS, met(cost)),
        Ok(Attempt::Met(cost)) => (CHALLENGE_POINTS / 2, met(cost)),
        Ok(Attempt::Refused(place, why)) | Err(Attempt::Refused(place, why)) => {
            (0, format!("Action {} is refused: {why}.", place + 1))
        }
        _ => (0, "The run comes to its end, and the goal is not met.".to_string()),
    };
    Mark { name: "challenge".to_string(), score, max_score: CHALLENGE_POINTS, message }
}
