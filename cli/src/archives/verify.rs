//! `muster verify`.

use anyhow::{anyhow, bail};
use muster_engine::{Host, Intent, METHOD};
use muster_receipt::{Checked, Error, Header, Stated, Verified};
use serde_json::json;

use super::findings::{Findings, LeftOut};
use super::open::{Reader, explain, open};
use super::recompute::{Job, Recomputed, recompute, sample};
use crate::args::{Extent, Verify, or_cores};
use crate::error::BadInput;
use crate::job_file::local_host;
use crate::local;
use crate::render::{self, printable};

pub(super) fn verify(args: &Verify) -> anyhow::Result<()> {
    let error = match check(args).map_err(anyhow::Error::downcast::<Error>) {
        Ok(findings) if args.format.json => return render::print(findings.to_json()?),
        Ok(findings) => return render::print(findings),
        Err(error) => error?,
    };
    if let (Error::Flawed(flaw), true) = (&error, args.format.json) {
        // A reader that has gone must not turn the failure into exit code 0.
        drop(render::print(json!({ "verified": false, "flaw": flaw })));
    }
    Err(explain(&args.file, &error))
}

fn check(args: &Verify) -> anyhow::Result<Findings> {
    let reader = open(&args.file)?;
    let header = reader.header().clone();
    let intent = reader.intent().clone();
    if let Some(why) = why_not_recomputed(args, &header, &intent) {
        if header.is_pruned() {
            let reason = "the fleet had pruned this job's reports, so only running it again can check it";
            bail!(BadInput(format!("{reason}. Left out: {}", why.in_words())));
        }
        return Ok(Findings::new(header, reader.finish()?, Recomputed::default(), Some(why)));
    }
    if intent.kind().needs_trust && !args.allow_commands {
        let message = "recomputing would run the archive's program with all your rights; \
                       read it first and add --allow-commands, or leave out --recompute";
        bail!(BadInput(message.to_owned()));
    }
    let host = Host { artifacts: reader.artifacts().clone(), ..local_host() };
    if header.job.is_some() && !header.is_pruned() {
        return check_chunks(args, reader, &Job { intent: &intent, method: header.method, host });
    }

    // It has no chunks to pick from.
    let run_again = |stated: Stated| {
        let local::Outcome { result, failure, work, .. } =
            local::run_afresh(intent, &host, args.threads.threads, u64::MAX);
        if let Some(failure) = failure {
            return Err(anyhow!("cannot run the job on this machine: {}", printable(&failure.message)));
        }
        stated.compare(&result).map_err(Error::Flawed)?;
        let rounds = work.rounds.len() as u32;
        let iterations = result.iterations;
        let result = Checked::Whole(result.into());
        Ok(Verified { rounds, chunks: 0, iterations, nodes: Vec::new(), result, stated, planner: None })
    };
    let verified =
        run_again(if header.is_pruned() { reader.finish_unchecked()? } else { reader.finish()?.stated })?;
    let recomputed = Recomputed { chunks: 0, iterations: verified.iterations };
    Ok(Findings::new(header, verified, recomputed, None))
}

fn why_not_recomputed(args: &Verify, header: &Header, intent: &Intent) -> Option<LeftOut> {
    let has_chunks = header.job.is_some() && !header.is_pruned();
    let is_retired =
        intent.kind().engine_version != header.engine_version || (header.method != METHOD && !has_chunks);
    let reasons = [
        (LeftOut::Retired, is_retired),
        (LeftOut::NotRepeatable, !intent.is_repeatable()),
        (LeftOut::NotAsked, args.recompute == Extent::Sample(0)),
    ];
    reasons.into_iter().find(|(_, applies)| *applies).map(|(why, _)| why)
}

fn check_chunks(args: &Verify, mut verifier: Reader, job: &Job<'_>) -> anyhow::Result<Findings> {
    let header = verifier.header().clone();
    let threads = or_cores(args.threads.threads) as usize;
    let (verified, recomputed) = match args.recompute {
        Extent::All => {
            let chunks = std::iter::from_fn(|| verifier.next_chunk().transpose());
            let recomputed = recompute(chunks, job.intent.total_iterations(), job, threads)?;
            (verifier.finish()?, recomputed)
        }
        Extent::Sample(count) => {
            let picked = sample(std::iter::from_fn(|| verifier.next_chunk().transpose()), count)?;
            let verified = verifier.finish()?;
            let total = picked.iter().map(|signed| signed.chunk.iterations()).sum();
            (verified, recompute(picked.into_iter().map(Ok), total, job, threads.min(count))?)
        }
    };
    let left_out = (recomputed.chunks < verified.chunks).then_some(LeftOut::NotPicked);
    Ok(Findings::new(header, verified, recomputed, left_out))
}
