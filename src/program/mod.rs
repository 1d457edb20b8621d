//! A user's program, run as a child process, behind the trait that algorithms implement.
//!
//! A [`Runner`] is one program file, and answers requests. A [`Program`] is a runner placed in one lesson.

mod account;
mod audit;
mod child;
mod confine;
mod folder;
mod handler;
mod java;
mod launch;
mod limits;
mod memo;
mod message;
mod names;
mod plain;
mod python;
mod reply;
mod request;
mod runner;
#[cfg(unix)]
mod warden;

pub use account::run_confined_as;
pub use confine::Landlock;
pub use confine::{Confinement, Enforcement};
pub use folder::PrivateFolder;
pub use handler::Program;
pub use limits::Limits;
pub use request::Briefing;
pub use runner::Runner;
