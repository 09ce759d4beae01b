//! Rules, suppression and report formats.

pub mod baseline;
pub mod fix;
pub mod format;
pub mod godot;
mod report;

pub use report::{CompilerState, Coverage, Edit, Finding, Fix, Report, Severity, Source};
