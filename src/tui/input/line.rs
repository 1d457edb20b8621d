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
        (Plain, Delete) | (Ctrl, Char('d')) => InputRequest::DeleteNextChar,
        (Plain, Left) | (Ctrl, Char('b')) => InputRequest::GoToPrevChar,
        (Plain, Right) | (Ctrl, Char('f')) => InputRequest::GoToNextChar,
        (Plain, Home) | (Ctrl, Char('a')) => InputRequest::GoToStart,
        (Plain, End) | (Ctrl, Char('e')) => InputRequest::GoToEnd,
        (Ctrl | Alt, Left) | (Alt, Char('b')) => InputRequest::GoToPrevWord,
        (Ctrl | Alt, Right) | (Alt, Char('f')) => InputRequest::GoToNextWord,
        (Ctrl, Char('w')) | (Ctrl | Alt, Backspace) => InputRequest::DeletePrevWord,
        (Ctrl, Delete) | (Alt, Char('d')) => InputRequest::DeleteNextWord,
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
        _ => return edit_among_keys(line, key),
    }
    true
}

/// For a line that shares the keys with the screen. Returns whether the key was for the line.
/// While the line is empty, the keys that move along it keep their usual meaning.
pub fn edit_among_keys(line: &mut Input, key: Key) -> bool {
    use KeyCode::*;
    match key.code {
        Char(_) | Backspace => {}
        Delete | Left | Right | Home | End if !line.value().is_empty() => {}
        _ => return false,
    }
    let before = line.clone();
    if edit(line, key) && line.value().len() > MOST_ANSWER_BYTES {
        *line = before;
    }
    true
}
