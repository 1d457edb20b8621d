//! Coming back to a lesson, the review, the exam and the aids.

use std::path::Path;

use tempfile::TempDir;

use super::course::wrong_answer;
use crate::screen::driver::Screen;
use jeton::course::{Paper, ProgressFile};
use jeton::lesson::Overrides;
use jeton::lesson::library::practice::Kind;
use jeton::tui::{App, Disk, Glyphs, Guest, Opening, Theme};

fn opened(opening: Opening, data: &Path) -> Screen {
    let disk = Disk::new(Overrides::default(), Some(ProgressFile::in_folder(data.to_owned())));
    Screen::of_app(App::new(opening, Some(disk), Theme::coloured(Glyphs::Unicode)))
}

fn lesson_from_catalogue(title: &str, data: &Path) -> Screen {
    let mut screen = opened(Opening::Course, data);
    screen.press("/").write(title).press("enter");
    screen
}

/// Goes on to the next question, and returns it with the answer that it was given.
fn answer(screen: &mut Screen, is_right: bool) -> String {
    assert!(
        (0..9).any(|_| screen.app.open_question().is_some() || screen.press("enter").app.open_question().is_some()),
        "{}",
        screen.text()
    );
    let item = screen.app.open_question().unwrap().clone();
    screen.write(&if is_right { item.right_answer() } else { wrong_answer(&item) }).press("enter");
    if screen.text().contains("Try again") {
        screen.write(&item.right_answer()).press("enter");
    }
    item.question.ask
}

#[test]
fn the_review_asks_just_what_was_missed_and_then_waits() {
    let data = TempDir::new().unwrap();
    let mut screen = lesson_from_catalogue("echo-wave", data.path());
    let missed = [answer(&mut screen, true), answer(&mut screen, false)][1].clone();
    opened(Opening::Course, data.path()).shows("1 question to review");
    let mut review = opened(Opening::Review, data.path());
    review.shows("Review: question 1 of 1").shows("Network");
    assert_eq!(answer(&mut review, false), missed);
    review.press("enter").shows("0 of 1 right").press("esc r");
    assert_eq!(answer(&mut review, true), missed);
    review.shows("✓ Right").press("enter").shows("1 of 1 right");
    opened(Opening::Review, data.path()).shows("comes back in 18 hours");
}

#[test]
fn a_missed_question_of_a_sheet_comes_back_with_other_numbers() {
    let data = TempDir::new().unwrap();
    let mut sheet = opened(Opening::Paper(Paper::of_kind(Kind::Trees, "1").unwrap()), data.path());
    let missed = answer(sheet.shows("Practice: question 1 of 4"), false);
    let again = answer(&mut opened(Opening::Review, data.path()), true);
    assert!(again != missed && again.starts_with("The edges weigh"), "{again}");
}

#[test]
fn a_lesson_reopens_where_it_was_left_with_its_points() {
    let data = TempDir::new().unwrap();
    let mut screen = lesson_from_catalogue("echo-wave", data.path());
    answer(&mut screen, true);
    screen.press("enter").shows("step 4 of 6");
    let mut again = lesson_from_catalogue("echo-wave", data.path());
    again.shows("step 4 of 6").shows("where you left it");
    answer(&mut again, true);
    again.press("enter").shows("2 of 2 points");
    lesson_from_catalogue("echo-wave", data.path()).lacks("Lesson: step ").lacks("where you left it");
}

#[test]
fn a_jump_to_the_end_does_not_finish_a_lesson() {
    let data = TempDir::new().unwrap();
    lesson_from_catalogue("echo-wave", data.path())
        .press("end")
        .shows("2 questions jumped over")
        .press("c")
        .shows("Lessons: 0 of");
}

#[test]
fn an_exam_tells_nothing_until_it_is_handed_in() {
    let (data, paper) = (TempDir::new().unwrap(), Paper::of_kind(Kind::Exam, "7").unwrap());
    let mut screen = opened(Opening::Paper(paper.clone()), data.path());
    let first = screen.press("esc").pane("Exam");
    for key in ["space", "end", "e", "r", "f3", "/", "f", ":"] {
        assert_eq!(screen.press(key).press("esc").pane("Exam"), first, "{key}");
    }
    screen.press("right").shows("question 2 of 13").press("pgup");
    for (_, item) in paper.questions() {
        screen.shows_in(&format!("Exam: question {} of", item.number), &item.question.with_choices());
        answer(&mut screen, item.number > 2);
        screen.lacks("Hint").lacks("Answer:").lacks("Try again");
    }
    screen.shows("You have answered 13 of 13").press("down enter").shows("question 1 of").press("ctrl-u");
    answer(&mut screen, true);
    screen.press("esc c enter").shows("12 of 13 right").shows("✗  2.").press("esc").shows("1 question to review");
}

#[test]
fn a_guest_can_sit_an_exam() {
    use jeton::tui::Event;
    let (mut guest, now) = (Guest::new(None, Glyphs::Unicode, Guest::pool()), std::time::Instant::now());
    for key in "/ r e v i s i o n space e x a m enter".split(' ') {
        guest.handle(Event::Key(crate::screen::driver::key(key)), now);
    }
    let mut buffer = ratatui::buffer::Buffer::empty(ratatui::layout::Rect::new(0, 0, 80, 24));
    guest.paint(&mut buffer, now);
    let text: String = buffer.content.iter().map(|cell| cell.symbol()).collect();
    assert!(text.contains("Exam: question 1 of 13") && text.contains("Your answer:"), "{text}");
}

#[test]
fn a_word_is_looked_up_from_a_lesson_and_the_catalogue_knows_other_names() {
    let mut screen = Screen::play("maekawa-quorums");
    screen.press("f3").shows_in("Glossary", "quorum").lacks("ballot").write("flp").press("enter").shows("Fischer");
    for (name, title) in
        [("2PC", "Two-phase commit: one no"), ("isis", "Atomic broadcast: a seq"), ("LCR", "Ring election at its best")]
    {
        Screen::catalogue().press("/").write(name).shows(title).lacks("First steps");
    }
}

#[test]
fn the_catalogue_has_a_short_path_and_each_chapters_summary() {
    let mut screen = Screen::catalogue();
    screen
        .shows("* on the short path")
        .shows("Vector clocks")
        .press("p")
        .shows("The short path: 0 of 27")
        .lacks("Vector clocks");
    screen
        .press("down enter n")
        .shows("Mutual exclusion: the problem")
        .press("c s")
        .shows("ASKING A COORDINATOR")
        .shows("Assumes");
}
