//! Logs go to standard error, and jobs' traces to an OTLP receiver if there is one.

mod traces;

use std::io::IsTerminal;

use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, fmt};

use self::traces::Traces;
use crate::args::{Command, LogFormat, Logging};

/// What is left of the traces is sent when this is dropped.
pub(crate) struct Logs(Option<Traces>);

impl Logs {
    pub(crate) fn start(flags: &Logging, command: &Command) -> anyhow::Result<Self> {
        let service = match command {
            Command::Sentinel(_) => Some("muster-sentinel"),
            Command::Node(_) => Some("muster-node"),
            Command::Up(_) => Some("muster-up"),
            _ => None,
        };
        let traces = flags
            .otlp_url
            .as_ref()
            .zip(service)
            .map(|(url, service)| Traces::new(url, service))
            .transpose()?;
        let spans = traces
            .clone()
            .map(|traces| traces.with_filter(Targets::new().with_target(traces::TARGET, LevelFilter::TRACE)));
        let lines = fmt::layer().with_target(false).with_writer(std::io::stderr).log_internal_errors(false);
        let lines = match flags.log_format {
            LogFormat::Text => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
            LogFormat::Json => lines.json().flatten_event(true).boxed(),
        };
        // The WebSocket library traces whole frames and handshakes, signatures included.
        let filter = EnvFilter::builder().parse_lossy(&flags.log).add_directive("tungstenite=off".parse()?);
        tracing_subscriber::registry().with(lines.with_filter(filter)).with(spans).init();
        Ok(Self(traces))
    }
}

impl Drop for Logs {
    fn drop(&mut self) {
        self.0.iter().for_each(Traces::finish);
    }
}
