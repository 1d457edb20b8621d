//! A student goes through the course.

mod course;
mod revising;
mod studying;
