//! The search key.

use super::driver::Screen;

const OVERTAKING: &str = "algorithm = 'lamport'\ntopology.processes = 2\nnetwork.order = 'any'";

#[test]
fn what_it_finds_opens_as_a_branch_that_leads_to_the_violation() {
    let mut screen = Screen::of_text(OVERTAKING);
    screen.press("/ enter").await_search().shows("After 6 actions").shows("mutual exclusion is violated");
    screen.press("esc").shows("✓ mutual exclusion");
    screen.press("v").shows("✗ mutual exclusion");
    screen.press("b").shows("request p1");
}

#[test]
fn a_clean_verdict_states_its_bounds() {
    let mut screen = Screen::of_text("algorithm = 'ricart-agrawala'\noptions.clock = 'sequence'");
    screen
        .press("/ enter")
        .await_search()
        .shows("No schedule breaks")
        .shows("2,049")
        .shows("faults: none")
        .shows("FIFO");
}

#[test]
fn from_the_present_it_sees_only_what_can_still_happen() {
    let mut screen = Screen::of_text(OVERTAKING);
    screen.press("end / h enter").await_search().shows("No schedule breaks").shows("From that moment on");
}

#[test]
fn it_can_try_one_more_fault_than_the_lesson_allows() {
    let mut screen = Screen::of_text("algorithm = 'ricart-agrawala'\ntopology.processes = 2");
    screen.press("/ f enter enter").await_search().shows("progress is violated").shows("up to 1 crash");
    screen.press("esc end").shows("✗ progress");
}

#[test]
fn the_keys_work_while_it_runs_and_escape_stops_it() {
    let mut screen = Screen::of_text("algorithm = 'lamport'\ntopology.processes = 9");
    screen.press("/ enter right").shows("Searching").shows("p1 requests");
    screen.press("esc").shows("No verdict");
}

#[test]
fn a_traitor_with_a_strategy_is_searched_for_every_lie() {
    let mut screen =
        Screen::of_text("algorithm = 'oral-messages'\ntopology.processes = 3\nprocess.p3.traitor = 'silent'");
    screen.press("/ enter").await_search().shows("obedience is violated");
    screen.press("esc end").shows("✗ obedience");
}

#[test]
fn backspace_returns_to_the_step_at_which_the_search_began() {
    let mut screen =
        Screen::of_text(&format!("{OVERTAKING}\n[[step]]\nsay = 'One.'\n[[step]]\nsay = 'Two.'\n[[step]]\nsay = '.'"));
    screen.press("enter enter / enter").await_search().press("esc").shows("This is a branch");
    screen.press("v backspace").shows("step 2 of 3").shows("Two.");
}
