//! The `muster` binary. Results go to stdout; progress and logs go to stderr.

mod access;
mod accounts;
mod allotment;
mod archives;
#[cfg_attr(windows, expect(dead_code, reason = "the flags of `muster up`"))]
mod args;
mod bridge;
mod client;
mod data;
mod error;
mod fit;
mod hosted;
mod ids;
mod init;
mod inspect;
mod job_file;
mod local;
mod logs;
mod operate;
mod render;
mod report;
mod serve;
mod service;
mod settings;
mod signals;
mod slurm;
mod tool;
#[cfg_attr(windows, path = "up/absent.rs")]
mod up;
#[cfg(feature = "physics")]
mod worlds;

use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, Parser};

use crate::args::{Args, Command};

fn main() -> ExitCode {
    if let Some(code) = muster_node::guard_if_asked() {
        return code;
    }
    let args = Args::parse();
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds without CMake or minutes of C"
    )]
    drop(rustls::crypto::ring::default_provider().install_default());

    let _logs = match logs::Logs::start(&args.logging, &args.command) {
        Ok(logs) => logs,
        Err(error) => return error::report(&error),
    };

    let mut runtime = match args.command {
        Command::Up(_) | Command::Sentinel(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let outcome = runtime.enable_all().build().map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(execute(args.command));
        runtime.shutdown_timeout(Duration::from_millis(100));
        outcome
    });
    outcome.map_or_else(|error| error::report(&error), |()| ExitCode::SUCCESS)
}

async fn execute(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Run(args) => local::run(args).await,
        Command::Init(args) => init::init(&args),
        Command::Check(args) => inspect::check(args).await,
        Command::Replay(args) => inspect::replay(args).await,
        Command::Samples(args) => inspect::samples(args).await,
        Command::Bridge(args) => bridge::serve(args).await,
        Command::Fit(args) => fit::fit(&args),
        Command::Data(command) => data::execute(command),
        Command::Up(args) => up::up(*args).await,
        Command::Sentinel(args) => serve::sentinel(*args).await,
        Command::Node(args) => serve::node(*args).await,
        Command::Slurm(args) => slurm::keep_supplied(*args).await,
        Command::Submit(args) => hosted::submit(args).await,
        Command::Status(args) => hosted::status(args).await,
        Command::Watch(args) => hosted::watch(args).await,
        Command::Result(args) => hosted::result(args).await,
        Command::Extend(args) => hosted::extend(args).await,
        Command::Cancel(args) => hosted::cancel(args).await,
        Command::Delete(args) => hosted::delete(args).await,
        Command::Recompute(args) => hosted::recompute(args).await,
        Command::Reinstate(args) => hosted::reinstate(args).await,
        Command::Jobs(args) => hosted::jobs(args).await,
        Command::Nodes(args) => hosted::nodes(args).await,
        Command::Drain(args) => hosted::drain(args).await,
        #[cfg(feature = "physics")]
        Command::World(command) => worlds::execute(command).await,
        Command::Accounts(command) => accounts::execute(command).await,
        Command::Allow(args) => accounts::allow(args).await,
        Command::Disallow(args) => accounts::disallow(args).await,
        Command::Team(command) => accounts::team(command).await,
        Command::Webhook(command) => accounts::webhook(command).await,
        Command::Openapi => render::print(muster_sentinel::openapi()),
        Command::Migrate(args) => muster_sentinel::migrate(&args.database_url).await,
        Command::Backup(args) => up::backup::back_up(args).await,
        Command::Restore(args) => up::backup::restore(args).await,
        Command::Doctor(args) => operate::doctor(*args).await,
        Command::Burst(command) => operate::burst(*command).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "muster", &mut script);
            render::print(String::from_utf8(script)?)
        }
        Command::Archives(command) => archives::execute(command).await,
    }
}
