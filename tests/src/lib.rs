//! Tests on real Godot, real MCP clients and real docs.
