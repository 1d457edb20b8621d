//! `jeton new lab` and `jeton new autograder`

use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, fs};

use clap::{Subcommand, ValueHint};

use crate::cli::new::{failure, write, write_all};
use crate::cli::{Status, printed};
use crate::grade::lab::starter::{self, LAB_FILE, Language};
use crate::grade::report::text::quoted;
use crate::grade::{Lab, autograder};
use crate::lesson::Diagnostic;
use crate::model::words::Mistake;

#[derive(Subcommand)]
pub enum New {
    /// A lab's handout, and a program to complete
    #[command(after_help = "Example:\n  jeton new lab ricart-agrawala mine --language java")]
    Lab {
        /// A lab's id, from `jeton list`, or a lab file
        #[arg(value_hint = ValueHint::FilePath)]
        lab: PathBuf,
        /// Where to write them; an existing file is never replaced
        #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
        folder: PathBuf,
        /// The language of the program
        #[arg(long, value_enum, default_value_t = Language::Python)]
        language: Language,
        /// Write the lab file instead, to make your own from it
        #[arg(long, conflicts_with = "language")]
        teacher: bool,
    },
    /// A zip that has Gradescope mark a lab
    #[command(after_help = "Example:\n  jeton new autograder lab.toml autograder.zip")]
    Autograder {
        /// A lab's id, from `jeton list`, or a lab file
        #[arg(value_hint = ValueHint::FilePath)]
        lab: PathBuf,
        /// Where to write it; an existing file is never replaced
        #[arg(value_hint = ValueHint::FilePath)]
        file: PathBuf,
        /// What Gradescope is to install
        #[arg(long, value_enum, value_delimiter = ',', default_value = "python,java")]
        language: Vec<Language>,
        /// A jeton built for x86-64 Linux [default: this one]
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        binary: Option<PathBuf>,
    },
}

impl New {
    pub(in crate::cli) fn execute(self) -> Result<Status, Diagnostic> {
        let advice = match self {
            New::Lab { lab, folder, teacher: true, .. } => {
                let written = write_all(&folder, &[(LAB_FILE, Lab::find(&lab)?.source.text)])?;
                format!("{written} Edit it, and name it to `jeton grade` and `jeton new lab`.")
            }
            New::Lab { lab, folder, language, .. } => {
                let lab = Lab::find(&lab)?;
                let written = write_all(&folder, &starter::files(&lab, language)?)?;
                format!(
                    "{written} To mark yourself:\n\n  cd {}\n  {}",
                    quoted(&folder),
                    starter::command(&lab, language)
                )
            }
            New::Autograder { lab, file, language, binary } => {
                let zip = autograder::zip(&Lab::find(&lab)?, &language, &read_binary(binary)?);
                write(&file, &zip.map_err(|error| failure(&file, &error))?)?;
                format!("Wrote {}. Upload it to Gradescope as the assignment's autograder.", quoted(&file))
            }
        };
        printed(writeln!(io::stdout(), "{advice}")).map(|()| Status::Fine)
    }
}

fn read_binary(given: Option<PathBuf>) -> Result<Vec<u8>, Mistake> {
    let remedy = "give --binary the jeton from a release's archive for x86-64 Linux";
    if given.is_none() && !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        return Err(Mistake::new("Gradescope cannot run this jeton", remedy));
    }
    let binary = given.map_or_else(env::current_exe, Ok).and_then(fs::read);
    binary.map_err(|error| Mistake::new(format!("cannot read the binary: {error}"), remedy))
}
