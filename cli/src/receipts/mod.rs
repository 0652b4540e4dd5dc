use crate::args::ReceiptCommand;

pub(crate) async fn execute(command: ReceiptCommand) -> anyhow::Result<()> {
    match command {}
}
