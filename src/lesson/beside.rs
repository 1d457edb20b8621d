//! A second run that a lesson sets beside its own, and how one process's views of the two compare.

use itertools::Itertools;
use toml::{Table, Value};

use super::parse::file::{Any, BesideFile, LessonFile, StepFile};
use super::parse::source::{At, Flaw};
use super::parse::values;
use super::{Lesson, Source};
use crate::engine::{Call, Cue, Record, RecordKind, Timeline};
use crate::model::{Pid, words};

#[derive(Clone)]
pub struct Beside {
    /// It has the first run's steps, with its own actions and no text.
    pub lesson: Lesson,
    pub captions: [String; 2],
    /// The process whose view is compared, in each run.
    pub watched: Option<[Pid; 2]>,
}

impl Beside {
    pub(super) fn read(mut file: LessonFile, first: &Lesson, source: &Source) -> Result<Option<Box<Beside>>, Flaw> {
        let Some(mut beside) = file.beside.take() else { return check_unused(&file.step).map(|()| None) };
        let (captions, watch) = (captions(&beside)?, beside.watch.take());
        let lesson = Lesson::of_file(&beside.applied_to(file), source)?;
        let watched = |watch: Any| {
            let in_run = |lesson: &Lesson| values::process(watch.get_ref(), &lesson.setup.roster).at(&watch);
            Ok([in_run(first)?, in_run(&lesson)?])
        };
        Ok(Some(Box::new(Beside { watched: watch.map(watched).transpose()?, lesson, captions })))
    }

    /// Writes down what the second run inherits, which saving may change in the first.
    pub(super) fn pin_settings(&self, document: &mut Table) {
        if let Some(Value::Table(table)) = document.get_mut("beside") {
            table.insert("seed".into(), (self.lesson.setup.seed as i64).into());
            table.insert("breaks".into(), self.lesson.breaks.iter().map(ToString::to_string).collect_vec().into());
        }
    }

    /// Keeps the second run's script whole, whatever became of the first's. `steps` are the saved ones, one for each scene.
    pub(super) fn pin_steps(&self, steps: &mut Vec<Table>, scenes: &[&[Cue]], originals: &[Table]) {
        let pinned = |scene: Option<usize>| {
            let mut table =
                scene.and_then(|scene| originals[scene].get("beside")?.as_table().cloned()).unwrap_or_default();
            let commands = scene.iter().flat_map(|&scene| &self.lesson.steps[scene].commands);
            table.insert("do".into(), commands.map(|(command, _)| command.to_string()).collect_vec().into());
            ("beside".to_string(), Value::from(table))
        };
        steps.iter_mut().zip(scenes).for_each(|(step, cues)| step.extend([pinned(cues[0].scene())]));
        let reached = scenes.iter().filter_map(|cues| cues[0].scene()).max().map_or(0, |last| last + 1);
        steps.extend((reached..originals.len()).map(|scene| Table::from_iter([pinned(Some(scene))])));
    }
}

impl BesideFile {
    fn applied_to(self, mut file: LessonFile) -> LessonFile {
        if self.algorithm.is_some() && self.algorithm != file.algorithm {
            (file.problem, file.timing, file.program, file.sources) = Default::default();
        }
        file.algorithm = self.algorithm.or(file.algorithm);
        file.seed = self.seed.or(file.seed);
        file.properties = self.properties.or(file.properties);
        file.breaks = self.breaks.unwrap_or(file.breaks);
        file.options = self.options.unwrap_or(file.options);
        file.topology = self.topology.unwrap_or(file.topology);
        file.process = self.process.unwrap_or(file.process);
        file.network = self.network.unwrap_or(file.network);
        file.workload = self.workload.unwrap_or(file.workload);
        (file.check, file.seat, file.hide) = Default::default();
        for step in &mut file.step {
            let own = step.beside.take().unwrap_or_default();
            let actions = own.actions.unwrap_or_else(|| std::mem::take(&mut step.actions));
            *step = StepFile { actions, expect: own.expect, ..StepFile::default() };
        }
        file
    }
}

fn captions(file: &BesideFile) -> Result<[String; 2], Flaw> {
    let Some(given) = &file.captions else { return Ok(["First run", "Second run"].map(String::from)) };
    let captions = given.get_ref().iter().map(|caption| words::clean_line(caption)).collect_array();
    captions
        .ok_or_else(|| Flaw::new(given, "there must be two captions", "give one for each run: [\"left\", \"right\"]"))
}

fn check_unused(steps: &[StepFile]) -> Result<(), Flaw> {
    let mut parts = steps.iter().filter_map(|step| step.beside.as_ref());
    match parts.find_map(|part| part.actions.iter().flatten().chain(part.expect.keys()).next()) {
        Some(orphan) => {
            Err(Flaw::new(orphan, "this is for a second run, and the lesson has none", "add a [beside] table"))
        }
        None => Ok(()),
    }
}

/// All that one process has been given and has put out in each of two runs, a line for each event.
pub struct Views {
    pub process: Pid,
    pub lines: [Vec<String>; 2],
    /// How many lines are the same in both, from the first on.
    pub shared: usize,
    /// Whether the line after those differs, or is missing from a run that is over.
    pub have_parted: bool,
}

impl Views {
    pub fn of(runs: [&Timeline; 2], watched: [Pid; 2]) -> Views {
        let lines = [0, 1].map(|side| view(runs[side], watched[side]));
        let shared = lines[0].iter().zip(&lines[1]).take_while(|(one, other)| one == other).count();
        let goes_on = |side: usize| lines[side].len() > shared;
        let have_parted = (0..2).any(|side| goes_on(side) && (goes_on(1 - side) || runs[1 - side].is_over()));
        Views { process: watched[0], lines, shared, have_parted }
    }

    /// Plays both runs to their end.
    pub fn in_the_end(first: &Lesson, beside: &Beside) -> Option<Views> {
        let watched = beside.watched?;
        let [one, other] = [first, &beside.lesson].map(|lesson| {
            let mut timeline = lesson.timeline();
            while !timeline.is_over() && timeline.forward() {}
            timeline
        });
        Some(Views::of([&one, &other], watched))
    }

    pub fn verdict(&self) -> String {
        let parting = |side: usize| self.lines[side].get(self.shared).map_or("nothing", String::as_str);
        match self.have_parted {
            true => format!("{}'s views first differ at `{}` against `{}`.", self.process, parting(0), parting(1)),
            false => format!("{}'s view is the same in both runs.", self.process),
        }
    }
}

/// A process has no clock on the wall, so times are left out.
fn view(timeline: &Timeline, process: Pid) -> Vec<String> {
    let input = timeline.engine().setup().problem.input(process);
    let events = timeline.records().iter().filter_map(|record| match &record.what {
        RecordKind::Call(call) if call.process == process => Some(event(call)),
        RecordKind::Crash(crashed) if *crashed == process => Some(record.headline()),
        _ => None,
    });
    input.map(|input| format!("{process} has the input {input}")).into_iter().chain(events).collect()
}

/// Without its name, which is the lesson's and not the process's.
fn event(call: &Call) -> String {
    let headline = Record { time: 0, what: RecordKind::Call(Call { name: None, ..call.clone() }) }.headline();
    let outputs = call.outputs.iter().map(|output| format!(", {}", output.in_log()));
    headline + &outputs.collect::<String>()
}
