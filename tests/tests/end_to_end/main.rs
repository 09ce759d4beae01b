//! gdlore as its users meet it: the built binary and addon, a real Godot and real MCP clients.

mod command_line;
mod connections;
mod console;
mod plugin;
mod setup;
