//! The one wasmtime engine, and the modules that it has compiled.

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::time::Duration;

use lru::LruCache;
use parking_lot::Mutex;
use wasmtime::{Config, Engine, InstancePre, Module, format_err};

use super::imports::{self, Iteration};

/// How often a running module looks whether it was cancelled or is out of time.
const EPOCH: Duration = Duration::from_millis(100);
const COMPILED_MAX: NonZeroUsize = NonZeroUsize::new(8).unwrap();

static ENGINE: LazyLock<wasmtime::Result<Engine>> = LazyLock::new(|| {
    let mut config = Config::new();
    config.consume_fuel(true).epoch_interruption(true).wasm_backtrace_max_frames(None);
    config.cranelift_nan_canonicalization(true).relaxed_simd_deterministic(true);
    let engine = Engine::new(&config)?;
    let ticking = engine.clone();
    std::thread::Builder::new().name("wasm epochs".to_owned()).spawn(move || {
        loop {
            std::thread::sleep(EPOCH);
            ticking.increment_epoch();
        }
    })?;
    Ok(engine)
});

/// Slots that want a module at the same time wait for one compilation.
pub(super) fn link(hash: &str, bytes: &[u8]) -> wasmtime::Result<InstancePre<Iteration>> {
    static COMPILED: LazyLock<Mutex<LruCache<String, InstancePre<Iteration>>>> =
        LazyLock::new(|| Mutex::new(LruCache::new(COMPILED_MAX)));
    let engine = ENGINE.as_ref().map_err(|error| format_err!("{error:#}"))?;
    let compile = || {
        super::interface::check(bytes).map_err(wasmtime::Error::msg)?;
        let module = Module::from_binary(engine, bytes)?;
        imports::linker(&module)?.instantiate_pre(&module)
    };
    COMPILED.lock().try_get_or_insert(hash.to_owned(), compile).cloned()
}
