//! `kind = "command"`: any program that answers one JSON line with another, or one block with another.

mod blocks;
mod buffering;
mod environment;
mod files;
mod launch;
mod lines;
mod mishap;
mod pace;
mod program;
mod requests;
mod runner;
mod seeding;
mod session;
mod settings;
mod tolerance;
mod unpassed;

use std::sync::Arc;

pub use blocks::{BlockRequest, Frame, block_request};
use muster_engine_core::{
    Blocks, Failure, Field, Host, InputError, Model, ModelKind, ModelSetup, Runner, features,
};
pub use unpassed::check_environment;

use self::environment::word;
use self::settings::Settings;

pub const COMMAND: ModelKind =
    ModelKind { name: "command", engine_version: "command/1", needs_trust: true, dialect: None, load };

const KEYS: [&str; 11] = [
    "kind",
    "command",
    "files",
    "env",
    "outputs",
    "series",
    "repeatable",
    "timeout_secs",
    "memory_mb",
    "protocol",
    "block_iterations",
];

#[derive(Debug)]
struct CommandModel {
    settings: Settings,
    /// Shared by this machine's slots, so that they pay for it once.
    seeding: Arc<seeding::Audit>,
    block_seeding: Arc<blocks::Audit>,
}

fn load(mut setup: ModelSetup<'_, '_>) -> Result<Arc<dyn Model>, InputError> {
    let table = setup.table.table(&KEYS)?;
    let words = table.require("command")?;
    let no_shell =
        |_| words.error("expected a list of words, like [\"python3\", \"model.py\"]; there is no shell");
    let command = words.list().map_err(no_shell)?.into_iter().map(word).collect::<Result<Vec<_>, _>>()?;
    if command.first().is_none_or(String::is_empty) {
        return Err(words.error("the list must start with a program"));
    }
    let files = table.optional("files", Field::list)?.unwrap_or_default();
    let outputs = setup.outputs()?;
    let blocks = blocks::read(table)?;
    if blocks.is_none() && outputs.names().any(|name| name == "error") {
        let list = table.require(if outputs.single.iter().any(|name| name == "error") {
            "outputs"
        } else {
            "series"
        })?;
        return Err(list.error("`error` marks an invalid iteration, so it cannot be an output"));
    }
    let settings = Settings {
        command,
        files: files
            .into_iter()
            .map(|path| setup.attach_all(path, files::read_glob))
            .collect::<Result<_, _>>()?,
        env: table.optional("env", environment::read)?,
        inputs: setup.input_names.into(),
        outputs,
        blocks,
        is_repeatable: table.optional("repeatable", Field::flag)?.unwrap_or(false),
        timeout: crate::read_timeout(table)?,
        memory_mb: table.optional("memory_mb", |field| field.integer(16..=1 << 24))?.unwrap_or(4096),
    };
    Ok(Arc::new(CommandModel { settings, seeding: Arc::default(), block_seeding: Arc::default() }))
}

impl Model for CommandModel {
    fn outputs(&self) -> &[String] {
        &self.settings.outputs.single
    }

    fn series(&self) -> &[String] {
        &self.settings.outputs.series
    }

    fn is_repeatable(&self) -> bool {
        self.settings.is_repeatable
    }

    fn hides_randomness(&self) -> bool {
        true
    }

    fn features(&self) -> Vec<&'static str> {
        let env = self.settings.env.is_some().then_some(features::COMMAND_ENV);
        let patterns =
            self.settings.files.iter().any(|set| set.is_pattern).then_some(features::FILE_PATTERNS);
        let blocks = self.settings.blocks.map(|_| features::BLOCKS);
        let fixed = matches!(self.blocks(), Blocks::Fixed(_)).then_some(features::FIXED_BLOCKS);
        [env, patterns, blocks, fixed].into_iter().flatten().collect()
    }

    fn blocks(&self) -> Blocks {
        self.settings.blocks.unwrap_or(Blocks::Short)
    }

    fn check(&self, host: &Host) -> Result<(), InputError> {
        let found = launch::find_program(&self.settings, host);
        found.map(drop).map_err(|reason| InputError::new(reason).under(&["model", "command"]))
    }

    fn start(&self, host: &Host) -> Result<Box<dyn Runner>, Failure> {
        let launch = Arc::new(launch::Launch::new(self.settings.clone(), host)?);
        Ok(match self.settings.blocks {
            Some(_) => Box::new(blocks::BlockRunner::new(launch, self.block_seeding.clone())),
            None => Box::new(runner::CommandRunner::new(launch, self.seeding.clone())),
        })
    }
}
