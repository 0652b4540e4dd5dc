//! Windows has no private Postgres, and so none of these.

use std::path::Path;

use crate::error::BadInput;

pub(crate) struct Environment {
    pub(crate) url: String,
    pub(crate) token: String,
}

pub(crate) fn find_running(_folder: Option<&Path>) -> Option<Environment> {
    None
}

pub(crate) async fn up<Flags>(_: Flags) -> anyhow::Result<()> {
    let advice = "run it there or in WSL, and join this machine with `muster node`";
    Err(BadInput(format!("this command needs Linux or macOS; {advice}")).into())
}

pub(crate) mod backup {
    pub(crate) use super::{up as back_up, up as restore};
}
