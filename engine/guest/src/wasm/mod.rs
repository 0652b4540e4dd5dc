//! `kind = "wasm"`: a WebAssembly module in a sandbox, with a fresh instance for each iteration.

#[cfg(target_family = "wasm")]
mod browser;
mod input;
mod interface;
mod iteration;
#[cfg(not(target_family = "wasm"))]
mod native;
mod stop;

use std::sync::Arc;
use std::time::Duration;

use muster_engine_core::{
    Block, Failure, Field, Halt, Host, InputError, Model, ModelKind, ModelSetup, Outputs, Runner,
};

#[cfg(target_family = "wasm")]
use self::browser::Sandbox;
use self::input::Input;
use self::iteration::Iteration;
#[cfg(not(target_family = "wasm"))]
use self::native::Sandbox;
#[cfg(not(target_family = "wasm"))]
pub(crate) use self::native::compile_if_asked;
use self::stop::Stop;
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
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a tab has its own watchdog"))]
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
        Ok(Box::new(WasmRunner { model: self.clone(), sandbox: Sandbox::new(self, host)? }))
    }
}

struct WasmRunner {
    model: WasmModel,
    sandbox: Sandbox,
}

/// An iteration as its instance left it.
struct Ended {
    iteration: Iteration,
    stop: Option<Stop>,
}

impl Runner for WasmRunner {
    fn run(&mut self, block: &mut Block<'_>) -> Result<(), Halt> {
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
            };
            let Ended { iteration, stop } = self.sandbox.simulate(&self.model, iteration, block.watch)?;
            let Iteration { mut outputs, series, mut log, .. } = iteration;
            outputs.extend(series.into_iter().flatten());
            // A cancel stops the module too, and is no failure.
            block.watch.advance(1)?;
            if let Some(Stop { message, is_certain }) = stop {
                let failure = Failure { iteration: Some(index), log: log.take(), ..Failure::new(message) };
                if !is_certain {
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
