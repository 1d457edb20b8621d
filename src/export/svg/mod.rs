//! A run's pictures as SVG.

mod arrows;
pub mod figure;
mod ink;
mod lanes;
mod layout;
pub mod network;
mod page;
mod space;
pub mod space_time;

use page::{MARGIN, Page};
