use muster_engine::JobResult;
use muster_protocol::JobId;

use super::models::{command_job, python};
use super::{Api, Folder, Process, muster};

const CHUNK_ITERATIONS: u64 = 100;

/// A job that waits halfway through its middle chunk until it is released, so that no machine is quick enough to
/// finish it early. It needs a node that allows commands.
pub(crate) struct HeldJob(Folder);

impl HeldJob {
    pub(crate) fn new(chunks: u64) -> Self {
        let folder = Folder::empty();
        let held_iteration = (chunks - 1) / 2 * CHUNK_ITERATIONS + CHUNK_ITERATIONS / 2;
        let gate = folder.path().join("released");
        let script = python(&format!(
            "while i == {held_iteration} and not os.path.exists({gate:?}): time.sleep(0.02)"
        ));
        let file = format!(
            "probes = false\nschedule.chunk_iterations = {CHUNK_ITERATIONS}\n{}",
            command_job(chunks * CHUNK_ITERATIONS, "")
        );
        Self(folder.and("job.toml", file).and("model.py", script))
    }

    /// Starts `muster submit` with `flag`.
    pub(crate) fn client(&self, api: &Api, flag: &str) -> Process {
        let mut command = muster(self.0.path());
        command.args(["submit", "job.toml", flag]);
        Process::start(command.env("MUSTER_URL", &api.url).env("MUSTER_TOKEN", &api.token))
    }

    pub(crate) async fn submit(&self, api: &Api) -> JobId {
        self.client(api, "--detach").finish().await.output().trim().parse().unwrap()
    }

    pub(crate) fn release(&self) {
        std::fs::write(self.0.path().join("released"), "").unwrap();
    }

    /// Only once the job is released.
    pub(crate) async fn local_result(&self) -> JobResult {
        self.0.result().await
    }

    /// Releases the job, waits for it, and compares its whole result with the local one.
    pub(crate) async fn assert_finishes(&self, api: &Api, id: JobId) {
        self.release();
        assert_eq!(api.result(id).await, self.local_result().await);
    }
}
