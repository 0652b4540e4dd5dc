//! `muster receipt` and `muster verify`.

mod fetch;
mod findings;
mod recompute;
mod verify;

use crate::args::ReceiptCommand;

pub(crate) async fn execute(command: ReceiptCommand) -> anyhow::Result<()> {
    match command {
        ReceiptCommand::Receipt(args) => fetch::fetch(args).await,
        ReceiptCommand::Verify(args) => verify::verify(&args),
    }
}
