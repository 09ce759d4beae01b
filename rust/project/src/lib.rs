//! The only reader of a project's files.
