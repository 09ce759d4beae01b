//! What a check found, and what it covered.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// What to read before the findings, such as that the project is written for Godot 3.
    pub notices: Vec<String>,
    /// In the order of file, line and column.
    pub findings: Vec<Finding>,
    pub coverage: Coverage,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub severity: Severity,
    pub source: Source,
    /// Relative to the project, with forward slashes.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// The column just past the fault, on the same line.
    pub end_column: u32,
    pub message: String,
    pub help: Option<String>,
    /// For a finding in a scene, the path of its node from the scene's root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A deprecation, or something that the engine forgives.
    Note,
    /// Almost surely a mistake.
    Warning,
    /// Proven.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Gdlore,
    Godot,
}

/// A repair that has one right answer, in the finding's own file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    /// The byte offset of `old` in the file.
    pub offset: u32,
    pub old: String,
    pub new: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Coverage {
    /// The scripts, scenes, resources, shaders and project.godot among the paths that were asked for.
    pub files_found: usize,
    pub files_checked_by_rules: usize,
    /// Files under `addons/`, which are checked only when asked for.
    pub addon_files_left_out: usize,
    /// Binary scenes and resources, whose content our rules cannot read.
    pub binary_files: usize,
    pub findings_suppressed: usize,
    /// Each reason why the check could not do the whole job. With any, the exit code is 2.
    pub incomplete: Vec<String>,
}

impl Report {
    pub fn sort(&mut self) {
        self.findings.sort_by(|a, b| {
            (&a.file, a.line, a.column, &a.rule, &a.message).cmp(&(&b.file, b.line, b.column, &b.rule, &b.message))
        });
    }
}
