//! A user's program, run as a child process behind the same trait as a built-in algorithm.
