//! How long marking takes.

fn main() {}
