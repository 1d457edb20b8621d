//! Each algorithm against its formulas, its published results and independent models.

mod agreement;
mod broadcasts;
mod elections;
mod failover;
mod global;
mod graphs;
mod maekawa;
mod mutex;
mod registers;
mod replicated_logs;
mod ring_remedies;
mod variants;
