//! What lies over the screen and takes the keys: menus, the prompt and the help.

mod complete;
pub mod help;
mod invitation;
mod menu;
pub mod offers;
mod prompt;

pub use invitation::Invitation;
pub use menu::{Choice, Item, Menu, Wording};
pub use prompt::{Output, Prompt, Purpose, Sources};
