//! MCP resources: URIs onto the operations. Nothing is reachable only here.

use crate::operations::GetStatus;
use crate::{Call, Error, Job, Result};

pub struct Resource {
    /// A URI, or a template for one if it holds a `{`.
    pub uri: &'static str,
    pub name: &'static str,
    pub description: &'static str,
}

pub const ALL: &[Resource] =
    &[Resource { uri: "godot://status", name: "status", description: "The engine, manual and project in use." }];

/// The resource's Markdown. A URI that names nothing gives [`Error::NotFound`].
pub fn read(uri: &str, call: &Call) -> Result<String> {
    let job = match uri {
        "godot://status" => Job::new(GetStatus {}),
        _ => return Err(Error::NotFound(format!("no resource {uri}"))),
    };
    Ok(job.run(call, "text")?.text)
}
