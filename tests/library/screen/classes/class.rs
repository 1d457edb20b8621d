//! A room with no network: its manual, and a presenter and a viewer who press keys at random.

use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use jeton::lesson::library::catalogue;
use jeton::tui::KeyCode::{self, *};
use jeton::tui::{Event, Follower, FrameInfo, Glyphs, Opening, Request, Role, Room};

#[test]
fn the_manual_lists_the_keys_of_each_role() {
    let manual = include_str!("../../../../docs/reference/keys.md");
    for binding in
        [Role::Presenter, Role::Follower, Role::Forker, Role::Controller].into_iter().flat_map(Role::bindings)
    {
        assert!(manual.contains(&format!("| `{}` | {} |", binding.label, binding.help)), "{}", binding.help);
    }
}

/// None of them writes a file or starts a search.
fn any_key() -> impl Strategy<Value = KeyCode> {
    let named = [Enter, Enter, Enter, Enter, Esc, Tab, Up, Down, Left, Right, Home, End, PageUp, Backspace];
    select(named.into_iter().chain("gggyfbzdrpwthlnc1[]? ".chars().map(Char)).collect::<Vec<_>>())
}

fn viewers_frame(room: &Room, viewer: &mut Follower, window: Rect) -> FrameInfo {
    if room.is_controlled_by(viewer.number()) {
        return room.paint_controller(&mut Buffer::empty(window));
    }
    let (view, rest) = viewer.divide(room, window);
    let own = viewer.paint(room, window, &mut Buffer::empty(rest));
    view.map_or(own, |view| room.paint_viewport(view, &mut Buffer::empty(view.area)))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_keys_break_the_room_and_only_the_controls_change_what_others_see(
        lesson in 0..catalogue::listings().len(),
        (width, height) in (1..130u16, 1..40u16),
        keys in prop::collection::vec((any::<bool>(), any_key()), 120),
    ) {
        let opening = Opening::Lesson(Box::new(catalogue::listings()[lesson].open().unwrap()));
        let mut room = Room::new(opening, jeton::tui::Disk::new(Default::default(), None), Glyphs::Unicode, Default::default());
        let (mut viewer, window) = (room.join(Default::default()), Rect::new(0, 0, width, height));
        for (is_presenters, key) in keys {
            let (event, now, version) = (Event::Key(key.into()), Instant::now(), room.version());
            let frame_info = viewers_frame(&room, &mut viewer, window);
            if is_presenters {
                room.handle(event, &room.paint_presenter(&mut Buffer::empty(window)), now);
                room.tick(now + Duration::from_secs(1));
            } else if let Some(turn) = room.turn_of(viewer.number()) {
                room.accept(&turn, turn.take(event, &frame_info, now));
            } else {
                match viewer.handle(&event, &room, &frame_info) {
                    Some(Request::Vote) => viewer.vote(&mut room),
                    Some(Request::Fork) => _ = viewer.fork(&room).map(|fork| fork.replay().paint(&mut Buffer::empty(window), now)),
                    _ => {}
                }
                prop_assert_eq!(room.version(), version);
            }
        }
    }
}
