use std::sync::Arc;

use muster_engine::{Intent, MODELS, Planner, Report};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::job::failure_json;

/// A whole job in this tab, under the planner that `muster run` and sentinels use.
#[wasm_bindgen]
pub struct Run {
    planner: Planner,
    metric_order: Vec<String>,
    /// Of the current round.
    carved: u64,
    totals: Report,
    /// In the rounds before it.
    done: u64,
}

#[wasm_bindgen]
impl Run {
    #[wasm_bindgen(constructor)]
    pub fn new(canonical: &str, metric_order: Vec<String>) -> Result<Self, JsError> {
        let planner = Planner::new(Arc::new(Intent::from_canonical(canonical.as_bytes(), MODELS)?));
        Ok(Self { planner, metric_order, carved: 0, totals: Report::default(), done: 0 })
    }

    #[wasm_bindgen(getter, js_name = isOver)]
    pub fn is_over(&self) -> bool {
        self.planner.round().is_none()
    }

    /// None once all of the round is handed out. Without a size, it is a first small one.
    pub fn carve(&mut self, size: Option<f64>) -> Option<String> {
        let intent = self.planner.intent();
        let size = size.map_or(intent.first_chunk_iterations(), |size| (size as u64).max(1));
        let chunk = self.planner.round()?.carve(self.carved, size, intent.chunk_variants_max())?;
        self.carved += chunk.iterations();
        Some(json!(chunk).to_string())
    }

    pub fn take(&mut self, report: &[u8]) -> Result<(), JsError> {
        self.totals.merge(Report::decode(report)?, self.planner.intent());
        if self.planner.round().is_some_and(|round| round.iterations() == self.totals.iterations()) {
            self.done += std::mem::take(&mut self.carved);
            self.planner.advance(std::mem::take(&mut self.totals));
        }
        Ok(())
    }

    /// As a job's `progress`, without an ETA.
    pub fn progress(&self) -> String {
        let intent = self.planner.intent();
        let round = self.planner.round();
        let ceiling = intent.total_iterations();
        let planned = if intent.may_stop_early() {
            self.done + round.map_or(0, |round| round.iterations())
        } else {
            ceiling
        };
        let done = self.done + self.totals.iterations();
        let round = round.map_or(0, |round| round.number);
        json!({ "done": done, "planned": planned, "ceiling": ceiling, "round": round }).to_string()
    }

    /// A `Failure`, if it is over and more iterations crashed than it tolerates.
    pub fn failure(&self) -> Option<String> {
        self.planner.failure().map(failure_json)
    }

    /// Provisional until it is over, and if it failed.
    pub fn result(&self) -> Result<String, JsError> {
        let mut result = if self.is_over() {
            self.planner.result()
        } else {
            self.planner.provisional(self.totals.clone())
        };
        result.order_metrics(&self.metric_order);
        Ok(serde_json::to_string(&result)?)
    }
}
