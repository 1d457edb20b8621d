//! Answers as people type them.

use crate::course::{Item, Judgement, Quiz};
use crate::inside::support::lesson;
use crate::lesson::catalogue;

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
        assert!(matches!(judgement, Judgement::Unreadable(_)), "{typed}");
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
    check(&asked(RACE, "answer = 'processes.p1.up'"), "yes|Y|TRUE", "no|false", "maybe");
    check(&asked(RACE, "answer = 'properties.progress'"), "holds|Holds.|kept", "violated|pending|broken", "");
    let clocks = "algorithm = 'clocks'\n[[step]]\ndo = ['event p3', 'tell p3->p1', 'deliver m1 as A']";
    check(
        &asked(clocks, "answer = 'events.A.vector'"),
        "1,0,2|102|[1 0 2]|(1, 0, 2)|<1;0;2>",
        "1,0|2,0,1|1,0,2,0",
        "a b c",
    );
    let real = |input| {
        format!("algorithm = 'gather'\ntopology.processes = 1\nprocess.p1.input = {input}\n[[step]]\ndo = ['settle']")
    };
    check(&asked(&real("0.5"), "answer = 'processes.p1.decision'"), "0,5|.5|0.50|1/2", "5|0.51|1", "");
    check(&asked(&real("0.3333"), "answer = 'processes.p1.decision'"), "0,33|0.333", "0.3|0.34", "");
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
