//! What every model shares: intents, expressions, random streams, reports and the round planner.
//!
//! Nothing here touches a network, a disk or a clock, and every result is a function of its
//! arguments, bit for bit, on every platform.

mod blocks;
mod column;
mod columns;
mod dataset;
mod document;
mod drivers;
mod expression;
mod failure;
pub mod features;
pub mod first_method;
pub mod fit;
mod host;
mod inputs;
mod intent;
mod lanes;
mod maths;
mod mishaps;
mod model;
mod planner;
mod probes;
mod random;
mod rare;
mod recording;
mod report;
mod result;
mod sampling;
mod sheet;
mod simulate;
mod stats;
mod step_shift;

pub use blocks::{Blocks, InputColumns};
pub use column::Column;
pub use dataset::Datasets;
pub use document::{
    Document, Field, InputError, JOB_FILE_BYTES_MAX, PlacedError, Position, Setting, Table, decode_text,
    number, suggestion,
};
pub use expression::Quantity;
pub use failure::Failure;
pub use host::{Halt, Host, Watch};
pub use inputs::{Drawn, InputValue};
pub use intent::{
    ARTIFACT_BYTES_MAX, Extension, FileSet, FileSource, Glob, Intent, JOB_ARTIFACT_BYTES_MAX, JOB_FILE_KEYS,
    JobFile, NoFiles, Schedule, disturbs_text, tidy_path,
};
pub use model::{Block, Dialect, FORMULA, Model, ModelKind, ModelSetup, Outputs, Runner, Trace};
pub use planner::{Chunk, Compared, METHOD, Planner, Round, figure_changes};
pub use random::Stream;
pub use report::{Report, ReportError, Telemetry};
pub use result::{
    Audit, BandBounds, ConstraintResult, Delta, Doubt, Driver, Estimated, FailureWay, FigureChange, Goal,
    HistogramSummary, InvalidReason, JobResult, MetricSummary, Metrics, OutcomeSummary, Pairing,
    QuantileBounds, RareEvent, SeriesSummary, Slope, Stopped, VariantResult, Withheld,
};
pub use sampling::{SamplingGain, SamplingTrial};
pub use sheet::DecimalMark;
pub use simulate::{Samples, Workspace, sample_intent, simulate_intent};
pub use step_shift::{StepShift, StepTrial};

/// SHA-256 in lowercase hex: how intents, artifacts and results are named.
pub fn content_hash(bytes: &[u8]) -> String {
    use sha2::Digest;
    hex::encode(sha2::Sha256::digest(bytes))
}
