//! The class model that calls work with.

use gdlore_api::Api;

use crate::{Call, Error, Result};

pub(crate) fn api(call: &Call) -> Result<Api> {
    let godot = call
        .godot()?
        .ok_or_else(|| Error::Failed("no Godot was found: put `godot` on PATH, or set GODOT".to_owned()))?;
    let api = Api::from_godot(&godot, &call.context.folders.cache).map_err(|error| Error::Failed(error.to_string()))?;
    Ok(call.context.project_root().map_or_else(|| api.clone(), |root| api.with_project_classes(root)))
}
