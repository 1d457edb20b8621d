//! A user's program, behind the trait that algorithms implement.
//!
//! A [`Runner`] is one program, and answers requests. A [`Program`] is a runner placed in one lesson.

mod algorithm;
mod limits;
mod memo;
pub mod protocol;
mod runner;
mod sources;

#[cfg(feature = "native")]
mod child;
#[cfg(feature = "native")]
mod file;
#[cfg(feature = "native")]
pub mod languages;
#[cfg(feature = "native")]
pub mod sandbox;

pub use algorithm::{NoProgram, Program};
#[cfg(all(feature = "native", target_os = "linux"))]
pub use child::affinity::keep_to_own_core;
pub use limits::Limits;
pub use protocol::request::Context;
pub use runner::{Responder, Runner};
pub use sources::{Sources, Trust};
