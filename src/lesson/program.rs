//! Runs a user's program in a lesson: in place of its algorithm, or as an algorithm in its own right.

use std::sync::Arc;

use toml::Table;

use super::parse::program::id_of;
use super::parse::step::Answer;
use super::run::expect::Path;
use super::{Diagnostic, Flaw, Lesson, Overrides};
use crate::engine::{Author, Report, Setup};
use crate::model::machine::Code;
use crate::model::words::{self, Mistake};
use crate::model::{Formula, Load, OptionValue, Profile, Shape, Spec};
use crate::program::protocol::about::About;
use crate::program::{Context, NoProgram, Program, Runner, Trust};

/// What a lesson was before any program had its say.
pub(super) struct Original {
    pub spec: &'static Spec,
    profile: Profile,
    /// `None` if the lesson has a problem, and no algorithm.
    pub built_in: Option<Arc<dyn Code>>,
}

impl Original {
    pub fn of(setup: &Setup) -> Original {
        let built_in = (setup.author == Author::Jeton).then(|| setup.code.clone());
        Original { spec: setup.spec, profile: setup.profile.clone(), built_in }
    }
}

impl Lesson {
    pub fn runner(&self) -> Option<&Runner> {
        self.runner.as_ref()
    }

    /// Whether a program runs in place of a built-in algorithm.
    pub fn has_stand_in(&self) -> bool {
        self.runner.is_some() && self.original.built_in.is_some()
    }

    /// Whether it names a program, or cannot run without one.
    pub fn takes_program(&self) -> bool {
        self.program.is_some() || self.original.built_in.is_none()
    }

    pub fn names_same_program(&self, other: &Lesson) -> bool {
        let [one, other] =
            [self, other].map(|lesson| lesson.program.as_ref().map(|named| (&named.path, &named.sources)));
        one == other
    }

    /// The lesson's own program, if that may not run here without the user's consent.
    pub fn untrusted_program(&self, trust: Trust) -> Option<&str> {
        self.program.as_ref().filter(|_| !Runner::is_allowed(trust)).map(|program| program.path.as_str())
    }

    /// Applies the overrides. If they have no program, the lesson's own is started: nothing else ever starts it.
    pub fn start(&mut self, mut overrides: Overrides, trust: Trust) -> Result<(), Diagnostic> {
        if overrides.program.is_none() {
            overrides.program = self.open_program(trust)?;
        }
        self.apply(overrides);
        Ok(())
    }

    fn open_program(&self, trust: Trust) -> Result<Option<Runner>, Diagnostic> {
        let Some(program) = &self.program else {
            return if self.takes_program() { Err(NoProgram::mistake().into()) } else { Ok(None) };
        };
        let opened = match (&program.sources, self.source.path.as_deref().and_then(std::path::Path::parent)) {
            _ if !Runner::is_allowed(trust) => Err(Mistake::new(
                "this system cannot confine the lesson's program, so it would run with your rights",
                "read the program, and add --trust if you trust it",
            )),
            (Some(sources), _) => Runner::carried(sources),
            (None, Some(folder)) => Runner::named(folder, &folder.join(&program.path)),
            (None, None) => Err(Mistake::new("this lesson is in no folder", "save it beside its program")),
        };
        opened.map(Some).map_err(|mistake| self.source.diagnose(&Flaw { span: program.span.clone(), mistake }))
    }

    pub(super) fn use_program(&mut self, runner: Runner) {
        let (setup, original) = (Arc::make_mut(&mut self.setup), &self.original);
        let (before, is_own) = (setup.spec, original.built_in.is_none());
        setup.profile = Profile { rules: Vec::new(), ..original.profile.clone() };
        if is_own && setup.topology.shape == Shape::Tree {
            setup.profile.root = Some(setup.roster.first());
        }
        let Setup { problem, profile, roster, topology, inputs, options, .. } = &*setup;
        let (spec, options) = (original.spec, options.clone());
        let context = Context { spec, problem: &**problem, profile, roster, topology, options, inputs };
        let program = Program::new(runner.clone(), &context);
        let (about, own_id) = (program.about(), is_own.then(|| id_of(runner.path())));
        let (id, name) = (own_id.unwrap_or(spec.id), about.name.or(own_id).unwrap_or(spec.name));
        let timers = spec.timers.iter().chain(&about.timers).copied().collect();
        setup.spec = Spec { id, name, summary: about.summary.unwrap_or(spec.summary), ..*spec }.intern(timers);
        describe(setup, about);
        // Unless the lesson has its own.
        for (text, old, new) in
            [(&mut self.title, before.name, name), (&mut self.summary, before.summary, setup.spec.summary)]
        {
            if text == old {
                *text = new.to_string();
            }
        }
        (setup.code, setup.author, self.runner) = (Arc::new(program), Author::User, Some(runner));
        if self.source.path.is_none() && !is_own {
            self.keep_to_properties();
        }
    }

    /// Has a lesson file carry the program that ran, unless that is not text or is too large.
    pub(super) fn embed_program(&self, document: &mut Table) {
        let Some(runner) = &self.runner else { return };
        match runner.sources().and_then(|sources| Some((&sources.main, sources.texts()?))) {
            Some((main, texts)) => {
                document.insert("program".into(), main.as_str().into());
                let files: Table = texts.into_iter().map(|(path, text)| (path.to_string(), text.into())).collect();
                document.insert("sources".into(), files.into());
            }
            None if self.program.as_ref().is_some_and(|program| runner.path().ends_with(&program.path)) => {}
            None => document.retain(|key, _| !["program", "sources"].contains(&key)),
        }
    }

    /// The figures in a lesson of the course are those of the built-in code. A right program may have others.
    fn keep_to_properties(&mut self) {
        for step in &mut self.steps {
            step.expectations.retain(|expectation| expectation.path.is_property());
            if let Some(question) = step.question.as_mut().filter(|question| matches!(question.answer, Answer::At(..)))
            {
                question.explain = None;
            }
        }
    }

    /// Whether the path leads to a variable that the user's program does not have, and need not have.
    pub(super) fn excuses(&self, path: &Path, report: Report) -> bool {
        self.has_stand_in() && path.is_variable() && path.follow(report).is_err()
    }
}

/// Puts into the profile what a program says of itself.
fn describe(setup: &mut Setup, about: &About) {
    let number = |letter: char| match setup.options.iter().find(|(name, _)| name.chars().eq([letter]))?.1.as_ref()? {
        OptionValue::Count(count) => Some(*count as f64),
        OptionValue::Free(value) => value.as_f64(),
        _ => None,
    };
    let value = |letter| match letter {
        'n' | 'N' => Some(setup.roster.len() as f64),
        'e' | 'E' => Some(setup.topology.edge_count() as f64),
        other => number(other),
    };
    (setup.profile.rules, setup.profile.needs_fifo) =
        (about.rules.clone(), setup.profile.needs_fifo || about.needs_fifo);
    let Some(cost) = about.cost else { return };
    let unit = setup.spec.problem.costing.as_ref().map_or("run", |costing| costing.unit);
    setup.profile.cost = words::intern(&match about.heavy_cost {
        Some(heavy) => format!("{cost} messages per {unit}, and {heavy} under heavy load"),
        None => format!("{cost} messages per {unit}"),
    });
    // A setup has one size, and is asked about no other.
    let figures = cost.at(&value).zip(about.heavy_cost.unwrap_or(cost).at(&value));
    setup.profile.formula =
        figures.map(|(light, heavy)| Formula::new(move |_, load| if load == Load::Light { light } else { heavy }));
}

/// For a step that is refused when a program runs the lesson.
pub fn misfit(refusal: &Mistake) -> Mistake {
    Mistake::new(
        format!("the program does not follow this schedule: {}", refusal.cause),
        "The steps suit other messages or other timing. `jeton grade` and `jeton check` search the program's own schedules.",
    )
}
