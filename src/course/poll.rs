//! A lesson's questions put to a whole class.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::quiz::{self, Item};
use super::typed::{self, Judgement};
use crate::engine::Setup;
use crate::lesson::{Lesson, Question, Sort};
use crate::model::words::{self, Mistake};

/// Someone who leaves and joins again is a new voter.
const MOST_VOTES: usize = 5000;
const MOST_ANSWER_CHARS: usize = 60;

#[derive(Clone, Debug)]
pub struct Voter {
    pub number: u32,
    /// It may be empty.
    pub name: String,
}

struct Vote {
    name: String,
    answer: String,
    /// `None` if the question has no right answer.
    is_right: Option<bool>,
}

pub struct Poll {
    /// No two polls of a session have the same.
    pub serial: usize,
    pub question: Question,
    pub is_revealed: bool,
    scene: usize,
    item: Option<Item>,
    lesson_title: String,
    lesson_text: String,
    setup: Arc<Setup>,
    /// By the voter's number.
    votes: BTreeMap<u32, Vote>,
}

/// One line of a histogram.
#[derive(Debug, PartialEq, Eq)]
pub struct Bar {
    pub label: String,
    pub votes: usize,
    pub is_right: bool,
}

#[derive(Default)]
pub struct Polls {
    all: Vec<Poll>,
    /// The results as last written to a file.
    saved: Option<String>,
}

impl Poll {
    fn is_on(&self, lesson: &Lesson, scene: usize) -> bool {
        self.scene == scene && self.lesson_text == lesson.source.text
    }

    pub fn choice(&self, typed: &str) -> Option<usize> {
        quiz::choice(&self.question, &self.setup.roster, typed)
    }

    /// Replaces the voter's earlier answer.
    pub fn vote(&mut self, voter: &Voter, typed: &str) -> Result<(), Mistake> {
        if self.votes.len() >= MOST_VOTES && !self.votes.contains_key(&voter.number) {
            return Err(Mistake::new("this poll is full", "wait for the next"));
        }
        let answer = match (self.choice(typed), self.question.choices.len()) {
            (Some(choice), _) => self.question.choices[choice].clone(),
            (None, 0) => words::shorten(&self.usual_wording(&words::clean_line(typed)), MOST_ANSWER_CHARS),
            (None, _) => return Err(quiz::not_a_choice(&self.question, typed)),
        };
        let is_right = match self.item.as_ref().map(|item| item.judge(typed)) {
            Some(Judgement::Unreadable(mistake)) => return Err(mistake),
            judgement => judgement.map(|judgement| judgement == Judgement::Right),
        };
        self.votes.insert(voter.number, Vote { name: voter.name.clone(), answer, is_right });
        Ok(())
    }

    /// So that `0`, `P0` and `Alice` make one bar. Right and wrong answers are treated alike, or it would show.
    fn usual_wording(&self, typed: &str) -> String {
        let (typed, roster) = (typed::bare(typed), &self.setup.roster);
        let items = || typed.split([',', ';', ' ']).filter(|item| !item.is_empty() && !typed::is_link(item));
        let whole = typed::process(typed, roster).map(|process| vec![process]);
        let processes = whole.or_else(|_| items().map(|item| roster.resolve(item)).try_collect());
        match (self.item.as_ref().map(Item::sort), processes) {
            (Some(Sort::Processes), Ok(processes)) => processes.iter().join(", "),
            (Some(Sort::SetOfProcesses), Ok(processes)) => processes.iter().sorted().join(", "),
            _ => typed::figure(typed).to_lowercase(),
        }
    }

    /// What this voter answered, and whether that is right.
    pub fn vote_of(&self, voter: u32) -> Option<(&str, Option<bool>)> {
        self.votes.get(&voter).map(|vote| (vote.answer.as_str(), vote.is_right))
    }

    pub fn turnout(&self) -> usize {
        self.votes.len()
    }

    /// Each choice in its order; where there are none, each answer given, the commonest first.
    pub fn bars(&self) -> Vec<Bar> {
        let counts = self.votes.values().counts_by(|vote| (vote.answer.as_str(), vote.is_right == Some(true)));
        if self.question.choices.is_empty() {
            let bars =
                counts.into_iter().map(|((label, is_right), votes)| Bar { label: label.into(), votes, is_right });
            return bars.sorted_by_key(|bar| (Reverse(bar.votes), bar.label.clone())).collect();
        }
        let bar = |(place, text): (usize, &String)| {
            let is_right = self.item.as_ref().is_some_and(|item| item.judge(text) == Judgement::Right);
            let votes = counts.get(&(text.as_str(), is_right)).copied().unwrap_or(0);
            Bar { label: format!("{}. {text}", self.question.label(place)), votes, is_right }
        };
        self.question.choices.iter().enumerate().map(bar).collect()
    }
}

impl Polls {
    /// The latest poll on that step that has any votes.
    pub fn answered(&mut self, lesson: &Lesson, scene: usize) -> Option<&mut Poll> {
        self.all.iter_mut().rfind(|poll| poll.is_on(lesson, scene) && poll.turnout() > 0)
    }

    /// Puts the step's question, unless that has been done and its answer is still to come. Returns the poll's serial.
    pub fn put(&mut self, lesson: &Lesson, scene: usize, item: Option<&Item>) -> Option<usize> {
        if let Some(standing) = self.all.iter().rfind(|poll| poll.is_on(lesson, scene) && !poll.is_revealed) {
            return Some(standing.serial);
        }
        let question = lesson.steps[scene].question.clone()?;
        let serial = self.all.last().map_or(0, |last| last.serial + 1);
        self.all.retain(|poll| poll.turnout() > 0);
        self.all.push(Poll {
            serial,
            question,
            scene,
            is_revealed: false,
            item: item.cloned(),
            lesson_title: lesson.title.clone(),
            lesson_text: lesson.source.text.clone(),
            setup: lesson.setup.clone(),
            votes: BTreeMap::new(),
        });
        Some(serial)
    }

    pub fn get(&self, serial: usize) -> Option<&Poll> {
        self.all.iter().rfind(|poll| poll.serial == serial)
    }

    pub fn get_mut(&mut self, serial: usize) -> Option<&mut Poll> {
        self.all.iter_mut().rfind(|poll| poll.serial == serial)
    }

    pub fn has_votes(&self) -> bool {
        self.all.iter().any(|poll| poll.turnout() > 0)
    }

    pub fn has_unsaved_votes(&self) -> bool {
        self.has_votes() && self.saved != Some(self.csv())
    }

    /// A file with this text has been written.
    pub fn note_saved(&mut self, text: &str) {
        if text == self.csv() {
            self.saved = Some(text.to_string());
        }
    }

    /// A line for each vote.
    pub fn csv(&self) -> String {
        let heads = ["poll", "lesson", "question", "viewer", "name", "answer", "right"].map(String::from);
        let polls = (1u32..).zip(self.all.iter().filter(|poll| poll.turnout() > 0));
        let rows = polls.flat_map(|(number, poll)| {
            poll.votes.iter().map(move |(viewer, vote)| {
                let right = vote.is_right.map_or("", |is_right| if is_right { "yes" } else { "no" });
                let (number, viewer) = (number.to_string(), viewer.to_string());
                [&number, &poll.lesson_title, &poll.question.ask, &viewer, &vote.name, &vote.answer, right]
                    .map(words::cell)
            })
        });
        let mut table = csv::Writer::from_writer(Vec::new());
        std::iter::once(heads).chain(rows).try_for_each(|row| table.write_record(row)).expect("the rows are alike");
        String::from_utf8_lossy(&table.into_inner().expect("it is written to memory")).into_owned()
    }
}
