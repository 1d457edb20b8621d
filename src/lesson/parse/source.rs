//! A lesson's text, and mistakes shown at their place in it.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use toml::Spanned;

use crate::lesson::FileKind;
use crate::model::words::{self, Mistake};

pub type Span = Range<usize>;

#[derive(Clone, Debug)]
pub struct Source {
    /// What errors call it: a path, or a built-in lesson's id.
    pub name: String,
    pub path: Option<PathBuf>,
    pub text: String,
}

/// A mistake in a lesson, and where it is.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub span: Span,
    pub mistake: Mistake,
}

/// A mistake made ready to show, with the lines that it points at.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{shown}")]
pub struct Diagnostic {
    shown: String,
    one_line: String,
}

impl Diagnostic {
    /// The cause, its place and the remedy.
    pub fn in_one_line(&self) -> &str {
        &self.one_line
    }
}

impl From<Mistake> for Diagnostic {
    fn from(mistake: Mistake) -> Diagnostic {
        let Mistake { cause, remedy, .. } = mistake;
        Diagnostic { shown: format!("error: {cause}\n  help: {remedy}"), one_line: format!("{cause}; {remedy}") }
    }
}

impl Flaw {
    pub fn new<T>(place: &Spanned<T>, cause: impl AsRef<str>, remedy: impl AsRef<str>) -> Flaw {
        Flaw { span: place.span(), mistake: Mistake::new(cause, remedy) }
    }
}

/// Gives a mistake its place.
pub trait At<T> {
    fn at<U>(self, place: &Spanned<U>) -> Result<T, Flaw>;
}

impl<T> At<T> for Result<T, Mistake> {
    fn at<U>(self, place: &Spanned<U>) -> Result<T, Flaw> {
        self.map_err(|mistake| Flaw { span: place.span(), mistake })
    }
}

impl Source {
    pub fn new(name: &str, text: &str) -> Source {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Source { name: words::clean_line(name), path: None, text }
    }

    pub fn read(path: &Path) -> Result<Source, Mistake> {
        Source::read_as(FileKind::Lesson, path)
    }

    pub fn read_as(kind: FileKind, path: &Path) -> Result<Source, Mistake> {
        let name = path.display().to_string();
        let most_bytes = kind.most_bytes() as u64;
        let mut bytes = Vec::new();
        File::open(path).and_then(|file| file.take(most_bytes + 1).read_to_end(&mut bytes)).map_err(|error| {
            Mistake::new(
                format!("cannot read {name}: {error}"),
                "give the path of a lesson file, or an id from `jeton list`",
            )
        })?;
        kind.check_size(&name, bytes.len())?;
        let text = str::from_utf8(&bytes).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            Mistake::new(format!("{name} is not UTF-8 text (see line {line})"), "save it with the encoding UTF-8")
        })?;
        let source = Source { path: Some(path.to_owned()), ..Source::new(&name, text) };
        kind.check_memory(&name, &source.text).map(|()| source)
    }

    pub fn diagnose(&self, flaw: &Flaw) -> Diagnostic {
        // The renderer panics on a span that is past the end or inside a character.
        let snap = |offset: usize| (0..=offset.min(self.text.len())).rfind(|&at| self.text.is_char_boundary(at));
        let span = snap(flaw.span.start).unwrap_or(0)..snap(flaw.span.end).unwrap_or(0);
        let lines_before = self.text[..span.start].split('\n');
        let (line, column) = lines_before.fold((0, 0), |(line, _), text| (line + 1, text.chars().count() + 1));
        let one_line = format!("{}; {}:{line}:{column}; {}", flaw.mistake.cause, self.name, flaw.mistake.remedy);
        let snippet = Snippet::source(&self.text).path(&self.name).annotation(AnnotationKind::Primary.span(span));
        let title = Level::ERROR.primary_title(&flaw.mistake.cause);
        let report = [title.element(snippet).element(Level::HELP.message(&flaw.mistake.remedy))];
        Diagnostic { shown: words::clean(&Renderer::plain().render(&report)), one_line: words::clean(&one_line) }
    }
}
