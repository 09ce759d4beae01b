//! The editor plugin.
