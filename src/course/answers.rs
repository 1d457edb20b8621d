//! An answer file: what a student hands in. It holds no score and no lesson.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;
use toml::{Spanned, Table, Value};

use super::Paper;
use crate::engine::Verb;
use crate::lesson::{Challenge, Diagnostic, Flaw, Lesson, Source};
use crate::model::words::{self, Mistake};

const FORMAT: i64 = 1;
const WIDTH: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answers {
    /// The id of what was answered. It is a label: marking never opens it.
    pub lesson: String,
    pub student: String,
    /// By the question's number.
    pub answers: BTreeMap<usize, String>,
    /// The attempt at the challenge.
    pub actions: Vec<String>,
}

type Fields = BTreeMap<Spanned<String>, Spanned<Value>>;

#[derive(Deserialize)]
struct Header {
    format: Option<Spanned<Value>>,
}

impl Answers {
    pub fn blank(paper: &Paper, student: &str) -> Answers {
        Answers { lesson: paper.id.clone(), student: words::clean_line(student), ..Answers::default() }
    }

    pub fn read(source: &Source) -> Result<Answers, Diagnostic> {
        let is_toml = source.text.parse::<Table>().is_ok();
        let text = if is_toml { source.text.clone() } else { source.text.lines().map(quoted).join("\n") };
        let source = Source { text, ..source.clone() };
        Answers::parse(&source.text).map_err(|flaw| source.diagnose(&flaw))
    }

    fn parse(text: &str) -> Result<Answers, Flaw> {
        let remedy = "write each answer once, as in 1 = \"p2\", and each answer or action on a line of its own";
        let not_toml = |error: toml::de::Error| Flaw {
            span: error.span().unwrap_or_default(),
            mistake: Mistake::new(error.message(), remedy),
        };
        let header: Header = toml::from_str(text).map_err(not_toml)?;
        if let Some(format) = header.format.filter(|format| plain(format.get_ref()) != FORMAT.to_string()) {
            let cause = format!("this release reads answer files of format {FORMAT}, not {}", format.get_ref());
            return Err(Flaw::new(&format, cause, "install a newer jeton"));
        }
        let mut file = Answers::default();
        for (key, value) in toml::from_str::<Fields>(text).map_err(not_toml)? {
            file.take(key.get_ref(), value.get_ref()).map_err(|mistake| Flaw { span: key.span(), mistake })?;
        }
        Ok(file)
    }

    /// A key counts wherever it stands, since a line added at the end falls under `[answers]`.
    fn take(&mut self, key: &str, value: &Value) -> Result<(), Mistake> {
        const KEYS: [&str; 5] = ["format", "lesson", "student", "actions", "answers"];
        if let Ok(number) = key.trim().trim_start_matches(['q', 'Q']).parse() {
            let answer = plain(value);
            if !answer.is_empty() && self.answers.insert(number, answer).is_some() {
                return Err(Mistake::new(format!("question {number} is answered twice"), "keep one answer"));
            }
            return Ok(());
        }
        match (words::pick("key", key, KEYS, |key| *key)?, value) {
            ("lesson", _) => self.lesson = plain(value),
            ("student", _) => self.student = plain(value),
            ("actions", Value::Array(actions)) => self.actions.extend(actions.iter().map(plain)),
            ("actions", Value::String(actions)) => {
                self.actions.extend(actions.split([';', '\n']).map(words::clean_line).filter(|line| !line.is_empty()));
            }
            ("answers", Value::Table(answers)) => answers.iter().try_for_each(|(key, value)| self.take(key, value))?,
            ("format", _) => {}
            (key, _) => return Err(Mistake::new(format!("`{key}` has the wrong form"), "see `jeton new answers`")),
        }
        Ok(())
    }

    /// The file, with each question as a comment over its answer.
    pub fn text(&self, paper: &Paper) -> String {
        let string = |text: &str| Value::from(text).to_string();
        let mut text = comment(&format!("Answers to: {}", paper.title));
        text += &format!("format = {FORMAT}\nlesson = {}\nstudent = {}\n", string(&self.lesson), string(&self.student));
        for (place, (lesson, quiz)) in paper.parts.iter().enumerate() {
            // Later steps may speak of earlier answers, but the last one states a challenge's task.
            let opening = quiz.items.first().map_or(usize::MAX, |item| item.scene + 1);
            let is_task = |scene| lesson.challenge.is_some() && scene + 1 == lesson.steps.len();
            let told = lesson.steps.iter().enumerate().filter(|&(scene, _)| scene < opening || is_task(scene));
            text.extend(told.filter_map(|(_, step)| step.say.as_deref()).map(|say| format!("\n{}", comment(say))));
            if let Some(challenge) = &lesson.challenge {
                let actions: String = self.actions.iter().map(|action| format!("    {},\n", string(action))).collect();
                text += &format!("\n{}actions = [\n{actions}]\n", comment(&instructions(challenge, lesson)));
            }
            text.extend(quiz.items.first().filter(|_| place == 0).map(|_| "\n[answers]"));
            for item in &quiz.items {
                let answer = self.answers.get(&item.number).map_or("", String::as_str);
                text += &format!("\n{}{} = {}\n", comment(&item.question.with_choices()), item.number, string(answer));
            }
        }
        text
    }
}

/// What the screen's menus would have offered.
fn instructions(challenge: &Challenge, lesson: &Lesson) -> String {
    let (spec, usages) = (lesson.setup.spec, challenge.allow.iter().map(|verb| verb.usage()));
    let forms = usages.map(|(form, effect)| format!("  {form}: {effect}")).join("\n");
    let message = spec
        .messages
        .first()
        .filter(|_| challenge.allow.iter().any(|&verb| verb.takes_message() || verb == Verb::Miss))
        .map(|first| {
            let kinds = words::list(spec.messages.iter().map(|message| message.kind));
            format!("\nMSG names a sender, a receiver and a kind, as in p1->p2 {}. The kinds are {kinds}.", first.kind)
        });
    let (name, terms, message) = (spec.name, challenge.terms(), message.unwrap_or_default());
    format!("Algorithm: {name}. {terms}\nWrite each action in quotes, on a line of its own:\n{forms}{message}")
}

fn comment(text: &str) -> String {
    textwrap::fill(text, textwrap::Options::new(WIDTH).initial_indent("# ").subsequent_indent("# ")) + "\n"
}

/// Any value, as it would have been typed on screen.
fn plain(value: &Value) -> String {
    words::clean_line(&value.as_str().map_or_else(|| value.to_string(), str::to_string))
}

/// Mends a line whose quotes are missing or curly, as in `1 = p2`, or an action with no comma after it.
fn quoted(line: &str) -> String {
    let straight = line.replace(['“', '”'], "\"");
    if straight.trim().parse::<Value>().is_ok_and(|value| value.is_str()) {
        return straight + ",";
    }
    let Some((key, value)) = line.split_once('=').filter(|_| line.parse::<Table>().is_err()) else {
        return if line.contains('=') { line.to_string() } else { straight };
    };
    let value = value.split(" #").next().unwrap_or_default().trim();
    let opens_more_lines = value.starts_with("\"\"\"") || (value.starts_with('[') && !value.ends_with(']'));
    let is_key = key.trim().chars().all(char::is_alphanumeric);
    match straight.parse::<Table>().is_ok() || opens_more_lines || !is_key {
        true => straight,
        false => format!("{key}= {}", Value::from(value.trim_matches(['"', '“', '”', '‘', '’']))),
    }
}
