//! What the screen leaves out: hidden messages, untaught clocks, answers, and what a seat cannot know.

use crate::screen::driver::{Screen, flowed};
use crate::support;
use jeton::engine::{Command, Cue};
use jeton::lesson::library::catalogue;
use jeton::lesson::write::save;

#[test]
fn a_hidden_kind_leaves_the_lists_but_still_travels() {
    let mut screen = Screen::of_text("algorithm = 'lamport'\nhide = ['reply']");
    screen.resize(200, 80).press("end").shows("hidden: REPLY").shows("18 sent");
    // Three entries take six messages each, two of them REPLYs. One that lets a process in stays in the log.
    let arrivals = |screen: &Screen| screen.pane("Log").matches('←').count();
    let without_replies = arrivals(&screen);
    screen.press("u").click("✗ hidden").press("esc").lacks("hidden:");
    assert!(arrivals(&screen) == 18 && (12..=15).contains(&without_replies), "{}", screen.text());
}

#[test]
fn a_step_passes_over_hidden_messages_both_ways() {
    let mut screen = Screen::of_text(
        "algorithm = 'clocks'\nhide = ['TELL']\n[[step]]\ndo = ['tell p1->p2,p3', 'step 2', 'event p3']",
    );
    screen.press("right").shows("In flight: 0").lacks("local event").press("right").shows("p3 local event");
    screen.press("left").shows("t=0").lacks("local event");
}

#[test]
fn a_saved_run_keeps_its_view_even_in_a_step_that_was_cut_short() {
    let text =
        "algorithm = 'lamport'\nhide = ['REPLY']\n[[step]]\nview = 'sequence'\nlook = 2\ndo = ['request p1', 'settle']";
    let lesson = support::lesson(text);
    let mut timeline = lesson.timeline();
    timeline.seek(2);
    timeline.act(Command::parse("crash p3", &lesson.setup).unwrap()).unwrap();
    let saved = support::lesson(&save::run_text(&lesson, &timeline.plan_to_save()).unwrap());
    Screen::of(saved).press("enter").shows("Sequence").shows("hidden: REPLY").press("esc").shows_in("Processes", "▶p2");
}

#[test]
fn no_vector_shows_before_they_are_taught() {
    for (id, has_vectors) in [("first-steps", false), ("lamport-clocks", false), ("vector-clocks", true)] {
        let mut screen = Screen::play(id);
        screen.resize(160, 60).press("end pgup esc esc r");
        let shown = ["Processes", "Log", "Rules"].map(|pane| screen.pane(pane)).concat();
        assert_eq!(shown.contains("vector"), has_vectors, "{}", screen.text());
    }
    Screen::play("bully").resize(200, 50).press("end").lacks("vector");
}

#[test]
fn a_name_stands_for_its_process_in_the_log_the_verdicts_and_the_answer() {
    let text = "algorithm = 'lamport'\ntopology.processes = 2\nprocess = { p1.name = 'Ada', p2.name = 'Ζωή' }
        [[step]]\nask = 'Who enters?'\nanswer = 'entries.0'\ndo = ['request p2', 'wait 2']";
    let mut screen = Screen::of_text(text);
    screen.resize(160, 45).press("pgdn pgdn").shows("Answer: Ζωή.").shows_in("Log", "Ada ← Ζωή");
    screen
        .act("request p1")
        .act("crash p2")
        .press("end")
        .shows_in("Properties", "Ada")
        .shows_in("Off the script", "Ada");
    for pane in ["Log", "Properties", "Off the script"] {
        assert!(!screen.pane(pane).contains("p1") && !screen.pane(pane).contains("p2"), "{}", screen.text());
    }
}

#[test]
fn while_a_question_is_open_no_judge_formula_or_title_speaks() {
    let mut accounts = 0;
    for listing in catalogue::listings() {
        let lesson = listing.open().unwrap();
        let (mut timeline, mut screen) = (lesson.timeline(), Screen::of(lesson.clone()));
        screen.resize(120, 35);
        for (scene, question) in
            lesson.steps.iter().enumerate().filter_map(|(n, step)| Some((n, step.question.as_ref()?)))
        {
            while timeline.next_cue().and_then(Cue::scene) != Some(scene) && timeline.forward() {}
            let is_there = |screen: &Screen| screen.app.open_question().is_some_and(|item| item.scene == scene);
            if matches!(question.answer, jeton::lesson::Answer::Open) {
                continue;
            }
            assert!((0..2 * lesson.steps.len()).any(|_| is_there(screen.press("pgdn"))), "{}", screen.text());
            let debts = timeline.engine().debts().into_iter().map(|debt| lesson.setup.roster.named(&debt.account));
            let mut secrets = Vec::from_iter(debts);
            accounts += secrets.len();
            secrets.extend(["Cost:", "Answer:", "pending", "excused"].map(String::from));
            secrets.extend(question.explain.clone());
            assert!(screen.rows()[0].starts_with(&format!(" {}", lesson.setup.spec.name)));
            for (keys, pane) in [("esc esc p z", "Properties"), ("r z", "Rules")] {
                let shown = screen.press(keys).pane(pane);
                assert!(!secrets.iter().any(|secret| shown.contains(&flowed(secret))), "{}", screen.text());
            }
            screen.press("esc");
        }
    }
    assert!(accounts > 20);
}

#[test]
fn the_judge_names_the_best_leader_only_once_the_question_is_past() {
    let mut screen = Screen::play("bully-eight");
    screen.resize(120, 35).press("pgdn*3 p").shows_in("Properties", "p6 is the best live process");
    screen.press("pgdn").shows("Whose time-out").lacks("p6 is the best").lacks("highest live process wins");
}

/// p1 knows of neither the traitor, nor the crash, nor the message.
#[test]
fn from_a_seat_the_prompt_and_the_menus_are_the_same_whatever_is_out_of_sight() {
    let pictures = |hidden: [&str; 2]| {
        let mut screen = Screen::of_text("algorithm = 'clocks'\n[[step]]\nsay = 'Look.'");
        screen.press("enter").act(hidden[0]).act(hidden[1]).press("h enter");
        let typed = ["recover p3", "crash p3", "drop m1", "drop p1->p2", "lie p2->p3 x=1", "event p3"];
        let mut pictures =
            Vec::from(typed.map(|line| (screen.act(line).shows("p1's seat").text(), screen.press("esc")).0));
        pictures.push(screen.press(":").write("drop ").text());
        pictures.extend(["up", "up", "esc b", "esc f enter", "esc esc k", "|"].map(|keys| screen.press(keys).text()));
        pictures
    };
    let (one, other) = (pictures(["crash p3", "cut p2->p3"]), pictures(["tell p2->p3", "traitor p2"]));
    one.iter().zip(&other).for_each(|(one, other)| assert!(one == other, "{one}\n{other}"));
}
