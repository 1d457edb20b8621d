//! What a search found, in words.

use itertools::Itertools;
use strum::VariantArray;

use super::{Counterexample, Culprit, Cutoff, Finding, Progress, Witness};
use crate::engine::{Author, Order, Quota, Record, RecordKind, Setup};
use crate::lesson::{Diagnostic, Fault, Lesson, Origin, Scope};
use crate::model::words::{self, count, grouped};
use crate::model::{Bound, Property, TimerKind, Timing, Urgency};

/// What a verdict covers, as labelled lines.
pub fn bounds(setup: &Setup, scope: &Scope) -> [(&'static str, String); 4] {
    [
        ("size", size(setup, scope)),
        ("faults", faults(setup, scope)),
        ("channels", channels(setup)),
        ("timing", timing(setup, scope)),
    ]
}

/// What a reduced search left out, as one more such line.
pub fn reduction(finding: &Finding) -> Option<(&'static str, String)> {
    let groups = finding.reduced.as_ref()?.iter().map(|group| format!("{group} are interchangeable"));
    Some(("reduced", ["orders that cannot matter are skipped".to_string()].into_iter().chain(groups).join("; ")))
}

fn size(setup: &Setup, scope: &Scope) -> String {
    let bound = |quota: &Quota| {
        let group = quota.group.to_string();
        let each = if quota.group.len() == setup.roster.len() { "each" } else { &group };
        quota.task.bound.replace("{group}", &group).replace("{each}", each).replace("{times}", &times(quota.times))
    };
    let has_inputs = setup.roster.iter().any(|process| setup.problem.input(process).is_some());
    let is_in_play = |quota: &&Quota| !quota.group.is_empty() || quota.task.urgency() == Urgency::Optional;
    let work = scope.workload.quotas.iter().filter(is_in_play).map(bound);
    let size = [count(setup.roster.len(), "process")].into_iter();
    let inputs = match words::list(&scope.inputs).as_str() {
        "" => has_inputs.then(|| "these inputs only".to_string()),
        inputs => Some(words::clean_line(&format!("every way to give them the inputs {inputs}"))),
    };
    let origin = (scope.origin == Origin::Steps).then(|| "from where the lesson's steps end".to_string());
    let bound = setup.problem.bound().map(|Bound { name, most }| format!("no new {name} above {most}"));
    size.chain(inputs).chain(work).chain(bound).chain(origin).join("; ")
}

fn times(number: u64) -> String {
    match number {
        1 => "once".to_string(),
        2 => "twice".to_string(),
        _ => format!("{number} times"),
    }
}

fn faults(setup: &Setup, scope: &Scope) -> String {
    let allowed = Fault::VARIANTS.iter().filter(|&&fault| scope.budget.allows(fault));
    let allowed = allowed.map(|&fault| fault.in_words(scope.budget.left(fault))).collect_vec();
    let given = setup.roster.iter().zip(&setup.initial_states).flat_map(|(process, beginning)| {
        let down = beginning.down.then(|| format!("{process} starts down"));
        let suspects = (!beginning.suspects.is_empty()).then(|| format!("{process} suspects {}", beginning.suspects));
        [down, suspects, beginning.traitor.map(|_| format!("{process} is a traitor"))].into_iter().flatten()
    });
    let allowed = (!allowed.is_empty()).then(|| format!("up to {}, at any moment", words::list(allowed)));
    let all = given.chain(allowed).chain(lies(setup, scope)).join("; ");
    if all.is_empty() { "none".to_string() } else { all }
}

fn lies(setup: &Setup, scope: &Scope) -> Option<String> {
    const MOST_CHARS: usize = 80;
    let has_traitor =
        scope.budget.allows(Fault::Traitors) || setup.initial_states.iter().any(|one| one.traitor.is_some());
    has_traitor.then(|| match setup.problem.lies().iter().join(", ").as_str() {
        "" => "a traitor only withholds messages".to_string(),
        lies => format!("a traitor says {} or nothing", words::shorten(lies, MOST_CHARS)),
    })
}

fn channels(setup: &Setup) -> String {
    match (setup.profile.timing, setup.network.order) {
        (Timing::Rounds, _) => "each message arrives within its round",
        (_, Order::Fifo) => "FIFO: no message overtakes another on its channel",
        (_, Order::Any) => "any message may overtake any other",
    }
    .to_string()
}

fn timing(setup: &Setup, scope: &Scope) -> String {
    // A program need not say which timers it has.
    let has_time_outs =
        setup.author == Author::User || setup.spec.timers.iter().any(|timer| timer.kind == TimerKind::TimeOut);
    let delays = match (setup.profile.timing, scope.budget.allows(Fault::EarlyTimeouts)) {
        (Timing::Rounds, _) if setup.spec.problem.has_decisions() => "lock-step rounds",
        (Timing::Rounds, _) => "lock-step rounds, which end after the first in which nothing is sent",
        _ if !has_time_outs => "any delays",
        (_, false) => "any delays; a time-out, if there is any, waits until nothing is in flight",
        (_, true) => "any delays; only an early time-out fires while a message is in flight",
    };
    let delays = match setup.spec.timers.iter().any(|timer| timer.kind == TimerKind::Drawn) {
        true => format!("{delays}; a drawn time-out fires at any moment"),
        false => delays.to_string(),
    };
    let has_periods = setup.spec.timers.iter().any(|timer| timer.kind == TimerKind::Period);
    match has_periods && setup.profile.timing != Timing::Rounds {
        true => {
            format!("{delays}; a period, if there is any, waits for what it last sent to arrive, so never overtakes it")
        }
        false => delays,
    }
}

pub fn holds(judged: &[Property], Finding { progress, witnesses, .. }: &Finding) -> String {
    let judged = judged.iter().filter(|&&property| witnesses.iter().all(|witness| witness.property != property));
    let states = format!("{} state{}", grouped(progress.states), if progress.states == 1 { "" } else { "s" });
    let names = judged.map(|property| format!("\"{}\"", property.in_words())).collect_vec();
    match names.split_last() {
        None if !witnesses.is_empty() => format!("The search went through {states}."),
        None => format!("No property is judged here. The search went through {states}."),
        Some((only, [])) => format!("No schedule breaks {only} ({states})."),
        Some((last, rest)) => format!("No schedule breaks {} or {last} ({states}).", rest.join(", ")),
    }
}

/// How far a search got, and why it went no further.
pub fn shortfall(cutoff: Cutoff, Progress { states, depth }: Progress) -> String {
    let states = grouped(states);
    if cutoff == Cutoff::Sampled {
        let runs = count(grouped(depth), "random run");
        return format!("No verdict: nothing broke in {runs} ({states} states), but other schedules remain.");
    }
    format!("No verdict: the search {} at {states} states, having found nothing.", ending(cutoff))
}

fn ending(cutoff: Cutoff) -> &'static str {
    match cutoff {
        Cutoff::States => "reached its limit",
        Cutoff::Memory => "filled its memory",
        Cutoff::Interrupted | Cutoff::Sampled => "was stopped",
    }
}

impl Counterexample {
    /// What a search that ended early cannot rule out.
    pub fn caveat(&self, progress: Progress) -> Option<String> {
        let Some(cutoff) = self.cutoff else {
            return self
                .may_be_shorter
                .then(|| "A search with no reduction might find a shorter schedule, but it was cut short.".into());
        };
        let (ending, states) = (ending(cutoff), grouped(progress.states));
        Some(format!("The search {ending} at {states} states, so another schedule may still break safety."))
    }

    /// What broke, and how.
    pub fn outcome(&self) -> Vec<String> {
        match &self.culprit {
            Culprit::Program(failure) => vec![format!("the program fails: {failure}")],
            Culprit::Properties(broken) => broken
                .iter()
                .map(|(property, account)| format!("{} is violated: {account}", property.in_words()))
                .collect(),
        }
    }

    /// As a lesson file, if it was found by a search of that lesson.
    pub fn lesson_text(&self, lesson: &Lesson) -> Result<String, Diagnostic> {
        let outcome = format!("In the end {}.", self.outcome().join("; "));
        lesson.varied(&self.variation)?.counterexample_text(
            &self.commands().cloned().collect_vec(),
            &self.properties().collect_vec(),
            &outcome,
        )
    }

    /// For each action, a sentence for each thing that it brought about, in the handlers' own words.
    pub fn sentences(&self) -> impl Iterator<Item = (String, Vec<String>)> + '_ {
        self.story.iter().map(|(command, records)| (command.to_string(), records.iter().filter_map(sentence).collect()))
    }
}

impl Witness {
    pub fn sentence(&self) -> String {
        let actions = count(self.commands.len(), "action");
        format!("A schedule of {actions} makes \"{}\" true.", self.property.in_words())
    }

    pub fn lesson_text(&self, lesson: &Lesson) -> Result<String, Diagnostic> {
        let outcome = format!("Now \"{}\" has been true.", self.property.in_words());
        lesson.varied(&self.variation)?.counterexample_text(&self.commands, &[], &outcome)
    }
}

fn sentence(record: &Record) -> Option<String> {
    let explanation = record.explanation();
    match &record.what {
        RecordKind::Violation(..) => None,
        RecordKind::Call(call) => Some(match record.message() {
            Some(message) => format!("{} gets {} from {}: {explanation}", call.process, message.label, message.from),
            None => format!("{}: {explanation}", record.headline()),
        }),
        RecordKind::Lost(message, _) => {
            Some(format!("{} from {} to {} {explanation}", message.label, message.from, message.to))
        }
        RecordKind::Crash(_) | RecordKind::Aside(..) | RecordKind::Fault { .. } => {
            Some(format!("{}: {explanation}", record.headline().replace("  ", " ")))
        }
    }
}
