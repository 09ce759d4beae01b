fn main() {
    // Threads of tiny_http and of calls in progress can outlive the plugin, so their code must stay mapped when Godot
    // closes the library. macOS never unmaps a library with thread-locals, and on Windows `pin` sees to it.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
