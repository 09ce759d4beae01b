//! Each operation, once.
