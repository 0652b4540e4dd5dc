//! Normal draws by Marsaglia and Tsang's ziggurat: the density is covered by layers of equal area,
//! and 98.5% of draws land inside one and cost a single multiplication.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};
use std::sync::LazyLock;

use super::stream::{Stream, first_bits, unit_interval};

const LAYERS: usize = 256;
/// Where the tail starts: the one value at which 256 equal layers just reach the peak.
const TAIL: f64 = 3.654_152_885_361_009;

pub(super) struct Ziggurat {
    /// Each layer's half-width, from the bottom up.
    widths: [f64; LAYERS + 1],
    /// The density at each half-width.
    heights: [f64; LAYERS + 1],
}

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
        Self { widths, heights: widths.map(density) }
    }

    #[inline]
    pub(super) fn sample(&self, stream: &mut Stream) -> f64 {
        loop {
            let bits = stream.bits();
            if let Some(x) =
                self.point(bits).map_or_else(|x| self.sample_edge(layer_of(bits), x, stream), Some)
            {
                return x;
            }
        }
    }

    /// One [`Self::sample`] from each stream, passed through `shape`.
    #[inline]
    pub(super) fn fill(&self, streams: &[Stream], column: &mut [f64], shape: impl Fn(f64) -> f64) {
        first_bits(streams, column);
        for (value, stream) in column.iter_mut().zip(streams) {
            *value = shape(self.point(value.to_bits()).unwrap_or_else(|_| self.start_over(stream)));
        }
    }

    /// An error holds a point that lies beyond the layer above its own, and so may be outside the density.
    #[inline]
    fn point(&self, bits: u64) -> Result<f64, f64> {
        let x = (2.0 * unit_interval(bits) - 1.0) * self.widths[layer_of(bits)];
        if x.abs() < self.widths[layer_of(bits) + 1] { Ok(x) } else { Err(x) }
    }

    #[cold]
    fn start_over(&self, stream: &Stream) -> f64 {
        self.sample(&mut stream.clone())
    }

    #[cold]
    fn sample_edge(&self, layer: usize, x: f64, stream: &mut Stream) -> Option<f64> {
        if layer > 0 {
            let bottom = self.heights[layer];
            let top = self.heights[layer + 1];
            return (bottom + stream.uniform() * (top - bottom) < density(x)).then_some(x);
        }
        loop {
            let beyond = -libm::log(stream.uniform()) / TAIL;
            if -2.0 * libm::log(stream.uniform()) > beyond * beyond {
                return Some((TAIL + beyond).copysign(x));
            }
        }
    }
}

fn layer_of(bits: u64) -> usize {
    usize::from(bits as u8)
}

fn density(x: f64) -> f64 {
    libm::exp(-0.5 * x * x)
}
