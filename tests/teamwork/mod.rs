//! A team's daily work: who runs where, and finding, changing, comparing and keeping jobs.

mod archives;
mod comparing;
mod getting;
mod resuming;
mod searching;
mod settings;
mod teams;
mod webhooks;

use muster_engine::JobResult;
use muster_protocol::JobId;

use crate::support::{Finished, Stack};

const SHOP: &str = "# A kiosk.\nname = 'Shop'\niterations = 2000\n\n[inputs]\nprice = 5 # in euros\n\
                    demand.normal = { mean = 100, std_dev = 20 }\n\n[metrics]\nprofit = 'price * min(demand, 90) - 270'\n\
                    lost = 'max(demand - 90, 0)'\n";

#[track_caller]
fn id_of(finished: &Finished) -> JobId {
    finished.output().trim().parse().unwrap()
}

#[track_caller]
fn digest_of(finished: &Finished) -> String {
    finished.json::<JobResult>().digest.unwrap()
}

/// Submits with these arguments, and waits for the job to complete.
async fn completed(stack: &Stack, arguments: &[&str]) -> JobId {
    let id = id_of(&stack.cli(&[arguments, &["--detach"]].concat()).await);
    stack.api.result(id).await;
    id
}
