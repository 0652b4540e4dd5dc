use multiversion::multiversion;
use sha2::{Digest, Sha256};

/// 2^64 divided by the golden ratio: odd, so stepping by it visits every value.
const STEP: u64 = 0x9E37_79B9_7F4A_7C15;
const FORKS_WORTH_VECTORS: usize = 24;

/// A seed and a stream's name, hashed so that neighbouring seeds and names share nothing.
#[derive(Debug, Clone, Copy)]
pub(crate) struct StreamKey([u64; 2]);

impl StreamKey {
    pub(crate) fn new(seed: u64, name: &str) -> Self {
        let hash = Sha256::new()
            .chain_update(b"muster/stream/1\0")
            .chain_update(seed.to_le_bytes())
            .chain_update(name)
            .finalize();
        let (words, _) = hash.as_chunks::<8>();
        Self([u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1])])
    }

    pub(crate) fn of_model(seed: u64, name: &str) -> Self {
        Self::new(seed, &format!("model/{name}"))
    }

    /// Each step has streams of its own. Step 0 stands for what is drawn once in an iteration.
    pub(crate) fn at_step(self, step: u32) -> Self {
        let salt = u64::from(step).wrapping_mul(STEP);
        if step == 0 { self } else { Self(self.0.map(|word| mix(word.wrapping_add(salt)))) }
    }

    #[inline]
    pub(crate) fn at(self, iteration: u64) -> Stream {
        self.after_steps(iteration.wrapping_mul(STEP))
    }

    #[inline]
    fn after_steps(self, steps: u64) -> Stream {
        Stream { state: mix(steps.wrapping_add(self.0[0])) ^ self.0[1] }
    }
}

/// The stream of each iteration from `first` on. It is integer arithmetic, so every width of vector gives the same.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
pub(crate) fn fill_streams(key: StreamKey, first: u64, streams: &mut [Stream]) {
    let mut steps = first.wrapping_mul(STEP);
    for stream in streams {
        *stream = key.after_steps(steps);
        steps = steps.wrapping_add(STEP);
    }
}

/// Each stream's first [`Stream::bits`], as the bits of a float.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
pub(super) fn first_bits(streams: &[Stream], column: &mut [f64]) {
    for (bits, stream) in column.iter_mut().zip(streams) {
        *bits = f64::from_bits(stream.clone().bits());
    }
}

/// What [`Stream::fork`] gives, call after call.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn fill_forks(stream: &mut Stream, forks: &mut [Stream]) {
    let mut own = stream.clone();
    for fork in forks {
        *fork = own.fork();
    }
    *stream = own;
}

/// The draws of one named stream in one iteration: SplitMix64 from a keyed starting point.
#[derive(Debug, Clone, Default)]
pub struct Stream {
    state: u64,
}

impl Stream {
    pub fn new(seed: u64, name: &str, iteration: u64) -> Self {
        StreamKey::new(seed, name).at(iteration)
    }

    pub(crate) fn at_state(state: u64) -> Self {
        Self { state }
    }

    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(STEP);
        mix(self.state)
    }

    /// A stream of its own, for one of several draws.
    #[inline]
    pub(crate) fn fork(&mut self) -> Self {
        Self { state: self.bits() }
    }

    #[inline]
    pub(crate) fn add_forks(&mut self, count: usize, forks: &mut Vec<Self>) {
        let start = forks.len();
        if count < FORKS_WORTH_VECTORS {
            return forks.extend((0..count).map(|_| self.fork()));
        }
        forks.resize(start + count, Self::default());
        fill_forks(self, &mut forks[start..]);
    }

    /// Uniform between 0 and 1 and never either, so its logarithm is finite.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        unit_interval(self.bits())
    }
}

/// Uses the top 52 bits, leaving the low ones free for other choices.
#[inline]
pub(crate) fn unit_interval(bits: u64) -> f64 {
    f64::from_bits(1.0f64.to_bits() | bits >> 12) - (1.0 - f64::EPSILON / 2.0)
}

#[inline]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}
