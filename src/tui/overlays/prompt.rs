//! A line to type on, with history and completion.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::Line;
use tui_input::Input;

use super::complete;
use crate::course::glossary;
use crate::engine::Engine;
use crate::lesson::Lesson;
use crate::model::words::{self, Mistake};
use crate::tui::Disk;
use crate::tui::canvas::{Surface, bars, split_bottom, wrapped};
use crate::tui::input::{Direction, Key, KeyCode, line};
use crate::tui::view::Seat;

const MOST_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Act,
    Save(Output),
    Open,
    Explain,
    /// The student's, for an answer file.
    Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Run,
    Answers,
    Export,
    Polls,
}

/// Where completions come from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub run: Option<(&'a Engine, Seat)>,
    pub lesson: Option<&'a Lesson>,
    pub disk: Option<&'a Disk>,
}

impl Purpose {
    fn advice(self) -> Option<&'static str> {
        match self {
            Purpose::Act => None,
            Purpose::Name => Some("Write it as your teacher knows it. It goes in the answer file."),
            Purpose::Save(Output::Answers) => Some("It holds your first try at each question, and your best attempt."),
            Purpose::Save(Output::Polls) => Some("It holds each answer to each poll so far."),
            Purpose::Save(Output::Export) => {
                Some("End it with .svg, .html for slides, .mmd for Mermaid, or .log for ShiViz.")
            }
            Purpose::Save(Output::Run) => Some("The file will replay this run exactly. Ctrl-U clears the name."),
            Purpose::Explain => Some("Type a word, or press tab to go through these."),
            Purpose::Open => Some("Type the path of a lesson or a saved run."),
        }
    }
}

#[derive(Clone)]
pub struct Prompt {
    pub purpose: Purpose,
    pub error: Option<Mistake>,
    input: Input,
    /// Whole lines that the text as typed could become, and the one that Tab has reached.
    completions: Vec<String>,
    completion: Option<usize>,
    /// How much of each completion was typed already, and so is not listed.
    shared_start: usize,
    /// How many lines back in the history the text is.
    recalled: usize,
}

impl Prompt {
    pub fn new(purpose: Purpose, text: String, sources: Sources) -> Prompt {
        let input = Input::new(text);
        let mut prompt = Prompt {
            purpose,
            error: None,
            input,
            completions: Vec::new(),
            completion: None,
            shared_start: 0,
            recalled: 0,
        };
        prompt.refresh(sources);
        prompt
    }

    pub fn text(&self) -> &str {
        self.input.value().trim()
    }

    pub fn edit(&mut self, key: Key, history: &[String], sources: Sources) {
        self.error = None;
        match key.code {
            KeyCode::Tab => return self.complete(Direction::Forward, sources),
            KeyCode::BackTab => return self.complete(Direction::Back, sources),
            KeyCode::Up if self.purpose == Purpose::Act => self.recall(Direction::Forward, history),
            KeyCode::Down if self.purpose == Purpose::Act => self.recall(Direction::Back, history),
            KeyCode::Char('p') if key.has_ctrl() && self.purpose == Purpose::Act => {
                self.recall(Direction::Forward, history)
            }
            KeyCode::Char('n') if key.has_ctrl() && self.purpose == Purpose::Act => {
                self.recall(Direction::Back, history)
            }
            KeyCode::Char(_) if !key.has_ctrl() && self.input.value().len() > MOST_BYTES => {}
            _ => _ = line::edit(&mut self.input, key),
        }
        self.refresh(sources);
    }

    fn recall(&mut self, further: Direction, history: &[String]) {
        self.recalled = further.nudge(self.recalled, history.len());
        self.input = Input::new(history.get(history.len() - self.recalled).cloned().unwrap_or_default());
    }

    fn refresh(&mut self, sources: Sources) {
        let line = self.input.value();
        let start = match self.purpose {
            Purpose::Act => complete::word_start(line),
            Purpose::Explain => 0,
            _ => line.trim_end_matches(|c| !std::path::is_separator(c)).len(),
        };
        let (before, stem) = line.split_at(start);
        let words = match self.purpose {
            Purpose::Act => sources.run.map(|(engine, seat)| complete::candidates(before, engine, seat)),
            Purpose::Save(_) | Purpose::Open => sources.disk.map(|disk| disk.names_in(before)),
            Purpose::Explain => Some(terms(sources.lesson.filter(|_| line.is_empty()))),
            Purpose::Name => None,
        };
        let fitting = words.into_iter().flatten().filter(|word| word.to_lowercase().starts_with(&stem.to_lowercase()));
        self.completions = fitting.map(|word| format!("{before}{word}")).collect();
        (self.completion, self.shared_start) = (None, start);
    }

    /// Goes round the completions. The only one is taken for good.
    fn complete(&mut self, way: Direction, sources: Sources) {
        self.completion = way.cycle(self.completion, self.completions.len());
        let Some(line) = self.completion.map(|place| &self.completions[place]) else { return };
        let is_only = self.completions.len() == 1;
        let ends_word = is_only && self.purpose == Purpose::Act && line.ends_with(char::is_alphanumeric);
        self.input = Input::new(if ends_word { format!("{line} ") } else { line.clone() });
        if is_only {
            self.refresh(sources);
        }
    }

    pub fn draw(&self, screen: Rect, surface: &mut Surface) {
        let (title, lead) = match self.purpose {
            Purpose::Act => ("Action", ": "),
            Purpose::Name => ("Your name", "> "),
            Purpose::Save(Output::Answers) => ("Save your answers", "> "),
            Purpose::Save(Output::Polls) => ("Save the polls", "> "),
            Purpose::Save(Output::Export) => ("Export the run so far", "> "),
            Purpose::Save(Output::Run) => ("Save this branch as a lesson file", "> "),
            Purpose::Explain => ("Glossary", "> "),
            Purpose::Open => ("Open a lesson file", "> "),
        };
        let advice = self.advice(screen.width.saturating_sub(4), surface);
        let inside = surface.popup(split_bottom(screen, advice.len() as u16 + 3).1, title);
        let (above, entry) = split_bottom(inside, 1);
        surface.page(above, advice, 0, "");
        let lead = Line::styled(lead, surface.theme.strong);
        surface.frame_info.cursor = Some(bars::entry_line(lead, &self.input, None, entry, surface));
    }

    /// The mistake just made; otherwise the action's form and what could come next.
    fn advice(&self, width: u16, surface: &Surface) -> Vec<Line<'static>> {
        const LINES: usize = 3;
        let theme = surface.theme;
        if let Some(mistake) = &self.error {
            return [
                wrapped(&format!("✗ {}", mistake.cause), width, theme.bad),
                wrapped(&mistake.remedy, width, theme.accent),
            ]
            .concat();
        }
        let verb = complete::verb_of(self.input.value()).filter(|_| self.purpose == Purpose::Act);
        let usage =
            verb.map(|verb| verb.usage()).map(|(form, about)| Line::styled(format!("{form}: {about}"), theme.accent));
        let usage = usage.or_else(|| self.purpose.advice().map(|advice| Line::styled(advice, theme.accent)));
        let words: Vec<&str> = self.completions.iter().map(|line| &line[self.shared_start..]).collect();
        let mut lines = Vec::from_iter(usage);
        lines.extend(wrapped(&words.join("  "), width, theme.faint));
        lines.resize(LINES, Line::default());
        lines
    }
}

/// Those that the lesson uses, or else all.
fn terms(lesson: Option<&Lesson>) -> Vec<String> {
    const MOST_STEPS: usize = 50;
    let steps = lesson.iter().flat_map(|lesson| lesson.steps.iter().take(MOST_STEPS));
    let text =
        steps.flat_map(|step| step.say.iter().chain(step.question.iter().map(|question| &question.ask))).join(" ");
    let text = words::shorten(&text, MOST_BYTES);
    let used = glossary::index().into_iter().filter(|name| glossary::mentions(&text, name)).collect_vec();
    if used.is_empty() { glossary::index() } else { used }.into_iter().map(String::from).collect()
}
