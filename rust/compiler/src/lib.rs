//! Godot's own verdict, from a private headless editor.
