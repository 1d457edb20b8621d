//! The built-in labs, against right and wrong solutions.
