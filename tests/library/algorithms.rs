//! Each algorithm against its formulas, its published results and independent models.

mod agreement;
mod elections;
mod failover;
mod maekawa;
mod mutex;
mod registers;
mod ring_remedies;
