//! A pop-up list of things to do.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::complete;
use crate::engine::Command;
use crate::lesson::Challenge;
use crate::lesson::library::practice::Kind;
use crate::model::Pid;
use crate::tui::canvas::{Surface, Target, centred, first_visible, fitted, row_of, wrapped};
use crate::tui::files::OutputFile;
use crate::tui::player::PendingMessage;
use crate::tui::player::search::SearchRequest;
use crate::tui::selection::Selection;
use crate::tui::view::Seat;

#[derive(Clone, Debug)]
pub enum Choice {
    Act(Command),
    /// Opens the prompt with this text, for an action that needs a value.
    Type(String),
    Submenu(Menu),
    MenuOf(Selection),
    FilterLog(Pid),
    /// Hides this kind of message, or shows it again. The menu stays open, at this row.
    Hide(String, usize),
    Sit(Seat),
    Word(PendingMessage, Wording),
    Branch(usize),
    Search(SearchRequest),
    Replace(OutputFile),
    /// Opens this lesson, and runs its program unconfined.
    Trust(std::path::PathBuf, crate::lesson::Overrides),
    SaveAnswers,
    /// The one whose seed is the student's name.
    OwnSheet(Kind),
    /// The question of an exam that has this place.
    Pose(usize),
    HandIn,
    /// The controls, to the viewer with this number.
    HandOver(u32),
    Cancel,
}

/// What a traitor that is played by hand makes of a message.
#[derive(Clone, Debug)]
pub enum Wording {
    Truth,
    AlwaysTruth,
    Other(Command),
}

#[derive(Clone, Debug)]
pub struct Item {
    pub label: String,
    pub about: String,
    pub choice: Choice,
}

impl Item {
    pub fn new(label: impl Into<String>, about: impl Into<String>, choice: Choice) -> Item {
        Item { label: label.into(), about: about.into(), choice }
    }
}

#[derive(Clone, Debug)]
pub struct Menu {
    pub title: String,
    /// Shown above the items.
    pub facts: String,
    pub items: Vec<Item>,
    pub cursor: usize,
}

impl Menu {
    pub fn new(title: impl Into<String>, items: Vec<Item>) -> Menu {
        Menu { title: title.into(), facts: String::new(), items, cursor: 0 }
    }

    /// Leaves out what the challenge would refuse.
    pub fn keep_allowed(&mut self, challenge: &Challenge) {
        self.items.retain_mut(|item| match &mut item.choice {
            Choice::Act(command) | Choice::Word(_, Wording::Other(command)) => challenge.permit(command).is_ok(),
            Choice::Type(text) => complete::verb_of(text).is_none_or(|verb| challenge.allows(verb)),
            Choice::Submenu(menu) => {
                menu.keep_allowed(challenge);
                !menu.items.is_empty()
            }
            _ => true,
        });
        self.cursor = self.cursor.min(self.items.len().saturating_sub(1));
    }

    /// Moves to the next item that starts with the letter.
    pub fn jump_to(&mut self, letter: char) {
        let letter = letter.to_lowercase().to_string();
        let mut onward = (1..=self.items.len()).map(|ahead| (self.cursor + ahead) % self.items.len());
        let found = onward.find(|&place| self.items[place].label.to_lowercase().starts_with(&letter));
        self.cursor = found.unwrap_or(self.cursor);
    }

    pub fn draw(&self, screen: Rect, surface: &mut Surface) {
        const MOST_LABEL: usize = 34;
        const MOST_FACT_LINES: usize = 4;
        let theme = surface.theme;
        let label_width = self.items.iter().map(|item| item.label.width()).max().unwrap_or(0).min(MOST_LABEL);
        let about_width = self.items.iter().map(|item| item.about.width()).max().unwrap_or(0);
        let width = centred(screen, (label_width + about_width + 8).max(self.title.width() + 6).max(44), 1).width;
        let mut facts = if self.facts.is_empty() {
            Vec::new()
        } else {
            wrapped(&self.facts, width.saturating_sub(4), theme.accent)
        };
        facts.truncate(MOST_FACT_LINES);
        let inside = surface.popup(centred(screen, width.into(), facts.len() + self.items.len() + 2), &self.title);
        let (top, room) = (facts.len(), usize::from(inside.height).saturating_sub(facts.len()));
        surface.page(inside, facts, 0, "");
        let first = first_visible(self.cursor, self.items.len(), room);
        for (row, (place, item)) in (top..).zip(self.items.iter().enumerate().skip(first).take(room)) {
            let is_chosen = place == self.cursor;
            let label = format!("{} {}  ", if is_chosen { '›' } else { ' ' }, fitted(&item.label, label_width));
            let line = Line::from(vec![Span::styled(label, theme.strong), Span::raw(&item.about)]);
            surface.line(inside, row, if is_chosen { line.style(theme.selected) } else { line });
            surface.mark(row_of(inside, row), Target::Row(place));
        }
        if first + room < self.items.len() {
            surface.footnote(inside, "▼ more", theme.accent);
        }
    }
}
