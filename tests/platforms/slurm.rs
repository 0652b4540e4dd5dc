//! A real Slurm of one machine, on loopback.

use std::path::PathBuf;

use muster_engine::JobResult;
use nix::sys::signal::Signal;
use tokio::process::Command;

use crate::support::models::{command_job, python};
use crate::support::{JOIN_TOKEN, Process, Stack, assert_contains, binary, chunked_job, free_port, until};

struct Cluster {
    stack: Stack,
    settings: PathBuf,
    _daemons: [Process; 2],
}

impl Cluster {
    /// It has room for two nodes of one core.
    async fn start() -> Self {
        let stack = Stack::start("").await;
        let home = stack.home().display();
        let user = nix::unistd::User::from_uid(nix::unistd::getuid()).unwrap().unwrap().name;
        let text = format!(
            "ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nSlurmctldPort={}\nSlurmdPort={}\n\
             CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\nAuthType=auth/none\nCredType=cred/none\n\
             SlurmUser={user}\nSlurmdUser={user}\nStateSaveLocation={home}/state\nSlurmdSpoolDir={home}/spool\n\
             SlurmctldPidFile={home}/control.pid\nSlurmdPidFile={home}/daemon.pid\nMailProg=/bin/true\n\
             ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\nSelectType=select/cons_tres\nSelectTypeParameters=CR_CPU\n\
             SlurmdParameters=config_overrides\nReturnToService=2\n\
             NodeName=one NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000\nPartitionName=all Nodes=one Default=YES\n",
            free_port(),
            free_port()
        );
        stack.write("slurm.conf", text);
        let settings = stack.home().join("slurm.conf");
        // Slurm binds to the address of the host's name, so that must be loopback's.
        let daemon = |line: &str| {
            let script = format!("hostname localhost && exec {line}");
            Process::start(
                Command::new("unshare").args(["--uts", "sh", "-c", &script]).env("SLURM_CONF", &settings),
            )
        };
        let _daemons = [daemon("slurmctld -D"), daemon("slurmd -D -N one")];
        let cluster = Self { stack, settings, _daemons };
        until("Slurm", async || cluster.ask("sinfo --noheader --format=%T").await == "idle").await;
        cluster
    }

    async fn ask(&self, line: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).env("SLURM_CONF", &self.settings).current_dir(self.stack.home());
        Process::run(&mut shell).await.stdout.trim().to_owned()
    }

    async fn until_queue_is(&self, states: &str, expected: &str) {
        let list = format!("squeue --noheader --states={states} --sort=i --format=%T | xargs");
        until(expected, async || self.ask(&list).await == expected).await;
    }

    fn supplier(&self, flags: &str) -> Process {
        let words = Vec::from_iter(["slurm"].into_iter().chain(flags.split(' ')));
        Process::start(self.stack.client(&words).env("SLURM_CONF", &self.settings))
    }

    /// Its iterations crawl until [`Self::finish`].
    async fn submit_long_job(&self) -> muster_protocol::JobId {
        let hurry = self.stack.home().join("hurry");
        let script = python(&format!(
            "assert 'MUSTER_TOKEN' not in open(f'/proc/{{os.getppid()}}/environ').read()\nif not os.path.exists({hurry:?}): time.sleep(0.2)"
        ));
        self.stack.submit_script(&command_job(20_000, "repeatable = true"), &script).await
    }

    async fn finish(&self, id: muster_protocol::JobId) {
        self.stack.write("hurry", "");
        let local: JobResult = self.stack.cli(&["run", "job.toml", "--json"]).await.json();
        assert_eq!(self.stack.api.result(id).await.digest, local.digest);
    }
}

#[tokio::test]
#[ignore = "needs Slurm"]
async fn a_job_outlasts_the_time_limits_of_its_nodes_and_the_queue_then_empties() {
    let cluster = Cluster::start().await;
    cluster.supplier("-- --partition=none").finish().await.assert_fails(1, "invalid partition");
    let flags = "--nodes=3 --time-limit=1m --until-idle=5s --allow-commands";
    let mut supplier = cluster.supplier(flags);
    let id = cluster.submit_long_job().await;
    cluster.until_queue_is("R,PD", "RUNNING RUNNING PENDING").await;
    assert_eq!(cluster.stack.api.node("slurm-1").await.slots, 1);
    cluster.supplier(flags).finish().await.assert_fails(1, "another `muster slurm`");

    // The next one finds the same nodes, and replaces them as their time runs out.
    supplier.kill().await;
    let mut supplier = cluster.supplier(flags);
    cluster.until_queue_is("all", "COMPLETED COMPLETED RUNNING RUNNING PENDING").await;
    cluster.finish(id).await;
    cluster.until_queue_is("R,PD,CG", "").await;
    assert_eq!(cluster.stack.count("muster.nodes").await, 3);

    cluster.stack.api.submit(&chunked_job(1 << 28, 1 << 20)).await;
    cluster.until_queue_is("R", "RUNNING RUNNING").await;
    supplier.signal(Signal::SIGINT);
    assert_contains(&supplier.finish().await.stderr, "withdrew Slurm's job");
    cluster.until_queue_is("R,PD,CG", "").await;
    assert_eq!(cluster.stack.count("muster.claims WHERE status = 'failed'").await, 0);
}

#[tokio::test]
#[ignore = "needs Slurm"]
async fn a_node_that_slurm_ends_at_its_time_limit_costs_the_job_nothing() {
    let cluster = Cluster::start().await;
    let id = cluster.submit_long_job().await;
    let node = format!(
        "{} node --url {} --allow-commands --until-idle=5s --data-dir node",
        binary().display(),
        cluster.stack.api.url
    );
    let submit = format!("MUSTER_JOIN_TOKEN={JOIN_TOKEN} sbatch --time=1 --wrap 'exec {node}'");
    cluster.ask(&submit).await;
    cluster.until_queue_is("all", "TIMEOUT").await;
    assert!(cluster.stack.api.job(id).await.progress.done > 0);
    cluster.ask(&submit).await;
    cluster.finish(id).await;
    cluster.until_queue_is("all", "TIMEOUT COMPLETED").await;
    assert_eq!(cluster.stack.count("muster.claims WHERE status = 'failed'").await, 0);
}
