//! A lesson's questions put to a whole class.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::quiz::{self, Item};
use super::typed::{self, Judgement};
use crate::engine::Setup;
use crate::lesson::{Lesson, Question};
use crate::model::words::{self, Mistake};

/// Someone who leaves and joins again is a new voter.
const MOST_VOTES: usize = 5000;

#[derive(Clone, Debug)]
pub struct Voter {
    pub number: u32,
    /// It may be empty.
    pub name: String,
}

struct Vote {
    name: String,
    /// An opinion as it was typed, and any other answer as it was read.
    answer: String,
    /// `None` if the question has no right answer.
    is_right: Option<bool>,
}

/// What makes a poll the same one, though the rest of its lesson has been edited.
#[derive(PartialEq, Eq)]
struct Subject {
    lesson: String,
    scene: usize,
    question: String,
    right_answer: Option<String>,
}

pub struct Poll {
    /// No two polls of a session have the same.
    pub serial: usize,
    pub question: Question,
    pub is_revealed: bool,
    subject: Subject,
    item: Option<Item>,
    lesson_title: String,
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

impl Subject {
    fn of(lesson: &Lesson, scene: usize, item: Option<&Item>) -> Option<Subject> {
        let question = lesson.steps.get(scene)?.question.as_ref()?.with_choices();
        Some(Subject {
            lesson: lesson.source.name.clone(),
            scene,
            question,
            right_answer: item.map(Item::right_answer),
        })
    }
}

impl Vote {
    /// Votes with the same make one bar. A fraction can be right to two decimals or to three.
    fn gist(&self) -> Option<String> {
        (self.is_right != Some(true)).then(|| typed::bare(&self.answer).to_lowercase())
    }
}

impl Poll {
    pub fn choice(&self, typed: &str) -> Option<usize> {
        quiz::choice(&self.question, &self.setup.roster, typed)
    }

    /// Replaces the voter's earlier answer.
    pub fn vote(&mut self, voter: &Voter, typed: &str) -> Result<(), Mistake> {
        if self.votes.len() >= MOST_VOTES && !self.votes.contains_key(&voter.number) {
            return Err(Mistake::new("this poll is full", "wait for the next"));
        }
        let typed = &words::clean_line(typed);
        let (answer, is_right) = match (self.choice(typed), &self.item) {
            (Some(choice), item) => {
                let is_right = item.as_ref().map(|item| item.judge(typed) == Judgement::Right);
                (self.question.choices[choice].clone(), is_right)
            }
            _ if !self.question.choices.is_empty() => return Err(quiz::not_a_choice(&self.question, typed)),
            (None, Some(item)) => item.read(typed).map(|reading| (reading.wording, Some(reading.is_right)))?,
            (None, None) => (typed.clone(), None),
        };
        self.votes.insert(voter.number, Vote { name: voter.name.clone(), answer, is_right });
        Ok(())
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
        if self.question.choices.is_empty() {
            let bars = self.votes.values().into_group_map_by(|vote| vote.gist()).into_iter().map(|(gist, alike)| Bar {
                label: alike[0].answer.clone(),
                votes: alike.len(),
                is_right: gist.is_none(),
            });
            return bars.sorted_by_key(|bar| (Reverse(bar.votes), bar.label.clone())).collect();
        }
        let counts = self.votes.values().counts_by(|vote| &vote.answer);
        let bar = |(place, text): (usize, &String)| {
            let is_right = self.item.as_ref().is_some_and(|item| item.judge(text) == Judgement::Right);
            let votes = counts.get(text).copied().unwrap_or(0);
            Bar { label: format!("{}. {text}", self.question.label(place)), votes, is_right }
        };
        self.question.choices.iter().enumerate().map(bar).collect()
    }
}

impl Polls {
    /// The latest poll on that step that has any votes.
    pub fn answered(&mut self, lesson: &Lesson, scene: usize, item: Option<&Item>) -> Option<&mut Poll> {
        let subject = Subject::of(lesson, scene, item)?;
        self.all.iter_mut().rfind(|poll| poll.subject == subject && poll.turnout() > 0)
    }

    /// Puts the step's question, unless that has been done and its answer is still to come. Returns the poll's serial.
    pub fn put(&mut self, lesson: &Lesson, scene: usize, item: Option<&Item>) -> Option<usize> {
        let subject = Subject::of(lesson, scene, item)?;
        if let Some(standing) = self.all.iter().rfind(|poll| poll.subject == subject && !poll.is_revealed) {
            return Some(standing.serial);
        }
        let question = lesson.steps[scene].question.clone()?;
        let serial = self.all.last().map_or(0, |last| last.serial + 1);
        self.all.retain(|poll| poll.turnout() > 0);
        self.all.push(Poll {
            serial,
            question,
            subject,
            is_revealed: false,
            item: item.cloned(),
            lesson_title: lesson.title.clone(),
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
