//! A few rows of a column, which stay in the processor's registers while several loops go over them.

pub(crate) const LANES: usize = 16;

/// The first rows, with zeros where the column ends sooner.
#[inline(always)]
pub(crate) fn lanes(column: &[f64]) -> [f64; LANES] {
    match column.first_chunk() {
        Some(rows) => *rows,
        None => std::array::from_fn(|row| column.get(row).copied().unwrap_or(0.0)),
    }
}

/// Sets the first rows, as far as the column goes.
#[inline(always)]
pub(crate) fn store(rows: [f64; LANES], column: &mut [f64]) {
    match column.first_chunk_mut() {
        Some(first) => *first = rows,
        None => column.copy_from_slice(&{ rows }[..column.len()]),
    }
}

/// Added up in order, as far as the shorter goes.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
