//! `jeton explain` and `jeton summary`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::{Status, printed};
use crate::course::{Summary, glossary};
use crate::lesson::Diagnostic;
use crate::lesson::write::save::{self, IfExists};
use crate::model::words::{self, Mistake};
use crate::tui::Glyphs;

const WIDTH: usize = 80;

#[derive(Args)]
#[command(after_help = "Examples:\n  jeton explain FLP\n  jeton explain happened before")]
pub struct Explain {
    /// A term, an algorithm or a property, under any of its names. With none, they are all listed
    term: Vec<String>,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  jeton summary elections\n  jeton summary -o course.html")]
pub struct Summarise {
    /// A chapter's number, or words of its title [default: the whole course]
    chapter: Vec<String>,
    /// Write a page to print, and not text to the standard output
    #[arg(short, long, value_name = "FILE.html", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// Let --output replace an existing file
    #[arg(long, requires = "output")]
    force: bool,
}

impl Explain {
    pub(super) fn execute(self, glyphs: Glyphs) -> Result<Status, Diagnostic> {
        match self.term.is_empty() {
            true => print(&words::wrap(&glossary::index().join(", "), "", "", WIDTH), glyphs),
            false => print(&glossary::explain(&self.term.join(" "), WIDTH)?, glyphs),
        }
    }
}

impl Summarise {
    pub(super) fn execute(self, glyphs: Glyphs) -> Result<Status, Diagnostic> {
        let summary =
            if self.chapter.is_empty() { Summary::of_course() } else { Summary::of_chapter(&self.chapter.join(" ")) }?;
        let Some(path) = &self.output else { return print(&summary.lines(WIDTH), glyphs) };
        require_html(path)?;
        save::write(path, &summary.html(), if self.force { IfExists::Replace } else { IfExists::Refuse })
            .map_err(|error| save::explain_failure(path, &error, "choose another name, or add --force"))?;
        print(&[format!("Wrote {}. Print it from a browser.", words::clean_line(&path.to_string_lossy()))], glyphs)
    }
}

pub(super) fn require_html(path: &std::path::Path) -> Result<(), Mistake> {
    match path.extension().is_some_and(|end| end.eq_ignore_ascii_case("html") || end.eq_ignore_ascii_case("htm")) {
        true => Ok(()),
        false => Err(Mistake::new(format!("{} would hold a web page", path.display()), "end its name in .html")),
    }
}

pub(super) fn print(lines: &[String], glyphs: Glyphs) -> Result<Status, Diagnostic> {
    printed(writeln!(io::stdout(), "{}", glyphs.text(&lines.join("\n")))).map(|()| Status::Fine)
}
