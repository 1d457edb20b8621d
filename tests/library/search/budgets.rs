//! Timed runs with random faults, held against what the search says of the same budget.

use itertools::Itertools;
use strum::VariantArray;

use super::{assert_replays, exhaust_from};
use crate::monkey::Monkey;
use crate::support::{Trial, lesson};
use jeton::algorithms;
use jeton::check::Verdict;
use jeton::engine::{Standing, Strategy};
use jeton::lesson::{Budget, Fault, Lesson, Source};
use jeton::model::{OptionKind, Spec, Timing};

const MOST_STATES: usize = 6_000;
const RUNS: u64 = 12;

/// The defaults, and then each flag and each choice on its own.
fn options(spec: &Spec) -> Vec<String> {
    let values = |kind| match kind {
        OptionKind::Flag { default } => vec![(!default).to_string()],
        OptionKind::Choice(choices) => choices[1..].iter().map(|choice| format!("'{choice}'")).collect(),
        _ => vec![],
    };
    let each = spec.options.iter().flat_map(|option| {
        values(option.kind).into_iter().map(move |value| format!("options.{} = {value}", option.name))
    });
    [String::new()].into_iter().chain(each).collect()
}

/// The largest small lesson on which the search comes to a verdict, if that verdict is "holds".
fn vouched_for(text: &str) -> Option<String> {
    let sizes = ["workload.requesters = [1]", "workload.initiators = [1]", "", "topology.processes = 2"];
    let lessons = sizes.iter().map(|size| Source::new("test", &format!("{text}\n{size}")));
    for lesson in lessons.filter_map(|source| Lesson::parse(source).ok()) {
        match exhaust_from(&lesson.bare_start(), &lesson.scope, 1, MOST_STATES).verdict {
            Verdict::Holds => return Some(lesson.source.text.to_string()),
            Verdict::Violated(found) => {
                assert_replays(&lesson, &found);
                return None;
            }
            Verdict::Incomplete(_) => {}
        }
    }
    None
}

/// One fault of that kind, in any of the forms that a lesson could give it.
fn fault(kind: Fault, trial: &Trial, monkey: &mut Monkey) -> Option<String> {
    let (engine, setup) = (&trial.engine, &trial.lesson.setup);
    let everyone = setup.roster.iter().collect_vec();
    let (p, q) = (monkey.pick(&everyone), monkey.pick(&everyone));
    let message = engine.in_flight().nth(monkey.below(engine.in_flight_count().max(1))).map(|sent| sent.key.number);
    Some(match kind {
        Fault::Crashes => {
            format!("crash {p}{}", monkey.pick(&["".into(), " reaching none".into(), format!(" reaching {q}")]))
        }
        Fault::Recoveries => format!("recover {}", everyone.into_iter().find(|&p| !engine.health().is_up(p))?),
        Fault::Drops => format!("drop m{}", message?),
        Fault::Duplicates => format!("duplicate m{}", message?),
        Fault::Omitters => {
            format!(
                "omit {p} {} {}",
                monkey.pick(&["send", "receive", "both"]),
                monkey.pick(&["".into(), q.to_string()])
            )
        }
        Fault::Traitors => format!("traitor {p} {}", monkey.pick(Strategy::VARIANTS)),
        Fault::EarlyTimeouts => format!("timeout {p}"),
        Fault::Partitions => format!("partition {p} | {}", everyone.iter().filter(|&&other| other != p).join(" ")),
        Fault::Tells => Some(format!("tell {p}->{q}")).filter(|_| p != q)?,
    })
}

fn run_within(text: &str, mut budget: Budget, seed: u64) -> Trial {
    let (mut monkey, is_timed) = (Monkey::new(seed), lesson(text).setup.profile.timing == Timing::Asynchronous);
    let delays = if is_timed { "network.delay = [1, 3]\nworkload.think = [0, 5]" } else { "" };
    let mut trial = Trial::new(&format!("seed = {seed}\n{text}\n{delays}"));
    for &kind in Fault::VARIANTS.iter().cycle().take(4 * Fault::VARIANTS.len()) {
        if budget.allows(kind) {
            trial.act(&format!("step {}", monkey.below(7)));
            if fault(kind, &trial, &mut monkey).is_some_and(|action| trial.attempt(&action).is_ok()) {
                budget.spend(kind);
            }
        }
    }
    trial.act("settle 2000").engine.finish();
    trial
}

fn no_run_breaks_what_the_search_vouches_for(faults: &str) {
    let settings = algorithms::all().filter(|entry| !entry.spec.problem.has_physical_clocks).flat_map(|entry| {
        let text = move |options| format!("algorithm = '{}'\nfaults = {{ {faults} }}\n{options}", entry.spec.id);
        options(entry.spec).into_iter().map(text)
    });
    let vouched = settings.filter_map(|text| vouched_for(&text)).collect_vec();
    assert!(vouched.len() > 1, "only `clocks` survives {faults}");
    let broken = vouched.iter().filter_map(|text| {
        let scope = lesson(text).scope;
        (0..RUNS).map(|seed| run_within(text, scope.budget, seed)).find_map(|trial| {
            let is_violated = |property: &&_| matches!(trial.engine.standing(**property), Standing::Violated { .. });
            scope.judged.iter().find(is_violated).map(|property| format!("{property} breaks in\n{trial}"))
        })
    });
    let broken = broken.collect_vec().join("\n\n");
    assert!(broken.is_empty(), "{broken}");
}

macro_rules! for_each_budget {
    ($($name:ident: $faults:literal,)*) => {$(
        #[test]
        fn $name() {
            no_run_breaks_what_the_search_vouches_for($faults);
        }
    )*};
}

for_each_budget! {
    a_crash: "crashes = 1",
    a_recovery: "crashes = 1, recoveries = 1",
    a_drop: "drops = 1",
    a_duplicate: "duplicates = 1",
    an_omitter: "omitters = 1",
    a_traitor: "traitors = 1",
    an_early_time_out: "early-timeouts = 1",
    a_tell: "tells = 1",
    a_partition: "partitions = 1",
}
