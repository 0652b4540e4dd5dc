//! All that a module can reach: its iteration, and just enough WASI for real toolchains' runtimes.

use muster_engine_core::Stream;
use wasmtime::{Caller, Extern, Linker, Module, Result, Val, bail, format_err};

use super::input::Input;
use super::interface::{MUSTER, WASI};
use super::limits::Limits;
use crate::log::LogTail;

const SUCCESS: i32 = 0;
const BAD_FILE: i32 = 8;
const NOT_SUPPORTED: i32 = 52;
/// Calls cost no fuel, so the work in each is bounded.
const BUFFERS_MAX: u32 = 64;
const RANDOM_BYTES_MAX: u32 = 1 << 16;

/// One instance's whole world.
pub(super) struct Iteration {
    pub(super) index: u64,
    pub(super) inputs: Vec<Input>,
    pub(super) outputs: Vec<f64>,
    pub(super) series: Vec<Vec<f64>>,
    pub(super) random: Stream,
    pub(super) log: LogTail,
    pub(super) limits: Limits,
}

impl Iteration {
    fn input(&self, index: u32) -> Result<&Input> {
        self.inputs
            .get(index as usize)
            .ok_or_else(|| format_err!("it read input {index}, of {}", self.inputs.len()))
    }

    fn items(&self, index: u32) -> Result<&[f64]> {
        let items = self.input(index)?.items.as_deref();
        items.ok_or_else(|| format_err!("input {index} is neither text nor a list of numbers"))
    }
}

type Guest<'a> = Caller<'a, Iteration>;

pub(super) fn linker(module: &Module) -> Result<Linker<Iteration>> {
    let mut linker = Linker::new(module.engine());
    linker.allow_shadowing(true);
    // Files, sockets and sleep all fail in the same way. Having no folders is said with BAD_FILE.
    for import in module.imports().filter(|import| import.module() == WASI) {
        let code = if import.name() == "fd_prestat_get" { BAD_FILE } else { NOT_SUPPORTED };
        linker.func_new(WASI, import.name(), import.ty().unwrap_func().clone(), move |_, _, results| {
            results.fill(Val::I32(code));
            Ok(())
        })?;
    }
    add_wasi(&mut linker)?;
    add_muster(&mut linker)?;
    Ok(linker)
}

fn add_muster(linker: &mut Linker<Iteration>) -> Result<()> {
    linker.func_wrap(MUSTER, "input", |guest: Guest<'_>, index: u32| {
        guest
            .data()
            .input(index)?
            .value
            .ok_or_else(|| format_err!("input {index} is a list; read it with `input_at`"))
    })?;
    linker.func_wrap(MUSTER, "input_length", |guest: Guest<'_>, index: u32| -> Result<u32> {
        Ok(guest.data().items(index)?.len() as u32)
    })?;
    linker.func_wrap(MUSTER, "input_at", |guest: Guest<'_>, index: u32, position: u32| {
        let items = guest.data().items(index)?;
        let beyond = || format_err!("it read item {position} of input {index}, which has {}", items.len());
        items.get(position as usize).copied().ok_or_else(beyond)
    })?;
    linker.func_wrap(MUSTER, "series", |mut guest: Guest<'_>, index: u32, position: u32, value: f64| {
        let item = guest
            .data_mut()
            .series
            .get_mut(index as usize)
            .and_then(|series| series.get_mut(position as usize));
        *item
            .ok_or_else(|| format_err!("it wrote item {position} of series {index}, and there is none"))? =
            value;
        Ok(())
    })?;
    linker.func_wrap(MUSTER, "output", |mut guest: Guest<'_>, index: u32, value: f64| {
        let outputs = &mut guest.data_mut().outputs;
        let count = outputs.len();
        *outputs
            .get_mut(index as usize)
            .ok_or_else(|| format_err!("it wrote output {index}, of {count}"))? = value;
        Ok(())
    })?;
    linker.func_wrap(MUSTER, "iteration", |guest: Guest<'_>| guest.data().index)?;
    linker.func_wrap(MUSTER, "uniform", |mut guest: Guest<'_>| guest.data_mut().random.uniform())?;
    linker.func_wrap(MUSTER, "normal", |mut guest: Guest<'_>| guest.data_mut().random.normal())?;
    linker.func_wrap(MUSTER, "random_bits", |mut guest: Guest<'_>| guest.data_mut().random.bits())?;
    linker.func_wrap(MUSTER, "log", |mut guest: Guest<'_>, address: u32, length: u32| {
        let (text, iteration) = memory(&mut guest, address, length)?;
        iteration.log.add(text);
        iteration.log.add(b"\n");
        Ok(())
    })?;
    Ok(())
}

fn add_wasi(linker: &mut Linker<Iteration>) -> Result<()> {
    linker.func_wrap(
        WASI,
        "fd_write",
        |mut guest: Guest<'_>, file: u32, list: u32, count: u32, written: u32| {
            if !matches!(file, 1 | 2) {
                return Ok(BAD_FILE);
            }
            let list = memory(&mut guest, list, 8 * count.min(BUFFERS_MAX))?.0.to_vec();
            let words: Vec<u32> = list.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
            let mut total = 0u32;
            for &[address, length] in words.as_chunks().0 {
                let (text, iteration) = memory(&mut guest, address, length)?;
                iteration.log.add(text);
                total = total.saturating_add(length);
            }
            write(&mut guest, written, &total.to_le_bytes())
        },
    )?;
    linker.func_wrap(WASI, "random_get", |mut guest: Guest<'_>, address: u32, length: u32| {
        if length > RANDOM_BYTES_MAX {
            bail!("it asked for more than {RANDOM_BYTES_MAX} random bytes at once");
        }
        let (bytes, iteration) = memory(&mut guest, address, length)?;
        bytes
            .chunks_mut(8)
            .for_each(|part| part.copy_from_slice(&iteration.random.bits().to_le_bytes()[..part.len()]));
        Ok(SUCCESS)
    })?;
    // Time stands still at zero, since runtimes panic on a clock that fails.
    linker.func_wrap(WASI, "clock_time_get", |mut guest: Guest<'_>, _: u32, _: u64, time: u32| {
        write(&mut guest, time, &[0; 8])
    })?;
    for (sizes, values) in [("args_sizes_get", "args_get"), ("environ_sizes_get", "environ_get")] {
        linker.func_wrap(WASI, sizes, |mut guest: Guest<'_>, count: u32, bytes: u32| {
            write(&mut guest, count, &[0; 4]).and(write(&mut guest, bytes, &[0; 4]))
        })?;
        linker.func_wrap(WASI, values, |_: u32, _: u32| SUCCESS)?;
    }
    linker.func_wrap(WASI, "proc_exit", |code: i32| -> Result<()> { bail!("it exited with code {code}") })?;
    Ok(())
}

fn memory<'a>(
    guest: &'a mut Guest<'_>,
    address: u32,
    length: u32,
) -> Result<(&'a mut [u8], &'a mut Iteration)> {
    let Some(Extern::Memory(memory)) = guest.get_export("memory") else { bail!("it exports no `memory`") };
    let (bytes, iteration) = memory.data_and_store_mut(guest);
    let range = bytes.get_mut(address as usize..).and_then(|rest| rest.get_mut(..length as usize));
    Ok((range.ok_or_else(|| format_err!("it passed an address outside its memory"))?, iteration))
}

fn write(guest: &mut Guest<'_>, address: u32, bytes: &[u8]) -> Result<i32> {
    memory(guest, address, bytes.len() as u32)?.0.copy_from_slice(bytes);
    Ok(SUCCESS)
}
