//! The lessons that there are: built in, in a teacher's folder, or made from a seed.

pub mod catalogue;
pub mod folder;
pub mod practice;
