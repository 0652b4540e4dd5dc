//! One draw from each of many streams, in loops that the compiler can vectorise.

use super::stream::{Stream, first_bits, unit_interval};
use super::ziggurat::Ziggurat;
use crate::lanes::reshape;

#[inline]
pub(crate) fn fill_normal(streams: &[Stream], column: &mut [f64], shape: impl Fn(f64) -> f64) {
    Ziggurat::get().fill(streams, column, shape);
}

#[inline]
pub(crate) fn fill_uniform(streams: &[Stream], column: &mut [f64], shape: impl Fn(f64) -> f64) {
    first_bits(streams, column);
    reshape(column, |bits| shape(unit_interval(bits.to_bits())));
}

#[inline]
pub(super) fn fill_each(streams: &[Stream], column: &mut [f64], draw: impl Fn(&mut Stream) -> f64) {
    column.iter_mut().zip(streams).for_each(|(value, stream)| *value = draw(&mut stream.clone()));
}
