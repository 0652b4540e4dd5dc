//! A few rows of a column, which stay in the processor's registers while several loops go over them.

use multiversion::multiversion;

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

/// Ascending. It is quick where they are few.
#[multiversion(targets("x86_64+avx512f+avx512dq+popcnt+bmi1", "x86_64+avx2+popcnt+bmi1"))]
pub(crate) fn rows_of_nan(column: &[f64]) -> Vec<usize> {
    const SURELY_TAKEN: usize = 3;
    let mut rows = Vec::with_capacity(32);
    let (groups, rest) = column.as_chunks::<64>();
    for (values, start) in groups.iter().zip((0..).step_by(64)) {
        let mut marks = 0u64;
        for (row, value) in values.iter().enumerate() {
            marks |= u64::from(value.is_nan()) << row;
        }
        let end = rows.len() + marks.count_ones() as usize;
        // Taking a few, be they there or not, spares the processor a guess at how many there are.
        loop {
            rows.extend([(); SURELY_TAKEN].map(|()| {
                let row = start + marks.trailing_zeros() as usize;
                marks &= marks.wrapping_sub(1);
                row
            }));
            if marks == 0 {
                break;
            }
        }
        rows.truncate(end);
    }
    rows.extend((column.len() - rest.len()..column.len()).filter(|&row| column[row].is_nan()));
    rows
}

#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
pub(crate) fn reshape<Shape: Fn(f64) -> f64>(column: &mut [f64], shape: Shape) {
    for value in column {
        *value = shape(*value);
    }
}
