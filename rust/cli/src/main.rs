use std::process::ExitCode;

/// A check makes a few hundred thousand small allocations, which the system's allocator takes a quarter of its time over.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    gdlore::run(std::env::args_os().skip(1), gdlore::Host::default()).into()
}
