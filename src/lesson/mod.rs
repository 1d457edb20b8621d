//! Lessons: read from TOML and checked, run against what they expect, and written back.

mod beside;
mod focus;
pub mod library;
pub mod parse;
mod program;
mod run;
mod variation;
pub mod write;

use std::sync::Arc;

use itertools::Itertools;

pub use beside::{Beside, Views};
pub use focus::{Hidden, Lead};
pub use parse::file::{ContactsFile, Schedule};
pub use parse::limits::FileKind;
pub use parse::scope::{Budget, Fault, Origin, Reduction, Scope};
pub use parse::source::{Diagnostic, Flaw, Source};
pub use parse::step::{Answer, Key, Question, Step};
pub use program::misfit;
pub use run::cause::Cause;
pub use run::challenge::{Attempt, Challenge};
pub use run::expect::{STEP_THROUGH, Sort};
pub use run::marking::Marking;
pub use run::{Audience, Run, Verdict};
pub use variation::Variation;

use crate::engine::{Author, Command, Cue, Pool, Setup, Share, Timeline};
use crate::model::{Pid, Property, Shape, Spec, words};
use crate::program::Runner;
use parse::file::{LessonFile, Text};
use parse::program::NamedProgram;
use parse::source::At;
use program::Original;

#[derive(Clone)]
pub struct Lesson {
    pub source: Source,
    pub title: String,
    pub summary: String,
    pub setup: Arc<Setup>,
    /// The properties that decide the exit status, those in `breaks` among them.
    pub judged: Vec<Property>,
    pub breaks: Vec<Property>,
    pub steps: Vec<Step>,
    pub challenge: Option<Challenge>,
    pub scope: Scope,
    /// The process from whose seat the screen opens.
    pub seat: Option<Pid>,
    pub hidden: Hidden,
    /// Whether Lamport clocks matter here, to the algorithm or as the subject.
    pub uses_clocks: bool,
    /// Whether the screen shows vector clocks.
    pub shows_vectors: bool,
    pub beside: Option<Box<Beside>>,
    /// The memory that its timelines must share with others.
    pub pool: Option<Arc<Pool>>,
    /// Makes it a test of a lab.
    pub marking: Option<Marking>,
    /// The user's program, once it has been started.
    runner: Option<Runner>,
    program: Option<NamedProgram>,
    original: Arc<Original>,
    workload: WorkloadOrigin,
}

/// What the command line may set in place of the lesson.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub seed: Option<u64>,
    pub max_events: Option<u64>,
    pub program: Option<Runner>,
    /// Besides those that the lesson hides.
    pub hidden: Hidden,
}

/// A saved run has other steps than its lesson, so it must know whether they decide the workload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum WorkloadOrigin {
    Stated,
    Default,
    LeftToSteps,
}

impl WorkloadOrigin {
    fn unstated<'a>(mut commands: impl Iterator<Item = &'a Command>) -> WorkloadOrigin {
        let only_watch = commands.all(|command| command.action.verb().only_passes_time());
        if only_watch { WorkloadOrigin::Default } else { WorkloadOrigin::LeftToSteps }
    }
}

impl Lesson {
    pub fn parse(source: Source) -> Result<Lesson, Diagnostic> {
        Lesson::read(&source).map_err(|flaw| source.diagnose(&flaw))
    }

    pub fn read(source: &Source) -> Result<Lesson, Flaw> {
        let file = LessonFile::parse(&source.text)?;
        let lesson = Lesson::of_file(&file, source)?;
        Ok(Lesson { beside: Beside::read(file, &lesson, source)?, ..lesson })
    }

    fn of_file(file: &LessonFile, source: &Source) -> Result<Lesson, Flaw> {
        let mut setup = parse::setup::read(file)?;
        setup.set_seed(setup.seed);
        setup.assertions = parse::property::read(&file.property, &setup, source)?.into();
        let steps: Vec<Step> = file.step.iter().map(|step| Step::read(step, &setup)).try_collect()?;
        let challenge = file.challenge.as_ref().map(|challenge| Challenge::read(challenge, &setup)).transpose()?;
        let workload = if parse::workload::is_stated(&file.workload, &setup.workload) {
            WorkloadOrigin::Stated
        } else if challenge.as_ref().is_some_and(Challenge::takes_inputs) {
            WorkloadOrigin::LeftToSteps
        } else {
            WorkloadOrigin::unstated(steps.iter().flat_map(|step| &step.commands).map(|(command, _)| command))
        };
        let breaks = properties(&file.breaks, &setup)?;
        let mut kept = match &file.properties {
            Some(names) => properties(names, &setup)?,
            None => setup.profile.promises(setup.spec.problem),
        };
        kept.extend(setup.assertions.list.iter().map(|assertion| assertion.property));
        let scope = Scope::read(file, &setup, &kept, &breaks)?;
        if workload == WorkloadOrigin::LeftToSteps {
            setup.workload = setup.workload.idle();
        }
        let judged = either(&setup, &kept, &breaks);
        let seat = parse::values::optional(&file.seat, |seat| parse::values::process(seat, &setup.roster))?;
        let mut hidden = Hidden::default();
        let spec = (file.program.is_none() && file.problem.is_none()).then_some(setup.spec);
        file.hide.iter().try_for_each(|kind| hidden.add(kind.get_ref(), spec).at(kind))?;
        // With nothing to judge, the clocks are the subject.
        let is_about_order = setup.properties().is_empty() || breaks.iter().any(|one| one.needs_causality);
        let reads_clock = setup.code.machines(&setup.roster, &setup.topology).reads_clock();
        let marking = file.marking.as_ref().map(|marking| marking.read(&setup.roster)).transpose()?;
        setup.max_events = marking.as_ref().map_or(setup.max_events, |marking| marking.most_events.into());
        Ok(Lesson {
            source: source.clone(),
            title: words::clean_line(
                file.title.as_deref().filter(|title| !title.trim().is_empty()).unwrap_or(setup.spec.name),
            ),
            summary: words::clean_line(file.summary.as_deref().unwrap_or(setup.spec.summary)),
            program: NamedProgram::read(file)?,
            original: Arc::new(Original::of(&setup)),
            setup: Arc::new(setup),
            judged,
            breaks,
            steps,
            challenge,
            scope,
            seat,
            hidden,
            uses_clocks: reads_clock || is_about_order,
            shows_vectors: file.vectors.unwrap_or(is_about_order),
            beside: None,
            runner: None,
            pool: None,
            marking,
            workload,
        })
    }

    /// What an answer file calls it: its id, or its file's name without the folder and the extension.
    pub fn id(&self) -> String {
        let stem = self.source.path.as_deref().and_then(std::path::Path::file_stem);
        stem.map_or_else(|| self.source.name.clone(), |stem| words::clean_line(&stem.to_string_lossy()))
    }

    /// What the algorithm says of itself, unless the lesson has a program of its own or takes one.
    pub fn built_in_spec(&self) -> Option<&'static Spec> {
        (self.program.is_none() && self.setup.author == Author::Jeton).then_some(self.setup.spec)
    }

    pub fn apply(&mut self, overrides: Overrides) {
        // A program stands in for one algorithm, and the second run may have another.
        if let Some(beside) = &mut self.beside {
            let is_same = beside.lesson.original.spec.id == self.original.spec.id;
            beside
                .lesson
                .apply(Overrides { program: overrides.program.clone().filter(|_| is_same), ..overrides.clone() });
        }
        self.hidden.extend(&overrides.hidden);
        self.marking.iter_mut().for_each(|marking| _ = marking.failing_point.take());
        let setup = Arc::make_mut(&mut self.setup);
        setup.set_seed(overrides.seed.unwrap_or(setup.seed));
        setup.max_events = overrides.max_events.unwrap_or(setup.max_events);
        // A program is told of its neighbours, which the seed may have changed.
        let moved = self.runner.clone().filter(|_| overrides.seed.is_some() && setup.topology.shape == Shape::Random);
        if let Some(runner) = overrides.program.or(moved) {
            self.use_program(runner);
        }
    }

    /// The lesson at its start. A question has a beat of its own, so that it comes before its answer.
    pub fn timeline(&self) -> Timeline {
        let cues = self.steps.iter().enumerate().flat_map(|(scene, step)| {
            let pause = step.commands.is_empty() || step.question.is_some();
            let reveal = step.commands.is_empty() && step.question.is_some();
            let pauses = std::iter::repeat_n(None, usize::from(pause) + usize::from(reveal));
            let commands = step.commands.iter().map(|(command, _)| Some(command.clone()));
            pauses.chain(commands).map(move |command| Cue::Scripted(scene, command))
        });
        Timeline::new(self.setup.clone(), cues.collect()).within(self.pool.clone().map(Share::of))
    }
}

/// The properties that are in either list, in their usual order.
fn either(setup: &Setup, some: &[Property], others: &[Property]) -> Vec<Property> {
    setup.properties().into_iter().filter(|one| some.contains(one) || others.contains(one)).collect()
}

fn properties(names: &[Text], setup: &Setup) -> Result<Vec<Property>, Flaw> {
    let known = setup.properties().into_iter();
    let what = format!("{} property", setup.spec.problem);
    names.iter().map(|name| words::pick(&what, name.get_ref(), known.clone(), Property::to_string).at(name)).collect()
}
