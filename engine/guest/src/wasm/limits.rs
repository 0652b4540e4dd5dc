//! How much memory a module may take.

use wasmtime::{ResourceLimiter, bail};

pub(super) const TABLE_ELEMENTS_MAX: usize = 1 << 20;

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
            bail!("it needs more than `memory_mb` ({})", self.memory_mb);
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
            bail!("a table may have {TABLE_ELEMENTS_MAX} elements at most");
        }
        Ok(true)
    }

    fn memories(&self) -> usize {
        1
    }

    fn tables(&self) -> usize {
        4
    }
}
