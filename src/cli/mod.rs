//! The command line: one module per command.

mod check;
mod compare;
mod export;
mod grade;
mod lesson_args;
mod list;
mod new;
mod outcome;
mod play;
mod run;
mod serve;
mod study;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::lesson::write::schema;
use crate::lesson::{Diagnostic, Verdict};
use crate::model::words::Mistake;
use crate::tui::{Glyphs, Opening};
use lesson_args::LessonArgs;

const EXAMPLES: &str = "\
Examples:
  jeton                                  browse the lessons
  jeton play ricart-agrawala-race        step through one
  jeton play raymond --processes 7       play with an algorithm, with no script
  jeton review                           answer again what you got wrong
  jeton explain FLP                      look a term up
  jeton run lamport-two-requests         print a lesson's log
  jeton compare lamport raymond          measure their costs
  jeton export bully-eight -o bully.svg  draw a run for a slide
  jeton check lamport                    search every schedule for a violation
  jeton new lesson lamport mine.toml     write your own; `jeton play mine.toml` reloads it
  jeton new lab bully mine               a handout and a starter program
  jeton grade bully class.zip            mark a whole class
  jeton serve bully-eight                show a lesson to a class, over SSH

Exit status:
  0  all went as the lesson says         2  bad usage or input
  1  a property or an `expect` did not   3  stopped at a limit";

/// Watch, step through and break distributed algorithms in the terminal.
#[derive(Parser)]
#[command(name = "jeton", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Draw with plain ASCII, for fonts that lack lines or braille
    #[arg(long, global = true)]
    ascii: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Open a lesson, a saved run or an algorithm's sandbox on screen
    Play(play::Play),
    /// Ask again what you have answered wrongly, at growing intervals
    Review,
    /// Say what a term means, and which lessons teach it
    Explain(study::Explain),
    /// Print the revision sheet of a chapter, or of the course
    Summary(study::Summarise),
    /// List the lessons, the labs, and the algorithms with their options
    List(list::List),
    /// Play a lesson with no screen, and print its log and a summary
    Run(run::RunArgs),
    /// Measure what algorithms cost, beside their formulas
    Compare(compare::Compare),
    /// Write a run as a figure, as slides, or as a log for other tools
    Export(export::Export),
    /// Search every schedule for the shortest one that breaks a property
    Check(check::Check),
    /// Mark programs against a lab, or answer files against a lesson
    Grade(grade::Grade),
    /// Show a live demo to a class, which joins with plain ssh or a browser
    Serve(serve::Serve),
    /// Write a commented starter file
    #[command(subcommand)]
    New(new::New),
    /// Print the JSON Schema of lesson files or of lab files, by which editors complete them
    #[command(after_help = "Example:\n  jeton schema > lesson.schema.json")]
    Schema {
        #[arg(value_enum, default_value_t = Schema::Lesson)]
        of: Schema,
    },
    /// Print a completion script for your shell
    #[command(after_help = "Example:\n  jeton completions bash > ~/.local/share/bash-completion/completions/jeton")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Schema {
    Lesson,
    Lab,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Fine = 0,
    NotAsTheLessonSays = 1,
    BadInput = 2,
    AtLimit = 3,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Status {
        match verdict {
            Verdict::AsTheLessonSays => Status::Fine,
            Verdict::NotAsTheLessonSays | Verdict::ProgramFailed => Status::NotAsTheLessonSays,
            Verdict::StoppedAtLimit => Status::AtLimit,
        }
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let glyphs = if cli.ascii { Glyphs::Ascii } else { Glyphs::Unicode };
    let outcome = match cli.command {
        None => play::browse(Opening::Course, glyphs),
        Some(Command::Review) => play::browse(Opening::Review, glyphs),
        Some(Command::Explain(explain)) => explain.execute(glyphs),
        Some(Command::Summary(summary)) => summary.execute(glyphs),
        Some(Command::Play(play)) => play.execute(glyphs),
        Some(Command::List(list)) => list.execute(),
        Some(Command::Run(run)) => run.execute(glyphs),
        Some(Command::Compare(compare)) => compare.execute(glyphs),
        Some(Command::Export(export)) => export.execute(),
        Some(Command::Check(check)) => check.execute(glyphs),
        Some(Command::Grade(grade)) => grade.execute(glyphs),
        Some(Command::Serve(serve)) => serve.execute(glyphs),
        Some(Command::New(new)) => new.execute(),
        Some(Command::Schema { of }) => print_schema(of),
        Some(Command::Completions { shell }) => completions(shell),
    };
    ExitCode::from(outcome.unwrap_or_else(|diagnostic| {
        complain(&diagnostic);
        Status::BadInput
    }) as u8)
}

fn print_schema(of: Schema) -> Result<Status, Diagnostic> {
    let text = match of {
        Schema::Lesson => schema::text(&schema::of_lessons()),
        Schema::Lab => crate::grade::lab::schema(),
    };
    printed(io::stdout().write_all(text.as_bytes())).map(|()| Status::Fine)
}

fn completions(shell: clap_complete::Shell) -> Result<Status, Diagnostic> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut list::with_ids(Cli::command()), "jeton", &mut script);
    printed(io::stdout().write_all(&script)).map(|()| Status::Fine)
}

/// Unlike `eprintln!`, it does not panic when stderr is closed.
fn complain(message: &impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "{message}");
}

/// A reader that has seen enough, as `head` has, is no failure.
fn printed(result: io::Result<()>) -> Result<(), Diagnostic> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Mistake::new(format!("cannot write the output: {error}"), "check where it is being sent").into())
        }
        _ => Ok(()),
    }
}
