//! How much memory a module may take.

use wasmtime::{ResourceLimiter, bail};

use crate::wasm::stop::{self, TABLE_ELEMENTS_MAX, TABLES_MAX};

/// Refused growth stops the module. If it could carry on, results might depend on the machine.
pub(super) struct Limits {
    pub(super) memory_mb: usize,
}

impl ResourceLimiter for Limits {
    fn memory_growing(
        &mut self,
        _current: usize,
        desired: usize,
        _maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if desired > self.memory_mb << 20 {
            bail!("{}", stop::too_much_memory(self.memory_mb));
        }
        Ok(true)
    }

    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(error)
    }

    fn table_growing(
        &mut self,
        _current: usize,
        desired: usize,
        _maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if desired > TABLE_ELEMENTS_MAX {
            bail!("{}", stop::too_large_a_table());
        }
        Ok(true)
    }

    fn memories(&self) -> usize {
        1
    }

    fn tables(&self) -> usize {
        TABLES_MAX
    }
}
