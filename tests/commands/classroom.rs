//! `jeton serve`, joined with the real OpenSSH client.
#![cfg(unix)]

mod chromium;
mod lecture;
mod polls;
pub mod rig;
mod transport;
mod web;
