use std::io::Write;
use std::path::Path;

use anyhow::{Context, bail};
use futures_util::StreamExt;
use muster_protocol::{JobId, Problem};
use muster_receipt::Line;
use reqwest::Method;

use super::open::PRUNED;
use super::whole_file::WholeFile;
use crate::args::Receipt;
use crate::client::Client;
use crate::{ids, signals};

/// What a fleet still has of a job.
#[derive(PartialEq)]
pub(super) enum Kept {
    Whole,
    Pruned,
}

pub(super) async fn fetch(args: Receipt) -> anyhow::Result<()> {
    let client = Client::new(args.server)?;
    let id = ids::job(&client, &args.id).await?;
    if args.output == Path::new("-") {
        warn_if_pruned(&download(&client, id, &mut std::io::stdout()).await?);
        return Ok(());
    }
    let path = args.output.display();
    let mut whole = WholeFile::begin(&args.output)?;
    let mut stop_requests = signals::stop_requests()?;
    let kept = tokio::select! {
        outcome = download(&client, id, &mut whole.file) => outcome?,
        _ = stop_requests.next() => bail!("interrupted; nothing was written"),
    };
    if kept == Kept::Pruned && args.output.exists() {
        bail!("the job's reports have been pruned, and {path} may be their only copy; choose another name");
    }
    whole.finish()?;
    warn_if_pruned(&kept);
    eprintln!("wrote {path}; `muster show` prints it, and `muster verify` checks it");
    Ok(())
}

fn warn_if_pruned(kept: &Kept) {
    if *kept == Kept::Pruned {
        eprintln!("warning: {PRUNED}");
    }
}

pub(super) async fn download(client: &Client, id: JobId, out: &mut impl Write) -> anyhow::Result<Kept> {
    let route = format!("/v1/jobs/{id}/receipt");
    let ask = || client.send(client.request(Method::GET, &route));
    let is_pruned =
        |error: &anyhow::Error| error.downcast_ref::<Problem>().is_some_and(|it| it.status == 410);
    let mut kept = Kept::Whole;
    let mut response = match ask().await {
        Err(error) if is_pruned(&error) => {
            kept = Kept::Pruned;
            client.send(client.request(Method::GET, &format!("{route}?even_if_pruned=true"))).await?
        }
        answer => answer?,
    };
    let mut ending = Ending::default();
    // A proxy may pass a broken response on as a whole one, so its last line decides.
    while let Ok(Some(bytes)) = response.chunk().await {
        out.write_all(&bytes).context("cannot write the receipt")?;
        ending.see(&bytes);
    }
    if ending.is_line_whole && ending.line_start == Line::LAST_START {
        out.flush()?;
        return Ok(kept);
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
