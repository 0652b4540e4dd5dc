//! The sandbox of a native node: wasmtime, with its compiler in a process of its own.

mod compiler;
mod imports;
mod limits;
mod modules;
mod runtime;

use std::sync::Arc;
use std::time::Instant;

use muster_engine_core::{Failure, Halt, Host, Watch};
use wasmtime::{Instance, Store, Trap, UpdateDeadline, bail};

pub(crate) use self::compiler::compile_if_asked;
use self::limits::Limits;
use self::modules::Module;
use self::runtime::Linked;
use super::iteration::Iteration;
use super::stop::{self, Stop};
use super::{Ended, WasmModel, interface};

/// What an instance's store holds.
struct Guest {
    iteration: Iteration,
    limits: Limits,
}

pub(super) struct Sandbox {
    host: Host,
    module: Arc<Module>,
    linked: Option<Linked>,
}

impl Sandbox {
    pub(super) fn new(model: &WasmModel, host: &Host) -> Result<Self, Failure> {
        Ok(Self { host: host.clone(), module: Module::shared(&model.module_hash), linked: None })
    }

    pub(super) fn simulate(
        &mut self,
        model: &WasmModel,
        iteration: Iteration,
        watch: &Watch,
    ) -> Result<Ended, Halt> {
        // Here and not in `new`, which cannot be cancelled.
        let linked = match &mut self.linked {
            Some(linked) => linked,
            unlinked => unlinked.insert(self.module.linked(&self.host, watch)?),
        };
        let guest = Guest { iteration, limits: Limits { memory_mb: model.memory_mb } };
        let mut store = Store::new(linked.module().engine(), guest);
        let stop = match instantiate(model, linked, &mut store, watch) {
            // Unless it trapped, the machine may be short of memory.
            Err(error) => Some(Stop { message: describe(model, &error), is_certain: error.is::<Trap>() }),
            Ok(instance) => call(instance, &mut store)
                .err()
                .map(|error| Stop { message: describe(model, &error), is_certain: true }),
        };
        Ok(Ended { iteration: store.into_data().iteration, stop })
    }
}

fn instantiate(
    model: &WasmModel,
    linked: &Linked,
    store: &mut Store<Guest>,
    watch: &Watch,
) -> wasmtime::Result<Instance> {
    store.limiter(|guest| &mut guest.limits);
    store.set_fuel(model.fuel)?;
    let watch = watch.clone();
    let started = Instant::now();
    let timeout = model.timeout;
    store.set_epoch_deadline(1);
    store.epoch_deadline_callback(move |_| {
        if watch.advance(0).is_err() || started.elapsed() > timeout {
            bail!("it ran past `timeout_secs` ({})", timeout.as_secs_f64());
        }
        Ok(UpdateDeadline::Continue(1))
    });
    linked.instantiate(store)
}

fn call(instance: Instance, store: &mut Store<Guest>) -> wasmtime::Result<()> {
    for name in interface::CALLED {
        if let Some(function) = instance.get_func(&mut *store, name) {
            function.typed::<(), ()>(&*store)?.call(&mut *store, ())?;
        }
    }
    Ok(())
}

fn describe(model: &WasmModel, error: &wasmtime::Error) -> String {
    match error.downcast_ref() {
        Some(Trap::OutOfFuel) => stop::out_of_fuel(model.fuel),
        _ => stop::stopped(error.root_cause()),
    }
}
