//! Waits out a database that is down. A sentinel that gave up would leave rented servers billing.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use anyhow::Context;

use super::Store;

const RETRY_GAP: Duration = Duration::from_secs(1);
const COMPLAINT_GAP: Duration = Duration::from_secs(15);
const TOO_MANY_CONNECTIONS: &str = "53300";
/// It is shutting down, has crashed, or is starting up.
const NOT_RUNNING: [&str; 3] = ["57P01", "57P02", "57P03"];

/// Fails at once if waiting cannot help, as with a wrong password.
pub async fn wait_for_database(url: &str) -> anyhow::Result<()> {
    let mut complained_at: Option<Instant> = None;
    loop {
        match Store::connect(url).await {
            Err(error) if is_outage(&error) => {
                if complained_at.is_none_or(|last| last.elapsed() >= COMPLAINT_GAP) {
                    complained_at = Some(Instant::now());
                    tracing::warn!("waiting for the database at {error}: {}", error.root_cause());
                }
                tokio::time::sleep(RETRY_GAP).await;
            }
            outcome => return outcome.map(drop).context("cannot use the database"),
        }
    }
}

fn is_outage(error: &anyhow::Error) -> bool {
    match error.downcast_ref() {
        // An unknown host counts: Compose and Fly.io give names only to what is running.
        Some(sqlx::Error::Io(error)) => {
            // rustls reports a refused certificate as invalid data.
            !matches!(
                error.kind(),
                ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::PermissionDenied
            )
        }
        Some(sqlx::Error::Database(refusal)) => {
            let code = refusal.code().unwrap_or_default();
            // PgBouncer has one code for all its errors.
            let is_pooler_alone = refusal.message().contains("server_login_retry");
            code == TOO_MANY_CONNECTIONS || NOT_RUNNING.contains(&code.as_ref()) || is_pooler_alone
        }
        _ => false,
    }
}
