//! Any text as a job's metrics, one to a line: `a`, `b` and `c`, over the inputs `x`, `y`, `k` and `on`.
#![no_main]

use muster_fuzz::{EXAMPLES, read, run, sow};
use serde_json::{Map, Value, json};

/// The examples' metrics, with our inputs in place of theirs.
fn seeds() -> Vec<String> {
    let mut seeds =
        vec!["if(on and not x < y or k == 2, -x ^ 2, pi)\nmin(a, 1e308) / abs(y)\nb >= a".to_owned()];
    for example in EXAMPLES {
        let intent = read(example.as_bytes()).unwrap();
        let tree: Value = serde_json::from_str(intent.canonical()).unwrap();
        let is_name =
            |word: &str| intent.input_names().iter().chain(intent.metric_names()).any(|n| n == word);
        let is_gap = |c: char| !c.is_alphanumeric() && c != '_';
        for metric in tree["metrics"].as_object().unwrap().values().filter_map(Value::as_str) {
            let pieces = metric.split_inclusive(is_gap).zip(["x", "y", "k"].into_iter().cycle());
            let renamed = pieces.map(|(piece, ours)| match piece.trim_end_matches(is_gap) {
                word if is_name(word) => piece.replace(word, ours),
                _ => piece.to_owned(),
            });
            seeds.push(renamed.collect());
        }
    }
    seeds
}

libfuzzer_sys::fuzz_target!(init: sow("expression", seeds()), |text: &str| {
    let metrics: Map<_, _> =
        ["a", "b", "c"].into_iter().zip(text.splitn(3, '\n')).map(|(name, line)| (name.into(), line.into())).collect();
    let inputs = json!({
        "x": { "normal": { "mean": 0, "std_dev": 1 } },
        "y": { "uniform": { "min": 0, "max": 1000 } },
        "k": 2,
        "on": true,
    });
    if let Some(intent) = read(json!({ "iterations": 4, "inputs": inputs, "metrics": metrics }).to_string().as_bytes()) {
        run(intent);
    }
});
