//! Rules, suppression and report formats.
