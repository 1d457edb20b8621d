//! Writes a run as a lesson file.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use toml::Table;

use crate::engine::{Action, Command, Cue, Setup};
use crate::lesson::parse::forms::FORMAT;
use crate::lesson::parse::workload;
use crate::lesson::{Diagnostic, Lesson, Marking, Run, Source, WorkloadOrigin};
use crate::model::Property;
use crate::model::words::Mistake;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfExists {
    Refuse,
    Replace,
}

/// The lesson, with the seed that it ran with.
pub fn lesson_text(lesson: &Lesson) -> String {
    document(lesson).to_string()
}

/// A lesson that plays this plan. It says what breaks in it, so that `run` passes it.
pub fn run_text(lesson: &Lesson, plan: &[Cue]) -> Result<String, Diagnostic> {
    exact_text(lesson, plan).or_else(|_| exact_text(lesson, &plan.iter().map(without_loop).collect_vec()))
}

/// A `loop` that the plan does not come back to would be refused. Only its `at` has an effect.
fn without_loop(cue: &Cue) -> Cue {
    match cue.command() {
        Some(command) if command.action == Action::Loop => {
            Cue::Given(Command { action: Action::Step(0), ..command.clone() })
        }
        _ => cue.clone(),
    }
}

fn exact_text(lesson: &Lesson, plan: &[Cue]) -> Result<String, Diagnostic> {
    let mut document = document(lesson);
    let originals = document.remove("step").and_then(|steps| steps.try_into::<Vec<Table>>().ok()).unwrap_or_default();
    // A challenge starts where the steps end, and these end elsewhere.
    document.remove("challenge");
    // Nor are they the steps of a test any longer.
    document.remove(Marking::KEY);
    pin_workload(&mut document, lesson, plan);
    let scenes = plan.chunk_by(|a, b| a.scene().is_some() && a.scene() == b.scene()).collect_vec();
    let mut steps: Vec<Table> = scenes.iter().map(|cues| step(cues, lesson, &originals)).collect();
    lesson.beside.iter().for_each(|beside| beside.pin_steps(&mut steps, &scenes, &originals));
    if !steps.is_empty() {
        document.insert("step".into(), steps.into());
    }
    state_breaks(&mut document, lesson)?;
    Ok(document.to_string())
}

/// Runs the document as `lesson` was run, and lists under `breaks` what it does break.
pub(crate) fn state_breaks(document: &mut Table, lesson: &Lesson) -> Result<Vec<Property>, Diagnostic> {
    let mut saved = Lesson::parse(Source::new("the saved run", &document.to_string()))?;
    saved.setup = Arc::new(Setup {
        workload: saved.setup.workload.clone(),
        network: saved.setup.network.clone(),
        initial_states: saved.setup.initial_states.clone(),
        ..Setup::clone(&lesson.setup)
    });
    saved.runner = lesson.runner.clone();
    let run = Run::of(&saved, 0, None)?;
    let broken = saved.judged.iter().copied().filter(|&property| run.is_violated(property)).collect_vec();
    document.insert("breaks".into(), broken.iter().map(ToString::to_string).collect_vec().into());
    Ok(broken)
}

pub(crate) fn document(lesson: &Lesson) -> Table {
    let mut document = Table::from_iter([("format".to_string(), FORMAT.into())]);
    document.extend(lesson.source.text.parse::<Table>().expect("the lesson was read from this text"));
    document.insert("seed".into(), (lesson.setup.seed as i64).into());
    lesson.beside.iter().for_each(|beside| beside.pin_settings(&mut document));
    lesson.embed_program(&mut document);
    document
}

/// A step that was cut short keeps only its text and its view: its question and its figures are about its end.
fn step(cues: &[Cue], lesson: &Lesson, originals: &[Table]) -> Table {
    let commands = cues.iter().filter_map(Cue::command).collect_vec();
    let mut step = Table::new();
    if let Some(scene) = cues[0].scene() {
        if lesson.steps[scene].commands.iter().map(|(command, _)| command).eq(commands.iter().copied()) {
            return originals[scene].clone();
        }
        let kept = |key: &str| Some((key.to_string(), originals[scene].get(key)?.clone()));
        step.extend(["say", "view", "look"].into_iter().filter_map(kept));
    }
    step.insert("do".into(), commands.iter().map(ToString::to_string).collect_vec().into());
    step
}

/// States the workload if the new steps would switch its default on or off.
fn pin_workload(document: &mut Table, lesson: &Lesson, plan: &[Cue]) {
    let under_new_steps = WorkloadOrigin::unstated(plan.iter().filter_map(Cue::command));
    if ![WorkloadOrigin::Stated, under_new_steps].contains(&lesson.workload) {
        workload::state(document, &lesson.setup.workload);
    }
}

/// `STEM-N.EXTENSION`, with the first N that no file in the folder has.
pub fn free_name(folder: &Path, stem: &str, extension: &str) -> String {
    let stem = stem.replace(|c: char| !c.is_alphanumeric(), "-");
    let mut names = (1..).map(|number| format!("{stem}-{number}.{extension}"));
    names.find(|name| !folder.join(name).exists()).unwrap_or_default()
}

/// Writes the whole file or none of it.
pub fn write(path: &Path, text: &(impl AsRef<[u8]> + ?Sized), if_exists: IfExists) -> io::Result<()> {
    // As for any new file, the umask then decides who else may read it.
    write_with_mode(path, text.as_ref(), if_exists, 0o666)
}

/// A new file that only its owner may read.
pub fn write_private(path: &Path, text: &str) -> io::Result<()> {
    write_with_mode(path, text.as_bytes(), IfExists::Refuse, 0o600)
}

#[cfg_attr(not(unix), expect(unused_variables, unused_mut))]
fn write_with_mode(path: &Path, bytes: &[u8], if_exists: IfExists, mode: u32) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    let mut file = builder.tempfile_in(folder).map_err(|error| io::Error::from(error.kind()))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    match if_exists {
        IfExists::Refuse => file.persist_noclobber(path)?,
        IfExists::Replace => file.persist(path)?,
    };
    Ok(())
}

/// `if_taken` is the remedy for a file that is already there.
pub fn explain_failure(path: &Path, error: &io::Error, if_taken: &str) -> Mistake {
    match error.kind() {
        ErrorKind::AlreadyExists => Mistake::new(format!("{} already exists", path.display()), if_taken),
        ErrorKind::NotFound => {
            Mistake::new(format!("cannot write {}: there is no such folder", path.display()), "make the folder first")
        }
        _ => Mistake::new(
            format!("cannot write {}: {error}", path.display()),
            "choose a folder that exists and that you may write in",
        ),
    }
}
