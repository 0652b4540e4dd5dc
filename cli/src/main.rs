//! The `muster` binary. Results go to stdout; progress and logs go to stderr.

mod accounts;
mod args;
mod client;
mod data;
mod error;
mod hosted;
mod init;
mod inspect;
mod job_file;
mod local;
mod receipts;
mod render;
mod serve;
mod signals;
mod up;
#[cfg(feature = "physics")]
mod worlds;

use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use tracing_subscriber::EnvFilter;

use crate::args::{Args, Command};

fn main() -> ExitCode {
    if let Some(code) = muster_engine::guard_if_asked() {
        return code;
    }
    let args = Args::parse();
    let filter = EnvFilter::builder().parse_lossy(&args.log);
    let logs =
        tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(std::io::stderr);
    logs.with_ansi(std::io::stderr().is_terminal()).log_internal_errors(false).init();
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds without CMake or minutes of C"
    )]
    drop(rustls::crypto::ring::default_provider().install_default());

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
        Command::Check(args) => inspect::check(&args),
        Command::Replay(args) => inspect::replay(args).await,
        Command::Samples(args) => inspect::samples(args).await,
        Command::Data(command) => data::execute(command),
        Command::Up(args) => up::up(args).await,
        Command::Sentinel(args) => serve::sentinel(args).await,
        Command::Node(args) => serve::node(args).await,
        Command::Submit(args) => hosted::submit(args).await,
        Command::Status(args) => hosted::status(args).await,
        Command::Watch(args) => hosted::watch(args).await,
        Command::Result(args) => hosted::result(args).await,
        Command::Cancel(args) => hosted::cancel(args).await,
        Command::Recompute(args) => hosted::recompute(args).await,
        Command::Reinstate(args) => hosted::reinstate(args).await,
        Command::Jobs(args) => hosted::jobs(args).await,
        Command::Nodes(args) => hosted::nodes(args).await,
        Command::Drain(args) => hosted::drain(args).await,
        #[cfg(feature = "physics")]
        Command::World(command) => worlds::execute(command).await,
        Command::Accounts(command) => accounts::execute(command).await,
        Command::Openapi => render::print(muster_sentinel::openapi()),
        Command::Receipts(command) => receipts::execute(command).await,
    }
}
