//! `jeton new algorithm`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueHint};
use itertools::Itertools;

use super::write_all;
use crate::cli::{Status, printed};
use crate::grade::lab::starter::Language;
use crate::grade::report::text::quoted;
use crate::lesson::parse::forms::FORMAT;
use crate::lesson::{Diagnostic, Lesson, Source};
use crate::model::{ProblemSpec, Starter};
use crate::problems;
use crate::program::languages::KITS;

const LESSON_FILE: &str = "lesson.toml";

#[derive(Args)]
#[command(after_help = "Example:\n  jeton new algorithm mutual-exclusion mine --language java")]
pub struct NewAlgorithm {
    /// A problem from `jeton list`, or custom
    problem: String,
    /// Where to write them; an existing file is never replaced
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
    /// The language of the program
    #[arg(long, value_enum, default_value_t = Language::Python)]
    language: Language,
}

impl NewAlgorithm {
    pub(super) fn execute(self) -> Result<Status, Diagnostic> {
        let (problem, language) = (problems::find(&self.problem)?, self.language);
        let example = KITS.get_file(format!("starters/{problem}.{}", language.pick("py", "java")));
        let files = match example.and_then(|file| file.contents_utf8()) {
            Some(program) => {
                let name = language.pick("algorithm.py", "Algorithm.java");
                [(LESSON_FILE, lesson(problem, name, "", problem.starter.steps)), (name, program.to_string())]
            }
            None => {
                let idle = "properties = []  # remove this line once the program does something, to have it judged\n";
                let lesson =
                    lesson(problem, language.file(), if problem.properties.is_empty() { "" } else { idle }, "");
                let program = language.skeleton(&Lesson::parse(Source::new(LESSON_FILE, &lesson))?.setup);
                [(LESSON_FILE, lesson), (language.file(), program)]
            }
        };
        let (written, path) = (write_all(&self.folder, &files)?, quoted(&self.folder.join(LESSON_FILE)));
        let advice = format!("{written} Edit both while it plays:\n\n  jeton play {path}\n  jeton check {path}");
        printed(writeln!(io::stdout(), "{advice}")).map(|()| Status::Fine)
    }
}

fn lesson(problem: &ProblemSpec, program: &str, judging: &str, steps: &str) -> String {
    let (Starter { process, workload, .. }, processes) = (&problem.starter, problem.usual_size);
    let promised = problem.properties.iter().filter(|property| !problem.unpromised.contains(property)).join(", ");
    let promised = if promised.is_empty() { "only the properties below" } else { &promised };
    let options = problem.options.iter().map(|option| format!("# `{}`: {}\n", option.name, option.about)).join("");
    format!(
        r#"# `jeton play` reloads each time you save this file or the program.
format = {FORMAT}
program = "{program}"
problem = "{problem}"  # judged on {promised}
# timing = "rounds"  # for lock-step rounds
{judging}
[options]  # any that you like: the program gets them as they are
{options}
[topology]
processes = {processes}
# shape = "ring"  # or line, star, tree, grid, random
# edges = [[1, 2], [2, 3, 7]]  # or your own; a third number is a weight

# [process.p1]
# name = "Alice"
{process}{workload}
# [property.few-messages]  # one of your own, with `always`, `finally` or `sometimes`
# always = "in_flight.size() <= 20"

{steps}"#
    )
}
