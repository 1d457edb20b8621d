//! What the student has made of a lesson: the answers given, and the attempt at its challenge.

use std::collections::BTreeMap;

use tui_input::Input;

use super::navigation::{self, Place};
use crate::course::{Achievement, Answers, Bookmark, Item, Judgement, Moment, Paper, Quiz};
use crate::engine::{Command, Timeline};
use crate::lesson::{Attempt, Lesson};

const TRIES: usize = 2;

#[derive(Clone, Default)]
pub struct Study {
    quiz: Quiz,
    /// By the question's number, for each that has been put. A jump passes questions without putting them.
    replies: BTreeMap<usize, Reply>,
    /// The answer being typed.
    pub entry: Input,
    /// Whether letters are keys again, though a question is open.
    pub is_looking_around: bool,
    /// `None` unless the run is in a challenge.
    pub attempt: Option<Attempt>,
    /// The actions of the shortest attempt that met the goal, and their count.
    best: Option<(usize, Vec<Command>)>,
    pub wants_hint: bool,
    /// Whether a class is watching, so that questions are polls and earn no points.
    pub is_shared: bool,
    /// If the lesson is on screen only for one of its questions, the heading that says so.
    pub excerpt: Option<String>,
}

#[derive(Clone, Default)]
pub struct Reply {
    pub tries: Vec<String>,
    pub is_right: bool,
}

impl Reply {
    pub fn is_final(&self) -> bool {
        self.is_right || self.tries.len() >= TRIES
    }
}

impl Study {
    pub fn of(lesson: &Lesson) -> Study {
        Study { quiz: Quiz::of(lesson), ..Study::default() }
    }

    pub fn item(&self, scene: usize) -> Option<&Item> {
        self.quiz.at(scene)
    }

    pub fn reply(&self, scene: usize) -> Option<&Reply> {
        self.replies.get(&self.quiz.at(scene)?.number).filter(|reply| !reply.tries.is_empty())
    }

    /// The question that the run has stopped at, while it still takes an answer.
    pub fn open_question(&self, timeline: &Timeline, lesson: &Lesson) -> Option<&Item> {
        let scene = navigation::asking_scene(timeline, lesson)?;
        self.quiz.at(scene).filter(|_| !self.reply(scene).is_some_and(Reply::is_final))
    }

    /// An answer that cannot be read does not use up a try.
    pub fn answer(&mut self, item: &Item, typed: &str) -> Judgement {
        let judgement = item.judge(typed);
        if !matches!(judgement, Judgement::Unreadable(_)) {
            let reply = self.replies.entry(item.number).or_default();
            reply.tries.push(item.choice(typed).map_or(typed, |choice| &item.question.choices[choice]).to_string());
            reply.is_right = judgement == Judgement::Right;
            self.entry.reset();
        }
        judgement
    }

    /// Called whenever the run has moved.
    pub fn follow(&mut self, timeline: &Timeline, lesson: &Lesson) {
        (self.entry, self.is_looking_around) = (Input::default(), false);
        if let Some(item) = self.open_question(timeline, lesson) {
            self.replies.entry(item.number).or_default();
        }
        let Some(challenge) = &lesson.challenge else { return };
        let commands = navigation::own_commands(timeline);
        self.attempt = navigation::is_past_script(timeline).then(|| challenge.attempt(lesson, &commands));
        if let Some(Attempt::Met(cost)) = self.attempt
            && self.best.as_ref().is_none_or(|(best, _)| cost < *best)
        {
            self.best = Some((cost, commands));
        }
    }

    /// How many questions the run has passed without putting them.
    pub fn passed_over(&self, timeline: &Timeline) -> usize {
        let is_at_end = timeline.current_branch() == 0 && navigation::is_past_script(timeline);
        if is_at_end && !self.is_shared && self.excerpt.is_none() {
            self.quiz.items.len() - self.replies.len()
        } else {
            0
        }
    }

    /// Where to open the lesson next time: the start, once it is finished. `None` away from its steps, and after a jump to the end.
    pub fn bookmark(&self, timeline: &Timeline, lesson: &Lesson) -> Option<Bookmark> {
        let start = Bookmark { left: Moment::now(), ..Bookmark::default() };
        if self.achievement(timeline, lesson).is_some() {
            return Some(start);
        }
        let is_own = timeline.current_branch() == 0 && !self.is_shared && self.excerpt.is_none();
        let step = Place::of(timeline).scene().filter(|_| is_own && self.passed_over(timeline) == 0)?;
        let put = self.quiz.items.iter().map_while(|item| self.replies.get(&item.number));
        Some(Bookmark { step, tries: put.map(|reply| reply.tries.clone()).collect(), ..start })
    }

    pub fn recall(&mut self, bookmark: &Bookmark) {
        for (item, tries) in self.quiz.items.clone().iter().zip(&bookmark.tries) {
            self.replies.entry(item.number).or_default();
            tries.iter().take(TRIES).for_each(|typed| _ = self.answer(item, typed));
        }
    }

    /// `None` unless the run stands at the lesson's end, and each question has been put.
    pub fn achievement(&self, timeline: &Timeline, lesson: &Lesson) -> Option<Achievement> {
        let points = self.replies.values().filter(|reply| reply.is_right && reply.tries.len() == 1).count();
        let out_of = if self.is_shared { 0 } else { self.quiz.items.len() };
        match (&lesson.challenge, &self.attempt) {
            _ if self.excerpt.is_some() => None,
            (Some(challenge), Some(Attempt::Met(cost))) => {
                Some(Achievement { points: points + usize::from(*cost <= challenge.par), out_of: out_of + 1 })
            }
            (Some(_), _) => None,
            (None, _) => {
                let has_ended = timeline.current_branch() == 0 && navigation::is_past_script(timeline);
                (has_ended && !lesson.steps.is_empty() && self.passed_over(timeline) == 0)
                    .then_some(Achievement { points, out_of })
            }
        }
    }

    pub fn has_tasks(&self, lesson: &Lesson) -> bool {
        !self.quiz.items.is_empty() || lesson.challenge.is_some()
    }

    /// The first try at each question, and the best attempt or else the present one.
    pub fn answer_file(&self, timeline: &Timeline, lesson: &Lesson, student: &str) -> String {
        let commands = self.best.clone().map_or_else(|| navigation::own_commands(timeline), |(_, commands)| commands);
        let paper = Paper::of(lesson.clone());
        let answers = Answers {
            answers: self
                .replies
                .iter()
                .filter_map(|(&number, reply)| Some((number, reply.tries.first()?.clone())))
                .collect(),
            actions: commands.iter().map(Command::to_string).collect(),
            ..Answers::blank(&paper, student)
        };
        answers.text(&paper)
    }
}
