//! The space-time diagram as SVG: its title, its time axis, its key and its footnotes.

use strum::VariantArray;
use svg::Node;
use svg::node::element::Group;

use super::arrows::{self, Arrow, Fate};
use super::ink::{self, BLACK, GREY, Point, SMALL};
use super::lanes::{self, Stretch};
use super::layout::Layout;
use super::page::{LINE_HEIGHT, MARGIN, Page};
use crate::engine::{Condition, RecordKind};
use crate::export::{Detail, Story};
use crate::model::words;

/// Tried in turn until every label and badge has a place.
const SPREADS: [f64; 4] = [1.0, 1.3, 1.7, 2.2];

/// Past this many arrows, spreading only makes a huge page larger.
const MOST_SPREAD_ARROWS: usize = 300;

pub fn write(story: &Story) -> String {
    let (layout, arrows) = arrange(story);
    let stretches = lanes::stretches(story, &layout);
    let mut page = Page::new(layout.right + MARGIN, story.title);
    page.content
        .append(chart(story, &layout, &stretches, &arrows).set("transform", format!("translate(0 {})", page.y)));
    page.y += layout.bottom + 2.0 * LINE_HEIGHT;
    page.key(story, &stretches, &arrows);
    page.footnotes(story, unlabelled(&arrows));
    page.finish(story.title)
}

fn arrange(story: &Story) -> (Layout, Vec<Arrow>) {
    let attempt = |spread| {
        let layout = Layout::new(story, spread);
        let arrows = arrows::place(story, &layout);
        (layout, arrows)
    };
    let [tighter @ .., widest] = SPREADS;
    let is_complete = |arrow: &Arrow| arrow.spot.is_some() && arrow.badges.iter().all(|(_, centre)| centre.is_some());
    let will_do =
        |(_, arrows): &(Layout, Vec<Arrow>)| arrows.iter().all(is_complete) || arrows.len() > MOST_SPREAD_ARROWS;
    tighter.into_iter().map(attempt).find(will_do).unwrap_or_else(|| attempt(widest))
}

fn unlabelled(arrows: &[Arrow]) -> usize {
    arrows.iter().filter(|arrow| arrow.spot.is_none()).count()
}

fn chart(story: &Story, layout: &Layout, stretches: &[Stretch], arrows: &[Arrow]) -> Group {
    let cut = |(from, to)| Group::new().set("class", "cut").add(lanes::cut(from, to));
    let lines = lanes::cut_lines(story, layout).into_iter().map(cut).chain(stretches.iter().map(Stretch::draw));
    let lines = lines.chain(arrows.iter().map(|arrow| arrow.shaft(story)));
    let lettering = arrows.iter().filter_map(Arrow::lettering).chain(arrows.iter().flat_map(Arrow::marks));
    let layers = lines.chain(lettering).chain([lanes::names(story, layout), lanes::marks(story, layout)]);
    layers.fold(axis(story, layout), Group::add)
}

fn axis(story: &Story, layout: &Layout) -> Group {
    let mut axis = Group::new();
    let upright = |x, top, colour| ink::line(Point::new(x, top), Point::new(x, layout.bottom + 16.0), colour, 0.8);
    for &(x, time) in &layout.ticks {
        axis.append(upright(x, 36.0, "#ddd"));
        axis.append(ink::text(&format!("t={time}"), Point::new(x + 4.0, layout.bottom + 10.0), SMALL, GREY));
    }
    for &(x, round) in &layout.rounds {
        axis.append(upright(x, 4.0, GREY).set("stroke-dasharray", "4 4"));
        let name = ink::text(&story.round_name(round), Point::new(x + 4.0, 10.0), SMALL, BLACK);
        axis.append(name.set("font-weight", "bold"));
    }
    axis.add(ink::line(Point::new(layout.left, layout.bottom), Point::new(layout.right, layout.bottom), GREY, 0.8))
}

impl Page {
    /// Explains only the signs that the diagram uses.
    fn key(&mut self, story: &Story, stretches: &[Stretch], arrows: &[Arrow]) {
        let [from, middle, to] = [0.0, 16.0, 32.0].map(|x| Point::new(x, 0.0));
        let has_vectors = (0..story.records.len()).any(|record| story.vector(record).is_some());
        let clocks = if has_vectors { "Lamport time and vector" } else { "Lamport time" };
        let event = if story.detail == Detail::Blank { "event".into() } else { format!("event, under its {clocks}") };
        let mut signs = vec![(Group::new().add(ink::dot(middle, 3.5, BLACK)), event)];
        let fates = Fate::VARIANTS.iter().filter(|&&fate| arrows.iter().any(|arrow| arrow.fate == fate));
        signs.extend(fates.map(|fate| (fate.draw(from, None, to, false), fate.to_string().replace('-', " "))));
        if arrows.iter().any(|arrow| arrow.is_lie) {
            signs.push((Fate::Delivered.draw(from, None, to, true), "lie".into()));
        }
        let conditions = [Condition::Waiting, Condition::Inside, Condition::Down].into_iter();
        let conditions = conditions.filter(|&one| stretches.iter().any(|stretch| stretch.condition == one));
        signs.extend(conditions.map(|condition| (lanes::lane(condition, from, to), condition.to_string())));
        if !lanes::cuts(story).is_empty() {
            signs.push((Group::new().add(lanes::cut(from, to)), "cut".into()));
        }
        if story.records.iter().any(|record| matches!(record.what, RecordKind::Crash(_))) {
            signs.push((Group::new().add(lanes::crash(middle)), "crash".into()));
        }
        let mut x = MARGIN;
        for (sign, meaning) in signs {
            let width = to.x + 28.0 + ink::text_width(&meaning, SMALL);
            if x + width > self.width {
                (x, self.y) = (MARGIN, self.y + LINE_HEIGHT);
            }
            let entry = sign.add(ink::text(&meaning, to.shifted(9.0, 0.0), SMALL, GREY));
            self.content.append(entry.set("transform", format!("translate({})", Point::new(x, self.y))));
            x += width;
        }
        self.y += LINE_HEIGHT + 4.0;
    }

    fn footnotes(&mut self, story: &Story, unlabelled: usize) {
        for (record, number) in story.records.iter().filter(|record| lanes::has_footnote(story, record)).zip(1..) {
            self.content.append(ink::badge(number, Point::new(MARGIN + 16.0, self.y)));
            self.paragraph(&story.sentence(record));
        }
        story.omission().iter().for_each(|text| self.paragraph(text));
        if unlabelled > 0 {
            let count = words::count(unlabelled, "label");
            self.paragraph(&format!("There is no room for {count}. In a browser, point at an arrow to read it."));
        }
    }
}
