//! The real engine, for the tests of every crate.

use std::env;
use std::path::PathBuf;
use std::sync::OnceLock;

use crate::Api;

/// The API of [`godot`], shared by all test processes.
pub fn engine() -> &'static Api {
    static API: OnceLock<Api> = OnceLock::new();
    API.get_or_init(|| Api::from_godot(&godot(), &cache_dir()).unwrap_or_else(|error| panic!("{error}")))
}

/// The Godot named by `GODOT`, which `cargo xtask test` sets, else the one that it unpacked, else the one on PATH.
pub fn godot() -> PathBuf {
    let unpacked = env::home_dir().map(|home| home.join(".cache/debian-godot/godot"));
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).map(|folder| folder.join("godot").with_extension(env::consts::EXE_EXTENSION));
    (env::var_os("GODOT").map(PathBuf::from))
        .or_else(|| unpacked.into_iter().chain(on_path).find(|path| path.is_file()))
        .expect("these tests need Godot: run them with `cargo xtask test`, or set GODOT")
}

/// A cache folder inside the build folder, which tests share so that the engine is asked once.
pub fn cache_dir() -> PathBuf {
    PathBuf::from(concat!(env!("OUT_DIR"), "/test-cache"))
}
