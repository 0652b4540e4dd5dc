//! What the portal's workers call. Structures cross as JSON text, and reports as bytes.
#![cfg(target_family = "wasm")]

mod draft;
mod job;
mod node;
mod run;

pub use draft::Draft;
pub use job::Job;
pub use node::{Node, Step};
pub use run::Run;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = resultCsv)]
pub fn result_csv(result: &str) -> Result<String, JsError> {
    let mut csv = Vec::new();
    muster_engine::csv::write_variants(&serde_json::from_str(result)?, &mut csv)?;
    Ok(String::from_utf8(csv)?)
}

#[wasm_bindgen(js_name = contentHash)]
pub fn content_hash(bytes: &[u8]) -> String {
    muster_engine::content_hash(bytes)
}
