//! Rules, suppression and report formats.

mod report;

pub use report::{Coverage, Edit, Finding, Fix, Report, Severity, Source};
