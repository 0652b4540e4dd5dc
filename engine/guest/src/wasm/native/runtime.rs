//! The one wasmtime engine, and how machine code gets into it.

use std::sync::LazyLock;
use std::time::Duration;

use wasmtime::{Config, Engine, InstancePre, Module, format_err};

use super::compiler::MachineCode;
use super::{Guest, imports};

/// How often a slot looks whether it was cancelled or is out of time.
pub(super) const EPOCH: Duration = Duration::from_millis(100);

/// A module that is ready to be instantiated.
pub(super) type Linked = InstancePre<Guest>;

static ENGINE: LazyLock<wasmtime::Result<Engine>> = LazyLock::new(|| {
    let engine = new_engine()?;
    let ticking = engine.clone();
    std::thread::Builder::new().name("wasm epochs".to_owned()).spawn(move || {
        loop {
            std::thread::sleep(EPOCH);
            ticking.increment_epoch();
        }
    })?;
    Ok(engine)
});

pub(super) fn new_engine() -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    config.consume_fuel(true).epoch_interruption(true).wasm_backtrace_max_frames(None);
    config.cranelift_nan_canonicalization(true).relaxed_simd_deterministic(true);
    Engine::new(&config)
}

#[expect(unsafe_code)]
pub(super) fn link(code: &MachineCode) -> wasmtime::Result<Linked> {
    let engine = ENGINE.as_ref().map_err(|error| format_err!("{error:#}"))?;
    // SAFETY: a `MachineCode` is all that `precompile_module` gave in our own child, and came by a pipe.
    let module = unsafe { Module::deserialize(engine, code.bytes()) }?;
    imports::linker(&module)?.instantiate_pre(&module)
}
