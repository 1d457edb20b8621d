//! A problem's own illustration, as data that any screen or page can draw.

use super::{Outcome, Pid, PidSet, Roster, Ticks, View};

/// What a figure needs that a judge does not keep.
pub struct Scene<'a> {
    pub roster: &'a Roster,
    pub live: PidSet,
    pub now: Ticks,
    /// By slot. That of a process that is down shows what it has stored.
    pub views: &'a [View],
    /// The outputs so far and, if the problem keeps them, the invocations.
    pub outcomes: &'a [Outcome],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub title: String,
    pub body: FigureBody,
    /// One sentence under it, which says what it comes to.
    pub caption: Option<(String, Tone)>,
}

impl Figure {
    /// What has happened, without what the judge makes of it.
    pub fn unjudged(mut self) -> Figure {
        let plain = |tone: &mut Tone| *tone = if matches!(tone, Tone::Good | Tone::Bad) { Tone::Plain } else { *tone };
        match &mut self.body {
            FigureBody::Grid { rows, .. } => {
                rows.iter_mut().flat_map(|row| &mut row.cells).for_each(|cell| plain(&mut cell.tone))
            }
            FigureBody::Intervals(stretches) => stretches.iter_mut().for_each(|stretch| {
                stretch.point = None;
                plain(&mut stretch.tone);
            }),
            FigureBody::Bars(_) => {}
        }
        Figure { caption: None, ..self }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum FigureBody {
    /// Where not all the columns fit, the last ones stay.
    Grid { headings: Vec<String>, rows: Vec<GridRow> },
    /// Stretches of time, on one lane for each process.
    Intervals(Vec<Stretch>),
    /// Each has a label and a length, which may be negative.
    Bars(Vec<(String, f64)>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct GridRow {
    pub label: RowLabel,
    pub cells: Vec<GridCell>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RowLabel {
    Process(Pid),
    Text(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GridCell {
    pub text: String,
    pub tone: Tone,
    /// Whether it can no longer change, as a committed entry cannot.
    pub is_final: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub process: Pid,
    pub from: usize,
    /// `None` while it goes on.
    pub to: Option<usize>,
    pub label: String,
    /// A moment within it, in the same units, such as that at which an operation takes effect.
    pub point: Option<f64>,
    pub tone: Tone,
}

/// What a colour is to mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Faint,
    Good,
    Bad,
    /// One of a series that are to be told apart, such as terms.
    Series(usize),
}
