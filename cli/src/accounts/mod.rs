use crate::args::{AccountCommand, Limits};

pub(crate) async fn execute(command: AccountCommand) -> anyhow::Result<()> {
    match command {}
}

pub(crate) fn limits(_: &Limits) -> muster_sentinel::Limits {
    muster_sentinel::Limits::default()
}
