//! Editing a line of text.

use tui_input::{Input, InputRequest};

use super::keys::Intent;
use super::{Key, KeyCode, Modifier, keys};
use crate::lesson::Question;

const MOST_ANSWER_BYTES: usize = 400;

/// With the usual keys of a shell. Returns whether the text or the cursor changed.
pub fn edit(line: &mut Input, key: Key) -> bool {
    use KeyCode::*;
    use Modifier::{Alt, Ctrl, None as Plain};
    let request = match (key.modifier, key.code) {
        (Plain, Char(letter)) if !letter.is_control() => InputRequest::InsertChar(letter),
        (Plain, Backspace) | (Ctrl, Char('h')) => InputRequest::DeletePrevChar,
        (Plain, Delete) => InputRequest::DeleteNextChar,
        (Plain, Left) | (Ctrl, Char('b')) => InputRequest::GoToPrevChar,
        (Plain, Right) | (Ctrl, Char('f')) => InputRequest::GoToNextChar,
        (Plain, Home) | (Ctrl, Char('a')) => InputRequest::GoToStart,
        (Plain, End) | (Ctrl, Char('e')) => InputRequest::GoToEnd,
        (Ctrl, Left) => InputRequest::GoToPrevWord,
        (Ctrl, Right) => InputRequest::GoToNextWord,
        (Ctrl, Char('w')) | (Alt, Backspace) => InputRequest::DeletePrevWord,
        (Ctrl, Delete) => InputRequest::DeleteNextWord,
        (Ctrl, Char('u')) => InputRequest::DeleteLine,
        (Ctrl, Char('k')) => InputRequest::DeleteTillEnd,
        (Ctrl, Char('y')) => InputRequest::Yank,
        _ => return false,
    };
    line.handle(request).is_some()
}

/// Types an answer, at a question or in a poll. Returns whether the key was for that.
/// With `choosing`, a question and the choice that the line names now, ↑ and ↓ go through its choices.
pub fn edit_answer(line: &mut Input, key: Key, choosing: Option<(&Question, Option<usize>)>) -> bool {
    match (key.code, keys::intent(key.code), choosing) {
        (_, Some(Intent::Select(way)), Some((question, chosen))) => {
            let Some(choice) = way.cycle(chosen, question.choices.len()) else { return false };
            *line = Input::new(question.label(choice));
        }
        (KeyCode::Char(_), ..) if line.value().len() > MOST_ANSWER_BYTES => {}
        (KeyCode::Char(_) | KeyCode::Backspace, ..) => _ = edit(line, key),
        _ => return false,
    }
    true
}
