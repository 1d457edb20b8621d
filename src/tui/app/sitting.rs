//! Questions from several runs, put one after another: a review, a practice sheet or an exam.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;

use super::course::PAGE_WIDTH;
use super::{App, Overlay};
use crate::course::{Achievement, Item, Judgement, Moment, Paper, Quiz};
use crate::lesson::library::practice::{self, Kind};
use crate::lesson::{Lesson, Source};
use crate::model::words;
use crate::tui::canvas::Pane;
use crate::tui::catalogue::review_key;
use crate::tui::input::{Direction, Intent};
use crate::tui::overlays::{self, Choice, Menu};
use crate::tui::player::Player;
use crate::tui::view::Place;

/// More would be too many for one sitting. The rest stay due.
const MOST_REVIEWED: usize = 20;

pub(super) struct Sitting {
    occasion: Occasion,
    /// Each item has its number within its own lesson.
    questions: Vec<(Lesson, Item)>,
    place: usize,
    /// By place. In an exam it is the last answer, and otherwise the first.
    answers: BTreeMap<usize, String>,
}

#[derive(PartialEq)]
enum Occasion {
    Review,
    /// Each with its id.
    Sheet(String),
    Exam(String),
}

impl Sitting {
    fn judgements(&self) -> impl Iterator<Item = (&Lesson, &Item, Option<&String>, bool)> {
        self.questions.iter().enumerate().map(|(place, (lesson, item))| {
            let typed = self.answers.get(&place);
            (lesson, item, typed, typed.is_some_and(|typed| item.judge(typed) == Judgement::Right))
        })
    }

    fn points(&self) -> usize {
        self.judgements().filter(|&(.., is_right)| is_right).count()
    }

    /// The marks, and each question with its solution.
    fn marked(&self) -> Vec<String> {
        let mut lines = vec![format!("{} of {} right.", self.points(), self.questions.len())];
        if self.judgements().any(|(_, _, typed, is_right)| typed.is_some() && !is_right) {
            lines.push("What you missed comes back in Review: r in the catalogue.".into());
        }
        for (number, (lesson, item, typed, is_right)) in (1..).zip(self.judgements()) {
            let chosen = typed.map(|typed| item.choice(typed).map_or(typed, |choice| &item.question.choices[choice]));
            let given = chosen.map_or("Not answered.".to_string(), |chosen| format!("You said: {chosen}."));
            lines.push(String::new());
            let mark = format!("{} {number:>2}. ", if is_right { '✓' } else { '✗' });
            let scene = lesson.steps[..item.scene].iter().rev().find_map(|step| step.say.as_ref());
            let scene = scene.filter(|_| self.occasion != Occasion::Review).into_iter();
            lines.extend(words::wrap(&scene.chain([&item.question.ask]).join(" "), &mark, "      ", PAGE_WIDTH));
            lines.extend(words::wrap(&format!("{given} {}", item.solution()), "      ", "      ", PAGE_WIDTH));
        }
        lines
    }
}

impl App {
    pub(super) fn is_in_exam(&self) -> bool {
        self.sitting.as_ref().is_some_and(|sitting| matches!(sitting.occasion, Occasion::Exam(_)))
    }

    /// A paper of one lesson simply opens.
    pub(super) fn sit_paper(&mut self, Paper { id, mut parts, .. }: Paper) {
        if parts.len() == 1 {
            self.player = parts.pop().map(|(lesson, _)| Player::new(lesson));
            return;
        }
        let is_exam = matches!(practice::parse_id(&id), Some(Ok((Kind::Exam, _))));
        let own_items =
            |(lesson, _): (Lesson, _)| Quiz::of(&lesson).items.into_iter().map(move |item| (lesson.clone(), item));
        self.begin(
            if is_exam { Occasion::Exam(id) } else { Occasion::Sheet(id) },
            parts.into_iter().flat_map(own_items).collect(),
        );
    }

    pub(super) fn begin_review(&mut self) {
        let (now, cards) = (Moment::now(), self.progress.to_review());
        let due = cards.iter().filter(|(due, ..)| *due <= now);
        let questions = due
            .filter_map(|&(due, key, number)| self.missed_question(key, number, due))
            .take(MOST_REVIEWED)
            .collect_vec();
        if !questions.is_empty() {
            return self.begin(Occasion::Review, questions);
        }
        let text = match cards.iter().find(|(due, ..)| *due > now).map(|(due, ..)| due.hours_since(now)) {
            Some(hours @ ..48) => {
                format!("Nothing is due. The next question comes back in {}.", words::count(hours, "hour"))
            }
            Some(hours) => format!("Nothing is due. The next question comes back in {} days.", hours.div_ceil(24)),
            None => "Nothing is due. A question that you get wrong comes back here, until you know it.".to_string(),
        };
        self.show_text("Review", &text);
    }

    /// A sheet's question comes with fresh numbers. `None` if its lesson has gone, or would run a program.
    fn missed_question(&self, key: &str, number: usize, due: Moment) -> Option<(Lesson, Item)> {
        let paper = match practice::parse_id(key) {
            Some(kind) => Paper::of_kind(kind.ok()?.0, &format!("review {due:?}")).ok()?,
            None if self.disk.is_some() && Path::new(key).is_absolute() => Paper::of(
                Lesson::parse(Source::read(key.as_ref()).ok()?).ok().filter(|lesson| !lesson.takes_program())?,
            ),
            None => Paper::built_in(key)?,
        };
        paper.questions().nth(number.checked_sub(1)?).map(|(lesson, item)| (lesson.clone(), item.clone()))
    }

    fn begin(&mut self, occasion: Occasion, questions: Vec<(Lesson, Item)>) {
        (self.sitting, self.parked) = (Some(Sitting { occasion, questions, place: 0, answers: BTreeMap::new() }), None);
        self.pose(0);
    }

    /// Past the last question, the sitting ends.
    pub(super) fn pose(&mut self, place: usize) {
        let Some(sitting) = &mut self.sitting else { return };
        let Some((lesson, item)) = sitting.questions.get(place) else {
            if !self.is_in_exam() {
                return self.end_sitting();
            }
            // The last question is put afresh, so that nothing of its answer shows behind the menu.
            self.pose(place - 1);
            return self.offer_to_hand_in();
        };
        let (name, count) = match sitting.occasion {
            Occasion::Review => ("Review", sitting.questions.len()),
            Occasion::Sheet(_) => ("Practice", sitting.questions.len()),
            Occasion::Exam(_) => ("Exam", sitting.questions.len()),
        };
        let mut player = Player::at_question(lesson, item.scene, format!("{name}: question {} of {count}", place + 1));
        player.study.entry = sitting.answers.get(&place).cloned().unwrap_or_default().into();
        (sitting.place, self.player) = (place, Some(player));
    }

    fn offer_to_hand_in(&mut self) {
        let Some(sitting) = &self.sitting else { return };
        let open = (0..sitting.questions.len()).find(|place| !sitting.answers.contains_key(place));
        let back = if open.is_some() { "to the first that is not answered" } else { "to the first question" };
        let items = vec![
            overlays::Item::new("hand it in", "see the marks and the solutions", Choice::HandIn),
            overlays::Item::new("go back", back, Choice::Pose(open.unwrap_or(0))),
        ];
        let facts = format!("You have answered {} of {}.", sitting.answers.len(), sitting.questions.len());
        self.cover_with(Overlay::Menu(Menu { facts, ..Menu::new("Hand in the exam?", items) }));
    }

    pub(super) fn end_sitting(&mut self) {
        let Some(sitting) = self.sitting.take() else { return };
        let is_exam = matches!(sitting.occasion, Occasion::Exam(_));
        for (lesson, item, ..) in
            sitting.judgements().filter(|(_, _, typed, is_right)| is_exam && typed.is_some() && !is_right)
        {
            self.progress.note_miss(&review_key(lesson), item.number, Moment::now());
        }
        if let Occasion::Sheet(id) | Occasion::Exam(id) = &sitting.occasion {
            self.progress.note(id, Achievement { points: sitting.points(), out_of: sitting.questions.len() });
        }
        self.player = None;
        self.show_page("Your marks", sitting.marked(), false);
        self.sync_progress();
    }

    /// Takes an answer that could be read, unless it is a second try.
    pub(super) fn note_answer(&mut self, lesson: &Lesson, item: &Item, typed: &str) {
        let (key, is_right) = (review_key(lesson), item.judge(typed) == Judgement::Right);
        if let Some(sitting) =
            self.sitting.as_mut().filter(|sitting| sitting.questions[sitting.place].1.scene == item.scene)
        {
            sitting.answers.insert(sitting.place, typed.to_string());
            match (&sitting.occasion, sitting.place) {
                (Occasion::Exam(_), place) => return self.pose(place + 1),
                (Occasion::Review, _) if is_right => self.progress.note_recall(&key, item.number, Moment::now()),
                _ => {}
            }
        }
        if !is_right {
            self.progress.note_miss(&key, item.number, Moment::now());
        }
        self.sync_progress();
    }

    /// Whether the question of a review or a sheet has been answered, and its solution is on screen.
    pub(super) fn is_past_question(&self) -> bool {
        let Some((sitting, player)) = self.sitting.as_ref().zip(self.player.as_ref()) else { return false };
        let scene = sitting.questions[sitting.place].1.scene;
        match Place::of(&player.timeline) {
            Place::During(now) => now > scene,
            Place::After(now) => now >= scene,
            Place::PastTheScript => true,
            Place::Start | Place::OffTheScript => false,
        }
    }

    /// Returns whether the sitting has dealt with it.
    pub(super) fn perform_in_sitting(&mut self, intent: Intent) -> bool {
        let Some(place) = self.sitting.as_ref().map(|sitting| sitting.place) else { return false };
        let is_exam = self.is_in_exam();
        match intent {
            Intent::NextLesson => self.pose(place + 1),
            Intent::Continue if self.is_past_question() => self.pose(place + 1),
            Intent::Catalogue if is_exam => self.offer_to_hand_in(),
            Intent::Catalogue => (self.sitting, self.player) = (None, None),
            Intent::Step(way) | Intent::Scene(way) if is_exam => {
                self.pose(if way == Direction::Forward { place + 1 } else { place.saturating_sub(1) })
            }
            Intent::Open | Intent::SaveAnswers => {
                self.notice = Some("Not among these questions: c leaves them.".into())
            }
            Intent::Help => return false,
            _ if !is_exam => return false,
            _ if intent.only_looks() && !matches!(intent, Intent::Bring(Pane::Rules | Pane::Properties)) => {
                return false;
            }
            _ => {
                self.notice =
                    Some("Not during the exam. ← and → go from question to question, and c hands it in.".into())
            }
        }
        true
    }

    /// In place of the lesson's own.
    pub(super) fn sitting_hints(&self) -> Option<Vec<(&'static str, &'static str)>> {
        let player = self.sitting.as_ref().and(self.player.as_ref())?;
        let looks = [("d", "diagram"), ("m", "sequence"), ("c", "leave"), ("?", "help")];
        match player.open_question() {
            Some(_) if self.is_in_exam() && player.study.is_looking_around => {
                Some([&[("enter", "answer"), ("←→", "question")], &looks[..]].concat())
            }
            Some(_) if self.is_in_exam() => {
                Some(vec![("enter", "answer"), ("pgup pgdn", "question"), ("esc", "use the other keys"), ("?", "help")])
            }
            Some(_) if self.sitting.as_ref()?.occasion == Occasion::Review && !player.study.is_looking_around => {
                Some(vec![
                    ("enter", "answer"),
                    ("pgup", "what came before"),
                    ("→", "skip"),
                    ("esc", "use the other keys"),
                    ("?", "help"),
                ])
            }
            None if self.is_past_question() => {
                Some([&[("enter", "next question"), ("←→", "step")], &looks[..]].concat())
            }
            _ => None,
        }
    }
}
