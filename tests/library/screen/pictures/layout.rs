//! Which pane leads, and how much room each has.

use crate::screen::driver::Screen;
use jeton::algorithms;
use jeton::lesson::library::catalogue;

const PICTURES: [&str; 3] = ["Network", "Sequence", "Space-time"];

fn has_pane(screen: &Screen, title: &str) -> bool {
    ["┌", "┏"].iter().any(|corner| screen.text().contains(&format!("{corner} {title}")))
}

/// With its frame.
fn cells(screen: &Screen, title: &str) -> usize {
    let rows = screen.pane_rows(title);
    (rows.len() + 2) * (rows[0].chars().count() + 2)
}

/// That of the pane in the top left corner, and of a problem's figure to its right.
fn picture_percent(screen: &Screen) -> usize {
    let titles = screen.rows()[1]
        .split(['┌', '┏'])
        .skip(1)
        .map(|title| title.chars().skip(1).take(6).collect())
        .collect::<Vec<String>>();
    let pictures = titles.iter().filter(|title| !["Proces", "Rules:", "Proper"].contains(&title.as_str()));
    100 * pictures.map(|title| cells(screen, title)).sum::<usize>() / screen.buffer().content.len()
}

#[test]
fn from_120_by_35_the_picture_has_two_fifths_of_the_screen_and_grows_with_it() {
    for entry in algorithms::all() {
        let mut screen = Screen::play(entry.spec.id);
        screen.press("right*4");
        let sizes = [(120, 35), (140, 42), (200, 50)].map(|(columns, rows)| {
            screen.resize(columns, rows).shows("Processes").shows("┌ Log");
            assert!(picture_percent(&screen) >= 40, "{}", screen.text());
            cells(&screen, "Network")
        });
        assert!(sizes.is_sorted_by(|a, b| a < b), "{}", entry.spec.id);
    }
}

#[test]
fn in_every_step_of_every_lesson_the_picture_leads_and_the_text_is_whole() {
    for listing in catalogue::listings() {
        let lesson = listing.open().unwrap();
        let stops = lesson.steps.iter().map(|step| 1 + usize::from(step.question.is_some())).sum();
        let is_double = lesson.beside.is_some();
        let mut screen = Screen::of(lesson);
        screen.resize(120, 35);
        for _ in 0..stops {
            let rows = screen.press("pgdn").rows();
            let is_projected = rows[1].trim().is_empty();
            assert!(is_double || is_projected || picture_percent(&screen) >= 40, "{}", screen.text());
            let under_the_text: String = rows[32].chars().take(70).collect();
            assert!(!under_the_text.contains("▼ more"), "{}", screen.text());
        }
    }
}

#[test]
fn rules_and_properties_stay_small_until_asked_for_or_broken() {
    let mut screen = Screen::sandbox("bully", 4);
    screen.resize(120, 35).press("right").shows_in("Rule that", "▶ To call an election").lacks("On COORDINATOR");
    assert!(!has_pane(&screen, "Properties"));
    screen.press("r").shows_in("Rules", "On COORDINATOR").shows("Network");
    screen.press("p").shows_in("Properties", "best leader").shows("Network").press("esc");
    screen.act("partition p1 p2 | p3 p4").press("v").shows_in("Properties", "✗ one leader");
}

#[test]
fn no_list_has_empty_rows_while_another_is_cut() {
    let mut screen = Screen::sandbox("lamport", 8);
    screen.resize(120, 35);
    for _ in 0..40 {
        screen.press("right").shows_in("Processes", "p8");
        let empty_rows = |title| screen.pane_rows(title).iter().filter(|row| row.trim().is_empty()).count();
        let in_flight = screen.text().split("In flight: ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
        let is_cut = screen.pane_rows("In flight").len() < in_flight;
        assert_eq!(empty_rows("Processes"), 0);
        assert!(empty_rows("In flight") <= 1 && !(is_cut && empty_rows("Log") > 0), "{}", screen.text());
    }
}

#[test]
fn the_projector_shows_the_picture_one_sentence_and_the_verdicts() {
    let mut screen = Screen::sandbox("ricart-agrawala", 3);
    let usual = screen.resize(120, 35).press("right").text();
    screen
        .press(".")
        .shows("p1 requests: asks")
        .shows("✓ mutual exclusion")
        .lacks("Processes")
        .lacks("Log")
        .lacks("Press");
    screen.press("m").shows("Sequence chart").lacks("Processes").press("m");
    assert_eq!(screen.press("f5").text(), usual);
}

#[test]
fn a_step_names_its_view_which_holds_until_the_user_or_another_step_changes_it() {
    let steps = ["", "view = 'sequence'", "", "view = 'projector'", "view = 'space-time'"];
    let steps = steps.map(|view| format!("[[step]]\nsay = 'Look.'\n{view}\n"));
    let mut screen = Screen::of_text(&format!("algorithm = 'lamport'\n{}", steps.concat()));
    let mut lead_after = |keys| {
        screen.press(keys);
        PICTURES.into_iter().find(|title| has_pane(&screen, title))
    };
    assert_eq!(["enter", "enter", "enter"].map(&mut lead_after), ["Network", "Sequence", "Sequence"].map(Some));
    assert_eq!(["enter", "enter", "home"].map(&mut lead_after), [None, Some("Space-time"), Some("Network")]);
    assert_eq!(lead_after("enter enter esc enter"), Some("Network"));
}

#[test]
fn under_60_columns_the_picture_and_the_question_still_show() {
    let mut screen = Screen::play("ricart-agrawala-race");
    screen.resize(44, 20).press("pgdn*4").shows_in("Lesson", "Only one process will collect two. Which?");
    ["0", "1", "2"].iter().for_each(|id| _ = screen.shows_in("Network", id));
}
