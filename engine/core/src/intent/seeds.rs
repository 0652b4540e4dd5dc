use crate::Stream;
use crate::random::StreamKey;
use crate::sampling::Sample;

/// What a job's streams start from, in each of its two samples.
#[derive(Debug)]
pub(crate) struct Seeds {
    seeds: [u64; 2],
    /// By source.
    keys: [Vec<StreamKey>; 2],
}

impl Seeds {
    pub(super) fn new(seed: u64, source_names: &[String]) -> Self {
        let seeds = [seed, Stream::new(seed, "second sample", 0).bits()];
        let key = |seed: u64, name: &String| StreamKey::new(seed, &format!("input/{name}"));
        Self { seeds, keys: seeds.map(|seed| source_names.iter().map(|name| key(seed, name)).collect()) }
    }

    pub(crate) fn of(&self, sample: Sample) -> u64 {
        self.seeds[sample as usize]
    }

    pub(crate) fn key(&self, source: usize, sample: Sample) -> StreamKey {
        self.keys[sample as usize][source]
    }

    pub(crate) fn sources(&self) -> usize {
        self.keys[0].len()
    }
}
