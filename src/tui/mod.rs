//! The screen. Only `terminal` knows where keys come from and where frames go.

mod app;
mod canvas;
mod catalogue;
pub mod crash;
mod files;
mod input;
mod overlays;
mod panes;
mod player;
mod selection;
#[cfg(feature = "native")]
mod terminal;
mod view;

pub use app::{App, Follower, Guest, Opening, Reaction, Request, Room, Ticket, Trail, Viewport};
pub use canvas::{Controls, FrameInfo, Glyphs, Theme};
pub use files::Disk;
pub use input::keys::GROUPS as KEY_GROUPS;
pub use input::{Event, Key, KeyCode, Modifier, Mouse, Role};
pub use overlays::Invitation;
pub use panes::network;
pub use player::search::Permits;
#[cfg(feature = "native")]
pub use terminal::{Console, Screen, show};
