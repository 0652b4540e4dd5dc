//! What the bridge tells Python.

use std::io::{self, Write};

use muster_engine::Failure;
use serde_json::{Value, json};

use crate::local::Audience;
use crate::render;

pub(super) struct Python;

impl Audience for Python {
    fn show(&self, done: u64, planned: u64) {
        progress(done, planned, None);
    }

    fn tell(&self, news: &str) {
        drop(send(&json!({ "news": news })));
    }
}

pub(super) fn send_bytes(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}

pub(super) fn send(event: &Value) -> io::Result<()> {
    send_bytes(format!("{event}\n").as_bytes())
}

/// If nobody reads it, standard input has ended too, and that stops the work.
pub(super) fn progress(done: u64, planned: u64, waiting: Option<&str>) {
    let waiting = waiting.map(render::printable);
    drop(send(&json!({ "progress": { "done": done, "planned": planned, "waiting": waiting } })));
}

/// The document goes as the text that it came as, which keeps the order of its metrics and a later sentinel's fields.
pub(super) fn result(name: Option<&str>, document: &str) -> anyhow::Result<()> {
    let table = render::result_text(name, serde_json::from_str(document)?, &[]);
    Ok(send(&json!({ "result": { "document": document, "table": table } }))?)
}

pub(super) fn failure(Failure { message, variant, iteration, log }: Failure) -> io::Result<()> {
    send(&json!({ "failure": muster_protocol::Failure { message, variant, iteration, log }.tidied() }))
}
