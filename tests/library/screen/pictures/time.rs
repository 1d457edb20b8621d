//! The pictures of a run over time.
