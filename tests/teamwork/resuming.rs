use std::collections::BTreeSet;
use std::path::PathBuf;

use muster_engine::JobResult;
use nix::sys::signal::Signal;

use crate::support::models::{command_job, python};
use crate::support::{Finished, Folder, Process, assert_contains, muster, until};

const ITERATIONS: usize = 300;

/// A job that crawls until it is told to hurry, and that notes each iteration. It adds what `offset` holds, which its
/// intent knows nothing of.
struct Crawler(Folder);

impl Crawler {
    fn new(study: &str) -> Self {
        let folder = Folder::with_job(&format!(
            "probes = false\n{study}\n{}",
            command_job(ITERATIONS as u64, "repeatable = true")
        ));
        let here = folder.path().display().to_string();
        let script = python(&format!(
            "open('{here}/ran', 'a').write(f'{{i}} {{x}}\\n')\ny += float(open('{here}/offset').read())\n\
             if not os.path.exists('{here}/hurry'): time.sleep(0.1)"
        ));
        Self(folder.and("model.py", script).and("offset", "0"))
    }

    fn state(&self) -> Option<PathBuf> {
        let runs = self.0.path().join(".cache/muster/runs").read_dir().ok()?;
        runs.map(|run| run.unwrap().path().join("state")).find(|state| state.exists())
    }

    async fn interrupt(&self, signal: Signal) -> Finished {
        drop(std::fs::remove_file(self.0.path().join("hurry")));
        let mut run = Process::start(muster(self.0.path()).args(["run", "job.toml", "--threads=3"]));
        until("a checkpoint", async || self.state().is_some()).await;
        run.signal(signal);
        run.finish().await
    }

    async fn finish(&self, flags: &[&str]) -> Finished {
        std::fs::write(self.0.path().join("hurry"), "").unwrap();
        self.0.muster(&[&["run", "job.toml", "--json", "--threads=2"], flags].concat()).await
    }

    /// Since it was last asked. A program gets some requests twice, to check its seeding.
    fn iterations_run(&self) -> u64 {
        let path = self.0.path().join("ran");
        let notes = std::fs::read_to_string(&path).unwrap();
        std::fs::remove_file(path).unwrap();
        BTreeSet::from_iter(notes.lines()).len() as u64
    }
}

#[tokio::test]
async fn a_killed_run_goes_on_to_the_same_result() {
    for study in ["", "variants.high.inputs.x.uniform.max = 2"] {
        let crawler = Crawler::new(study);
        let whole: JobResult = crawler.finish(&[]).await.json();
        assert_eq!(crawler.state(), None);
        crawler.interrupt(Signal::SIGKILL).await;
        assert_eq!(crawler.iterations_run(), whole.iterations);
        // It would otherwise run one chunk again, to see that the program is the same.
        let resumed = crawler.finish(&["--save=kept", "--resume=always"]).await;
        assert_contains(&resumed.stderr, "going on after");
        assert_eq!(resumed.json::<JobResult>(), whole);
        assert!(crawler.iterations_run() < whole.iterations);
        assert_eq!(crawler.state(), None);
        crawler.0.muster(&["verify", "kept"]).await.output();

        crawler.interrupt(Signal::SIGKILL).await;
        let by_default = crawler.finish(&[]).await;
        assert_contains(&by_default.stderr, "going on after");
        assert_eq!(by_default.json::<JobResult>(), whole);
    }
}

#[tokio::test]
async fn work_is_not_mixed_with_that_of_a_model_that_has_changed() {
    let crawler = Crawler::new("");
    let lowest = |run: Finished| run.json::<JobResult>().variants[0].metrics["y"].min.unwrap();
    for (flags, offset, is_resumed) in
        [(&[][..], 10.0, false), (&["--resume=always"], 20.0, true), (&["--resume=never"], 30.0, false)]
    {
        assert_contains(
            &crawler.interrupt(Signal::SIGINT).await.stderr,
            "the same job will go on from there",
        );
        std::fs::write(crawler.0.path().join("offset"), offset.to_string()).unwrap();
        assert_eq!(lowest(crawler.finish(flags).await) < offset, is_resumed, "{flags:?}");
    }
}

#[tokio::test]
async fn a_damaged_checkpoint_only_costs_its_work() {
    let crawler = Crawler::new("");
    let whole: JobResult = crawler.finish(&[]).await.json();
    crawler.interrupt(Signal::SIGKILL).await;
    let mut bytes = std::fs::read(crawler.state().unwrap()).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    std::fs::write(crawler.state().unwrap(), bytes).unwrap();
    let again = crawler.finish(&[]).await;
    assert_contains(&again.stderr, "it is damaged");
    assert_eq!(again.json::<JobResult>(), whole);
}
