//! Files that several processes share: each is built once, and appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Opens the cache at `path`, or builds it while other processes wait. `build` should store its result if it can.
pub fn open_or_build<T, E>(
    path: &Path,
    open: impl Fn() -> Option<T>,
    build: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    if let Some(cached) = open() {
        return Ok(cached);
    }
    // With nowhere to write there is no lock, and nothing to share either.
    let _lock = lock(path);
    open().map_or_else(build, Ok)
}

/// Waits until no other process holds the lock for `path`. It is held until the file is dropped.
pub fn lock(path: &Path) -> io::Result<File> {
    create_parent(path)?;
    let file = File::create(path.with_added_extension("lock"))?;
    file.lock()?;
    Ok(file)
}

/// Replaces the file at `path` in one step.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(create_parent(path)?)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

fn create_parent(path: &Path) -> io::Result<&Path> {
    let parent = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(parent)?;
    Ok(parent)
}
