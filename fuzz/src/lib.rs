//! What the fuzz targets share. Each writes its seeds, made from `examples/`, as it starts.

use std::path::Path;
use std::sync::Arc;

use muster_engine_core::{
    Chunk, Document, FORMULA, Host, Intent, JobFile, ModelKind, NoFiles, Planner, Report, Watch, Workspace,
    content_hash, simulate_intent,
};

pub const MODELS: &[ModelKind] = &[FORMULA, muster_engine_combat::COMBAT];
pub const EXAMPLES: [&str; 5] = [
    include_str!("../../examples/four-uniforms.toml"),
    include_str!("../../examples/impedance.toml"),
    include_str!("../../examples/newsvendor.toml"),
    include_str!("../../examples/shaft.toml"),
    include_str!("../../examples/viscometer.toml"),
];

pub fn sow(target: &str, seeds: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    std::fs::create_dir_all(&corpus).unwrap();
    for seed in seeds {
        std::fs::write(corpus.join(content_hash(seed.as_ref())), seed).unwrap();
    }
}

/// An example with few variants, and just enough iterations for a tournament to race.
pub fn shrunk(example: &str) -> String {
    let shrink = |line: &str| match line.starts_with("iterations") {
        true => "iterations = 256\n".to_owned(),
        false => line.replace("steps = 101", "steps = 2") + "\n",
    };
    example.lines().map(shrink).collect()
}

/// A mistake must be one that can be pointed at.
pub fn read(bytes: &[u8]) -> Option<Arc<Intent>> {
    let document = Document::decode(bytes).ok()?;
    match JobFile::read(&document, MODELS, &mut NoFiles) {
        Ok(job) => Some(Arc::new(job.intent)),
        Err(error) => {
            assert!(!error.to_string().is_empty());
            assert!(document.locate(&error).is_none_or(|span| document.text().get(span).is_some()));
            assert!(
                document.position(&error).is_none_or(|position| position.line > 0 && position.column > 0)
            );
            None
        }
    }
}

pub fn simulate(intent: &Intent, chunk: &Chunk) -> Report {
    simulate_intent(intent, chunk, &mut Workspace::new(Host::default()), &Watch::default()).unwrap()
}

/// Runs a small job out, and the first iterations of a larger one, as a sentinel and its nodes would.
pub fn run(intent: Arc<Intent>) {
    const VALUES_MAX: u64 = 2048;
    let stored = Intent::from_canonical(intent.canonical().as_bytes(), MODELS).unwrap();
    assert_eq!(stored.hash(), intent.hash());
    let delivered = |variants: &[u32], start, end| {
        let chunk = Chunk::new(variants.to_vec(), start..end);
        Report::decode_for(&simulate(&stored, &chunk).encode(), &intent, &chunk).unwrap()
    };

    let mut planner = Planner::new(intent.clone());
    if intent.total_iterations() > VALUES_MAX / intent.metric_names().len() as u64 {
        let variants = &planner.round().unwrap().variants;
        let ends = if variants.len() > 1 { vec![variants[0], variants[variants.len() - 1]] } else { vec![0] };
        let mut partial = Report::default();
        ends.chunks(1).for_each(|variant| partial.merge(delivered(variant, 0, 5), &intent));
        serde_json::to_string(&planner.provisional(partial)).unwrap();
        return;
    }
    while let Some(round) = planner.round().cloned() {
        let mut totals = Report::default();
        let mut carved = 0;
        while let Some(chunk) = round.carve(carved, 100, intent.chunk_variants_max()) {
            totals.merge(delivered(&chunk.variants, chunk.start, chunk.end), &intent);
            carved += chunk.iterations();
        }
        planner.advance(totals);
    }
    assert!(planner.result().digest.is_some());
}
