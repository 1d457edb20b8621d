//! What a presenter and one viewer read on their screens, with no network between them.

use std::path::Path;
use std::time::Instant;

use itertools::Itertools;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;

use crate::screen::crashing::{BUG, panicking_lesson};
use crate::screen::driver::{Screen, key};
use crate::support;
use jeton::engine::Pool;
use jeton::lesson::Lesson;
use jeton::lesson::library::catalogue;
use jeton::tui::{App, Event, Follower, FrameInfo, Glyphs, Guest, KeyCode, Opening, Permits, Request, Room, Theme};

const TRAITOR: &str = "generals-you-are-the-traitor";
const RACE: &str = "ricart-agrawala-race";

struct Class {
    room: Room,
    viewer: Follower,
    window: Rect,
}

struct Text(String);

impl Text {
    fn of(buffer: &Buffer) -> Text {
        let rows = buffer.content.chunks(buffer.area.width.into());
        Text(rows.map(|row| row.iter().map(Cell::symbol).join("")).join("\n"))
    }

    #[track_caller]
    fn shows(self, text: &str) -> Text {
        assert!(self.0.contains(text), "no `{text}` in:\n{}", self.0);
        self
    }

    #[track_caller]
    fn lacks(self, text: &str) -> Text {
        assert!(!self.0.contains(text), "`{text}` is in:\n{}", self.0);
        self
    }
}

impl Class {
    fn of(lesson: Lesson) -> Class {
        let mut room = Room::new(
            Opening::Lesson(Box::new(lesson)),
            jeton::tui::Disk::new(Default::default(), None),
            Glyphs::Unicode,
            Default::default(),
        );
        let mut class = Class { viewer: room.join(Default::default()), room, window: Rect::new(0, 0, 80, 24) };
        class.presenter("esc");
        class
    }

    fn on(name: &str) -> Class {
        Class::of(catalogue::find(Path::new(name), None).unwrap())
    }

    /// Presses these keys, and returns the screen.
    fn presenter(&mut self, keys: &str) -> Text {
        for name in keys.split_whitespace() {
            let frame_info = self.room.paint_presenter(&mut Buffer::empty(self.window));
            self.room.handle(Event::Key(key(name)), &frame_info, Instant::now());
            while self.room.next_frame(Instant::now()).is_some() {
                self.room.tick(Instant::now());
            }
            self.viewers_frame();
        }
        let mut buffer = Buffer::empty(self.window);
        self.room.paint_presenter(&mut buffer);
        Text::of(&buffer)
    }

    fn viewer(&mut self, keys: &str) -> Text {
        for event in keys.split_whitespace().map(|name| Event::Key(key(name))) {
            let (_, frame_info) = self.viewers_frame();
            if let Some(turn) = self.room.turn_of(self.viewer.number()) {
                self.room.accept(&turn, turn.take(event, &frame_info, Instant::now()));
            } else if self.viewer.handle(&event, &self.room, &frame_info) == Some(Request::Vote) {
                self.viewer.vote(&mut self.room);
            }
        }
        Text::of(&self.viewers_frame().0)
    }

    fn viewers_frame(&mut self) -> (Buffer, FrameInfo) {
        let mut buffer = Buffer::empty(self.window);
        if self.room.is_controlled_by(self.viewer.number()) {
            let frame_info = self.room.paint_controller(&mut buffer);
            return (buffer, frame_info);
        }
        let (view, _) = self.viewer.divide(&self.room, self.window);
        self.viewer.paint(&self.room, self.window, &mut buffer);
        let frame_info = self.room.paint_viewport(view.unwrap(), &mut buffer);
        (buffer, frame_info)
    }
}

fn opinion_poll(choices: &[&str]) -> Class {
    let mut class =
        Class::of(support::lesson(&format!("algorithm = 'central'\n[[step]]\nask = 'Which?'\nchoices = {choices:?}")));
    class.presenter("enter");
    class
}

#[test]
fn the_answer_line_comes_back_with_the_poll_unless_it_was_closed_or_used() {
    for (keys, is_back) in [("", true), ("esc", false), ("1 enter", false)] {
        let mut class = opinion_poll(&["Tea", "Milk"]);
        class.viewer(keys);
        class.presenter("c esc left right");
        assert_eq!(class.viewer("").0.contains("Poll. Your answer:"), is_back, "after `{keys}`");
    }
}

#[test]
fn a_refused_answer_is_typed_over_and_goes_when_the_poll_closes() {
    let mut class = Class::on(RACE);
    class.presenter("enter enter enter enter");
    class.viewer("w h o enter").shows("unknown process");
    class.viewer("P 0 enter").shows("You answered: p0");
    class.viewer("enter w h o enter");
    class.presenter("enter");
    class.viewer("").lacks("unknown process").lacks("The poll has closed").shows("y your own copy");
    class.presenter("end").shows("a save polls");
}

#[test]
fn a_small_window_gives_the_question_its_room_and_scrolls_a_longer_one() {
    let mut class = opinion_poll(&["A", "B", "C", "D", "E", "F", "G", "H", "I"]);
    class.window = Rect::new(0, 0, 60, 18);
    class.viewer("").shows("6. F").lacks("7. G");
    class.window = Rect::new(0, 0, 80, 24);
    class.viewer("").shows("9. I");
    class.window = Rect::new(0, 0, 80, 22);
    class.viewer("").lacks("9. I").shows("tab here, then ↓");
    class.viewer("tab tab tab tab down down").shows("9. I").shows("Poll. Your answer:");
}

#[test]
fn a_histogram_shows_long_labels_whole_and_an_opinion_poll_promises_no_answer() {
    let choices = ["the requests were made", "the requests reach the coordinator", "they were born"];
    let choices = choices.map(|ending| format!("The order in which {ending}"));
    let mut class = opinion_poll(&choices.each_ref().map(String::as_str));
    class.viewer("2 enter");
    let screen = class.presenter("").lacks("see the answer").shows(&format!("2. {} █", choices[1]));
    assert!(choices.iter().all(|choice| screen.0.matches(choice).count() == 2), "{}", screen.0);
    class.presenter("enter").shows("No answer is marked right.");
}

#[test]
fn a_viewer_is_told_only_of_keys_that_it_has() {
    let mut class = Class::on("lamport-without-fifo");
    class.presenter("").shows("Press enter to go on");
    class.viewer("").lacks("Press enter").shows("q quit").shows("g ask for the controls");
    class.presenter("/ enter").shows("Close this");
    class.viewer("").shows("The search").lacks("Close this").shows("esc close");
    class.viewer("esc").lacks("The search");
}

#[test]
fn both_ends_of_a_hand_over_are_told_what_their_keys_do() {
    let mut class = Class::on(TRAITOR);
    class.presenter("enter enter enter enter enter g").shows("Viewer 1");
    class.presenter("enter").shows("g take back").lacks("hand over");
    class.viewer("").shows("enter continue");
    class.viewer("/").shows("Only the presenter can search");
}

#[test]
fn a_controllers_action_runs_away_from_the_room_and_is_void_if_the_controls_have_gone() {
    for (meanwhile, counts) in [("j esc", true), ("g", false), ("g g enter", false)] {
        let mut class = Class::on("lamport");
        class.presenter("g enter");
        class.viewer(": c r a s h space p 1");
        let turn = class.room.turn_of(class.viewer.number()).unwrap();
        let outcome = turn.take(Event::Key(KeyCode::Enter.into()), &FrameInfo::default(), Instant::now());
        class.presenter(meanwhile).lacks("p1 crashes");
        class.room.accept(&turn, outcome);
        assert_eq!(class.presenter("").0.contains("p1 crashes"), counts, "after `{meanwhile}`");
    }
}

#[test]
fn a_fork_is_replayed_away_from_the_room_to_where_it_was_asked_for() {
    let mut class = Class::on(RACE);
    class.presenter("enter enter");
    let (snapshot, mut buffer) = (class.viewer.fork(&class.room).unwrap(), Buffer::empty(class.window));
    class.presenter("enter").shows("step 3 of");
    snapshot.replay().paint(&mut buffer, Instant::now());
    Text::of(&buffer).shows("step 2 of");
}

#[test]
fn a_search_needs_a_permit_and_gives_it_back() {
    static PERMITS: Permits = Permits::new(1);
    let taken = PERMITS.take();
    let mut screen = Screen::play("lamport-without-fifo");
    screen.app.search_permits = Some(&PERMITS);
    screen.press("/ enter").shows("Other searches are running");
    drop(taken);
    screen.press("/ enter").await_search().shows("The search");
    assert_eq!([PERMITS.take(), PERMITS.take()].map(|permit| permit.is_some()), [true, false]);
}

#[test]
fn the_catalogue_names_no_command_to_someone_with_only_ssh() {
    Screen::catalogue().shows("jeton play");
    Screen::of_app(App::new(Opening::Course, None, Theme::coloured(Glyphs::Unicode))).lacks("jeton play");
}

fn in_copy(guest: &mut Guest, keys: &str) -> Text {
    let mut buffer = Buffer::empty(Rect::new(0, 0, 80, 24));
    for name in keys.split_whitespace() {
        guest.handle(Event::Key(key(name)), Instant::now());
        while guest.next_frame(Instant::now()).is_some() {
            guest.tick(Instant::now());
        }
    }
    guest.paint(&mut buffer, Instant::now());
    Text::of(&buffer)
}

#[test]
fn a_panic_in_a_viewers_copy_ends_only_that_copy() {
    let mut class = Class::of(panicking_lesson());
    let mut copy = class.viewer.fork(&class.room).unwrap().replay();
    in_copy(&mut copy, "end").shows(BUG);
    in_copy(&mut copy, "esc enter").shows("Processes");
    class.presenter("right").shows("p1 requests").lacks(BUG);
}

#[test]
fn a_panic_at_the_controls_gives_the_presenter_their_own_run_back() {
    let mut class = Class::of(panicking_lesson());
    class.presenter("right g enter");
    class.viewer("right end").shows("Following the presenter").lacks(BUG);
    class.presenter("").shows(BUG);
    class.presenter("esc").shows("p1 requests").lacks("p2 requests");
}

/// It has 125 × 124 messages in flight in its second round, and so takes a few MiB.
fn class_with_room_for_one_copy() -> Class {
    let mut class = Class::of(support::lesson("algorithm = 'oral-messages'\noptions.m = 1\ntopology.processes = 126"));
    class.room.pool = Pool::of_bytes(8 << 20);
    class
}

#[test]
fn a_fork_is_refused_while_the_other_copies_have_the_memory() {
    let mut class = class_with_room_for_one_copy();
    class.presenter("]");
    let copies = std::iter::from_fn(|| class.viewer.fork(&class.room).map(|fork| fork.replay())).take(9).collect_vec();
    assert!((1..4).contains(&copies.len()), "{}", copies.len());
    class.viewer("").shows("no memory left");
    drop(copies);
    assert!(class.viewer.fork(&class.room).is_some());
}

#[test]
fn a_copy_stops_growing_at_the_cap_and_goes_on_when_another_closes() {
    let mut class = class_with_room_for_one_copy();
    let mut copies = (0..4).map(|_| class.viewer.fork(&class.room).unwrap().replay()).collect_vec();
    let screens = copies.iter_mut().map(|copy| in_copy(copy, "]").0).collect_vec();
    assert_eq!([&screens[0], &screens[3]].map(|screen| screen.contains("8 MiB")), [false, true]);
    let mut last = copies.pop().unwrap();
    in_copy(&mut last, ": r o u n d enter").shows("8 MiB");
    drop(copies);
    in_copy(&mut last, "esc ]").shows("15500 in flight").lacks("8 MiB");
}
