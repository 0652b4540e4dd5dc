//! A whole world as bytes. They hold Rapier's own structures, so only the same Rapier can open them.

use super::World;

/// The number after the slash changes with `World`'s own fields.
const HEADER: &[u8] = b"muster world/1, rapier 0.36.1\n";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SnapshotError {
    #[error("this snapshot is from another version of the physics")]
    OtherVersion,
    #[error("this snapshot is damaged: {0}")]
    Damaged(String),
}

impl World {
    /// All but the logic's own state.
    pub fn snapshot(&self) -> Vec<u8> {
        postcard::to_extend(self, HEADER.to_vec()).expect("a world has nothing that cannot be written")
    }

    /// It goes on bit for bit as the world that wrote it would have. The bytes must come from a machine that is trusted.
    pub fn restore(snapshot: &[u8]) -> Result<Self, SnapshotError> {
        let body = snapshot.strip_prefix(HEADER).ok_or(SnapshotError::OtherVersion)?;
        postcard::from_bytes(body).map_err(|error| SnapshotError::Damaged(error.to_string()))
    }
}
