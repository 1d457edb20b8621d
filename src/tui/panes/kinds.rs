//! The kinds of message in a run. Each has a colour and a short name of its own, the same in every pane.

use itertools::Itertools;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::engine::Engine;
use crate::model::TOKEN;
use crate::tui::canvas::Theme;

/// A name of up to this many letters is not worth shortening.
const SHORT_ENOUGH: usize = 5;
const WORTH_AN_APOSTROPHE: usize = 8;

#[derive(Clone, Debug)]
pub struct Kind {
    pub name: String,
    pub short: String,
    /// For text. [`Theme::filled`] makes a chip of it.
    pub style: Style,
}

pub struct Kinds {
    kinds: Vec<Kind>,
    /// For a message that a traitor has made up, and that was never sent as such.
    unknown: Kind,
}

impl Kinds {
    /// Those that the algorithm declares, and then the others in the order in which they were first sent.
    pub fn of(engine: &Engine, theme: Theme) -> Kinds {
        let declared = engine.setup().spec.messages.iter().map(|message| message.kind);
        let sent = engine.sent_by_kind().map(|(kind, _)| kind);
        Kinds::named(&declared.map(|kind| -> &str { kind }).chain(sent).unique().collect_vec(), theme)
    }

    fn named(names: &[&str], theme: Theme) -> Kinds {
        let kind = |(place, (&name, short)): (usize, (&&str, String))| Kind {
            name: name.to_string(),
            short,
            style: if name == TOKEN { theme.token } else { theme.series(place) },
        };
        Kinds {
            kinds: names.iter().zip(short_names(names)).enumerate().map(kind).collect(),
            unknown: Kind { name: String::new(), short: String::new(), style: theme.accent },
        }
    }

    /// The kind of a message and its values, from its label: `REQUEST 14`. The name of a kind is a label too.
    pub fn split<'l>(&self, label: &'l str) -> (&Kind, &'l str) {
        let values =
            |kind: &Kind| label.strip_prefix(&kind.name).filter(|rest| rest.is_empty() || rest.starts_with(' '));
        let matches = self.kinds.iter().filter_map(|kind| Some((kind, values(kind)?.trim_start())));
        matches.max_by_key(|(kind, _)| kind.name.len()).unwrap_or((&self.unknown, label))
    }

    pub fn style(&self, label: &str) -> Style {
        self.split(label).0.style
    }

    /// `REQUEST 14`, `REQ 14` and `REQ`.
    pub fn shortenings(&self, label: &str) -> [String; 3] {
        let (kind, values) = self.split(label);
        let least = if kind.short.is_empty() { label } else { &kind.short };
        [label, format!("{} {values}", kind.short).trim(), least].map(str::to_string)
    }

    /// The longest of the label's shortenings that fits, or else the shortest.
    pub fn fitting(&self, label: &str, width: usize) -> String {
        let [full, shorter, least] = self.shortenings(label);
        [full, shorter].into_iter().find(|text| text.width() <= width).unwrap_or(least)
    }

    /// `REQ REQUEST  OK`, for the kinds of these labels. Those that do not fit are counted.
    pub fn legend<'l>(&self, labels: impl IntoIterator<Item = &'l str>, width: usize, theme: Theme) -> Line<'static> {
        const ROOM_TO_COUNT: usize = 4;
        let wanted = labels.into_iter().map(|label| &self.split(label).0.name).unique().collect_vec();
        let listed = self.kinds.iter().filter(|kind| wanted.contains(&&kind.name)).collect_vec();
        let mut line = Line::default();
        for (place, kind) in listed.iter().enumerate() {
            let gap = Span::raw(if place == 0 { "" } else { "  " });
            let name = if kind.short == kind.name { String::new() } else { format!(" {}", kind.name) };
            let entry =
                [gap, Span::styled(kind.short.clone(), theme.filled(kind.style)), Span::styled(name, kind.style)];
            let reserve = if place + 1 < listed.len() { ROOM_TO_COUNT } else { 0 };
            if line.width() + entry.iter().map(Span::width).sum::<usize>() + reserve > width {
                line.push_span(Span::styled(format!(" +{}", listed.len() - place), theme.faint));
                break;
            }
            line.spans.extend(entry);
        }
        line
    }
}

/// For each name, the first of its abbreviations that could stand for no other, or else the name itself.
fn short_names(names: &[&str]) -> Vec<String> {
    let all = names.iter().map(|name| abbreviations(name)).collect_vec();
    let is_clear = |own: usize, short: &String| {
        (0..names.len()).all(|other| other == own || !(names[other].starts_with(short) || all[other].contains(short)))
    };
    let short = |own: usize| all[own].iter().find(|short| is_clear(own, short)).map_or(names[own], String::as_str);
    (0..names.len()).map(|own| short(own).to_string()).collect()
}

/// The best first: `RV` for `REQUEST-VOTE`, and `COM`, `COMM` and `COM'D` for `COMMITTED`.
fn abbreviations(name: &str) -> Vec<String> {
    let letters = name.chars().collect_vec();
    if letters.len() <= SHORT_ENOUGH {
        return Vec::new();
    }
    let start = |count: usize| String::from_iter(&letters[..count]);
    let words = name.split(['-', '_', ' ']).filter(|word| !word.is_empty()).collect_vec();
    let of_each = |count: usize| words.iter().map(move |word| word.chars().take(count).collect::<String>());
    let mut found = match words.len() {
        0 | 1 => vec![start(3), start(4)],
        _ => vec![of_each(1).join(""), of_each(3).join("-")],
    };
    found.extend((letters.len() > WORTH_AN_APOSTROPHE).then(|| format!("{}'{}", start(3), letters[letters.len() - 1])));
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::canvas::Glyphs;

    #[test]
    fn no_two_kinds_share_a_short_name() {
        let cases: [(&[&str], &[&str]); 5] = [
            (&["REQUEST", "REPLY", "RELEASE"], &["REQ", "REPLY", "REL"]),
            (&["PREPARE", "PROMISE", "COMMIT", "COMMITTED"], &["PRE", "PRO", "COMMIT", "COM'D"]),
            (&["PRE-PREPARE", "PREPARE", "REQUEST-VOTE"], &["PP", "PREP", "RV"]),
            (&["message1x", "message2x", "mes"], &["message1x", "message2x", "mes"]),
            (&["ΑΙΤΗΣΗ", "------", ""], &["ΑΙΤ", "---", ""]),
        ];
        for (names, shorts) in cases {
            assert_eq!(short_names(names), shorts);
        }
    }

    #[test]
    fn a_label_is_of_the_longest_kind_that_it_starts_with() {
        let kinds = Kinds::named(&["ask", "ask again", "asking"], Theme::coloured(Glyphs::Unicode));
        assert_eq!(kinds.shortenings("ask again n=1"), ["ask again n=1", "aa n=1", "aa"]);
        assert_eq!(kinds.shortenings("ask n=1"), ["ask n=1", "ask n=1", "ask"]);
        assert_eq!(kinds.shortenings("forged 2"), ["forged 2"; 3]);
        assert!(kinds.kinds.iter().map(|kind| kind.style).all_unique());
    }
}
