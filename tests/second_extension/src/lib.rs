//! Stands for any native extension that a project has besides gdlore.

use godot::prelude::*;

struct SecondExtension;

// SAFETY: It has no threads, and keeps no Godot object.
#[gdextension]
unsafe impl ExtensionLibrary for SecondExtension {}

#[derive(GodotClass)]
#[class(init, base = Node2D)]
pub struct Lantern {
    #[export]
    fuel: f64,
}

#[godot_api]
impl Lantern {
    #[func]
    fn refill(&mut self, litres: f64) -> bool {
        self.fuel += litres;
        self.fuel > 0.0
    }
}
