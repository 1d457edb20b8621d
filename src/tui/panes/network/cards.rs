//! What is written for a process, in the room that it has.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::placement::Form;
use super::room::{Label, Subject};
use crate::model::{Pid, Status, Variable};
use crate::tui::canvas::{Theme, fitted};
use crate::tui::panes::RunView;
use crate::tui::panes::facts::{self, Fact, Weight};
use crate::tui::selection::Selection;

/// The corners clockwise from the top left, the level side and the upright one.
const PLAIN: [char; 6] = ['╭', '╮', '╯', '╰', '─', '│'];
const CHANGED: [char; 6] = ['┏', '┓', '┛', '┗', '━', '┃'];
const DOWN: [char; 6] = ['╭', '╮', '╯', '╰', '╌', '╎'];
const LOOKED_AT: [char; 6] = ['╔', '╗', '╝', '╚', '═', '║'];
/// The columns of the table of processes that the picture shows in another way.
const SHOWN_OTHERWISE: [&str; 5] = ["state", "clock", "timers", "quorum", "can't reach"];

/// How many rows a card could fill at some time in the run.
pub fn rows_wanted(run: &RunView) -> u16 {
    let first = run.lesson.setup.roster.first();
    let (view, outcomes) = (run.engine.view(first), run.engine.judge().columns(first).len());
    let lists = usize::from(view.queue.is_some()) + usize::from(run.shows_vectors()) + 1;
    (lists + (outcomes + view.variables.len()).div_ceil(2)).min(u16::MAX.into()) as u16
}

pub struct Card<'a> {
    pub run: &'a RunView<'a>,
    pub theme: Theme,
    pub process: Pid,
    /// That of its cluster.
    pub colour: Option<Style>,
}

impl Card<'_> {
    pub fn label(&self, form: Form, seat: Rect) -> Label {
        let (width, height) = (usize::from(seat.width), usize::from(seat.height));
        let mark = self.mark().or(self.has_token().then_some('◆'));
        let rows = match form {
            Form::Card => self.framed(width, height),
            Form::Tag => self.tag(width, height),
            Form::Bare => {
                vec![Line::styled(format!("{}{}", self.process.id().0, mark.iter().join("")), self.name_style())]
            }
            Form::Dot => vec![Line::styled(mark.unwrap_or('·').to_string(), self.name_style())],
        };
        let used = rows.iter().map(Line::width).max().unwrap_or(0).min(width) as u16;
        let area = Rect::new(seat.x + seat.width / 2 - used / 2, seat.y, used, rows.len() as u16);
        Label { area, rows, subject: Subject::Process(self.process) }
    }

    fn status(&self) -> Status {
        facts::status(self.run, self.process)
    }

    fn has_token(&self) -> bool {
        facts::has_token(self.run, self.process)
    }

    fn is_selected(&self) -> bool {
        self.run.is_selected(Selection::Process(self.process))
    }

    fn is_in_sight(&self) -> bool {
        self.run.seat().sees_into(self.process)
    }

    /// What sets it apart, where there is no room for a word.
    fn mark(&self) -> Option<char> {
        match self.status() {
            _ if self.run.is_down(self.process) => Some('✗'),
            Status::Holding(_) => Some('█'),
            Status::Waiting(_) => Some('?'),
            _ if self.run.is_traitor(self.process) => Some('!'),
            status => (status == Status::Leading).then_some('★'),
        }
    }

    fn style(&self) -> Style {
        facts::style(self.run, self.process, self.theme)
    }

    /// The few states that a room must see at once are filled.
    fn state_style(&self) -> Style {
        let stands_out = matches!(self.mark(), Some('✗' | '█' | '★' | '!'));
        if stands_out { self.theme.filled(self.style()) } else { self.style() }
    }

    /// Without a frame, the name also has to tell the cluster and the change.
    fn name_style(&self) -> Style {
        let style = self.colour.filter(|_| self.mark().is_none()).unwrap_or(self.state_style()).bold();
        let is_marked = self.run.has_changed(self.process) || self.run.is_looked_at(self.process);
        if is_marked || self.is_selected() { style.underlined() } else { style }
    }

    fn framed(&self, width: usize, height: usize) -> Vec<Line<'static>> {
        let [top_left, top_right, bottom_right, bottom_left, level, upright] = match () {
            _ if self.run.is_down(self.process) => DOWN,
            _ if self.run.has_changed(self.process) => CHANGED,
            _ if self.run.is_looked_at(self.process) => LOOKED_AT,
            _ => PLAIN,
        };
        let frame = self.colour.unwrap_or(self.style());
        let row = |left: char, mut spans: Vec<Span<'static>>, filler: char, right: char| {
            let rest = (width - 2).saturating_sub(spans.iter().map(Span::width).sum());
            spans.insert(0, Span::styled(left.to_string(), frame));
            spans.push(Span::styled(format!("{}{right}", filler.to_string().repeat(rest)), frame));
            Line::from(spans)
        };
        let known = if self.is_in_sight() { facts::of(self.run, self.process) } else { Vec::new() };
        let (title, state) = self.title(width - 2);
        let margin = usize::from(width >= 16);
        let room = width - 2 - margin;
        let body = packed(state.into_iter().chain(self.details(&known, room)), room);
        let body = body.into_iter().pad_using(height - 2, |_| Vec::new()).take(height - 2);
        let mut rows = vec![row(top_left, title, level, top_right)];
        rows.extend(body.map(|spans| row(upright, [vec![" ".repeat(margin).into()], spans].concat(), ' ', upright)));
        rows.push(row(bottom_left, self.footer(&known, width - 2), level, bottom_right));
        rows
    }

    /// The name and the state. The state comes apart if it has to go inside.
    fn title(&self, room: usize) -> (Vec<Span<'static>>, Option<Vec<Span<'static>>>) {
        let name = cut(&facts::full_name(self.run, self.process), room - 2);
        let name = if self.is_selected() { format!("›{name}‹") } else { format!(" {name} ") };
        let name_style = self.colour.map_or(self.style().bold(), |colour| self.theme.filled(colour));
        let state = match (facts::state(self.run, self.process), self.mark()) {
            (state, Some(mark @ ('✗' | '★'))) => format!("{mark} {state}"),
            (state, _) => state,
        };
        let (style, is_filled) = (self.state_style(), self.state_style() != self.style());
        let beside = if is_filled || self.colour.is_some() { format!(" {state} ") } else { format!("{state} ") };
        let fitting = [beside, state.clone()].into_iter().find(|state| name.width() + state.width() <= room);
        let name = Span::styled(name, if self.is_selected() { self.theme.selected.bold() } else { name_style });
        match fitting {
            Some(state) => (vec![name, Span::styled(state, style)], None),
            None => (vec![name], Some(vec![Span::styled(cut(&state, room - 1), style)])),
        }
    }

    /// The problem's own words for it, the fullest first.
    fn captions(&self, role: Option<&str>) -> Vec<String> {
        let is_shown = self.is_in_sight() && !self.run.is_traitor(self.process);
        if is_shown { self.run.engine.judge().captions(self.process, role) } else { Vec::new() }
    }

    /// What else there is to say, the most telling first, each within `room`.
    fn details(&self, known: &[Fact], room: usize) -> Vec<Vec<Span<'static>>> {
        let view = self.run.view(self.process);
        let is_up = !self.run.is_down(self.process);
        let caption = best_of(self.captions(None), room);
        let state = facts::state(self.run, self.process);
        let role = view.role.filter(|&role| is_up && role != state);
        let cluster = view.cluster.as_ref().zip(self.colour);
        let outcomes = self.run.engine.judge().columns(self.process);
        let is_new = |fact: &&Fact| {
            let is_told = caption.is_some() && outcomes.iter().any(|(heading, _)| *heading == fact.heading);
            let mut said = caption.iter().chain(cluster.map(|(name, _)| name));
            let is_said = said.any(|words| words.split(", ").contains(&&*format!("{} {}", fact.heading, fact.text)));
            !(["", "{}"].contains(&fact.text.as_str())
                || is_told
                || is_said
                || cluster.is_some_and(|(name, _)| *name == fact.text)
                || SHOWN_OTHERWISE.contains(&fact.heading))
        };
        let listed = known.iter().filter(is_new).filter(|fact| fact.weight < Weight::Bulky);
        // A variable that holds a word names the stage that the process is at.
        let own = |fact: &Fact| view.variables.iter().find(|(name, _)| *name == fact.heading).map(|(_, value)| value);
        let is_word = |fact: &Fact| matches!(own(fact), Some(Variable::Text(_)));
        let entry = |fact: &Fact| match own(fact) {
            Some(Variable::Flag(_)) => vec![cut(fact.heading, room).into()],
            _ => self.entry(fact, is_word(fact), room),
        };
        let listed = listed.filter(|fact| own(fact) != Some(&Variable::Flag(false)));
        let listed = listed.sorted_by_key(|fact| (fact.weight, !is_word(fact)));
        let own_caption =
            caption.clone().filter(|caption| *caption != state && cluster.is_none_or(|(name, _)| name != caption));
        let words = [
            own_caption.map(|caption| Span::styled(caption, self.style().bold())),
            cluster.map(|(name, colour)| Span::styled(cut(name, room), colour)),
            role.map(|role| cut(role, room).into()),
        ];
        let words = words.into_iter().flatten().map(|word| vec![word]);
        words.chain(listed.map(entry)).collect()
    }

    /// `awaits p1 p2 p3`, or `awaits 1-3` if that is too long. A word or a vector can do without its heading.
    fn entry(&self, fact: &Fact, is_word: bool, room: usize) -> Vec<Span<'static>> {
        let heading = format!("{} ", fact.heading);
        let rest = room.saturating_sub(heading.width());
        let ids: Option<Vec<u32>> = fact.text.split(' ').map(|word| word.strip_prefix('p')?.parse().ok()).collect();
        let texts = [fact.text.clone()].into_iter().chain(ids.map(|ids| ranges(ids.into_iter())));
        match best_of(texts.collect(), rest).filter(|text| !text.is_empty()) {
            _ if fact.heading == "vector" || (is_word && fact.text.width() > rest) => {
                vec![cut(&fact.text, room).into()]
            }
            Some(text) => vec![Span::styled(heading, self.theme.line), text.into()],
            None => vec![Span::styled(cut(&heading, room), self.theme.line)],
        }
    }

    /// On the lower edge: the token, the next timer and the clock, as far as they fit.
    fn footer(&self, known: &[Fact], mut room: usize) -> Vec<Span<'static>> {
        let clock = known.iter().find(|fact| fact.heading == "clock" && fact.weight < Weight::Bulky);
        let token = if self.has_token() { vec![" ◆ token ".to_string()] } else { Vec::new() };
        let parts = [
            (token, self.theme.filled(self.theme.token)),
            (self.timer(), self.theme.waiting),
            (clock.iter().map(|clock| format!(" clock {} ", clock.text)).collect(), self.theme.line),
        ];
        let fitting = |(texts, style): (Vec<String>, Style)| {
            let text = texts.into_iter().find(|text| text.width() <= room)?;
            room -= text.width();
            Some(Span::styled(text, style))
        };
        parts.into_iter().filter_map(fitting).collect()
    }

    /// The one that runs out next, with a gauge of the time left: `answer ▰▰▱▱ 2`. The fullest first.
    fn timer(&self) -> Vec<String> {
        let engine = self.run.engine;
        let Some(&(timer, due)) = engine.timers(self.process).first().filter(|_| self.is_in_sight()) else {
            return Vec::new();
        };
        let length = engine.timer_length(self.process, timer).unwrap_or(1).max(1);
        let (left, share) = (due - engine.now(), ((due as f64 - self.run.time) / length as f64).clamp(0.0, 1.0));
        let gauge = |cells: usize| {
            let full = (share * cells as f64).ceil() as usize;
            "▰".repeat(full) + &"▱".repeat(cells - full)
        };
        let named = [8, 6, 4, 3].map(|cells| format!(" {} {} {left} ", timer.name, gauge(cells)));
        named.into_iter().chain([format!(" timer {} {left} ", gauge(3)), format!("{} {left}", gauge(4))]).collect()
    }

    fn tag(&self, width: usize, height: usize) -> Vec<Line<'static>> {
        let token = if self.has_token() { "◆" } else { "" };
        let bracketed = |name: String| match (self.is_selected(), self.mark()) {
            (true, mark) => format!("›{name}{}‹", mark.iter().join("")),
            (_, Some('✗')) => format!("✗{name}✗"),
            (_, Some('█')) => format!("[{name}]"),
            (_, mark) => format!("({name}{})", mark.iter().join("")),
        };
        let names = [facts::full_name(self.run, self.process), self.process.to_string()].map(bracketed);
        let name = best_of(names.to_vec(), width - token.width()).unwrap_or_default();
        let mut rows =
            vec![Line::from(vec![Span::styled(name, self.name_style()), Span::styled(token, self.theme.token)])];
        if self.is_in_sight() && height > 1 {
            let known = facts::of(self.run, self.process);
            let caption = best_of(self.tag_captions(), width).map(|caption| Line::styled(caption, self.style()));
            let queue = known.iter().find(|fact| fact.heading == "queue" && !fact.text.is_empty());
            let queue = queue.map(|queue| Line::raw(cut(&format!("queue {}", queue.text), width)));
            rows.extend(caption.into_iter().chain(queue).take(height - 1));
        }
        rows.into_iter().map(Line::centered).collect()
    }

    /// The one thing most worth saying, the fullest first.
    fn tag_captions(&self) -> Vec<String> {
        let (run, process) = (self.run, self.process);
        let (state, view) = (facts::state(run, process), run.view(process));
        let (own, timer) = (self.captions(view.role), self.timer());
        match self.status() {
            _ if run.is_down(process) || run.is_traitor(process) => vec![state],
            _ if run.omits(process) => vec![format!("{}, omits", own.first().unwrap_or(&state)), "omits".to_string()],
            _ if !own.is_empty() => own,
            Status::Following(leader) => vec![state, format!("★{leader}")],
            Status::Up if view.role.is_none() => {
                view.cluster.iter().cloned().chain(timer.iter().map(|text| text.trim().to_string())).collect()
            }
            _ => vec![state],
        }
    }
}

fn cut(text: &str, width: usize) -> String {
    fitted(text, width).trim_end().to_string()
}

/// The first that fits, or else the last, cut.
fn best_of(texts: Vec<String>, width: usize) -> Option<String> {
    texts.iter().find(|text| text.width() <= width).or(texts.last()).map(|text| cut(text, width))
}

/// In rows of that width, several to a row where they fit.
fn packed(items: impl Iterator<Item = Vec<Span<'static>>>, width: usize) -> Vec<Vec<Span<'static>>> {
    let length = |spans: &[Span]| spans.iter().map(Span::width).sum::<usize>();
    let mut rows: Vec<Vec<Span>> = Vec::new();
    for item in items {
        match rows.last_mut().filter(|row| length(row) + 2 + length(&item) <= width) {
            Some(row) => row.extend([Span::raw("  ")].into_iter().chain(item)),
            None => rows.push(item),
        }
    }
    rows
}

/// By slot, a colour for each process that is in a cluster. A cluster keeps the colour of the number in its name,
/// such as a term's, unless another has it.
pub fn cluster_colours(run: &RunView, theme: Theme) -> Vec<Option<Style>> {
    let cluster = |process| run.view(process).cluster.as_deref().filter(|_| !run.is_down(process));
    let roster = &run.lesson.setup.roster;
    let mut chosen: Vec<(&str, Style)> = Vec::new();
    for name in roster.iter().filter_map(cluster).sorted().dedup() {
        let number = name.rsplit(|letter: char| !letter.is_ascii_digit()).find_map(|digits| digits.parse::<u32>().ok());
        let first = number.map_or_else(|| name.bytes().map(usize::from).sum(), |number| number as usize);
        let mut colours = (0..=chosen.len()).map(|step| theme.series(first + step));
        let free = colours.find(|colour| chosen.iter().all(|(_, other)| other != colour));
        chosen.push((name, free.unwrap_or(theme.series(first))));
    }
    let colour = |name| chosen.iter().find(|(other, _)| *other == name).map(|&(_, colour)| colour);
    roster.iter().map(|process| cluster(process).and_then(colour)).collect()
}

/// `1-3,5,6`, in the order given.
pub fn ranges(numbers: impl Iterator<Item = u32>) -> String {
    let runs = numbers.map(|number| (number, number));
    let runs = runs.coalesce(|a, b| if a.1 + 1 == b.0 { Ok((a.0, b.1)) } else { Err((a, b)) });
    let mut texts = runs.map(|(first, last)| match last - first {
        0 => first.to_string(),
        1 => format!("{first},{last}"),
        _ => format!("{first}-{last}"),
    });
    texts.join(",")
}
