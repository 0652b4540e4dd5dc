//! What a job may need of a node beyond its model's engine version.
//!
//! A node states the features that it has, and gets only jobs that need no others. So a new key, function
//! or report section gets a name here, and jobs that do without it still run on older nodes.

/// Reports made of tagged sections, and the job files of the release that brought them. Every job needs it.
pub const SECTIONS: &str = "sections";
/// Probes of the inputs' tails.
pub const PROBES: &str = "probes";
/// The function `invalid`.
pub const INVALID: &str = "invalid";
/// The key `tolerated_failures`.
pub const TOLERATED_FAILURES: &str = "tolerated_failures";
/// A command model's `env`.
pub const COMMAND_ENV: &str = "command_env";
/// Folders and globs in a command model's `files`.
pub const FILE_PATTERNS: &str = "file_patterns";
/// Single values for the planner: the objective's beside the inputs', or those of a design or a scouting round.
pub const WATCHED: &str = "watched";
/// The key `sampling`.
pub const SAMPLING: &str = "sampling";
/// The key `drivers`.
pub const DRIVERS: &str = "drivers";
/// The key `rare_event`, and a claim's `steering`.
pub const RARE_EVENT: &str = "rare_event";
/// A command model's `protocol = "blocks"`.
pub const BLOCKS: &str = "blocks";
/// A command model's `block_iterations`.
pub const FIXED_BLOCKS: &str = "fixed_blocks";

/// What a node of this release states.
pub const ALL: &[&str] = &[
    SECTIONS,
    PROBES,
    INVALID,
    TOLERATED_FAILURES,
    COMMAND_ENV,
    FILE_PATTERNS,
    WATCHED,
    SAMPLING,
    DRIVERS,
    RARE_EVENT,
    BLOCKS,
    FIXED_BLOCKS,
];
