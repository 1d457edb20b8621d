//! Writes marks out.

pub mod data;
pub mod feedback;
pub mod records;
pub mod similar;
pub mod text;
pub mod upload;
