//! Turns the tables of a lesson file into the setup of a run.

use std::collections::BTreeMap;

use toml::Spanned;

use super::file::{Any, LessonFile, NetworkFile, ProcessFile, Text};
use super::program::Basis;
use super::source::{At, Flaw};
use super::values;
use super::values::optional;
use super::{topology, workload};
use crate::algorithms::Built;
use crate::engine::{Author, Conditions, DEFAULT_MAX_EVENTS, InitialState, Interval, Order, Setup, Strategy};
use crate::model::words;
use crate::model::{BadOption, Pid, Problem, Profile, Roster, Setting, Timing};

type Described<'a> = BTreeMap<Pid, &'a ProcessFile>;

/// The workload is the one that applies when the steps leave everything to it.
pub fn read(file: &LessonFile) -> Result<Setup, Flaw> {
    let (basis, name) = Basis::read(file)?;
    let spec = basis.spec();
    let roster = optional(&file.topology.processes, topology::roster)?;
    let mut roster = roster.unwrap_or_else(|| Roster::numbered(spec.usual_size));
    let described = topology::identify(&file.process, &mut roster)?;
    let network = conditions(&file.network, &roster)?;
    let inputs = roster.iter().map(|process| optional(input_of(&described, process), values::input));
    let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
    let setting = Setting { roster: &roster, longest_delay: network.longest_delay(), inputs: &inputs };
    let options = basis.options(&file.options, &setting)?;
    let built = basis.build(&options, &setting);
    let Built { code, problem, profile } = built.map_err(|bad| locate(bad, name, file, &described))?;
    check_timing(&file.network, &network, &profile)?;
    let beginning = |process| {
        described.get(&process).map_or(Ok(InitialState::default()), |file| beginning(file, &roster, &*problem))
    };
    Ok(Setup {
        spec,
        topology: topology::topology(&file.topology, &roster, &profile, name)?,
        initial_states: roster.iter().map(beginning).collect::<Result<_, _>>()?,
        workload: workload::read(&file.workload, spec.problem, &*problem, &roster)?,
        seed: optional(&file.seed, |seed| values::whole(seed, 0..=i64::MAX as u64))?.unwrap_or(1),
        max_events: DEFAULT_MAX_EVENTS,
        hides_vectors: file.vectors == Some(false),
        code,
        author: if file.problem.is_some() { Author::User } else { Author::Jeton },
        problem,
        assertions: Default::default(),
        options,
        inputs,
        profile,
        roster,
        network,
    })
}

fn input_of<'a>(described: &Described<'a>, process: Pid) -> &'a Option<Any> {
    described.get(&process).map_or(&None, |file| &file.input)
}

fn locate(bad: BadOption, name: &Text, file: &LessonFile, described: &Described) -> Flaw {
    let (place, mistake) = match bad {
        BadOption::Named(option, mistake) => {
            let given = file.options.iter().find(|(name, _)| words::same(name.get_ref(), option));
            (given.map(|(_, value)| value), mistake)
        }
        BadOption::Input(process, mistake) => (input_of(described, process).as_ref(), mistake),
    };
    Flaw { span: place.map_or(name.span(), Spanned::span), mistake }
}

fn check_timing(file: &NetworkFile, network: &Conditions, profile: &Profile) -> Result<(), Flaw> {
    let place = file.delay.as_ref().filter(|_| network.delay.most > 1).or(file.links.first().map(|link| &link.delay));
    match place.filter(|_| profile.timing == Timing::Rounds && network.longest_delay() > 1) {
        Some(delay) => Err(Flaw::new(
            delay,
            "this algorithm runs in rounds, where every message takes one tick",
            "remove the delay; to make one message late, use the `delay` action",
        )),
        None => Ok(()),
    }
}

fn beginning(file: &ProcessFile, roster: &Roster, problem: &dyn Problem) -> Result<InitialState, Flaw> {
    let strategy = |name| values::named::<Strategy>("strategy", name)?.check(problem.values()).at(name);
    Ok(InitialState {
        traitor: file.traitor.as_ref().map(strategy).transpose()?,
        clock: optional(&file.clock, values::count)?.unwrap_or(0),
        down: file.down,
        choices: file.choose.iter().map(|&pick| pick as usize).collect(),
        suspects: optional(&file.suspects, |list| values::processes(list, roster))?.unwrap_or_default(),
    })
}

fn conditions(file: &NetworkFile, roster: &Roster) -> Result<Conditions, Flaw> {
    let mut links = BTreeMap::new();
    for link in &file.links {
        let (a, b) = values::pair(link.between.get_ref(), roster).at(&link.between)?;
        let delay = values::interval(link.delay.get_ref(), 1).at(&link.delay)?;
        if links.insert((a, b), delay).is_some() {
            return Err(Flaw::new(&link.between, "this link is listed twice", "keep one: it serves both directions"));
        }
        links.insert((b, a), delay);
    }
    let probability = |value| optional(value, values::probability).map(Option::unwrap_or_default);
    Ok(Conditions {
        order: file.order.as_ref().map_or(Ok(Order::Fifo), |name| values::named("order", name))?,
        delay: optional(&file.delay, |delay| values::interval(delay, 1))?.unwrap_or(Interval::fixed(1)),
        links,
        loss: probability(&file.loss)?,
        duplication: probability(&file.duplication)?,
        corruption: probability(&file.corruption)?,
    })
}
