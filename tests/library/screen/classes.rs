//! A lecturer in front of a room.

mod class;
mod lecture;
