use std::io::Write;
use std::path::Path;

use anyhow::{Context, bail};
use futures_util::StreamExt;
use muster_receipt::Line;
use reqwest::Method;
use tempfile::NamedTempFile;

use crate::args::Receipt;
use crate::client::Client;
use crate::error::BadInput;
use crate::signals;

pub(super) async fn fetch(args: Receipt) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    let route = format!("/v1/jobs/{}/receipt", args.id);
    if args.output == Path::new("-") {
        return download(&client, &route, &mut std::io::stdout()).await;
    }
    let cannot_write = |cause: String| BadInput(format!("cannot write {}: {cause}", args.output.display()));
    // Renaming would replace a device or a pipe rather than write to it.
    if args.output.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(cannot_write("it is not a regular file".to_owned()).into());
    }
    let target = args.output.canonicalize().or_else(|_| std::path::absolute(&args.output))?;
    let mut file = NamedTempFile::with_prefix_in(".muster-receipt-", target.parent().unwrap_or(&target))
        .map_err(|error| cannot_write(error.kind().to_string()))?;
    let mut stop_requests = signals::stop_requests()?;
    tokio::select! {
        outcome = download(&client, &route, &mut file) => outcome?,
        _ = stop_requests.next() => bail!("interrupted; nothing was written"),
    }
    file.as_file().sync_all().context("cannot write the receipt")?;
    file.persist(target).map_err(|error| cannot_write(error.error.to_string()))?;
    eprintln!("wrote {}; `muster verify` checks it", args.output.display());
    Ok(())
}

async fn download(client: &Client, route: &str, out: &mut impl Write) -> anyhow::Result<()> {
    let ask = || client.send(client.request(Method::GET, route));
    let mut response = ask().await?;
    let mut ending = Ending::default();
    // A proxy may pass a broken response on as a whole one, so its last line decides.
    while let Ok(Some(bytes)) = response.chunk().await {
        out.write_all(&bytes).context("cannot write the receipt")?;
        ending.see(&bytes);
    }
    if ending.is_line_whole && ending.line_start == Line::LAST_START {
        return Ok(out.flush()?);
    }
    // Asking again gets the reason, if it is one that lasts.
    ask().await.context("the receipt broke off")?;
    bail!("the receipt broke off; try again")
}

#[derive(Default)]
struct Ending {
    line_start: Vec<u8>,
    is_line_whole: bool,
}

impl Ending {
    fn see(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.is_line_whole {
                self.line_start.clear();
            }
            self.line_start.extend(piece.iter().take(Line::LAST_START.len() - self.line_start.len()));
            self.is_line_whole = piece.ends_with(b"\n");
        }
    }
}
