//! Messages as chips on their links. Too many are shortened, then grouped, and at worst counted.

use std::collections::BTreeMap;

use itertools::Itertools;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Planner;
use super::cards::ranges;
use super::paths::{Map, Path};
use super::placement::Form;
use super::room::{Label, Room, Subject, around};
use crate::engine::{Envelope, RecordKind};
use crate::model::{Pid, TOKEN, words};
use crate::tui::canvas::Theme;
use crate::tui::canvas::sketch::Point;
use crate::tui::panes::RunView;
use crate::tui::panes::kinds::Kinds;
use crate::tui::selection::Selection;

const MOST_MESSAGES: usize = 256;
/// From the fullest picture to the tersest. Each has the free cells that it needs for each character, or the lines
/// could not be followed, and how many rows from its line a chip may stand.
const ATTEMPTS: [(Grouping, Wording, usize, i32); 8] = [
    (Grouping::None, Wording::Full, 11, 0),
    (Grouping::None, Wording::Plain, 14, 2),
    (Grouping::None, Wording::Short, 7, 3),
    (Grouping::ByLink, Wording::Short, 7, 3),
    (Grouping::ByEnd, Wording::Plain, 8, 3),
    (Grouping::ByEnd, Wording::Short, 4, 5),
    (Grouping::ByLink, Wording::Least, 4, 3),
    (Grouping::ByEnd, Wording::Least, 3, 5),
];
/// The characters of the shortest chip.
const LEAST_CHIP: usize = 5;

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
    /// `p1→p2 REQUEST 14`
    Full,
    /// `1→2 REQUEST 14`
    Plain,
    /// `1→2 REQ 14`
    Short,
    /// `1→2 REQ`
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
    /// How much of its way it has gone by each [`Moment`].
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
            let (logged, delay) = (run.engine.logged(message), (message.due - message.sent).max(1) as f64);
            let progress =
                [run.engine.now() as f64, run.time].map(|time| ((time - message.sent as f64) / delay).min(1.0));
            (kinds.style(&logged.label), logged, standing(message), progress)
        });
        let fresh = run.timeline.fresh_records().iter().filter(|record| run.shows_record(record));
        let lost = fresh.filter_map(|record| match &record.what {
            RecordKind::Lost(logged, _) => Some((theme.bad, logged.clone(), Standing::Lost, [0.8; 2])),
            _ => None,
        });
        let messages = flying.chain(lost.take(MOST_MESSAGES)).map(|(style, logged, standing, progress)| Message {
            from: logged.from,
            to: logged.to,
            label: logged.label,
            style,
            number: logged.number,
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

#[derive(Clone, Copy)]
enum Moment {
    /// The engine's time.
    Beat,
    /// Later, while the run plays.
    Frame,
}

impl Chip<'_> {
    /// On its line, or else within so many rows of it, and then if it can be with no process in between.
    fn place(&self, map: &Map, room: &mut Room, moment: Moment, rows: i32) -> Option<Label> {
        const IN_SIGHT: i32 = 4;
        let progress = self.members[0].progress[moment as usize];
        let share = self.stretch.0 + (self.stretch.1 - self.stretch.0) * progress;
        let (spot, width) = (self.path.at(share), self.line.width());
        let reach = (width / 2) as f64 - 1.0;
        let shifts = [0.0, -reach / 2.0, reach / 2.0, -reach, reach];
        let covering = |at: Point| shifts.map(|shift| at.shifted(shift, 0.0));
        let nearby = around(spot, rows.min(IN_SIGHT)).filter(|&at| map.is_in_sight(spot, at));
        let places = self.path.near(share).chain(nearby).flat_map(covering);
        let area = room.claim(width, places.chain(around(spot, rows).filter(|_| rows > IN_SIGHT)))?;
        let numbers = self.members.iter().map(|member| member.number).collect();
        let subject = if self.members[0].is_in_flight() { Subject::Messages(numbers) } else { Subject::Mark };
        Some(Label { area, rows: vec![self.line.clone()], subject })
    }
}

impl Planner<'_> {
    /// The wording is chosen for the engine's time, so that it does not flicker while the chips move.
    pub(super) fn draw_traffic(&mut self, messages: &[Message]) {
        let (free, anywhere) = (self.room.free_cells(), i32::from(self.room.size.height + self.room.size.width / 3));
        let attempt = |(grouping, wording, cells, rows): (Grouping, Wording, usize, i32)| {
            let groups = self.groups(messages, grouping, wording);
            let groups = Some(groups).filter(|groups| groups.len() * LEAST_CHIP * cells <= free)?;
            let chips = groups.into_iter().map(|group| self.chip(group, wording)).collect_vec();
            let (messages, mut room) = (chips.iter().map(|chip| chip.line.width()).sum::<usize>(), self.room.clone());
            let is_placed = |chip: &Chip| chip.place(&self.map, &mut room, Moment::Beat, rows).is_some();
            (messages * cells <= free && chips.iter().all(is_placed)).then_some(chips)
        };
        let chips = ATTEMPTS.into_iter().find_map(attempt).unwrap_or_else(|| {
            let groups = self.groups(messages, Grouping::ByEnd, Wording::Least).into_iter();
            groups.take(free / (3 * LEAST_CHIP) + 1).map(|group| self.chip(group, Wording::Least)).collect()
        });
        let mut drawn = 0;
        for chip in chips {
            let Some(label) = chip.place(&self.map, &mut self.room, Moment::Frame, anywhere) else { continue };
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
            Wording::Full | Wording::Plain => full,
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
        let (links, lead) = (senders.len() * receivers.len(), self.lead(&members));
        let (start, end) = (self.map.centre(lead.from), self.map.centre(lead.to));
        let (from, to) = (self.ends(&senders, &receivers, wording), self.ends(&receivers, &senders, wording));
        // The arrow between the ends points the way that the chip moves.
        let route = if links == 1 && end.x < start.x { format!("{to}←{from} ") } else { format!("{from}→{to} ") };
        let count = if members.len() > links { format!(" ×{}", members.len()) } else { String::new() };
        let is_steep = 3.0 * (end.y - start.y).abs() > (end.x - start.x).abs();
        let (before, after) = match (lead.standing, wording) {
            (Standing::Selected, _) => ("›", "‹"),
            (Standing::Lost, Wording::Full | Wording::Plain) => (" ", " lost "),
            (_, Wording::Full) if is_steep => (" ", if end.y < start.y { " ▲" } else { " ▼" }),
            (_, Wording::Full) => (" ", " "),
            _ => ("", ""),
        };
        let style = self.theme.filled(lead.style);
        let spans = vec![
            Span::styled(format!("{before}{route}"), style.not_bold()),
            Span::styled(format!("{}{count}{after}", self.words(lead, wording)), style.bold()),
        ];
        let stretch = match (senders.len(), receivers.len()) {
            (1, 1) if self.run.is_cut(lead.from, lead.to) => (0.15, 0.45),
            (1, 1) => (0.25, 0.8),
            (1, _) => (0.1, 0.4),
            _ => (0.6, 0.9),
        };
        Chip { line: spans.into(), path: self.map.path(lead.from, lead.to), stretch, members }
    }

    /// The member on whose line the chip goes: the one nearest to the middle of them all.
    fn lead<'m>(&self, members: &[&'m Message]) -> &'m Message {
        let middle = |one: &Message| self.map.centre(one.from).toward(self.map.centre(one.to), 0.5);
        let mean = Point::mean(members.iter().map(|one| middle(one)));
        let rank = |one: &&Message| (one.from == one.to, middle(one).distance(mean) as u32);
        members.iter().copied().min_by_key(rank).unwrap_or(members[0])
    }

    /// `p4` or `4`; for several, `1,2,5` or `1-6,8`, or `all` if they are everyone but the other end.
    fn ends(&self, ends: &[Pid], others: &[Pid], wording: Wording) -> String {
        const MOST_LISTED: usize = 5;
        let everyone_else = self.run.lesson.setup.roster.by_id().iter().filter(|process| !others.contains(process));
        match ends {
            &[one] if wording == Wording::Full && self.form == Form::Card => self.run.name(one),
            &[one] if wording == Wording::Full => one.to_string(),
            [_, _, _, ..] if everyone_else.eq(ends.iter().copied()) => "all".to_string(),
            _ if ends.len() <= MOST_LISTED => ends.iter().map(|end| end.id().0).join(","),
            _ => ranges(ends.iter().map(|end| end.id().0)),
        }
    }
}

fn gathered<K: Ord>(messages: Vec<&Message>, key: impl Fn(&Message) -> K) -> Vec<Vec<&Message>> {
    let mut groups: BTreeMap<K, Vec<&Message>> = BTreeMap::new();
    messages.into_iter().for_each(|message| groups.entry(key(message)).or_default().push(message));
    groups.into_values().collect()
}
