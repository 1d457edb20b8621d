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
mod terminal;
mod view;

pub use app::App;
pub use app::{Follower, Guest, Opening, Reaction, Request, Room, Viewport};
pub use canvas::glyphs::Glyphs;
pub use canvas::surface::FrameInfo;
pub use canvas::theme::Theme;
pub use files::Disk;
pub use input::keys::{GROUPS as KEY_GROUPS, Role};
pub use terminal::{Console, Screen, show};
