use std::io::Write;
use std::path::Path;

use anyhow::{Context, bail};
use futures_util::StreamExt;
use muster_protocol::JobId;
use muster_receipt::Line;
use reqwest::Method;

use super::whole_file::WholeFile;
use crate::args::Receipt;
use crate::client::Client;
use crate::{ids, signals};

pub(super) async fn fetch(args: Receipt) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    let id = ids::job(&client, &args.id).await?;
    if args.output == Path::new("-") {
        return download(&client, id, &mut std::io::stdout()).await;
    }
    let mut whole = WholeFile::begin(&args.output)?;
    let mut stop_requests = signals::stop_requests()?;
    tokio::select! {
        outcome = download(&client, id, &mut whole.file) => outcome?,
        _ = stop_requests.next() => bail!("interrupted; nothing was written"),
    }
    whole.finish()?;
    eprintln!("wrote {}; `muster show` prints it, and `muster verify` checks it", args.output.display());
    Ok(())
}

pub(super) async fn download(client: &Client, id: JobId, out: &mut impl Write) -> anyhow::Result<()> {
    let route = &format!("/v1/jobs/{id}/receipt?even_if_pruned=true");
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
