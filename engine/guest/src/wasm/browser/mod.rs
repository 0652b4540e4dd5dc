//! The sandbox of a tab: the browser's own WebAssembly, with a native node's limits written into the module.
//!
//! It gives a value only where a native node gives the same. Where it cannot be sure of that node's very words
//! for a stop, the chunk fails, whatever the job tolerates.

mod calls;
mod guarded_function;
mod guards;

use std::cell::RefCell;
use std::rc::Rc;

use muster_engine_core::{Failure, Halt, Host, Watch};
use wasm_bindgen::prelude::*;

use self::calls::{Calls, Cause, Shared};
use self::guards::{Guard, Guarded};
use super::iteration::Iteration;
use super::stop::{self, Stop};
use super::{Ended, WasmModel, interface};

/// As wasmtime says it.
const UNREACHABLE: &str = "wasm trap: wasm `unreachable` instruction executed";
const OUT_OF_BOUNDS: &str = "wasm trap: out of bounds memory access";

#[wasm_bindgen(module = "/src/wasm/browser/host.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    fn compile(bytes: &[u8], pages: u32, pages_max: u32) -> Result<JsValue, JsValue>;
    fn describe(error: &JsValue) -> String;

    /// One instance of a module.
    pub type Guest;
    #[wasm_bindgen(constructor)]
    fn new(calls: Calls) -> Guest;
    #[wasm_bindgen(method, catch)]
    fn start(this: &Guest, module: &JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    fn call(this: &Guest, name: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    fn end(this: &Guest) -> Result<(), JsValue>;
    #[wasm_bindgen(method, js_name = memorySize)]
    fn memory_size(this: &Guest) -> Option<usize>;
    #[wasm_bindgen(method, js_name = readMemory)]
    fn read_memory(this: &Guest, address: usize, length: usize) -> Vec<u8>;
    #[wasm_bindgen(method, js_name = writeMemory)]
    fn write_memory(this: &Guest, address: usize, bytes: &[u8]);
}

pub(super) struct Sandbox {
    module: JsValue,
}

impl Sandbox {
    pub(super) fn new(model: &WasmModel, host: &Host) -> Result<Self, Failure> {
        let bytes = host.artifact(&model.module_hash)?;
        let guarded = interface::check_whole(bytes).and_then(|()| guards::add(bytes, model));
        let module = guarded.and_then(|Guarded { bytes, pages, pages_max }| {
            compile(&bytes, pages, pages_max).map_err(|error| describe(&error))
        });
        Ok(Self { module: module.map_err(|why| Failure::new(format!("cannot load the module: {why}")))? })
    }

    pub(super) fn simulate(
        &mut self,
        model: &WasmModel,
        iteration: Iteration,
        _: &Watch,
    ) -> Result<Ended, Halt> {
        let shared = Rc::new(RefCell::new(Shared { iteration, cause: None }));
        let guest = Guest::new(Calls::new(shared.clone()));
        let started = guest.start(&self.module);
        let has_started = started.is_ok();
        let called =
            started.and_then(|()| interface::CALLED.into_iter().try_for_each(|name| guest.call(name)));
        // A stack that ran out in the middle of a call has left its borrow behind.
        let shared = guest.end().ok().and_then(|()| Rc::into_inner(shared));
        let Shared { iteration, cause } =
            shared.ok_or_else(|| Failure::new(stop::stopped("the browser's stack ran out")))?.into_inner();
        let stop = called.err().map(|error| {
            let stop = explain(model, cause, &error);
            Stop { is_certain: stop.is_certain && has_started, ..stop }
        });
        Ok(Ended { iteration, stop })
    }
}

fn explain(model: &WasmModel, cause: Option<Cause>, error: &JsValue) -> Stop {
    let certain = |cause: &str| Stop { message: stop::stopped(cause), is_certain: true };
    let unsure = |message: String| Stop {
        message: format!("{message}. Only a node that is no browser can count that as an invalid iteration"),
        is_certain: false,
    };
    match cause {
        Some(Cause::Call(why)) => certain(&why),
        Some(Cause::Guard(Guard::Unreachable)) => certain(UNREACHABLE),
        Some(Cause::Guard(Guard::Bounds)) => certain(OUT_OF_BOUNDS),
        Some(Cause::Guard(Guard::Memory)) => certain(&stop::too_much_memory(model.memory_mb)),
        Some(Cause::Guard(Guard::Table)) => certain(&stop::too_large_a_table()),
        Some(Cause::Guard(Guard::Fuel)) => unsure(stop::out_of_fuel(model.fuel)),
        Some(Cause::Guard(Guard::Growth)) => unsure(stop::stopped("its memory cannot grow")),
        None => unsure(stop::stopped(describe(error))),
    }
}
