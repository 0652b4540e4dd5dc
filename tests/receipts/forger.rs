//! Makes receipts without a sentinel, and signs whatever it is given. The fuzzer uses it too.

use std::sync::Arc;

use muster_engine::{Host, Intent, Planner, Report, Watch, Workspace, simulate_intent};
use muster_protocol::{Hash, NodeKey};
use muster_receipt::{Batch, ChunkEntry, Figures, Header, Line};
use serde_json::{Value, json};

/// `numbers` gives the reports, so an honest receipt passes the same intent twice.
pub(crate) fn receipt(intent: Arc<Intent>, numbers: &Intent, chunk_iterations: u64) -> Vec<Value> {
    let uuid = |number: usize| format!("{number:032x}");
    let mut lines = vec![Line::Header(Header {
        version: 1,
        deployment: uuid(1).parse().ok(),
        job: uuid(2).parse().ok(),
        about: None,
        method: muster_engine::METHOD,
        engine_version: intent.kind().engine_version.to_owned(),
        intent_hash: intent.hash().parse().unwrap(),
        intent: intent.canonical().to_owned(),
    })];
    let mut planner = Planner::new(intent.clone());
    let mut workspace = Workspace::new(Host::default());
    while let Some(round) = planner.round().cloned() {
        let mut totals = Report::default();
        let mut entries = Vec::new();
        while let Some(chunk) =
            round.carve(totals.iterations(), chunk_iterations, intent.chunk_variants_max())
        {
            let report = simulate_intent(numbers, &chunk, &mut workspace, &Watch::default()).unwrap();
            let claim = uuid(1000 * lines.len() + entries.len()).parse().unwrap();
            let bytes = report.encode();
            let variants = chunk.variants;
            let start = chunk.start;
            let end = chunk.end;
            entries.push(ChunkEntry {
                claim,
                variants,
                start,
                end,
                report_hash: Hash::of(&bytes),
                report: bytes,
            });
            totals.merge(report, &intent);
        }
        lines.push(Line::Round(round.into()));
        for pair in entries.rchunks(2) {
            lines.push(Line::Batch(Batch { node: key().id(), completions: vec![], signature: vec![] }));
            lines.extend(pair.iter().cloned().map(Line::Chunk));
        }
        planner.advance(totals);
    }
    lines.push(Line::Result(Figures::of(&json!(planner.result()).to_string()).unwrap()));
    let mut lines: Vec<_> = lines.iter().map(|line| json!(line)).collect();
    sign(&mut lines).unwrap();
    lines
}

/// Makes every hash and signature fit what the lines say. None if they are too broken for that.
pub(crate) fn sign(lines: &mut [Value]) -> Option<()> {
    let mut header: Header = serde_json::from_value(lines.first()?.get("receipt")?.clone()).ok()?;
    header.intent_hash = Hash::of(header.intent.as_bytes());
    lines[0] = json!(Line::Header(header.clone()));
    let mut completions = Vec::new();
    for line in lines.iter_mut().rev() {
        if let Some(entry) = line.get("chunk") {
            let mut entry: ChunkEntry = serde_json::from_value(entry.clone()).ok()?;
            entry.report_hash = Hash::of(&entry.report);
            completions.push(entry.completion_hash(&header, header.intent_hash, ""));
            *line = json!(Line::Chunk(entry));
        } else if line.get("batch").is_some() {
            let key = key();
            let completions = std::mem::take(&mut completions);
            let signature = key.sign_batch(header.deployment?, &completions).to_vec();
            *line = json!(Line::Batch(Batch { node: key.id(), completions, signature }));
        }
    }
    Some(())
}

pub(crate) fn text(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub(crate) fn parse(text: &str) -> Option<Vec<Value>> {
    text.lines().map(|line| serde_json::from_str(line).ok()).collect()
}

fn key() -> NodeKey {
    NodeKey::from_seed(&[1; 32])
}
