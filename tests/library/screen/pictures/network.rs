//! The picture of the network.

use std::time::Duration;

use itertools::Itertools;
use ratatui::layout::{Rect, Size};

use crate::screen::driver::Screen;
use crate::support::lesson;
use jeton::engine::Timeline;
use jeton::lesson::Lesson;
use jeton::lesson::library::catalogue;
use jeton::tui::network::{Label, Plan, Subject};
use jeton::tui::{Glyphs, Theme};

/// What the picture gets of a tiny window, and of 80×24, 120×35 and 200×50.
const SIZES: [Size; 4] = [Size::new(30, 6), Size::new(48, 11), Size::new(74, 20), Size::new(133, 34)];

fn plan(lesson: &Lesson, timeline: &Timeline, progress: f64, size: Size) -> Plan {
    Plan::of(lesson, timeline, progress, size, Theme::coloured(Glyphs::Unicode))
}

fn text(label: &Label) -> String {
    label.rows.iter().join("\n")
}

fn chips(plan: &Plan) -> impl Iterator<Item = (&Label, &Vec<u64>)> {
    plan.labels.iter().filter_map(|label| match &label.subject {
        Subject::Messages(numbers) => Some((label, numbers)),
        _ => None,
    })
}

/// The ids that `p4`, `1-3,5` or `all` stand for. `None` for a name.
fn ids(text: &str, everyone_else: impl Iterator<Item = u32>) -> Option<Vec<u32>> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some(first.trim_start_matches('p').parse().ok()?..=last.trim_start_matches('p').parse().ok()?)
    };
    match text {
        "all" => Some(everyone_else.sorted().collect()),
        _ => Some(text.split(',').map(range).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect()),
    }
}

/// No label covers another or leaves the picture, each process has one, and each message is on a chip that names
/// its ends, or is counted.
fn assert_sound(lesson: &Lesson, timeline: &Timeline, progress: f64, size: Size) {
    let (plan, engine, roster) = (plan(lesson, timeline, progress, size), timeline.engine(), &lesson.setup.roster);
    let place = format!("{} after {} beats in {size}", lesson.id(), timeline.position());
    for [a, b] in plan.labels.iter().array_combinations() {
        assert!(!a.area.intersects(b.area), "{place}: `{}` covers `{}`", text(a), text(b));
    }
    for label in &plan.labels {
        assert_eq!(label.area.intersection(Rect::new(0, 0, size.width, size.height)), label.area, "{place}");
        assert!(label.rows.iter().all(|row| row.width() <= label.area.width.into()), "{place}: {}", text(label));
    }
    for process in roster.iter() {
        let own = plan.labels.iter().find(|label| label.subject == Subject::Process(process));
        assert!(own.is_some_and(|label| text(label).contains(&process.id().0.to_string())), "{place}: {process}");
    }
    let shown = engine.in_flight().filter(|message| !lesson.hidden.has(engine.kind(message))).collect_vec();
    let drawn = chips(&plan).flat_map(|(_, numbers)| numbers).collect_vec();
    assert!(drawn.iter().all_unique() && drawn.len() + plan.undrawn == shown.len(), "{place}");
    for (label, numbers) in chips(&plan) {
        let members = shown.iter().filter(|message| numbers.contains(&message.key.number));
        let links = members.map(|message| (message.key.from.id().0, message.key.to.id().0)).sorted().dedup();
        let (links, text) = (links.collect_vec(), text(label));
        let route = text.split_whitespace().next().unwrap();
        let leftward = route.split_once('←').map(|(to, from)| (from, to));
        let Some((from, to)) = leftward.or(route.split_once('→')) else { continue };
        let all_but = |id| roster.iter().map(|process| process.id().0).filter(move |&other| other != id);
        if let Some((senders, receivers)) = ids(from, all_but(links[0].1)).zip(ids(to, all_but(links[0].0))) {
            assert_eq!(senders.into_iter().cartesian_product(receivers).collect_vec(), links, "{place}: {text}");
        }
    }
}

/// At the end of each step, and at every so many beats within it.
fn sweep_lessons(stride: usize, most_beats: usize) {
    for listing in catalogue::listings() {
        let lesson = listing.open().unwrap();
        let (mut timeline, mut sizes) = (lesson.timeline(), SIZES.into_iter().cycle());
        while timeline.position() < most_beats || timeline.next_cue().is_some() {
            let ends_step = timeline.next_cue().is_some_and(|cue| cue.scene().is_some());
            if ends_step || timeline.position() % stride == 0 {
                let progress = (timeline.position() % 3) as f64 / 2.0;
                let count = if stride == 1 { SIZES.len() } else { 1 };
                sizes.by_ref().take(count).for_each(|size| assert_sound(&lesson, &timeline, progress, size));
            }
            if !timeline.forward() || timeline.is_endless() {
                break;
            }
        }
    }
}

#[test]
fn in_every_step_of_every_lesson_no_label_overlaps_and_nothing_is_missing() {
    sweep_lessons(13, 0);
}

#[test]
#[ignore = "a long sweep"]
fn at_every_beat_and_size_no_label_overlaps_and_nothing_is_missing() {
    sweep_lessons(1, 200);
}

#[test]
fn a_crowd_of_messages_is_grouped_or_counted() {
    for (processes, size) in [5, 9, 16, 30].into_iter().cartesian_product(SIZES) {
        let lesson = lesson(&format!("algorithm = 'lamport'\ntopology.processes = {processes}"));
        let mut timeline = lesson.timeline();
        while timeline.engine().in_flight_count() < processes * (processes - 1) / 2 && timeline.forward() {}
        assert!(timeline.engine().in_flight_count() >= processes - 1);
        assert_sound(&lesson, &timeline, 0.0, size);
    }
}

#[test]
fn every_shape_keeps_its_processes_apart() {
    let shapes = ["ring", "line", "star", "tree", "grid", "random", "complete"];
    for (shape, processes, size) in itertools::iproduct!(shapes, [1, 2, 3, 6, 11, 24], SIZES) {
        let lesson =
            lesson(&format!("algorithm = 'raymond'\ntopology = {{ shape = '{shape}', processes = {processes} }}"));
        assert_sound(&lesson, &lesson.timeline(), 0.0, size);
    }
}

#[test]
fn a_grid_stands_in_rows_and_columns() {
    let lesson = lesson("algorithm = 'raymond'\ntopology = { shape = 'grid', processes = 9 }");
    let cards = plan(&lesson, &lesson.timeline(), 0.0, SIZES[2]).labels;
    for place in 0..9 {
        assert_eq!((cards[place].area.x, cards[place].area.y), (cards[place % 3].area.x, cards[place / 3 * 3].area.y));
    }
}

#[test]
fn a_message_glides_toward_its_receiver() {
    let lesson =
        lesson("algorithm = 'ricart-agrawala'\ntopology.processes = 2\n[[step]]\ndo = ['request p2', 'wait 1']");
    let mut timeline = lesson.timeline();
    while timeline.engine().in_flight_count() == 0 && timeline.forward() {}
    let column =
        |progress| chips(&plan(&lesson, &timeline, progress, SIZES[3])).map(|(chip, _)| chip.area.x).sum::<u16>();
    let columns = [0.0, 0.3, 0.6, 1.0].map(column);
    assert!(columns.is_sorted_by(|before, after| before > after), "p1 is on the left: {columns:?}");
}

#[test]
fn a_timer_runs_down_while_it_plays() {
    let mut screen =
        Screen::of_text("algorithm = 'bully'\noptions.timeout = 4\nprocess.p3.down = true\nworkload.initiators = []");
    let gauge = |screen: &mut Screen| ['▰', '▱'].map(|cell| screen.pane("Network").matches(cell).count());
    let [full, empty] = gauge(screen.resize(120, 35).act("elect p2"));
    assert!(full > 0 && empty == 0, "{}", screen.text());
    assert_eq!(gauge(screen.act("wait 2")), [full / 2; 2]);
    assert!(gauge(screen.press("space").wait(Duration::from_millis(700)))[0] < full / 2, "{}", screen.text());
}

#[test]
fn a_partition_has_a_border_and_a_single_cut_has_none() {
    let mut screen = Screen::sandbox("bully", 5);
    screen.resize(120, 35).act("cut p1->p3").shows_in("Network", "✗ p1→p3").lacks("▒");
    screen.act("partition p1 p2 | p3 p4 p5").shows_in("Network", "▒").shows("split: p1 p2 | p3 p4 p5");
}
