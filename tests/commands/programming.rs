//! Users' own programs, and the labs that ask for them.

mod examples;
mod kits;
mod labs;
mod own_algorithms;
mod programs;
mod replays;
