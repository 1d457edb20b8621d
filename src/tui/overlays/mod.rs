//! What lies over the screen and takes the keys: menus, the prompt and the help.

pub mod complete;
pub mod help;
pub mod menu;
pub mod offers;
pub mod prompt;
