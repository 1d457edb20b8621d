//! Answers as people type them.

use strum::VariantArray;

use crate::support::lesson;
use jeton::course::{Item, Judgement, Quiz};
use jeton::lesson::library::catalogue;
use jeton::lesson::library::practice::Kind;

const RACE: &str = "algorithm = 'ricart-agrawala'\nprocess.p2.name = 'Zoé Ω'\n[[step]]
do = ['request p3 stamp=1', 'request p2 stamp=5', 'settle']";

fn asked(lesson_text: &str, question: &str) -> Item {
    Quiz::of(&lesson(&format!("{lesson_text}\nask = '?'\n{question}"))).items.remove(0)
}

/// Each list has `|` between its answers.
#[track_caller]
fn check(item: &Item, right: &str, wrong: &str, unreadable: &str) {
    let judged =
        |list: &str| Vec::from_iter(list.split_terminator('|').map(|typed| (typed.to_string(), item.judge(typed))));
    judged(right).iter().for_each(|(typed, judgement)| assert_eq!(*judgement, Judgement::Right, "{typed}"));
    judged(wrong).iter().for_each(|(typed, judgement)| assert_eq!(*judgement, Judgement::Wrong, "{typed}"));
    for (typed, judgement) in judged(unreadable) {
        assert!(matches!(judgement, Judgement::Unreadable(_)), "{typed} for {}", item.question.ask);
    }
}

#[test]
fn a_process_goes_by_its_id_or_its_name() {
    check(
        &asked(RACE, "answer = 'entries.1'"),
        "p2|P2| 2 |only p2|p2 enters|process 2|zoé ω|\"p2\".",
        "p3|1|nobody",
        "p9|who",
    );
    let order = asked(RACE, "answer = 'entries'");
    check(&order, "3,2|[3 2]|p3 then P2|p3 -> p2|p3, Zoé Ω|(3;2)", "2,3|3|3,2,1|none", "3,x");
    assert_eq!(order.right_answer(), "p3, p2");
    check(&asked(RACE, "answer = 'processes.p1.queue'"), "none|Nobody|[]|empty", "p1", "");
}

#[test]
fn a_variable_is_shown_as_a_process_only_if_it_holds_one() {
    let raymond = "algorithm = 'raymond'\n[[step]]\ndo = ['request p3', 'settle']";
    assert_eq!(asked(raymond, "answer = 'processes.p1.state.parent'").right_answer(), "p3");
    assert_eq!(asked(raymond, "answer = 'processes.p3.sent'").right_answer(), "1");
}

#[test]
fn numbers_vectors_flags_and_standings_are_read_in_their_usual_forms() {
    check(
        &asked(RACE, "answer = 'messages.sent'"),
        "8|8.0|8 messages|16/2|Eight|t=8|at 8|at t = 8|c: 8",
        "7|8,5|none|one",
        "many|p8|8 or 9|nan",
    );
    check(&asked(RACE, "answer = 'processes.p1.up'"), "yes|Y|TRUE|oui|Ναι", "no|false|όχι", "maybe|none|1");
    check(&asked(RACE, "answer = 'messages.lost'"), "0|none|zero", "1", "no|p1");
    check(&asked(RACE, "answer = 'properties.progress'"), "holds|Holds.|kept", "violated|pending|broken", "yes|2|none");
    let clocks = "algorithm = 'clocks'\n[[step]]\ndo = ['event p3', 'tell p3->p1', 'deliver m1 as A']";
    check(
        &asked(clocks, "answer = 'events.A.vector'"),
        "1,0,2|102|[1 0 2]|(1, 0, 2)|<1;0;2>",
        "2,0,1",
        "a b c|1,0|2|1,0,2,0|none",
    );
    let real = |input| {
        format!("algorithm = 'gather'\ntopology.processes = 1\nprocess.p1.input = {input}\n[[step]]\ndo = ['settle']")
    };
    check(&asked(&real("0.5"), "answer = 'processes.p1.decision'"), "0,5|.5|0.50|1/2", "5|0.51|1", "");
    check(&asked(&real("0.3333"), "answer = 'processes.p1.decision'"), "0,33|0.333", "0.3|0.34", "");
}

#[test]
fn yes_and_no_answer_what_was_asked_about_a_property() {
    let asking = |ask: &str, text: &str| {
        Quiz::of(&lesson(&format!("{text}\nask = '{ask}'\nanswer = 'properties.progress'"))).items.remove(0)
    };
    let stuck = "algorithm = 'central'\n[[step]]\ndo = ['crash p3', 'request p1', 'settle']";
    let waiting = "algorithm = 'central'\n[[step]]\ndo = ['request p1']";
    let (kept, broken) = ("it holds|progress is not violated|yes, it holds", "it is broken|does not hold|doesn’t hold");
    check(&asking("p1 may fail. Does progress hold?", RACE), &format!("yes|oui|true|{kept}"), "no|non", "maybe|p1");
    check(&asking("Is progress violated?", RACE), &format!("no|{kept}"), &format!("yes|{broken}"), "not pending");
    check(&asking("Does it hold?", stuck), &format!("no|{broken}"), "yes|holds", "holds or violated");
    check(&asking("Is it broken?", waiting), "no|pending", "yes|holds", "");
    for doubtful in ["Does it hold, or is it broken?", "Does it not hold?", "Et alors ?"] {
        check(&asking(doubtful, RACE), kept, broken, "yes|no|oui");
    }
}

fn built_in(id: &str, number: usize) -> Item {
    Quiz::of(&catalogue::find(id.as_ref(), None).unwrap()).items.remove(number - 1)
}

#[test]
fn a_text_is_read_in_any_form_and_only_another_possible_one_is_wrong() {
    check(
        &built_in("commit-one-no", 2),
        "abort|aborts|Aborted.|it aborts|p2 will abort|decides to abort",
        "commit|commits|committed|none",
        "no|oui|3|p2|annule|does not abort|commit or abort",
    );
    check(&built_in("paxos-value-survives", 1), "red|it decides red", "green", "blue|r|rouge|yellow|1");
    let decision = "answer = 'processes.p2.decision'";
    let tie = "algorithm = 'oral-messages'\ntopology.processes = 3\n[[step]]\ndo = ['crash p3', 'settle']";
    check(&asked(tie, decision), "none|⊥|no order", "attack|retreats", "yes|banana");
    let voters = "algorithm = 'gather'\nprocess = { p1.input = 'yes', p2.input = 'no', p3.input = 'yes' }";
    check(&asked(&format!("{voters}\n[[step]]\ndo = ['settle']"), decision), "yes|oui", "no|non", "maybe");
    let calling = "algorithm = 'bully'\n[[step]]\ndo = ['crash p3', 'elect p1', 'wait 2']";
    check(&asked(calling, "answer = 'processes.p1.state.election'"), "answered|it is answered", "idle", "yes|2|p2");
}

#[test]
fn a_choice_may_be_named_in_other_words_but_is_never_guessed() {
    check(&built_in("commit-blocks", 1), "only wait", "aborts|it commits", "oui|b");
    check(&built_in("lamport-clocks", 3), "non|n|false", "oui|y", "peut-être");
    check(&built_in("ricart-agrawala-crash", 1), "non", "yes, after a while", "yes|oui");
    check(&built_in("mutex-compared", 2), "1", "a coordinator", "a");
    check(&built_in("generals-weighed-up", 1), "ten|10 generals", "nine", "eight");
    check(&built_in("generals-three-fail", 1), "retreat|it retreats|3|No majority, so neither", "attack", "");
}

#[test]
fn no_question_of_the_course_or_of_a_sheet_takes_nonsense_for_a_wrong_answer() {
    let lessons = catalogue::listings().into_iter().map(|listing| listing.open());
    for lesson in
        lessons.chain(Kind::VARIANTS.iter().flat_map(|kind| kind.lessons("1").unwrap()).map(Ok)).map(Result::unwrap)
    {
        for item in Quiz::of(&lesson).items {
            let takes_yes = !item.question.choices.is_empty() || ["yes", "no"].contains(&item.right_answer().as_str());
            let misfits = if takes_yes { "banana|?|p99" } else { "banana|?|p99|yes|oui|holds" };
            check(&item, &item.right_answer(), "", misfits);
        }
    }
}

#[test]
fn a_choice_goes_by_its_label_or_its_text() {
    let words = asked(RACE, "choices = ['Yes, always.', 'No', 'Not yet']\ncorrect = 1");
    check(&words, "1|1.|(1)|yes, always|YES", "2|no|not", "4|0|perhaps");
    let figures = asked(RACE, "choices = ['3', '2', '1']\ncorrect = 3");
    check(&figures, "1|c|C)", "3|a|2", "4");
    assert!(figures.question.with_choices().ends_with("c. 1"));
    check(&asked(RACE, "choices = ['p2', 'p3']\nanswer = 'entries.0'"), "2|p3|3", "1|p2|Zoé Ω", "");
    let groups = asked(RACE, "choices = ['p1 and p3', 'Only p2', 'Nobody']\ncorrect = 1");
    check(&groups, "p3, p1|P1 p3", "p2|none|no one", "p3|p1 p2 p3");
}

#[test]
fn every_built_in_question_accepts_the_answer_that_it_shows_and_one_choice_only() {
    for listing in catalogue::listings() {
        for item in Quiz::of(&listing.open().unwrap()).items {
            assert_eq!(item.judge(&item.right_answer()), Judgement::Right, "{} {}", listing.id, item.number);
            let labels = (0..item.question.choices.len()).map(|choice| item.question.label(choice));
            let right = labels.filter(|label| item.judge(label) == Judgement::Right).count();
            assert_eq!(right, item.question.choices.len().min(1), "{} {}", listing.id, item.number);
        }
    }
}

#[test]
fn a_number_may_be_spelt_or_left_as_a_sum() {
    let count = asked(RACE, "answer = 'messages.sent'");
    check(
        &count,
        "eight|4+4|4+4=8|2*(3-1)*2|2 × 4|10 − 2",
        "fifteen|twenty-eight|twenty eight messages|5+4+3",
        "eight hundred|4+|n+1",
    );
}

#[test]
fn a_choice_goes_by_its_formula_or_by_a_word_that_only_it_has() {
    let formulas = asked(RACE, "choices = ['2n', '3n − 1', 'n²', 'f + 1']\ncorrect = 2");
    check(&formulas, "3n-1|3*N - 1|2n+(n-1)", "n^2|n+n|1+f", "n+1|3n");
    let words = asked(RACE, "choices = ['It enters', 'It waits for p1', 'It does not ask p1']\ncorrect = 2");
    check(&words, "wait|waiting|waits for p1", "enter|not ask", "ask|it|p1");
    check(&asked(RACE, "choices = ['None', 'No, it slows down']\ncorrect = 2"), "slows", "0|zero", "");
    check(&asked(RACE, "choices = ['Yes', 'No']\ncorrect = 1"), "y|Y", "n", "");
}

#[test]
fn a_name_needs_no_accents() {
    check(&asked(RACE, "answer = 'entries.1'"), "zoe ω|ZOE Ω", "p3", "zoo");
}

#[test]
fn the_neighbours_in_a_tree_are_a_set_of_processes() {
    let line = "algorithm = 'ghs'\ntopology = { processes = 3, shape = 'custom', edges = [[1, 2, 1], [2, 3, 2], [1, 3, 3]] }\n[[step]]\ndo = ['settle']";
    check(&asked(line, "answer = 'processes.p2.branches'"), "p3 and p1|1 3", "p1", "");
}
