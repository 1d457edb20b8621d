//! `jeton serve`, joined with the real OpenSSH client.
#![cfg(unix)]

mod rig;
mod transport;
