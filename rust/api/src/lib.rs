//! The engine's class model.
