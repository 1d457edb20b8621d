//! The ways in which the search saves work, held against searches that save none.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use itertools::iproduct;

use super::exhaust_within;
use crate::support::lesson;
use jeton::algorithms;
use jeton::check::{self, Cutoff, Finding, Limit, Method, Verdict};
use jeton::lesson::{Lesson, Overrides, Reduction, Source};
use jeton::program::sandbox::Confinement;
use jeton::program::{Limits, Runner};

pub fn reduced(lesson: &Lesson) -> Lesson {
    reduced_by(Reduction::Full, lesson)
}

fn reduced_by(reduction: Reduction, lesson: &Lesson) -> Lesson {
    let mut lesson = lesson.clone();
    lesson.scope.reduction = reduction;
    lesson
}

fn with_program(text: &str, program: &Path) -> Lesson {
    let (mut lesson, program) = (lesson(text), Runner::open(program, Limits::default(), Confinement::Off).unwrap());
    lesson.apply(Overrides { program: Some(program), ..Overrides::default() });
    lesson
}

fn program(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(name)
}

/// `None` if it was cut short.
fn counterexample(finding: &Finding) -> Option<Vec<String>> {
    match &finding.verdict {
        Verdict::Holds => Some(Vec::new()),
        Verdict::Violated(found) if found.cutoff.is_none() => Some(found.commands().map(ToString::to_string).collect()),
        _ => None,
    }
}

fn three_of_each() -> impl Iterator<Item = Lesson> {
    let searchable =
        algorithms::all().filter(|entry| !entry.spec.problem.has_physical_clocks).map(|entry| entry.spec.id);
    let settings = ["", "network.order = 'any'", "faults.crashes = 1", "faults.duplicates = 1"];
    let texts =
        iproduct!(Vec::from_iter(searchable), settings).map(|(id, setting)| format!("algorithm = '{id}'\n{setting}"));
    texts.filter_map(|text| Lesson::parse(Source::new("test", &text)).ok())
}

#[test]
fn a_reduced_search_ends_as_the_plain_one_does_for_every_algorithm() {
    let mut smaller = 0;
    for lesson in three_of_each() {
        let plain = exhaust_within(&lesson, 3000);
        let Some(expected) = counterexample(&plain) else { continue };
        let found = exhaust_within(&reduced(&lesson), 3000);
        assert_eq!(counterexample(&found), Some(expected), "{}", lesson.source.text);
        assert!(found.progress.states <= plain.progress.states);
        smaller += usize::from(found.progress.states < plain.progress.states);
    }
    assert!(smaller >= 10, "{smaller}");
}

/// A budget for early time-outs keeps a reduced search from hurrying any message, and it never skips a move.
/// An algorithm with no time-out cannot spend that budget, so this is the whole graph with all its edges.
#[test]
fn skipping_moves_that_commute_loses_no_state() {
    let mut compared = 0;
    for plain in
        three_of_each().filter(|lesson| lesson.setup.spec.timers.is_empty() && lesson.setup.spec.id != "bracha")
    {
        let skipping = exhaust_within(&plain, 3000);
        if matches!(skipping.verdict, Verdict::Holds) {
            let whole =
                reduced_by(Reduction::Obsolete, &lesson(&format!("{}\nfaults.early-timeouts = 1", plain.source.text)));
            assert_eq!(exhaust_within(&whole, 3000).progress, skipping.progress, "{}", plain.source.text);
            compared += 1;
        }
    }
    assert!(compared >= 30, "{compared}");
}

/// p1 ignores FIRE until it has had ARM, so a search that hurried it would find nothing.
#[test]
fn a_message_that_is_ignored_only_for_now_is_not_hurried() {
    let text = "algorithm = 'lamport'\nworkload.requesters = [2]\nproperties = ['no-spurious-entry']";
    let lesson = with_program(text, &program("heeds_later.py"));
    let expected = ["deliver p3->p1 ARM", "deliver p2->p1 FIRE"].map(String::from);
    assert_eq!(counterexample(&exhaust_within(&reduced(&lesson), 1000)).unwrap(), expected);
}

/// Each reduced counterexample is replayed by the engine before the plain search shortens it.
#[test]
fn interchangeable_processes_stay_so_under_every_fault() {
    let algorithms = [
        "'central'\nproperties = ['mutual-exclusion', 'progress']",
        "'two-phase-commit'",
        "'echo'\ntopology = { shape = 'complete', processes = 3 }",
        "'reliable-broadcast'\nworkload.requesters = [1]",
        "'abd'\nworkload = { writers = [1], readers = [] }",
    ];
    let faults =
        ["crashes = 1, recoveries = 1", "drops = 1", "omitters = 1", "traitors = 1", "partitions = 1", "tells = 1"];
    for (algorithm, fault) in iproduct!(algorithms, faults) {
        let lesson = lesson(&format!("algorithm = {algorithm}\nfaults = {{ {fault} }}"));
        let [plain, found] = [&lesson, &reduced(&lesson)].map(|lesson| exhaust_within(lesson, 20_000));
        assert_eq!(counterexample(&found), Some(counterexample(&plain).unwrap()), "{}", lesson.source.text);
        if matches!(plain.verdict, Verdict::Holds) {
            let unswapped = exhaust_within(&reduced_by(Reduction::Obsolete, &lesson), 20_000);
            assert!(found.progress.states < unswapped.progress.states, "{}", lesson.source.text);
        }
    }
}

/// After the broadcast, a state is which of the messages have arrived. Reduced, it is only how many.
#[test]
fn interchangeable_recipients_count_as_one() {
    for count in [3, 6, 9] {
        let lesson = lesson(&format!(
            "algorithm = 'reliable-broadcast'\noptions.method = 'best-effort'\nworkload.requesters = [1]
             topology.processes = {count}"
        ));
        let [plain, found] = [&lesson, &reduced(&lesson)].map(|lesson| exhaust_within(lesson, 3000).progress.states);
        assert_eq!((plain, found), (1 + (1 << (count - 1)), 1 + count));
    }
}

/// Whichever of the two a search keeps as the one that is ahead, one of the programs breaks only in the other order.
#[test]
fn processes_that_differ_only_late_are_told_apart() {
    let (source, folder) =
        (fs::read_to_string(program("minds_who_is_first.py")).unwrap(), tempfile::tempdir().unwrap());
    for first in [2, 3] {
        let file = folder.path().join("minds.py");
        fs::write(&file, source.replace("FIRST = 2", &format!("FIRST = {first}"))).unwrap();
        let text = "algorithm = 'lamport'\nworkload.requesters = [1]\nproperties = ['no-spurious-entry']";
        let round = [format!("deliver p1->p{first} PING"), format!("deliver p{first}->p1 ECHO")];
        let found = exhaust_within(&reduced(&with_program(text, &file)), 1000);
        assert_eq!(counterexample(&found).unwrap(), [&round[..]; 3].concat());
    }
}

/// The coordinator's queue has 10! images.
#[test]
fn swaps_are_tested_within_the_limits() {
    let lesson = reduced(&lesson("algorithm = 'central'\nproperties = ['mutual-exclusion']\ntopology.processes = 11"));
    let method = Method::Exhaustive { threads: Some(1), limit: Limit { states: 1000, bytes: 2 << 20 } };
    let finding = check::search_lesson(&lesson, method, &mut |_| ControlFlow::Continue(())).unwrap();
    assert!(matches!(finding.verdict, Verdict::Incomplete(Cutoff::Memory)), "{finding:?}");
}

/// No two of its processes are interchangeable, and an OK is ignored only until the next election.
#[test]
fn deliveries_that_commute_are_made_in_one_order() {
    for setting in ["", "network.order = 'any'", "process.p4.down = true", "options.always-wait = true"] {
        let lesson =
            lesson(&format!("algorithm = 'bully'\ntopology.processes = 4\nworkload.initiators = [1]\n{setting}"));
        let [some, all] =
            [Reduction::Obsolete, Reduction::Full].map(|one| exhaust_within(&reduced_by(one, &lesson), 200_000));
        assert_eq!(counterexample(&all), Some(counterexample(&some).unwrap()), "{setting}");
        assert!(all.progress.states < some.progress.states, "{setting}");
    }
}

/// Neither SET tells anyone, so each looks harmless. But the second is still to be sent when the first could arrive.
#[test]
fn a_quiet_delivery_is_not_hurried_past_one_that_is_yet_to_be_sent() {
    let text = "algorithm = 'bully'\nworkload.initiators = []\nproperties = ['one-leader']";
    let found = exhaust_within(&reduced(&with_program(text, &program("keeps_the_last.py"))), 1000);
    let expected = ["deliver p2->p3 PASS", "deliver p3->p1 SET", "deliver p2->p1 SET", "timeout p1 look"];
    assert_eq!(counterexample(&found).unwrap(), expected);
}

/// Tried in every state, its handler would lengthen the log for ever.
#[test]
fn a_program_with_a_log_is_asked_little_more_when_reduced() {
    let folder = tempfile::tempdir().unwrap();
    let source = "import jeton
class Logs(jeton.Node):
    log = ()
    def on_elect(self): self.log += (1,)";
    fs::write(folder.path().join("logs.py"), source).unwrap();
    let runner = Runner::open(&folder.path().join("logs.py"), Limits::default(), Confinement::Off).unwrap();
    let mut lesson = reduced(&lesson("algorithm = 'bully'\nworkload.initiators = [1]\nproperties = ['one-leader']"));
    lesson.apply(Overrides { program: Some(runner.clone()), ..Overrides::default() });
    assert_eq!(exhaust_within(&lesson, 1000).progress.states, 2);
    assert!(runner.usage().calls < 100, "{:?}", runner.usage());
}

#[test]
fn the_last_message_of_a_process_that_crashed_before_the_search_may_still_be_lost() {
    let staged = "algorithm = 'reliable-broadcast'\noptions.method = 'best-effort'\nproperties = ['agreement']
                  workload.broadcasts = 0\ncheck.from = 'steps'\nstep = [{ do = ['broadcast p1 a', 'crash p1'] }]";
    assert_eq!(super::broken(staged), "agreement");
}
