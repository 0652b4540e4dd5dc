use muster_engine::{
    Chunk, Halt, Host, Intent, MODELS, Report, Round, Trace, Watch, Workspace, content_hash, sample_intent,
    simulate_intent,
};
use serde_json::json;
use wasm_bindgen::prelude::*;

/// An intent with its files, in one worker.
#[wasm_bindgen]
pub struct Job {
    intent: Intent,
    host: Host,
    workspace: Option<Workspace>,
    /// The chunk under way, and its report so far.
    task: Option<(Round, Report)>,
}

#[wasm_bindgen]
impl Job {
    #[wasm_bindgen(constructor)]
    pub fn new(canonical: &str) -> Result<Self, JsError> {
        let intent = Intent::from_canonical(canonical.as_bytes(), MODELS)?;
        Ok(Self { intent, host: Host::default(), workspace: None, task: None })
    }

    #[wasm_bindgen(getter, js_name = engineVersion)]
    pub fn engine_version(&self) -> String {
        self.intent.kind().engine_version.to_owned()
    }

    /// The hashes of the files that it needs.
    #[wasm_bindgen(getter)]
    pub fn artifacts(&self) -> Vec<String> {
        self.intent.artifacts().values().cloned().collect()
    }

    #[wasm_bindgen(getter, js_name = firstChunkIterations)]
    pub fn first_chunk_iterations(&self) -> f64 {
        self.intent.first_chunk_iterations() as f64
    }

    pub fn provide(&mut self, contents: &[u8]) {
        self.host.artifacts.insert(content_hash(contents), contents.into());
    }

    pub fn begin(&mut self, chunk: &str) -> Result<(), JsError> {
        let Chunk { variants, start, end, steering } = serde_json::from_str(chunk)?;
        self.task =
            Some((Round { number: 0, variants, start, end: end.max(start), steering }, Report::default()));
        Ok(())
    }

    /// Over all of the chunk's variants.
    #[wasm_bindgen(getter)]
    pub fn done(&self) -> f64 {
        self.task.as_ref().map_or(0.0, |(_, report)| report.iterations() as f64)
    }

    /// Runs about so many more iterations, and gives the report once the chunk is whole. A worker can be
    /// interrupted only between calls, and reports merge exactly, so slices cost no bit. An error is a `Failure`.
    pub fn advance(&mut self, iterations: f64) -> Result<Option<Vec<u8>>, String> {
        let Some((whole, report)) = &mut self.task else { return Ok(None) };
        let Some(slice) = whole.carve(report.iterations(), (iterations as u64).max(1), u32::MAX) else {
            return Ok(self.task.take().map(|(_, report)| report.encode()));
        };
        let workspace = self.workspace.get_or_insert_with(|| Workspace::new(self.host.clone()));
        report.merge(
            simulate_intent(&self.intent, &slice, workspace, &Watch::default()).map_err(failure)?,
            &self.intent,
        );
        Ok((report.iterations() == whole.iterations()).then(|| report.encode()))
    }

    #[wasm_bindgen(getter, js_name = inputNames)]
    pub fn input_names(&self) -> Vec<String> {
        self.intent.input_names().to_vec()
    }

    /// The baseline's inputs in one iteration, as a list. One that is drawn at each step is a list itself.
    pub fn inputs(&self, iteration: u32) -> Result<String, JsError> {
        let inputs =
            self.intent.with_inputs_of(&Chunk::single(0, iteration.into()), &self.host, |drawn| {
                Vec::from_iter(drawn.row(0).map(|input| input.to_json()))
            })?;
        Ok(serde_json::to_string(&inputs)?)
    }

    /// One iteration's `lines`, its `frames` as JSON Lines, and why it is `invalid` if it is.
    pub fn replay(&self, variant: &str, iteration: f64) -> Result<String, JsError> {
        let variant = self.intent.variant_number(variant)?;
        let iteration = iteration as u64;
        let mut trace = Trace { frames: Some(Vec::new()), ..Trace::default() };
        let workspace = &mut Workspace::new(self.host.clone());
        let mut invalid = None;
        sample_intent(
            &self.intent,
            &Chunk::single(variant, iteration),
            workspace,
            &Watch::default(),
            Some(&mut trace),
            |samples| invalid = samples.why_invalid(iteration).map(str::to_owned),
        )?;
        Ok(json!({ "lines": trace.lines, "frames": trace.frames, "invalid": invalid }).to_string())
    }
}

fn failure(halt: Halt) -> String {
    if let Halt::Failed(failure) = halt { failure_json(failure) } else { halt.to_string() }
}

pub(crate) fn failure_json(failure: muster_engine::Failure) -> String {
    let muster_engine::Failure { message, variant, iteration, log } = failure;
    json!(muster_protocol::Failure { message, variant, iteration, log }).to_string()
}
