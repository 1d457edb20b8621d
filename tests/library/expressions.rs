//! A lesson's own properties in a run: their verdicts, their accounts, their mistakes and their limits.

use jeton::engine::Standing;
use jeton::lesson::{Lesson, Run, Source};

use crate::support::{Trial, lesson};

fn text(algorithm: &str, mode: &str, expression: &str) -> String {
    format!("algorithm = '{algorithm}'\n[property.x]\n{mode} = '''{expression}'''")
}

fn standing(trial: &Trial) -> Standing {
    trial.engine.standing(*trial.lesson.setup.properties().last().unwrap())
}

fn account(algorithm: &str, expression: &str) -> String {
    let mut trial = Trial::new(&text(algorithm, "always", expression));
    trial.finish();
    let Standing::Violated { account, .. } = standing(&trial) else { panic!("`{expression}` holds") };
    account
}

fn error(expression: &str) -> String {
    let parsed = Lesson::parse(Source::new("test", &text("chandy", "always", expression)));
    parsed.and_then(|lesson| Run::of(&lesson, 0, None).map(|_| ())).expect_err(expression).to_string()
}

#[test]
fn each_mode_is_judged_in_its_own_way() {
    let standings = |mode, expression| {
        let mut trial = Trial::new(&text("central", mode, expression));
        [trial.report(), trial.finish()].map(|report| report["properties"]["x"].as_str().unwrap().to_string())
    };
    assert_eq!(standings("always", "!p3.inside"), ["holds", "holds"]);
    assert_eq!(standings("always", "!p2.inside"), ["holds", "violated"]);
    assert_eq!(standings("finally", "p2.inside"), ["pending", "violated"]);
    assert_eq!(standings("finally", "in_flight == []"), ["holds", "holds"]);
    assert_eq!(standings("sometimes", "p2.inside"), ["pending", "holds"]);
    assert_eq!(standings("sometimes", "p3.inside"), ["pending", "violated"]);
}

#[test]
fn a_violation_names_the_part_and_the_process() {
    let cases = [
        ("p1.up && processes.all(p, p.up && (p.id != 2 || !p.inside))", "`p.id != 2 || !p.inside` is false for p2"),
        ("!processes.exists(p, p.inside)", "`p.inside` is true for p1"),
        ("in_flight.all(m, m.kind != 'TOKEN')", "for TOKEN from p1 to p2, since `m.kind` is \"TOKEN\""),
        ("processes.filter(p, p.state.number > 0).size() < 2", "counts p1 and p2"),
        ("sum(processes.map(p, p.state.number)) <= 2", "since `sum(processes.map(p, p.state.number))` is 3"),
        ("processes.all(p, processes.all(q, p.state.number <= q.state.number))", "is false for p1 and p2"),
    ];
    for (expression, part) in cases {
        let account = account("chandy", expression);
        assert!(account.contains(part), "{account}");
    }
}

#[test]
fn a_mistake_is_shown_at_its_place_with_a_remedy() {
    let cases = [
        ("p1.up and p2.up", &["3:19", "write &&"][..]),
        ("p1.id = 1", &["write =="]),
        ("(p1.up", &["ends too soon"]),
        ("proceses.size() == 3", &["3:13", "did you mean `processes`?"]),
        ("p9.up", &["unknown name `p9`"]),
        ("len(processes) == 3", &["write `size`"]),
        ("p1.lamport < 9", &["a search keeps no `lamport`"]),
        ("true || p1.state.numbr == 0", &["line 3, column 30", "did you mean `number`?"]),
        ("p1.up &&\n  p1.number == 0", &["line 4, column 6", "write `.state.number`"]),
        ("p2.state.f > 0", &["null", "line 3"]),
        ("p1.id", &["it gives 1, not true or false"]),
        ("1 / (p1.id - 1) == 0", &["divides by 0"]),
    ];
    for (expression, parts) in cases {
        let error = error(expression);
        assert!(parts.iter().all(|part| error.contains(part)), "{error}");
    }
}

#[test]
fn what_is_too_long_too_deep_or_too_costly_names_its_limit() {
    let digits = "[0,1,2,3,4,5,6,7,8,9]";
    let cases = [
        (format!("{} true", "true && ".repeat(200)), "1000 characters"),
        (format!("{}true{}", "(".repeat(20), ")".repeat(20)), "12 nested brackets"),
        (format!("{}1 > 0", "1+".repeat(400)), "96 operators"),
        (format!("['a']{}.size() > 0", ".map(s, s + s + s + s)".repeat(9)), "10000 times larger"),
        (format!("[{digits}].all(d, {}true{})", "d.all(x, ".repeat(7), ")".repeat(7)), "200000 turns"),
        // Three processes give 3^9 = 19,683.
        (format!("{}true{}", "processes.all(p, ".repeat(9), ")".repeat(9)), "10000 combinations"),
    ];
    for (expression, limit) in cases {
        assert!(error(&expression).contains(limit), "{}", error(&expression));
    }
    Trial::new(&text("chandy", "always", &["processes.all(p, p.up)"; 9].join(" && "))).finish();
    // The longest chain that is allowed must fit a thread's stack.
    Trial::new(&text("chandy", "always", &format!("{}1 > 0", "1+".repeat(90)))).finish();
}

#[test]
fn a_misspelt_field_under_has_is_no_excuse() {
    let parse = |expression| Lesson::parse(Source::new("test", &text("gather", "always", expression)));
    for wrong in ["processes.all(p, !has(p.decison) || p.decison == 9)", "!has(p1.decison)"] {
        assert!(parse(wrong).err().unwrap().to_string().contains("no process ever has `decison`"));
    }
    assert!(parse("processes.all(p, has(p.decision)) || in_flight.all(m, has(m.kind) && has(m.body.x))").is_ok());
}

#[test]
fn finally_waits_for_a_decision() {
    // Each of three proposes its id, and a tie goes to the smallest.
    for (expression, holds) in [("p2.decision == 1", true), ("p2.decision == 2", false)] {
        let mut trial = Trial::new(&text("gather", "finally", expression));
        assert_eq!(trial.report()["properties"]["x"], "pending");
        assert_eq!(trial.finish()["properties"]["x"], if holds { "holds" } else { "violated" });
    }
}

#[test]
fn its_name_goes_wherever_a_property_does() {
    let own = "breaks = ['Never_In']\nalgorithm = 'central'\nproperty.never-in.always = '!p1.inside'";
    let lesson =
        lesson(&format!("{own}\n[[step]]\ndo = ['settle']\nexpect = {{ 'properties.never-in' = 'violated' }}"));
    assert_eq!(Run::of(&lesson, 0, None).unwrap().verdict(), jeton::lesson::Verdict::AsTheLessonSays);
    let clash = Lesson::parse(Source::new("test", "algorithm = 'central'\nproperty.progress.always = 'true'"));
    assert!(clash.err().unwrap().to_string().contains("already a property `progress`"));
}
