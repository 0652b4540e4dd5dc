//! Counts for the neighbouring bins of a histogram that take nearly all of its values. A value's cell needs no search.

use multiversion::multiversion;

use super::histogram::key_of;

/// How many sizes it spans, for each bin that the histogram may have.
const SIZES_PER_BIN: usize = 4;
/// It is worth having if no more than one value in so many falls outside.
const INSIDE_PER_OUTSIDE: u64 = 500;
const BATCH: usize = 256;
const OUTSIDE: usize = 0;
const OF_ZERO: usize = 1;
const FIRST_SIZE: usize = 2;

#[derive(Debug)]
pub(super) struct Window {
    frame: Frame,
    /// After the two above, one for each size of a positive value, and then of a negative one.
    cells: Vec<u32>,
}

/// A value's size is its bits without the sign, shifted as its key is.
#[derive(Debug, Clone, Copy)]
struct Frame {
    shift: u32,
    least_size: u64,
    sizes: u64,
}

impl Window {
    /// No cell overflows with so many.
    pub(super) const VALUES_MAX: usize = 1 << 30;

    /// `spots` has a value of each bin so far, with its count. None if too many would lie outside.
    pub(super) fn around(mut spots: Vec<(f64, u64)>, shift: u32, bins_max: usize) -> Option<Self> {
        let all: u64 = spots.iter().map(|&(_, count)| count).sum();
        spots.retain(|&(value, _)| value != 0.0);
        spots.sort_by_key(|&(value, _)| size_of(value, shift));
        let sizes = (SIZES_PER_BIN * bins_max) as u64;
        let middle = spots.get(spots.len() / 2).map_or(0, |&(value, _)| size_of(value, shift));
        let frame = Frame { shift, least_size: middle.saturating_sub(sizes / 2), sizes };
        let outside = spots.iter().filter(|&&(value, _)| frame.cell_of(value) == OUTSIDE);
        let outside: u64 = outside.map(|&(_, count)| count).sum();
        (outside <= all / INSIDE_PER_OUTSIDE)
            .then(|| Self { frame, cells: vec![0; FIRST_SIZE + 2 * sizes as usize] })
    }

    /// Gives the values that it has no cell for.
    pub(super) fn add(&mut self, values: &[f64]) -> Vec<f64> {
        let mut places = [0; BATCH];
        for values in values.chunks(BATCH) {
            find_cells(self.frame, values, &mut places);
            for &place in &places[..values.len()] {
                self.cells[place as usize] += 1;
            }
        }
        let outside = std::mem::take(&mut self.cells[OUTSIDE]) as usize;
        values.iter().copied().filter(|&value| self.frame.cell_of(value) == OUTSIDE).take(outside).collect()
    }

    /// With their counts, in no order. One may come twice.
    pub(super) fn bins(self) -> impl Iterator<Item = (u64, u64)> {
        let Frame { shift, least_size, sizes } = self.frame;
        let bits_of = move |cell: usize| match cell.checked_sub(FIRST_SIZE) {
            Some(place) => (place as u64 / sizes) << 63 | (least_size + place as u64 % sizes) << shift,
            None => 0,
        };
        let filled = self.cells.into_iter().enumerate().filter(|&(_, count)| count > 0);
        filled.map(move |(cell, count)| (key_of(f64::from_bits(bits_of(cell))) >> shift, count.into()))
    }
}

impl Frame {
    #[inline(always)]
    fn cell_of(self, value: f64) -> usize {
        let above = size_of(value, self.shift).wrapping_sub(self.least_size);
        let of_sign = FIRST_SIZE as u64 + if value < 0.0 { self.sizes } else { 0 };
        let cell = if above < self.sizes { (of_sign + above) as usize } else { OUTSIDE };
        if value == 0.0 { OF_ZERO } else { cell }
    }
}

#[inline(always)]
fn size_of(value: f64, shift: u32) -> u64 {
    value.abs().to_bits().wrapping_shr(shift)
}

#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn find_cells(frame: Frame, values: &[f64], cells: &mut [u32; BATCH]) {
    for (cell, &value) in cells.iter_mut().zip(values) {
        *cell = frame.cell_of(value) as u32;
    }
}
