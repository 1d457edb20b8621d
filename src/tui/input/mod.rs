//! Keys and clicks, and what they mean.

pub mod keys;
