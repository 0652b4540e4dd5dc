use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::anyhow;
use muster_engine::{Host, MODELS};
use muster_receipt::{Error, Verifier};
use serde_json::json;

use super::findings::{Findings, LeftOut};
use super::recompute::{Job, Recomputed, recompute, sample};
use crate::args::{Extent, Verify, or_cores};
use crate::error::BadInput;
use crate::job_file::local_host;
use crate::render::{self, printable};

pub(super) fn verify(args: &Verify) -> anyhow::Result<()> {
    let error = match check(args).map_err(anyhow::Error::downcast::<Error>) {
        Ok(findings) if args.format.json => return render::print(findings.to_json()?),
        Ok(findings) => return render::print(findings),
        Err(error) => error?,
    };
    let name = if is_stdin(args) { "standard input".to_owned() } else { args.file.display().to_string() };
    let message = printable(&error.to_string());
    match error {
        Error::Io(_) => Err(BadInput(format!("cannot read {name}: {message}")).into()),
        Error::Unreadable(_) => Err(BadInput(format!("{name}: {message}")).into()),
        Error::Flawed(flaw) => {
            if args.format.json {
                // A reader that has gone must not turn the failure into exit code 0.
                drop(render::print(json!({ "verified": false, "flaw": flaw })));
            }
            Err(anyhow!("{name} does not verify: {message}"))
        }
    }
}

fn is_stdin(args: &Verify) -> bool {
    args.file == Path::new("-")
}

fn check(args: &Verify) -> anyhow::Result<Findings> {
    let source: Box<dyn BufRead + Send> = match is_stdin(args) {
        true => Box::new(BufReader::new(std::io::stdin())),
        false => Box::new(BufReader::new(File::open(&args.file).map_err(Error::Io)?)),
    };
    let mut verifier = Verifier::open(source, MODELS)?;
    let header = verifier.header().clone();
    let intent = verifier.intent().clone();
    let reasons = [
        (LeftOut::Retired, intent.kind().engine_version != header.engine_version),
        (LeftOut::NotRepeatable, !intent.is_repeatable()),
        (LeftOut::NotAsked, args.recompute == Extent::Sample(0)),
    ];
    if let Some((why, _)) = reasons.into_iter().find(|(_, applies)| *applies) {
        return Ok(Findings::new(header, verifier.finish()?, Recomputed::default(), Some(why)));
    }
    if intent.kind().needs_trust && !args.allow_commands {
        let message = "recomputing would run the receipt's program with all your rights; \
                       read it first and add --allow-commands, or leave out --recompute";
        return Err(BadInput(message.to_owned()).into());
    }

    let host = Host { artifacts: verifier.artifacts().clone(), ..local_host() };
    let job = Job { intent: &intent, method: header.method, host };
    let threads = or_cores(args.threads.threads) as usize;
    let (verified, recomputed) = match args.recompute {
        Extent::All => {
            let chunks = std::iter::from_fn(|| verifier.next_chunk().transpose());
            let recomputed = recompute(chunks, intent.total_iterations(), &job, threads)?;
            (verifier.finish()?, recomputed)
        }
        Extent::Sample(count) => {
            let picked = sample(std::iter::from_fn(|| verifier.next_chunk().transpose()), count)?;
            let verified = verifier.finish()?;
            let total = picked.iter().map(|signed| signed.chunk.iterations()).sum();
            (verified, recompute(picked.into_iter().map(Ok), total, &job, threads.min(count))?)
        }
    };
    let left_out = (recomputed.chunks < verified.chunks).then_some(LeftOut::NotPicked);
    Ok(Findings::new(header, verified, recomputed, left_out))
}
