//! Reads a lesson file, and says where it is wrong.

pub mod file;
pub mod forms;
pub mod limits;
pub mod options;
pub mod program;
pub mod property;
pub mod scope;
pub mod setup;
pub mod source;
pub mod step;
pub mod topology;
pub mod values;
pub mod workload;
