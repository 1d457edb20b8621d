//! What a teacher's spreadsheets say of a class, and what is done with the marks of a whole class.

pub mod adjustments;
pub mod gradebook;
pub mod names;
pub mod roll;
pub mod similarity;
pub mod spreadsheet;
