//! What a frame offers to press, for a client that makes buttons of it.

use serde::Serialize;

use super::FrameInfo;
use crate::lesson::Question;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Controls {
    /// Each label of the hints, with what it does.
    keys: Vec<(&'static str, String)>,
    /// Each choice of the open question, with its label.
    choices: Vec<(String, String)>,
    takes_text: bool,
}

impl Controls {
    /// Of a screen that was painted in several parts.
    pub fn of<'a>(parts: impl Iterator<Item = &'a FrameInfo>) -> Controls {
        let mut all = Controls::default();
        for FrameInfo { controls, cursor, .. } in parts {
            all.keys.extend_from_slice(&controls.keys);
            all.takes_text |= cursor.is_some();
            all.choices.extend(controls.choices.iter().filter(|_| cursor.is_some()).cloned());
        }
        all
    }

    pub fn offer_keys(&mut self, hints: &[(&'static str, &str)]) {
        self.keys.extend(hints.iter().map(|&(label, does)| (label, does.to_string())));
    }

    pub fn offer_choices(&mut self, question: &Question) {
        self.choices =
            question.choices.iter().enumerate().map(|(place, text)| (question.label(place), text.clone())).collect();
    }

    pub fn withdraw_choices(&mut self) {
        self.choices.clear();
    }
}
