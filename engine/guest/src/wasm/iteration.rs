//! All that a module can reach: its iteration, and just enough WASI for real toolchains' runtimes.

use std::ops::Range;

use muster_engine_core::Stream;

use super::input::Input;
use crate::log::{self, LogTail};

pub(super) const SUCCESS: i32 = 0;
const BAD_FILE: i32 = 8;
const NOT_SUPPORTED: i32 = 52;
/// Calls cost no fuel, so the work in each is bounded.
const BUFFERS_MAX: u32 = 64;
const RANDOM_BYTES_MAX: u32 = 1 << 16;

/// An error stops the module, and says why.
pub(super) type Called<T> = Result<T, String>;

/// The memory that a module exports. Callers keep within its size.
pub(super) trait Memory {
    /// None if it exports none.
    fn size(&self) -> Option<usize>;
    fn read(&self, range: Range<usize>) -> Vec<u8>;
    fn write(&mut self, address: usize, bytes: &[u8]);
}

/// One instance's whole world.
pub(super) struct Iteration {
    pub(super) index: u64,
    pub(super) inputs: Vec<Input>,
    pub(super) outputs: Vec<f64>,
    pub(super) series: Vec<Vec<f64>>,
    pub(super) random: Stream,
    pub(super) log: LogTail,
}

impl Iteration {
    pub(super) fn input(&self, index: u32) -> Called<f64> {
        self.whole_input(index)?
            .value
            .ok_or_else(|| format!("input {index} is a list; read it with `input_at`"))
    }

    pub(super) fn input_length(&self, index: u32) -> Called<u32> {
        Ok(self.items(index)?.len() as u32)
    }

    pub(super) fn input_at(&self, index: u32, position: u32) -> Called<f64> {
        let items = self.items(index)?;
        let beyond = || format!("it read item {position} of input {index}, which has {}", items.len());
        items.get(position as usize).copied().ok_or_else(beyond)
    }

    pub(super) fn output(&mut self, index: u32, value: f64) -> Called<()> {
        let count = self.outputs.len();
        let output = self.outputs.get_mut(index as usize);
        *output.ok_or_else(|| format!("it wrote output {index}, of {count}"))? = value;
        Ok(())
    }

    pub(super) fn series(&mut self, index: u32, position: u32, value: f64) -> Called<()> {
        let item = self.series.get_mut(index as usize).and_then(|series| series.get_mut(position as usize));
        *item.ok_or_else(|| format!("it wrote item {position} of series {index}, and there is none"))? =
            value;
        Ok(())
    }

    pub(super) fn log(&mut self, memory: &impl Memory, address: u32, length: u32) -> Called<()> {
        self.print(memory, address, length)?;
        self.log.add(b"\n");
        Ok(())
    }

    pub(super) fn fd_write(
        &mut self,
        memory: &mut impl Memory,
        file: u32,
        list: u32,
        count: u32,
        written: u32,
    ) -> Called<i32> {
        if !matches!(file, 1 | 2) {
            return Ok(BAD_FILE);
        }
        let list = memory.read(range(memory, list, 8 * count.min(BUFFERS_MAX))?);
        let words: Vec<u32> = list.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
        let mut total = 0u32;
        for &[address, length] in words.as_chunks().0 {
            self.print(memory, address, length)?;
            total = total.saturating_add(length);
        }
        write(memory, written, &total.to_le_bytes())
    }

    pub(super) fn random_get(&mut self, memory: &mut impl Memory, address: u32, length: u32) -> Called<i32> {
        if length > RANDOM_BYTES_MAX {
            return Err(format!("it asked for more than {RANDOM_BYTES_MAX} random bytes at once"));
        }
        let words = std::iter::repeat_with(|| self.random.bits().to_le_bytes());
        write(memory, address, &Vec::from_iter(words.flatten().take(length as usize)))
    }

    fn print(&mut self, memory: &impl Memory, address: u32, length: u32) -> Called<()> {
        let Range { start, end } = range(memory, address, length)?;
        self.log.add(&memory.read(start.max(end.saturating_sub(log::BYTES_MAX))..end));
        Ok(())
    }

    fn whole_input(&self, index: u32) -> Called<&Input> {
        self.inputs
            .get(index as usize)
            .ok_or_else(|| format!("it read input {index}, of {}", self.inputs.len()))
    }

    fn items(&self, index: u32) -> Called<&[f64]> {
        let items = self.whole_input(index)?.items.as_deref();
        items.ok_or_else(|| format!("input {index} is neither text nor a list of numbers"))
    }
}

/// Time stands still at zero, since runtimes panic on a clock that fails.
pub(super) fn clock_time_get(memory: &mut impl Memory, time: u32) -> Called<i32> {
    write(memory, time, &[0; 8])
}

/// There are no arguments, and no environment variables.
pub(super) fn sizes_get(memory: &mut impl Memory, count: u32, bytes: u32) -> Called<i32> {
    write(memory, count, &[0; 4]).and(write(memory, bytes, &[0; 4]))
}

pub(super) fn proc_exit(code: i32) -> Called<()> {
    Err(format!("it exited with code {code}"))
}

/// Files, sockets and sleep all fail in the same way. Having no folders is said with `BAD_FILE`.
pub(super) fn refusal_of(wasi_function: &str) -> i32 {
    if wasi_function == "fd_prestat_get" { BAD_FILE } else { NOT_SUPPORTED }
}

fn range(memory: &impl Memory, address: u32, length: u32) -> Called<Range<usize>> {
    let size = memory.size().ok_or("it exports no `memory`")?;
    let end = (address as usize).checked_add(length as usize).filter(|&end| end <= size);
    Ok(address as usize..end.ok_or("it passed an address outside its memory")?)
}

fn write(memory: &mut impl Memory, address: u32, bytes: &[u8]) -> Called<i32> {
    memory.write(range(memory, address, bytes.len() as u32)?.start, bytes);
    Ok(SUCCESS)
}
