//! An iteration's calls, as wasmtime links them.

use std::ops::Range;

use wasmtime::{Caller, Error, Extern, Linker, Module, Result, Val};

use super::Guest;
use crate::wasm::interface::{MUSTER, WASI};
use crate::wasm::iteration::{self, Called, Iteration, Memory, SUCCESS};

type Call<'a> = Caller<'a, Guest>;

struct Exported<'a>(Option<&'a mut [u8]>);

impl Memory for Exported<'_> {
    fn size(&self) -> Option<usize> {
        self.0.as_deref().map(<[u8]>::len)
    }

    fn read(&self, range: Range<usize>) -> Vec<u8> {
        self.0.as_deref().unwrap_or_default()[range].to_vec()
    }

    fn write(&mut self, address: usize, bytes: &[u8]) {
        self.0.as_deref_mut().unwrap_or_default()[address..][..bytes.len()].copy_from_slice(bytes);
    }
}

pub(super) fn linker(module: &Module) -> Result<Linker<Guest>> {
    let mut linker = Linker::new(module.engine());
    linker.allow_shadowing(true);
    for import in module.imports().filter(|import| import.module() == WASI) {
        let code = iteration::refusal_of(import.name());
        linker.func_new(WASI, import.name(), import.ty().unwrap_func().clone(), move |_, _, results| {
            results.fill(Val::I32(code));
            Ok(())
        })?;
    }
    add_wasi(&mut linker)?;
    add_muster(&mut linker)?;
    Ok(linker)
}

fn add_muster(linker: &mut Linker<Guest>) -> Result<()> {
    linker.func_wrap(MUSTER, "input", |call: Call<'_>, index: u32| {
        call.data().iteration.input(index).map_err(Error::msg)
    })?;
    linker.func_wrap(MUSTER, "input_length", |call: Call<'_>, index: u32| {
        call.data().iteration.input_length(index).map_err(Error::msg)
    })?;
    linker.func_wrap(MUSTER, "input_at", |call: Call<'_>, index: u32, position: u32| {
        call.data().iteration.input_at(index, position).map_err(Error::msg)
    })?;
    linker.func_wrap(MUSTER, "series", |mut call: Call<'_>, index: u32, position: u32, value: f64| {
        call.data_mut().iteration.series(index, position, value).map_err(Error::msg)
    })?;
    linker.func_wrap(MUSTER, "output", |mut call: Call<'_>, index: u32, value: f64| {
        call.data_mut().iteration.output(index, value).map_err(Error::msg)
    })?;
    linker.func_wrap(MUSTER, "iteration", |call: Call<'_>| call.data().iteration.index)?;
    linker.func_wrap(MUSTER, "uniform", |mut call: Call<'_>| call.data_mut().iteration.random.uniform())?;
    linker.func_wrap(MUSTER, "normal", |mut call: Call<'_>| call.data_mut().iteration.random.normal())?;
    linker.func_wrap(MUSTER, "random_bits", |mut call: Call<'_>| call.data_mut().iteration.random.bits())?;
    linker.func_wrap(MUSTER, "log", |call: Call<'_>, address: u32, length: u32| {
        with_memory(call, |iteration, memory| iteration.log(memory, address, length))
    })?;
    Ok(())
}

fn add_wasi(linker: &mut Linker<Guest>) -> Result<()> {
    linker.func_wrap(
        WASI,
        "fd_write",
        |call: Call<'_>, file: u32, list: u32, count: u32, written: u32| {
            with_memory(call, |iteration, memory| iteration.fd_write(memory, file, list, count, written))
        },
    )?;
    linker.func_wrap(WASI, "random_get", |call: Call<'_>, address: u32, length: u32| {
        with_memory(call, |iteration, memory| iteration.random_get(memory, address, length))
    })?;
    linker.func_wrap(WASI, "clock_time_get", |call: Call<'_>, _: u32, _: u64, time: u32| {
        with_memory(call, |_, memory| iteration::clock_time_get(memory, time))
    })?;
    for (sizes, values) in [("args_sizes_get", "args_get"), ("environ_sizes_get", "environ_get")] {
        linker.func_wrap(WASI, sizes, |call: Call<'_>, count: u32, bytes: u32| {
            with_memory(call, |_, memory| iteration::sizes_get(memory, count, bytes))
        })?;
        linker.func_wrap(WASI, values, |_: u32, _: u32| SUCCESS)?;
    }
    linker.func_wrap(WASI, "proc_exit", |code: i32| iteration::proc_exit(code).map_err(Error::msg))?;
    Ok(())
}

fn with_memory<T>(
    mut call: Call<'_>,
    work: impl FnOnce(&mut Iteration, &mut Exported<'_>) -> Called<T>,
) -> Result<T> {
    let called = match call.get_export("memory") {
        Some(Extern::Memory(memory)) => {
            let (bytes, guest) = memory.data_and_store_mut(&mut call);
            work(&mut guest.iteration, &mut Exported(Some(bytes)))
        }
        _ => work(&mut call.data_mut().iteration, &mut Exported(None)),
    };
    called.map_err(Error::msg)
}
