use std::sync::Arc;

use muster_engine::MODELS;
use muster_receipt::{Error, Flaw, Verified, Verifier};
use serde_json::{Value, json};

use super::forger::{receipt, sign, text};
use crate::support::{assert_contains, intent, reference};

/// A race and a final, with chunks of one variant and of two, and a slope.
const JOB: &str = "iterations = 300\nstrategy = 'tournament'\ninputs.x.uniform = { min = 0, max = 4 }\ninputs.k = 1\n\
                   metrics.y = 'k * x'\nvariants.more.inputs.k = 1.5\nsensitivity.k = 0.1";

fn honest(chunk_iterations: u64) -> Vec<Value> {
    receipt(Arc::new(intent(JOB)), &intent(JOB), chunk_iterations)
}

fn verify(text: &str) -> Result<Verified, Error> {
    Verifier::open(text.as_bytes(), MODELS)?.finish()
}

#[track_caller]
fn flaw(text: &str, change: &str) -> Flaw {
    match verify(text) {
        Err(Error::Flawed(flaw) | Error::Unreadable(flaw)) => flaw,
        _ => panic!("it went unnoticed: {change}"),
    }
}

/// Each way to change, drop or add one thing in `value`, with the path to it.
fn mutations(value: &Value) -> Vec<(String, Value)> {
    let mut found = Vec::new();
    let mut here = |changed| found.push((String::new(), changed));
    match value {
        Value::Null => here(json!(0)),
        Value::Bool(flag) => here(json!(!flag)),
        Value::Number(number) => match number.as_u64() {
            Some(count) => {
                [count + 1, count.wrapping_sub(1)].into_iter().for_each(|count| here(json!(count)))
            }
            None => here(json!(number.as_f64().unwrap().next_up())),
        },
        Value::String(text) => {
            for at in [0, text.len() / 3, text.len() - 1] {
                let other = if &text[at..=at] == "3" { "4" } else { "3" };
                here(json!(format!("{}{other}{}", &text[..at], &text[at + 1..])));
            }
        }
        Value::Array(items) => {
            here(json!([&items[..], &[items.last().cloned().unwrap_or(json!(0))]].concat()));
            items.split_last().into_iter().for_each(|(_, shorter)| here(json!(shorter)));
            for (index, item) in items.iter().enumerate() {
                for (path, changed) in mutations(item) {
                    let mut whole = value.clone();
                    whole[index] = changed;
                    found.push((format!("[{index}]{path}"), whole));
                }
            }
        }
        Value::Object(fields) => {
            let mut longer = value.clone();
            longer["extra"] = json!(1);
            here(longer);
            for (key, field) in fields {
                let mut shorter = fields.clone();
                shorter.remove(key);
                found.push((String::new(), shorter.into()));
                for (path, changed) in mutations(field) {
                    let mut whole = value.clone();
                    whole[key] = changed;
                    found.push((format!(".{key}{path}"), whole));
                }
            }
        }
    }
    found
}

#[test]
fn any_chunks_verify_to_the_reference_result() {
    for size in [7, 100, 400] {
        assert_eq!(json!(verify(&text(&honest(size))).unwrap().result), json!(reference(JOB)));
    }
}

#[test]
fn a_change_to_any_field_fails_and_says_where() {
    let lines = honest(400);
    let texts: Vec<_> = lines.iter().map(Value::to_string).collect();
    let mut tried = 0;
    for (index, line) in lines.iter().enumerate() {
        for (path, changed) in mutations(line) {
            let mut texts = texts.clone();
            texts[index] = changed.to_string();
            let flaw = flaw(&texts.join("\n"), &format!("line {} {path}", index + 1));
            let field = format!(".{}", flaw.field.clone().unwrap_or_default());
            // A signature cannot tell which of the things that it covers has changed.
            let is_signed_header = [".receipt.deployment", ".receipt.job"].contains(&path.as_str());
            if is_signed_header {
                assert_contains(&flaw.reason, &path[".receipt.".len()..]);
                continue;
            }
            // The header then claims the first release's method, and the reports are not of that.
            let method = changed["receipt"].as_object().map(|header| header.get("method"));
            if method.is_some_and(|method| method.is_none_or(|method| method == 1)) {
                assert!(flaw.line == 1 || field == ".chunk.report", "{flaw}");
                continue;
            }
            assert_eq!(flaw.line, index as u64 + 1, "{path}: {flaw}");
            if path.starts_with(".result") {
                assert!(field.starts_with(&path), "{path}: {flaw}");
            } else if path.starts_with(".round.") {
                assert!(path.starts_with(&field) || field.starts_with(&path), "{path}: {flaw}");
            } else if [".chunk.start", ".chunk.end", ".chunk.report_hash"].contains(&path.as_str()) {
                assert_eq!(json!(flaw.claim), line["chunk"]["claim"], "{path}: {flaw}");
            }
            tried += 1;
        }
    }
    assert!(tried > 300, "{tried}");
}

#[test]
fn dropping_doubling_and_truncating_fail() {
    let lines = honest(100);
    for index in 0..lines.len() {
        let before = &lines[..index];
        let from = &lines[index..];
        let after = &lines[index + 1..];
        flaw(&text(&[before, after].concat()), "a dropped line");
        flaw(&text(&[&lines[..=index], from].concat()), "a doubled line");
        let whole = text(before);
        let line = lines[index].to_string();
        for kept in [0, line.len() / 2, line.len() - 1] {
            let flaw = flaw(&format!("{whole}{}", &line[..kept]), "a short file");
            assert_eq!(flaw.line, index as u64 + 1);
            assert_contains(&flaw.reason, if index == 0 { "no receipt" } else { "cut short" });
        }
    }
    let twice = text(&lines).replace(r#""mean":"#, r#""mean":7,"mean":"#);
    assert_contains(&flaw(&twice, "a doubled key").reason, "a key twice");
}

#[test]
fn signatures_do_not_excuse_gaps_overlaps_or_stopping_early() {
    let lines = honest(50);
    let signed = |mut lines: Vec<Value>| {
        sign(&mut lines).unwrap();
        flaw(&text(&lines), "a signed forgery").to_string()
    };
    assert_eq!(
        signed([&lines[..3], &lines[4..]].concat()),
        "line 2, `round`: no chunk has iterations 50..100 of variant 1"
    );
    assert_contains(&signed([&lines[..4], &lines[3..]].concat()), "50..100 of variant 1 are counted twice");
    let last_round = lines.iter().rposition(|line| line.get("round").is_some()).unwrap();
    assert_contains(&signed([&lines[..last_round], &lines[lines.len() - 1..]].concat()), "is missing");
    let mut swapped = lines.clone();
    swapped[3]["chunk"]["report"] = lines[4]["chunk"]["report"].clone();
    assert_contains(&signed(swapped), "`chunk.report`: the report counts other iterations");
}

#[test]
fn a_receipt_survives_editors_and_reformatting() {
    let spaced = text(&honest(400)).replace("\n", " \r\n\r\n").replace(r#"{"chunk":"#, r#"{ "chunk" : "#);
    assert!(verify(&format!("\u{feff}{}", spaced.replace(".0,", ","))).is_ok());
}
