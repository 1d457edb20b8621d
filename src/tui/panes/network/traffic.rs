//! Messages as chips on their links. Too many are shortened, then grouped, and at worst counted.

use std::collections::BTreeMap;

use itertools::Itertools;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Planner;
use super::paths::Path;
use super::placement::Form;
use super::room::{Label, Room, Subject, around};
use crate::engine::{Envelope, RecordKind};
use crate::model::{Pid, TOKEN, words};
use crate::tui::canvas::Theme;
use crate::tui::panes::RunView;
use crate::tui::panes::kinds::Kinds;
use crate::tui::selection::Selection;

const MOST_MESSAGES: usize = 256;
/// Chips take at most one in so many of the free cells, or the lines could not be followed.
const CELLS_PER_LETTER: usize = 4;
/// From the fullest picture to the tersest.
const ATTEMPTS: [(Grouping, Wording); 7] = [
    (Grouping::None, Wording::Full),
    (Grouping::None, Wording::Short),
    (Grouping::ByLink, Wording::Short),
    (Grouping::ByEnd, Wording::Full),
    (Grouping::ByEnd, Wording::Short),
    (Grouping::ByLink, Wording::Least),
    (Grouping::ByEnd, Wording::Least),
];

#[derive(Clone, Copy, PartialEq)]
enum Grouping {
    None,
    /// Alike, from one process to one other.
    ByLink,
    /// Alike, and from one process or to one process.
    ByEnd,
}

#[derive(Clone, Copy, PartialEq)]
enum Wording {
    /// `REQUEST 14 p1→p2`
    Full,
    /// `REQ 14 1→2`
    Short,
    /// `REQ 1→2`
    Least,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Selected,
    Token,
    Lost,
    Usual,
}

pub struct Message {
    pub from: Pid,
    pub to: Pid,
    pub label: String,
    pub style: Style,
    number: u64,
    standing: Standing,
    /// How much of its way it has gone at the engine's time, and in this frame.
    progress: [f64; 2],
}

impl Message {
    /// Those in flight and those that were lost just now, in the order in which they choose their places.
    pub fn all(run: &RunView, kinds: &Kinds, theme: Theme) -> Vec<Message> {
        let standing = |message: &Envelope| match run.engine.kind(message) {
            _ if run.is_selected(Selection::Message(message.key.number)) => Standing::Selected,
            TOKEN => Standing::Token,
            _ => Standing::Usual,
        };
        let flying = run.in_flight().take(MOST_MESSAGES).map(|message| {
            let (letter, delay) = (run.engine.letter(message), (message.due - message.sent).max(1) as f64);
            let progress =
                [run.engine.now() as f64, run.time].map(|time| ((time - message.sent as f64) / delay).min(1.0));
            (kinds.style(&letter.label), letter, standing(message), progress)
        });
        let fresh = run.timeline.fresh_records().iter().filter(|record| run.shows_record(record));
        let lost = fresh.filter_map(|record| match &record.what {
            RecordKind::Lost(letter, _) => Some((theme.bad, letter.clone(), Standing::Lost, [0.8; 2])),
            _ => None,
        });
        let messages = flying.chain(lost.take(MOST_MESSAGES)).map(|(style, letter, standing, progress)| Message {
            from: letter.from,
            to: letter.to,
            label: letter.label,
            style,
            number: letter.number,
            standing,
            progress,
        });
        messages.sorted_by_key(|message| (message.standing, message.number)).collect()
    }

    pub fn is_in_flight(&self) -> bool {
        self.standing != Standing::Lost
    }
}

/// One message, or several that read the same and share an end.
struct Chip<'m> {
    members: Vec<&'m Message>,
    line: Line<'static>,
    path: Path,
    /// The stretch of the path that it moves along. It stops short of both ends, where lines crowd together.
    stretch: (f64, f64),
}

impl Chip<'_> {
    fn share(&self, moment: usize) -> f64 {
        self.stretch.0 + (self.stretch.1 - self.stretch.0) * self.members[0].progress[moment]
    }

    /// On its line, or else within so many rows of it.
    fn place(&self, room: &mut Room, moment: usize, rows: i32) -> Option<Label> {
        let (share, reach) = (self.share(moment), (self.line.width() / 2).saturating_sub(1) as f64);
        let on_line =
            self.path.near(share).flat_map(|at| [0.0, -0.5, 0.5, -1.0, 1.0].map(|way| at.shifted(way * reach, 0.0)));
        let area = room.claim(self.line.width(), on_line.chain(around(self.path.at(share), rows)))?;
        let numbers = self.members.iter().map(|member| member.number).collect();
        let subject = if self.members[0].is_in_flight() { Subject::Messages(numbers) } else { Subject::Mark };
        Some(Label { area, rows: vec![self.line.clone()], subject })
    }
}

impl Planner<'_> {
    /// The wording is chosen for the engine's time, so that it does not flicker while the chips move.
    pub(super) fn draw_traffic(&mut self, messages: &[Message]) {
        const NEARBY: i32 = 5;
        let (free, anywhere) = (self.room.free_cells(), i32::from(self.room.size.height + self.room.size.width / 3));
        let all_fit = |chips: &Vec<Chip>| {
            let mut room = self.room.clone();
            chips.iter().map(|chip| chip.line.width()).sum::<usize>() * CELLS_PER_LETTER <= free
                && chips.iter().all(|chip| chip.place(&mut room, 0, NEARBY).is_some())
        };
        let could_fit = |groups: &Vec<Vec<&Message>>| groups.len() * 6 * CELLS_PER_LETTER <= free;
        let chips = |groups: Vec<_>, wording| groups.into_iter().map(|group| self.chip(group, wording)).collect_vec();
        let attempt = |(grouping, wording)| {
            Some(self.groups(messages, grouping, wording)).filter(could_fit).map(|groups| chips(groups, wording))
        };
        let chips = ATTEMPTS.into_iter().filter_map(attempt).find(all_fit).unwrap_or_else(|| {
            let groups = self.groups(messages, Grouping::ByEnd, Wording::Least);
            chips(groups.into_iter().take(free / 12 + 1).collect(), Wording::Least)
        });
        let mut drawn = 0;
        for chip in chips {
            let Some(label) = chip.place(&mut self.room, 1, anywhere) else { continue };
            drawn += chip.members.iter().filter(|member| member.is_in_flight()).count();
            self.plan.labels.push(label);
        }
        self.plan.undrawn = self.run.in_flight_count() - drawn;
    }

    fn groups<'m>(&self, messages: &'m [Message], grouping: Grouping, wording: Wording) -> Vec<Vec<&'m Message>> {
        if grouping == Grouping::None {
            return messages.iter().map(|message| vec![message]).collect();
        }
        let alike = gathered(messages.iter().collect(), |one| (one.standing, self.words(one, wording)));
        let split = |alike: Vec<&'m Message>| match grouping {
            Grouping::ByEnd => {
                let (by_sender, by_receiver) = (gathered(alike.clone(), |one| one.from), gathered(alike, |one| one.to));
                if by_sender.len() <= by_receiver.len() { by_sender } else { by_receiver }
            }
            _ => gathered(alike, |one| (one.from, one.to)),
        };
        alike.into_iter().flat_map(split).collect()
    }

    fn words(&self, message: &Message, wording: Wording) -> String {
        const MOST_CHARS: usize = 30;
        let [full, short, least] = self.kinds.shortenings(&message.label);
        let (kind, values) = self.kinds.split(&message.label);
        // Where there is only one kind, the values say it all.
        let is_only_kind = self.run.lesson.setup.spec.messages.len() == 1 && !values.is_empty() && kind.name != TOKEN;
        let text = match wording {
            Wording::Full => full,
            Wording::Short | Wording::Least if is_only_kind => values.to_string(),
            Wording::Short => short,
            Wording::Least => least,
        };
        let mark = match kind.name.as_str() {
            _ if !message.is_in_flight() => "✗ ",
            TOKEN => "◆ ",
            _ => "",
        };
        format!("{mark}{}", words::shorten(&text, MOST_CHARS))
    }

    fn chip<'m>(&self, members: Vec<&'m Message>, wording: Wording) -> Chip<'m> {
        let senders = members.iter().map(|member| member.from).sorted().dedup().collect_vec();
        let receivers = members.iter().map(|member| member.to).sorted().dedup().collect_vec();
        let (links, middle) = (senders.len() * receivers.len(), members[members.len() / 2]);
        let (start, end) = (self.map.centre(middle.from), self.map.centre(middle.to));
        let mut text = self.words(middle, wording);
        if members.len() > links {
            text += &format!(" ×{}", members.len());
        }
        if links == 1 && wording != Wording::Least && 3.0 * (end.y - start.y).abs() > (end.x - start.x).abs() {
            text = format!("{} {text}", if end.y < start.y { '▲' } else { '▼' });
        }
        if wording == Wording::Full {
            text = format!(" {text}{} ", if middle.is_in_flight() { "" } else { " lost" });
        }
        let mut body = Span::styled(text, self.theme.filled(middle.style));
        if middle.standing == Standing::Selected {
            body = Span::styled(format!("›{}‹", body.content.trim()), body.style.underlined());
        }
        let (from, to) = (self.ends(&senders, &receivers, wording), self.ends(&receivers, &senders, wording));
        // The arrow between the ends points the way that the chip moves.
        let spans = match links == 1 && end.x < start.x {
            true => vec![Span::styled(format!("{to}←{from} "), middle.style.bold()), body],
            false => vec![body, Span::styled(format!(" {from}→{to}"), middle.style.bold())],
        };
        let stretch = match (senders.len(), receivers.len()) {
            (1, 1) => (0.25, 0.8),
            (1, _) => (0.1, 0.4),
            _ => (0.6, 0.9),
        };
        Chip { line: spans.into(), path: self.map.path(middle.from, middle.to), stretch, members }
    }

    /// `p4` or `4`; for several, `1-3,5`, or `all` if they are everyone but the other end.
    fn ends(&self, ends: &[Pid], others: &[Pid], wording: Wording) -> String {
        let everyone_else = self.run.lesson.setup.roster.by_id().iter().filter(|process| !others.contains(process));
        match ends {
            &[one] if wording == Wording::Full && self.form == Form::Card => self.run.name(one),
            &[one] if wording == Wording::Full => one.to_string(),
            [_, _, _, ..] if everyone_else.eq(ends.iter().copied()) => "all".to_string(),
            _ => ranges(ends.iter().map(|end| end.id().0)),
        }
    }
}

fn gathered<K: Ord>(messages: Vec<&Message>, key: impl Fn(&Message) -> K) -> Vec<Vec<&Message>> {
    let mut groups: BTreeMap<K, Vec<&Message>> = BTreeMap::new();
    messages.into_iter().for_each(|message| groups.entry(key(message)).or_default().push(message));
    groups.into_values().collect()
}

/// Rising numbers, as `1-3,5,6`.
fn ranges(numbers: impl Iterator<Item = u32>) -> String {
    let runs = numbers.map(|number| (number, number));
    let runs = runs.coalesce(|a, b| if a.1 + 1 == b.0 { Ok((a.0, b.1)) } else { Err((a, b)) });
    let mut texts = runs.map(|(first, last)| match last - first {
        0 => first.to_string(),
        1 => format!("{first},{last}"),
        _ => format!("{first}-{last}"),
    });
    texts.join(",")
}
