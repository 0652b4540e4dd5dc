//! Revoking nodes and users.
