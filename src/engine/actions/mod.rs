//! The action language: its forms, its parser, and the actions that take no time.

pub mod action;
pub mod apply;
pub mod cycle;
pub mod parse;
pub mod precondition;
pub mod select;
pub mod verb;
