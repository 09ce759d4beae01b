//! Turns text into trees with spans. Does no I/O.
