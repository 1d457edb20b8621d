//! Users' programs in place of the built-in algorithms.
