//! The values of one input, output or term in a block of iterations.

use std::ops::{Deref, DerefMut};

const LINE_BYTES: usize = 64;
const SPARE: usize = LINE_BYTES / size_of::<f64>();

/// A slice that starts where a line of the processor's cache does. Loops over it are then up to twice as quick.
#[derive(Debug, Default)]
pub struct Column {
    /// From `start` on, the values.
    room: Vec<f64>,
    start: usize,
}

impl Column {
    pub fn filled(value: f64, rows: usize) -> Self {
        let mut room = Vec::<f64>::with_capacity(rows + SPARE);
        let start = room.as_ptr().align_offset(LINE_BYTES).min(SPARE);
        room.resize(start + rows, value);
        Self { room, start }
    }

    /// A column that grows forgets its values.
    pub(crate) fn resize(&mut self, rows: usize) {
        if rows > self.len() {
            *self = Self::filled(0.0, rows);
        }
        self.room.truncate(self.start + rows);
    }
}

impl From<&[f64]> for Column {
    fn from(values: &[f64]) -> Self {
        let mut column = Self::filled(0.0, values.len());
        column.copy_from_slice(values);
        column
    }
}

impl Clone for Column {
    fn clone(&self) -> Self {
        Self::from(&**self)
    }
}

impl Deref for Column {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        &self.room[self.start..]
    }
}

impl DerefMut for Column {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.room[self.start..]
    }
}
