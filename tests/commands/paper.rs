//! What goes on a slide or on paper.

mod export;
mod figures;
mod handouts;
