//! Any bytes as a node's report for the first iterations of an example, which the first byte picks.
//! One that is accepted must merge with honest ones, survive being stored, and give a result.
#![no_main]

use std::sync::LazyLock;

use muster_engine_core::{Chunk, Planner, Report};
use muster_fuzz::{EXAMPLES, read, shrunk, simulate, sow};

struct Case {
    planner: Planner,
    chunk: Chunk,
    /// The rest of the first round.
    honest: Report,
}

static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let case = |example, end| {
        let planner = Planner::new(read(shrunk(example).as_bytes()).unwrap());
        let intent = planner.intent();
        let round = planner.round().unwrap();
        let mut honest = simulate(intent, &Chunk::new(vec![0], end..round.end));
        let others = Chunk::new(round.variants[1..].to_vec(), 0..round.end);
        honest.merge(simulate(intent, &others), intent);
        Case { planner, chunk: Chunk::new(vec![0], 0..end), honest }
    };
    EXAMPLES.into_iter().flat_map(|example| [1, 4, 70].map(|end| case(example, end))).collect()
});

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let seed = |(case, pick): (&Case, u8)| {
        [vec![pick], simulate(case.planner.intent(), &case.chunk).encode()].concat()
    };
    CASES.iter().zip(0..).map(seed)
}

libfuzzer_sys::fuzz_target!(init: sow("report", seeds()), |bytes: &[u8]| {
    let Some((&pick, bytes)) = bytes.split_first() else { return };
    if let Ok(report) = Report::decode(bytes) {
        assert_eq!(report.encode(), bytes);
    }
    let Case { planner, chunk, honest } = &CASES[usize::from(pick) % CASES.len()];
    let intent = planner.intent();
    let Ok(mut totals) = Report::decode_for(bytes, intent, chunk) else { return };
    serde_json::to_string(&planner.provisional(totals.clone())).unwrap();

    totals.merge(honest.clone(), intent);
    let mut planner = planner.clone();
    planner.advance(Report::decode(&totals.encode()).unwrap());
    while let Some(round) = planner.round().cloned() {
        planner.advance(simulate(intent, &round.whole()));
    }
    assert!(planner.result().digest.is_some());
});
