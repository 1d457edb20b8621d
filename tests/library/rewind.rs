//! A timeline shows the same run however it is walked, and saves as a lesson that replays it.

use itertools::Itertools;

use super::monkey::{Monkey, portrait};
use super::support::lesson;
use jeton::algorithms;
use jeton::engine::{Command, Engine, Report, Timeline, Trace};
use jeton::lesson::write::save;
use jeton::lesson::{Run, Verdict};

const BUSY: &str = "algorithm = 'ricart-agrawala'\ntopology.processes = 4\nnetwork.delay = [1, 5]\n\
                    workload = { requests = 40, think = [0, 3] }";

fn moment(timeline: &Timeline) -> (String, usize) {
    (portrait(timeline.report()), timeline.records().len())
}

#[track_caller]
fn act(timeline: &mut Timeline, action: &str) {
    timeline.act(Command::parse(action, timeline.engine().setup()).unwrap()).unwrap();
}

/// Replays the branch from its start, which must lead to the same moment and the same log.
#[track_caller]
fn assert_replays(timeline: &mut Timeline, story: &str) {
    let (before, records) = (moment(timeline), timeline.records().to_vec());
    timeline.switch_to(timeline.current_branch());
    assert_eq!(moment(timeline), before, "{story}");
    assert_eq!(timeline.records(), records, "{story}");
}

#[test]
fn every_position_looks_the_same_on_each_visit() {
    let mut timeline = lesson(BUSY).timeline();
    let mut first_run = vec![moment(&timeline)];
    while timeline.forward() {
        first_run.push(moment(&timeline));
    }
    // Each of 160 entries is a request, a release and six messages: enough for two checkpoints.
    assert_eq!(timeline.position(), 160 * 8);
    let (log, mut monkey) = (timeline.records().to_vec(), Monkey::new(1));
    let jumps = (0..60).map(|_| monkey.below(first_run.len()));
    for position in (510..515).rev().chain(1020..1027).chain(jumps).chain([0, 160 * 8]) {
        timeline.seek(position);
        assert_eq!(moment(&timeline), first_run[position], "at {position}");
        assert_eq!(timeline.records(), &log[..first_run[position].1]);
    }
}

#[test]
fn acting_in_the_past_starts_a_branch_and_keeps_the_old_one() {
    let mut timeline = lesson(BUSY).timeline();
    timeline.seek(usize::MAX);
    let ending = moment(&timeline);
    timeline.seek(600);
    let fork = moment(&timeline);
    act(&mut timeline, "crash p2");
    timeline.seek(usize::MAX);
    let other_ending = moment(&timeline);
    assert_eq!(timeline.report().whole()["properties"]["progress"], "violated");
    timeline.switch_to(0);
    assert_eq!(moment(&timeline), fork);
    timeline.seek(usize::MAX);
    assert_eq!(moment(&timeline), ending);
    timeline.switch_to(1);
    assert_eq!((moment(&timeline), timeline.branches().len()), (other_ending, 2));
}

#[test]
fn a_branch_that_was_left_in_its_past_keeps_its_future() {
    let mut timeline = lesson("algorithm = 'clocks'").timeline();
    ["event p1", "event p1", "event p1"].into_iter().for_each(|action| act(&mut timeline, action));
    timeline.seek(1);
    act(&mut timeline, "event p2");
    timeline.switch_to(0);
    act(&mut timeline, "event p3");
    timeline.switch_to(0);
    timeline.seek(usize::MAX);
    assert_eq!(timeline.report().whole()["processes"]["p1"]["lamport"], 3);
}

#[test]
fn acting_in_the_middle_of_a_command_cuts_it_short() {
    for (long, beats) in ["wait 900", "settle", "at 900 event p1", "step 900"].into_iter().cartesian_product([1, 530]) {
        let lesson = lesson(&format!("{BUSY}\n[[step]]\ndo = ['{long}']"));
        let mut timeline = lesson.timeline();
        timeline.seek(beats);
        act(&mut timeline, "crash p2");
        let mut engine = Engine::new(lesson.setup.clone(), Trace::full());
        for action in [&format!("step {beats}"), "crash p2"] {
            engine.perform(&Command::parse(action, &lesson.setup).unwrap()).unwrap();
        }
        let expected = portrait(Report { engine: &engine, outcomes: &engine.trace.outcomes });
        assert_eq!(moment(&timeline).0, expected, "{long}");
        timeline.seek(beats - 1);
        timeline.seek(beats + 1);
        assert_eq!(moment(&timeline).0, expected, "{long}");
        assert_replays(&mut timeline, long);
    }
}

#[test]
fn a_refused_command_changes_nothing() {
    let mut timeline = lesson("algorithm = 'lamport'\n[[step]]\ndo = ['event p1', 'at 9 release p1']").timeline();
    timeline.forward();
    let before = moment(&timeline);
    assert!(timeline.act(Command::parse("at 5 recover p1", timeline.engine().setup()).unwrap()).is_err());
    assert!(!timeline.forward() && timeline.halt().is_some());
    assert_eq!(moment(&timeline), before);
}

/// Acts, plays, rewinds and changes branch at random, and returns what it did.
fn wander(monkey: &mut Monkey, timeline: &mut Timeline) -> String {
    let mut story = String::new();
    for _ in 0..25 {
        match monkey.below(8) {
            0 => timeline.seek(monkey.below(timeline.position() + 1)),
            1 => timeline.seek(timeline.position() + monkey.below(12)),
            2 => timeline.switch_to(monkey.below(timeline.branches().len())),
            _ => {
                let command = monkey.command(timeline.engine());
                story += &format!("\n{command}");
                _ = timeline.act(command);
            }
        }
        story += &format!(" @{}/{}", timeline.position(), timeline.current_branch());
    }
    story
}

#[test]
fn a_random_walk_replays_and_saves_as_a_lesson_that_passes() {
    for (entry, seed) in algorithms::all().cartesian_product(0..25) {
        let mut monkey = Monkey::new(seed);
        let original = monkey.lesson(entry.spec);
        let mut timeline = original.timeline();
        let story = original.source.text.clone() + &wander(&mut monkey, &mut timeline);
        assert_replays(&mut timeline, &story);
        while (!timeline.is_over() || timeline.is_in_past()) && timeline.forward() {}
        if timeline.halt().is_some() || timeline.is_endless() {
            continue;
        }
        let text = save::run_text(&original, &timeline.plan_to_save()).unwrap_or_else(|e| panic!("{e}\n{story}"));
        let saved = lesson(&text);
        let run = Run::of(&saved, usize::MAX, None).unwrap();
        assert_eq!(run.verdict(), Verdict::AsTheLessonSays, "{text}");
        let mut engine = timeline.engine().clone();
        engine.finish();
        assert_eq!(run.report().whole(), Report { engine: &engine, ..timeline.report() }.whole(), "{story}\n{text}");
    }
}

#[test]
fn a_token_that_circles_on_is_saved_as_far_as_it_was_watched() {
    let original = lesson("algorithm = 'le-lann'");
    let mut timeline = original.timeline();
    timeline.seek(50);
    assert!(timeline.is_endless());
    let saved = lesson(&save::run_text(&original, &timeline.plan_to_save()).unwrap());
    assert_eq!(Run::of(&saved, usize::MAX, None).unwrap().report().whole(), timeline.report().whole());
}

#[test]
fn a_saved_branch_keeps_only_the_expectations_that_it_reached() {
    let original = lesson(
        "algorithm = 'lamport'\n[[step]]\ndo = ['request p1']\nexpect = { messages.sent = 2 }\n\
         [[step]]\nsay = 'All goes well.'\ndo = ['settle']\nexpect = { entries = [1] }",
    );
    let mut timeline = original.timeline();
    timeline.seek(2);
    act(&mut timeline, "crash p3");
    let saved = lesson(&save::run_text(&original, &timeline.plan_to_save()).unwrap());
    assert_eq!(saved.steps.iter().map(|step| step.expectations.len()).collect_vec(), [1, 0, 0]);
    assert_eq!(saved.breaks, [jeton::problems::mutex::PROGRESS]);
    assert_eq!(Run::of(&saved, 0, None).unwrap().verdict(), Verdict::AsTheLessonSays);
}

#[test]
fn every_command_reads_back_as_it_is_written() {
    for (entry, seed) in algorithms::all().cartesian_product(0..10) {
        let mut monkey = Monkey::new(seed);
        let setup = monkey.lesson(entry.spec).setup;
        let mut engine = Engine::new(setup.clone(), Trace::default());
        for _ in 0..100 {
            let command = monkey.command(&engine);
            assert_eq!(Command::parse(&command.to_string(), &setup).as_ref(), Ok(&command), "{command}");
            _ = engine.perform(&command);
        }
    }
}

#[test]
fn a_word_with_both_kinds_of_quote_is_refused() {
    let setup = lesson("algorithm = 'clocks'").setup;
    assert!(Command::parse("event p1 as it's\"so", &setup).unwrap_err().cause.contains("both kinds of quote"));
}
