//! `jeton serve`, joined with the real OpenSSH client.
#![cfg(unix)]

mod lecture;
mod polls;
mod rig;
mod transport;
