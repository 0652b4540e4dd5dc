//! Why a request made no job, world or other change.

use muster_engine::PlacedError;

#[derive(Debug, thiserror::Error)]
#[cfg_attr(not(feature = "physics"), expect(dead_code))]
pub(crate) enum Refusal {
    #[error("{0}")]
    BadJobFile(PlacedError),
    #[error("{}", .0.error)]
    BadCommand(PlacedError),
    #[error("{0}")]
    NotFound(String),
    /// It is well formed, and does not suit the world as it is.
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    KeyReused(&'static str),
    #[error("the job cannot be extended: {0}")]
    NotExtensible(&'static str),
    #[error("this API token is revoked")]
    OwnerRevoked,
    /// Names the quota that was reached, and the way out.
    #[error("{0}")]
    OverQuota(String),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error(transparent)]
    Panic(#[from] tokio::task::JoinError),
    #[error(transparent)]
    Trouble(#[from] anyhow::Error),
}
