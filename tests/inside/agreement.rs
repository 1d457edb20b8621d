//! Consensus, generals, commit and atomic broadcast.
