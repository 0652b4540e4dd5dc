//! Normal draws by Marsaglia and Tsang's ziggurat: the density is covered by layers of equal area,
//! and 98.5% of draws land inside one and cost a single multiplication.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};
use std::sync::LazyLock;

use multiversion::multiversion;

use super::stream::{Stream, unit_interval};
use crate::lanes::rows_of_nan;

const LAYERS: usize = 256;
const BATCH: usize = 64;
/// Where the tail starts: the one value at which 256 equal layers just reach the peak.
const TAIL: f64 = 3.654_152_885_361_009;

pub(super) struct Ziggurat {
    /// From the bottom up.
    layers: [Layer; LAYERS],
    /// The density at each half-width.
    heights: [f64; LAYERS + 1],
}

/// Half-widths.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Layer {
    width: f64,
    /// Of the layer above. A point beyond that may be outside the density.
    inner_width: f64,
}

/// The layers of some draws.
#[repr(align(64))]
struct Batch([Layer; BATCH]);

impl Stream {
    /// Normal, with mean 0 and deviation 1.
    pub fn normal(&mut self) -> f64 {
        Ziggurat::get().sample(self)
    }
}

impl Ziggurat {
    pub(super) fn get() -> &'static Self {
        static TABLE: LazyLock<Ziggurat> = LazyLock::new(Ziggurat::build);
        &TABLE
    }

    fn build() -> Self {
        let area = TAIL * density(TAIL) + FRAC_PI_2.sqrt() * libm::erfc(TAIL * FRAC_1_SQRT_2);
        let mut widths = [0.0; LAYERS + 1];
        widths[0] = area / density(TAIL);
        widths[1] = TAIL;
        for layer in 2..LAYERS {
            let below = widths[layer - 1];
            widths[layer] = (-2.0 * libm::log(area / below + density(below))).sqrt();
        }
        let layers =
            std::array::from_fn(|layer| Layer { width: widths[layer], inner_width: widths[layer + 1] });
        Self { layers, heights: widths.map(density) }
    }

    #[inline]
    pub(super) fn sample(&self, stream: &mut Stream) -> f64 {
        loop {
            let bits = stream.bits();
            let layer = self.layers[layer_of(bits)];
            let x = layer.point(bits);
            if x.abs() < layer.inner_width {
                return x;
            }
            if let Some(x) = self.sample_edge(layer_of(bits), x, stream) {
                return x;
            }
        }
    }

    /// One [`Self::sample`] from each stream, through a `shape` that gives no NaN. Each try settles nearly all that the one before has left.
    pub(super) fn fill(&self, streams: &[Stream], column: &mut [f64], shape: impl Fn(f64) -> f64) {
        let (columns, rest) = column.as_chunks_mut();
        let (batches, last) = streams.as_chunks();
        first_tries(self, batches, columns, &shape);
        rest.iter_mut()
            .zip(last)
            .for_each(|(value, stream)| *value = shape(self.sample(&mut stream.clone())));
        for row in rows_of_nan(column) {
            let value = self.second_try(streams[row].clone());
            column[row] = shape(if value.is_nan() { self.sample(&mut streams[row].clone()) } else { value });
        }
    }

    /// Kept out of the vector loops: many processors gather much more slowly than they copy one by one.
    #[inline(never)]
    fn look_up(&self, bits: &[u64; BATCH], batch: &mut Batch) {
        for (layer, &bits) in batch.0.iter_mut().zip(bits) {
            *layer = self.layers[layer_of(bits)];
        }
    }

    /// For a stream whose first point lies beyond the inner width. NaN unless a short series tells whether that is
    /// under the density. Half are, so nothing here branches on it.
    #[inline]
    fn second_try(&self, mut stream: Stream) -> f64 {
        let bits = stream.bits();
        let layer = self.layers[layer_of(bits)];
        let x = layer.point(bits);
        let rise = 0.5 * (layer.width - x) * (layer.width + x);
        let bottom = self.heights[layer_of(bits)];
        let excess = self.height_in(layer_of(bits), &mut stream) - bottom * (1.0 + rise * (1.0 + 0.5 * rise));
        let is_clear = (layer_of(bits) > 0) & (excess.abs() > 0.25 * bottom * rise * rise * rise + 1e-12);
        let bits = stream.bits();
        let next = self.layers[layer_of(bits)].point_if_inside(bits, |x| x);
        let value =
            f64::from_bits(std::hint::select_unpredictable(excess < 0.0, x.to_bits(), next.to_bits()));
        if is_clear { value } else { f64::NAN }
    }

    #[inline(always)]
    fn height_in(&self, layer: usize, stream: &mut Stream) -> f64 {
        self.heights[layer] + stream.uniform() * (self.heights[layer + 1] - self.heights[layer])
    }

    #[cold]
    fn sample_edge(&self, layer: usize, x: f64, stream: &mut Stream) -> Option<f64> {
        if layer > 0 {
            return (self.height_in(layer, stream) < density(x)).then_some(x);
        }
        loop {
            let beyond = -libm::log(stream.uniform()) / TAIL;
            if -2.0 * libm::log(stream.uniform()) > beyond * beyond {
                return Some((TAIL + beyond).copysign(x));
            }
        }
    }
}

impl Layer {
    #[inline(always)]
    fn point(self, bits: u64) -> f64 {
        (2.0 * unit_interval(bits) - 1.0) * self.width
    }

    #[inline(always)]
    fn point_if_inside(self, bits: u64, shape: impl Fn(f64) -> f64) -> f64 {
        let x = self.point(bits);
        let shaped = shape(x);
        if x.abs() < self.inner_width { shaped } else { f64::NAN }
    }
}

/// In batches so short that the processor multiplies for one while it copies for another.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn first_tries<Shape: Fn(f64) -> f64>(
    ziggurat: &Ziggurat,
    streams: &[[Stream; BATCH]],
    column: &mut [[f64; BATCH]],
    shape: &Shape,
) {
    let mut batch = Batch([Layer::default(); BATCH]);
    for (values, streams) in column.iter_mut().zip(streams) {
        let mut bits = [0; BATCH];
        for (bits, stream) in bits.iter_mut().zip(streams) {
            *bits = stream.clone().bits();
        }
        ziggurat.look_up(&bits, &mut batch);
        for ((value, layer), &bits) in values.iter_mut().zip(&batch.0).zip(&bits) {
            *value = layer.point_if_inside(bits, shape);
        }
    }
}

fn layer_of(bits: u64) -> usize {
    usize::from(bits as u8)
}

fn density(x: f64) -> f64 {
    libm::exp(-0.5 * x * x)
}

#[cfg(test)]
mod tests {
    use super::{Stream, Ziggurat};
    use crate::random::StreamKey;

    #[test]
    fn a_column_has_the_draws_of_its_streams() {
        let key = StreamKey::new(1, "normal");
        let streams = Vec::from_iter((0..2_000_003).map(|iteration| key.at(iteration)));
        let mut column = vec![0.0; streams.len()];
        Ziggurat::get().fill(&streams, &mut column, |x| x);
        assert!(streams.into_iter().map(|mut stream| Stream::normal(&mut stream)).eq(column));
    }
}
