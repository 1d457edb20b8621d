//! The arguments that choose a lesson, which several commands share.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::complain;
use crate::course::Paper;
use crate::lesson::library::catalogue;
use crate::lesson::{Diagnostic, Hidden, Lesson, Overrides};
use crate::model::MAX_PROCESSES;
use crate::model::words::Mistake;
use crate::program::sandbox::{Confinement, Enforcement};
use crate::program::{Limits, Runner, Trust};
use crate::tui::{Disk, Opening};

#[derive(Args)]
pub struct LessonArgs {
    /// A lesson's id, a lesson file, or an algorithm's id
    #[arg(value_hint = ValueHint::FilePath)]
    lesson: PathBuf,
    /// How many processes an algorithm's sandbox has
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_PROCESSES as i64))]
    processes: Option<u16>,
    /// Draw delays and chance faults from this seed, not the lesson's
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    /// Stop after this many events [default: 1000000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_events: Option<u32>,
    #[command(flatten)]
    pub program: ProgramArgs,
}

#[derive(Args)]
pub struct ProgramArgs {
    /// Run this .py file, .java file or executable in place of the algorithm, or of the lesson's own program
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    program: Option<PathBuf>,
    /// Keep the program from your files and the network, as when marking (Linux only)
    #[arg(long, requires = "program")]
    confine: bool,
    #[command(flatten)]
    pub trust: TrustArg,
}

#[derive(Args)]
pub struct HideArg {
    /// Leave these kinds of message out of the log and the pictures, as in --hide ACK,PROBE
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    hide: Vec<String>,
}

impl HideArg {
    pub fn is_given(&self) -> bool {
        !self.hide.is_empty()
    }

    pub fn read(&self, lesson: &Lesson, program: &ProgramArgs) -> Result<Hidden, Mistake> {
        let (mut hidden, spec) = (Hidden::default(), lesson.built_in_spec().filter(|_| !program.is_given()));
        let second = lesson.beside.as_ref().map(|beside| beside.lesson.built_in_spec());
        for kind in &self.hide {
            let outcome = hidden.add(kind, spec);
            outcome.or_else(|mistake| second.and_then(|spec| hidden.add(kind, spec).ok()).ok_or(mistake))?;
        }
        Ok(hidden)
    }
}

#[derive(Args, Clone, Copy)]
pub struct TrustArg {
    /// Run a lesson's own program even where this system cannot confine it
    #[arg(long)]
    trust: bool,
}

impl TrustArg {
    pub fn get(self) -> Trust {
        if self.trust { Trust::Given } else { Trust::OnlyConfined }
    }
}

impl ProgramArgs {
    pub fn is_given(&self) -> bool {
        self.program.is_some()
    }

    pub fn open(&self) -> Result<Option<Runner>, Diagnostic> {
        let Some(path) = &self.program else { return Ok(None) };
        if let Some(warning) = self.confine.then(Enforcement::here).and_then(Enforcement::warning) {
            complain(&format!("warning: {warning}"));
        }
        let confinement = if self.confine { Confinement::ToFile } else { Confinement::Off };
        Ok(Some(Runner::open(path, Limits::default(), confinement)?))
    }

    /// Gets the lesson ready for the screen, and returns the disk from which to read it again.
    /// If its program needs the user's consent, the screen asks for that.
    pub fn for_screen(
        &self,
        mut lesson: Lesson,
        overrides: Overrides,
        disk: Disk,
    ) -> Result<(Opening, Disk), Diagnostic> {
        let (overrides, trust) = (Overrides { program: self.open()?, ..overrides }, self.trust.get());
        let disk = disk.with_overrides(overrides.clone());
        if let Some(path) = &lesson.source.path
            && overrides.program.is_none()
            && lesson.untrusted_program(trust).is_some()
        {
            return Ok((Opening::File(path.clone()), disk));
        }
        lesson.start(overrides, trust)?;
        lesson.rehearse()?;
        Ok((Opening::Lesson(Box::new(lesson)), disk))
    }
}

impl LessonArgs {
    pub fn load(&self) -> Result<Lesson, Diagnostic> {
        let mut lesson = self.read()?;
        lesson.start(Overrides { program: self.program.open()?, ..self.overrides() }, self.program.trust.get())?;
        Ok(lesson)
    }

    /// With no program started.
    pub fn read(&self) -> Result<Lesson, Diagnostic> {
        catalogue::find(&self.lesson, self.processes)
    }

    /// A sheet or an exam that is more than one lesson.
    pub fn paper(&self) -> Result<Option<Paper>, Diagnostic> {
        Paper::of_several(&self.lesson)
    }

    /// The folder that is named, unless a built-in lesson or algorithm has its name: `lamport/` then names the folder.
    pub fn folder(&self) -> Result<Option<&Path>, Mistake> {
        if !self.lesson.is_dir() || catalogue::find(&self.lesson, None).is_ok() {
            return Ok(None);
        }
        if self.processes.is_some() || self.seed.is_some() || self.max_events.is_some() || self.program.is_given() {
            return Err(Mistake::new("these options are for one lesson, not a folder", "name one of its files"));
        }
        Ok(Some(&self.lesson))
    }

    /// All but the program, which only `load` starts.
    pub fn overrides(&self) -> Overrides {
        Overrides { seed: self.seed, max_events: self.max_events.map(u64::from), ..Overrides::default() }
    }
}
