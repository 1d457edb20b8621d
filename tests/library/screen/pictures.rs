//! Whole screens. After a change, read each new picture before accepting it (`cargo insta review`).

mod focus;
mod layout;
mod network;
mod time;

use insta::assert_snapshot;

use super::driver::Screen;
use jeton::lesson::library::catalogue;
use jeton::tui::{Glyphs, Theme};

/// Apart from the built-in lessons, so that rewording one of those changes no picture.
const RACE: &str = "title = 'A race'
algorithm = 'ricart-agrawala'
topology.processes = [0, 1, 2]
[[step]]
say = 'p0 and p2 ask at once, and each hears the other.'
do = ['request p0 stamp=8', 'request p2 stamp=12', 'wait 1']";

fn networks(algorithm: &str, keys: &str) -> String {
    let picture = |processes| Screen::sandbox(algorithm, processes).press(keys).pane_rows("Network");
    let pictures = [3, 8, 16, 256].map(picture);
    (0..pictures[0].len())
        .map(|row| pictures.iter().map(|rows| format!("{}|", rows[row])).collect::<String>() + "\n")
        .collect()
}

#[test]
fn at_80_by_24() {
    assert_snapshot!(Screen::of_text(RACE).press("enter").text());
}

#[test]
fn at_140_by_45() {
    assert_snapshot!(Screen::of_text(RACE).resize(140, 45).press("e").text());
}

#[test]
fn stuck_after_a_crash() {
    assert_snapshot!(Screen::of_text(RACE).press("right right").act("crash p1").press("end d").text());
}

#[test]
fn menu_of_a_process() {
    assert_snapshot!(Screen::of_text(RACE).press("enter down enter").text());
}

#[test]
fn partition() {
    let mut screen = Screen::sandbox("bully", 4);
    assert_snapshot!(screen.resize(110, 40).act("partition p1 p2 | p3 p4").press("v").text());
}

#[test]
fn quorum() {
    assert_snapshot!(Screen::sandbox("maekawa", 7).resize(100, 28).press("down down").text());
}

#[test]
fn in_ascii() {
    let mut screen = Screen::new(catalogue::find("chandy".as_ref(), None).ok(), Theme::plain(Glyphs::Ascii));
    assert_snapshot!(screen.resize(90, 36).press("e e").text());
}

#[test]
fn topologies() {
    let shapes = [("le-lann", ""), ("central", "right"), ("raymond", "right right"), ("lamport", "right")];
    assert_snapshot!(shapes.map(|(algorithm, keys)| networks(algorithm, keys)).join("\n"));
}

#[test]
fn the_network_shows_the_weights_of_its_edges() {
    let weighted = crate::support::lesson("algorithm = 'raymond'\ntopology.edges = [[1, 2, 47], [1, 3, 58]]");
    Screen::of(weighted).shows_in("Network", "47").shows_in("Network", "58");
}
