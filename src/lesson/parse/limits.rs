//! How large a file may be. Reading TOML takes far more memory than the text, so its tokens are weighed first.

use toml_parser::lexer::TokenKind;

use crate::model::words::Mistake;

/// For each MiB that a file may have, the MiB of memory that reading it may take.
const MEMORY_PER_MIB: usize = 56;

#[derive(Clone, Copy, Debug, strum::Display)]
pub enum FileKind {
    #[strum(to_string = "a lesson file")]
    Lesson,
    #[strum(to_string = "a lab file")]
    Lab,
    #[strum(to_string = "an answer file")]
    Answers,
}

impl FileKind {
    fn most_mib(self) -> usize {
        match self {
            FileKind::Lesson => 16,
            FileKind::Lab => 2,
            FileKind::Answers => 1,
        }
    }

    pub(crate) fn most_bytes(self) -> usize {
        self.most_mib() << 20
    }

    pub(crate) fn most_memory(self) -> usize {
        self.most_bytes() * MEMORY_PER_MIB
    }

    pub(crate) fn check_size(self, name: &str, bytes: usize) -> Result<(), Mistake> {
        let cause = format!("{name} is over {} MiB, the limit for {self}", self.most_mib());
        if bytes > self.most_bytes() { Err(Mistake::new(cause, self.remedy())) } else { Ok(()) }
    }

    pub(crate) fn check_memory(self, name: &str, text: &str) -> Result<(), Mistake> {
        let most = self.most_memory();
        let cause = format!("{name} has too many keys and values to read in {} MiB, the limit for {self}", most >> 20);
        if memory_to_read(text) > most { Err(Mistake::new(cause, self.remedy())) } else { Ok(()) }
    }

    fn remedy(self) -> &'static str {
        match self {
            FileKind::Lesson => {
                "shorten it: one step can do many actions, and a [workload] can stand for many requests"
            }
            FileKind::Lab => "shorten it: `seeds` and `random` can stand for many cases",
            FileKind::Answers => "shorten it: it needs only the answers and the actions",
        }
    }
}

/// An upper estimate, in bytes, from what the parser and the lesson were measured to keep for each token.
pub(crate) fn memory_to_read(text: &str) -> usize {
    let weight = |kind| match kind {
        TokenKind::Dot => 480,
        TokenKind::LeftCurlyBracket => 640,
        TokenKind::LeftSquareBracket => 340,
        TokenKind::Equals => 120,
        TokenKind::BasicString | TokenKind::LiteralString | TokenKind::MlBasicString | TokenKind::MlLiteralString => {
            260
        }
        TokenKind::Atom => 190,
        _ => 56,
    };
    4 * text.len() + toml_parser::Source::new(text).lex().map(|token| weight(token.kind())).sum::<usize>()
}
