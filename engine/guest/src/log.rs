use std::collections::VecDeque;

use muster_engine_core::Trace;

pub(crate) const BYTES_MAX: usize = 8 << 10;

/// The end of what a model has printed, however much that is.
#[derive(Debug, Default)]
pub(crate) struct LogTail(VecDeque<u8>);

impl LogTail {
    pub(crate) fn add(&mut self, bytes: &[u8]) {
        self.0.extend(&bytes[bytes.len().saturating_sub(BYTES_MAX)..]);
        self.0.drain(..self.0.len().saturating_sub(BYTES_MAX));
    }

    pub(crate) fn take(&mut self) -> String {
        String::from_utf8_lossy(&Vec::from(std::mem::take(&mut self.0))).into_owned()
    }

    pub(crate) fn last_line(&mut self) -> Option<String> {
        let text = String::from_utf8_lossy(self.0.make_contiguous());
        text.trim_end().lines().next_back().map(|line| line.trim().to_owned())
    }

    /// Moves it into a replay's trace, if there is one.
    pub(crate) fn trace(&mut self, trace: Option<&mut Trace>) {
        if let Some(trace) = trace {
            trace.lines.extend(self.take().lines().map(str::to_owned));
        }
    }
}
