//! `jeton compare`

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use itertools::Itertools;
use strum::VariantArray;

use super::{Status, printed};
use crate::algorithms;
use crate::compare::{Comparison, Sizes};
use crate::lesson::Diagnostic;
use crate::model::Load;
use crate::model::words::{self, Mistake};
use crate::tui::Glyphs;

const WIDTH: usize = 80;

const EXAMPLES: &str = "\
Examples:
  jeton compare central lamport ricart-agrawala chandy raymond
  jeton compare lamport raymond --processes 4,8,16 --load heavy
  jeton compare bully chang-roberts --format csv > elections.csv";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Compare {
    /// Ids from `jeton list`, of algorithms that solve one problem
    #[arg(required = true, value_name = "ALGORITHM")]
    algorithms: Vec<String>,
    /// The sizes to measure: 3..32, 8 or 3,5,9
    #[arg(long, value_name = "SIZES", default_value = "3..32")]
    processes: Sizes,
    /// light (one process at a time) or heavy (all at once) [default: both]
    #[arg(long, value_parser = load)]
    load: Option<Load>,
    /// How to print the figures
    #[arg(long, value_enum, ignore_case = true, default_value = "table")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Csv,
    Json,
}

fn load(word: &str) -> Result<Load, Mistake> {
    words::pick("load", word, Load::VARIANTS.iter().copied(), Load::to_string)
}

impl Compare {
    pub(super) fn execute(self, glyphs: Glyphs) -> Result<Status, Diagnostic> {
        let specs: Vec<_> =
            self.algorithms.iter().map(|id| algorithms::find(id).map(|entry| entry.spec)).try_collect()?;
        let comparison = Comparison::of(&specs, &self.processes, self.load)?;
        let mut out = io::stdout();
        printed(match self.format {
            Format::Table => writeln!(out, "{}", glyphs.text(&comparison.lines(WIDTH).join("\n"))),
            Format::Csv => comparison.csv().map_err(io::Error::from).and_then(|bytes| out.write_all(&bytes)),
            Format::Json => writeln!(out, "{:#}", comparison.json()),
        })?;
        Ok(Status::Fine)
    }
}
