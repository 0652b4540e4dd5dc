#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BeaconError(String);

impl BeaconError {
    pub fn new(cause: impl std::fmt::Display) -> Self {
        Self(cause.to_string())
    }
}
