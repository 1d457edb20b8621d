//! What algorithms cost, measured on the engine and set beside their formulas.

mod chart;
mod data;
mod measure;
mod sizes;
mod subject;
mod table;
mod verdict;

use itertools::Itertools;
use rayon::prelude::*;

pub use sizes::Sizes;
pub use subject::Subject;

use crate::lesson::Diagnostic;
use crate::lesson::library::catalogue;
use crate::model::words::Mistake;
use crate::model::{Costing, Load, Prediction, ProblemSpec, Spec};

pub struct Comparison {
    pub problem: &'static ProblemSpec,
    costing: &'static Costing,
    /// By load, and then in the order in which the algorithms were named.
    pub series: Vec<Series>,
}

/// One algorithm under one load.
pub struct Series {
    pub name: String,
    pub load: Load,
    /// By rising size, and never empty.
    pub points: Vec<Point>,
}

pub struct Point {
    pub processes: usize,
    /// For each of the problem's units of work.
    pub messages: f64,
    pub prediction: Option<Prediction>,
    /// The others that have a meaning for this problem and load.
    pub measures: Vec<(Measure, f64)>,
}

/// Its `Display` is its name in CSV and JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Measure {
    BeforeEntry,
    OnExit,
    Waiting,
    HandOver,
    Rounds,
    Ticks,
    BusiestShare,
}

impl Comparison {
    pub fn of(specs: &[&'static Spec], sizes: &Sizes, load: Option<Load>) -> Result<Comparison, Diagnostic> {
        let lessons = specs.iter().map(|spec| catalogue::sandbox(spec, None)).try_collect()?;
        Comparison::of_subjects(&Subject::told_apart(lessons), sizes, load)
    }

    /// With no `load`, both are measured where they differ.
    pub fn of_subjects(subjects: &[Subject], sizes: &Sizes, load: Option<Load>) -> Result<Comparison, Diagnostic> {
        let (problem, costing) = shared_problem(&subjects.iter().map(|one| one.lesson.setup.spec).collect_vec())?;
        let loads = match load {
            Some(load) => vec![load],
            None if subjects.iter().any(measure::depends_on_load) => vec![Load::Light, Load::Heavy],
            None => vec![Load::Light],
        };
        let series =
            loads.into_iter().cartesian_product(subjects).map(|(load, subject)| Series::of(subject, sizes, load));
        Ok(Comparison { problem, costing, series: series.try_collect()? })
    }

    pub fn verdict(&self, width: usize) -> Vec<String> {
        verdict::lines(self, width)
    }

    /// The verdict, the tables and the charts, to be shown in that many columns.
    pub fn lines(&self, width: usize) -> Vec<String> {
        let by_load = || self.series.chunk_by(|a, b| a.load == b.load);
        let tables = by_load().map(|series| table::lines(self, series, width));
        let charts = by_load().map(|series| chart::lines(self.costing.unit, series, width));
        [self.verdict(width)].into_iter().chain(tables).chain(charts).collect_vec().join(&String::new())
    }
}

impl Series {
    fn of(subject: &Subject, sizes: &Sizes, load: Load) -> Result<Series, Diagnostic> {
        let sizes = subject.only_size().map_or(sizes.all().to_vec(), |size| vec![size]);
        let points: Vec<_> = sizes.par_iter().map(|&size| measure::point(subject, size, load)).collect();
        Ok(Series { name: subject.name.clone(), load, points: points.into_iter().try_collect()? })
    }
}

impl Point {
    pub fn get(&self, wanted: Measure) -> Option<f64> {
        self.measures.iter().find(|(measure, _)| *measure == wanted).map(|&(_, value)| value)
    }
}

fn shared_problem(specs: &[&Spec]) -> Result<(&'static ProblemSpec, &'static Costing), Mistake> {
    let remedy = "name algorithms of one problem, such as `lamport raymond`";
    let first = specs.first().ok_or_else(|| Mistake::new("there is nothing to compare", remedy))?;
    let idle =
        |spec: &Spec| Mistake::new(format!("`{}` has no unit of work to count by, so it has no cost", spec.id), remedy);
    let costings: Vec<_> =
        specs.iter().map(|spec| spec.problem.costing.as_ref().ok_or_else(|| idle(spec))).try_collect()?;
    match specs.iter().find(|spec| spec.problem != first.problem) {
        None => Ok((first.problem, costings[0])),
        Some(other) => Err(Mistake::new(
            format!(
                "`{}` and `{}` solve different problems: {} and {}",
                first.id, other.id, first.problem, other.problem
            ),
            "their costs count different things, so run `jeton compare` once for each problem",
        )),
    }
}

/// Those that any of the series has, in the order of their columns.
fn measures_of(series: &[Series]) -> Vec<Measure> {
    let points = series.iter().flat_map(|series| &series.points);
    points.flat_map(|point| &point.measures).map(|&(measure, _)| measure).sorted().dedup().collect()
}

fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale).round() / scale
}
