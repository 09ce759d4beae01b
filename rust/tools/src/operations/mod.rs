//! The operations, one to a file.

use crate::Entry;

pub mod check_code;
pub mod check_project;
pub mod get_console;
pub mod get_status;
pub mod run_scene;
pub mod setup;

pub use check_code::CheckCode;
pub use check_project::CheckProject;
pub use get_console::GetConsole;
pub use get_status::GetStatus;
pub use run_scene::RunScene;
pub use setup::Setup;

/// Every operation, in the order in which tools and commands are listed.
#[rustfmt::skip]
pub const ALL: &[Entry] = &[
    // Looking up.

    // Checking.
    Entry::of::<CheckProject>(),
    Entry::of::<CheckCode>(),

    // Running.
    Entry::of::<RunScene>(),
    Entry::of::<GetConsole>(),

    // Setting up.
    Entry::of::<GetStatus>(),
    Entry::of::<Setup>(),
];

/// The operation behind an MCP tool.
pub fn tool(name: &str) -> Option<&'static Entry> {
    ALL.iter().find(|entry| entry.about.tool == Some(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_is_a_right_call() {
        for entry in ALL.iter().filter(|entry| entry.about.tool.is_some()) {
            let example = serde_json::from_str(entry.about.example).unwrap();
            assert_eq!(entry.read_arguments(example).err().map(|error| error.to_string()), None, "{:?}", entry.about);
        }
    }
}
