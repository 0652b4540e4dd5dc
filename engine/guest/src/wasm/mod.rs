//! `kind = "wasm"`: a WebAssembly module in a sandbox, with a fresh instance for each iteration.

mod compiler;
mod imports;
mod input;
mod interface;
mod limits;
mod modules;
mod runtime;

use std::sync::Arc;
use std::time::{Duration, Instant};

use muster_engine_core::{
    Block, Failure, Field, Halt, Host, InputError, Model, ModelKind, ModelSetup, Outputs, Runner,
};
use wasmtime::{Instance, Store, Trap, UpdateDeadline, bail};

pub(crate) use self::compiler::compile_if_asked;
use self::imports::Iteration;
use self::input::Input;
use self::limits::Limits;
use self::modules::Module;
use self::runtime::Linked;
use crate::failures;

pub const WASM: ModelKind =
    ModelKind { name: "wasm", engine_version: "wasm/1", needs_trust: false, dialect: None, load };

const KEYS: [&str; 8] =
    ["kind", "module", "inputs", "outputs", "series", "fuel", "timeout_secs", "memory_mb"];

#[derive(Debug, Clone)]
struct WasmModel {
    module_hash: String,
    /// The job's input for each of the module's.
    inputs: Vec<usize>,
    outputs: Outputs,
    fuel: u64,
    timeout: Duration,
    memory_mb: usize,
}

fn load(mut setup: ModelSetup<'_, '_>) -> Result<Arc<dyn Model>, InputError> {
    let table = setup.table.table(&KEYS)?;
    let inputs = match table.optional("inputs", Field::list)? {
        Some(names) => names.into_iter().map(|name| setup.input(name)).collect::<Result<_, _>>()?,
        None => (0..setup.input_names.len()).collect(),
    };
    Ok(Arc::new(WasmModel {
        module_hash: setup.attach(table.require("module")?)?,
        inputs,
        outputs: setup.outputs()?,
        fuel: table.optional("fuel", |field| field.integer(1..=10u64.pow(15)))?.unwrap_or(1_000_000_000),
        timeout: crate::read_timeout(table)?,
        memory_mb: table.optional("memory_mb", |field| field.integer(1..=1024))?.unwrap_or(64),
    }))
}

impl Model for WasmModel {
    fn outputs(&self) -> &[String] {
        &self.outputs.single
    }

    fn series(&self) -> &[String] {
        &self.outputs.series
    }

    fn hides_randomness(&self) -> bool {
        true
    }

    fn check(&self, host: &Host) -> Result<(), InputError> {
        let bytes = host.artifact(&self.module_hash).map_err(|failure| failure.message);
        let checked = bytes.and_then(|bytes| interface::check_cheaply(&self.module_hash, bytes));
        checked.map_err(|reason| InputError::new(reason).under(&["model", "module"]))
    }

    fn start(&self, host: &Host) -> Result<Box<dyn Runner>, Failure> {
        let module = Module::shared(&self.module_hash);
        Ok(Box::new(WasmRunner { model: self.clone(), host: host.clone(), module }))
    }
}

struct WasmRunner {
    model: WasmModel,
    host: Host,
    module: Arc<Module>,
}

impl Runner for WasmRunner {
    fn run(&mut self, block: &mut Block<'_>) -> Result<(), Halt> {
        // Here and not in `start`, which cannot be cancelled.
        let linked = self.module.linked(&self.host, block.watch)?;
        let streams = block.streams("random");
        for (row, index) in block.iterations.clone().enumerate() {
            let iteration = Iteration {
                index,
                inputs: self
                    .model
                    .inputs
                    .iter()
                    .map(|&input| Input::of(&block.inputs.get(input, row)))
                    .collect(),
                outputs: vec![f64::NAN; self.model.outputs.single.len()],
                series: vec![vec![f64::NAN; self.model.outputs.steps]; self.model.outputs.series.len()],
                random: streams(index),
                log: Default::default(),
                limits: Limits { memory_mb: self.model.memory_mb },
            };
            let mut store = Store::new(linked.module().engine(), iteration);
            let outcome = self.simulate(&linked, &mut store, block);
            let Iteration { mut outputs, series, mut log, .. } = store.into_data();
            outputs.extend(series.into_iter().flatten());
            // A cancel stops the module too, and is no failure.
            block.watch.advance(1)?;
            if let Err(Stop { error, is_modules_doing }) = outcome {
                let message = match error.downcast_ref() {
                    Some(Trap::OutOfFuel) => format!("the module used up its `fuel` ({})", self.model.fuel),
                    _ => format!("the module stopped: {}", error.root_cause()),
                };
                let failure = Failure { iteration: Some(index), log: log.take(), ..Failure::new(message) };
                if !is_modules_doing {
                    return Err(failure.into());
                }
                failures::tolerate(block, failure)?;
                continue;
            }
            if !outputs.iter().all(|value| value.is_finite())
                && let Some(reason) = log.last_line()
            {
                block.invalidate(index, reason);
            }
            block.outputs.iter_mut().zip(outputs).for_each(|(column, value)| column[row] = value);
            log.trace(block.trace.as_deref_mut());
        }
        Ok(())
    }
}

/// Why an iteration did not reach its end.
struct Stop {
    error: wasmtime::Error,
    /// If not, the machine may be short of memory, and another would give a value.
    is_modules_doing: bool,
}

impl WasmRunner {
    fn simulate(&self, linked: &Linked, store: &mut Store<Iteration>, block: &Block<'_>) -> Result<(), Stop> {
        let instance = self.instantiate(linked, store, block);
        let instance = instance.map_err(|error| Stop { is_modules_doing: error.is::<Trap>(), error })?;
        // Toolchains put constructors in `_initialize`.
        for name in ["_initialize", interface::ENTRY] {
            if let Some(function) = instance.get_func(&mut *store, name) {
                let called = function.typed::<(), ()>(&*store).and_then(|typed| typed.call(&mut *store, ()));
                called.map_err(|error| Stop { error, is_modules_doing: true })?;
            }
        }
        Ok(())
    }

    fn instantiate(
        &self,
        linked: &Linked,
        store: &mut Store<Iteration>,
        block: &Block<'_>,
    ) -> wasmtime::Result<Instance> {
        store.limiter(|iteration| &mut iteration.limits);
        store.set_fuel(self.model.fuel)?;
        let watch = block.watch.clone();
        let started = Instant::now();
        let timeout = self.model.timeout;
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(move |_| {
            if watch.advance(0).is_err() || started.elapsed() > timeout {
                bail!("it ran past `timeout_secs` ({})", timeout.as_secs_f64());
            }
            Ok(UpdateDeadline::Continue(1))
        });
        linked.instantiate(store)
    }
}
