//! The screen. Only `terminal` knows where keys come from and where frames go.

mod app;
mod catalogue;
mod complete;
pub mod crash;
mod files;
mod glyphs;
mod hand;
mod help;
mod keys;
mod layout;
mod menu;
mod offers;
mod panes;
mod playback;
mod player;
mod prompt;
mod search;
mod seat;
mod selection;
mod study;
mod surface;
mod terminal;
mod theme;
mod travel;

pub use app::{Follower, Guest, Opening, Reaction, Room, View, Wish};
pub use files::Disk;
pub use glyphs::Glyphs;
pub use surface::Imprint;
pub use terminal::{Console, Screen, show};
pub use {app::App, keys::GROUPS as KEY_GROUPS, keys::Role, theme::Theme};
