//! Addresses that are not loopback, in a network of the test's own that leads nowhere.

use nix::unistd::Uid;
use tokio::process::Command;

use super::{joined, stop};
use crate::support::{
    Finished, Folder, JOIN_TOKEN, Process, assert_contains, binary, eventually, in_checkout,
};

/// The first machine's, as the tutorial shows it.
const ADDRESS: &str = "192.168.1.20";

/// A network namespace. Its machines share its one address, and each has its own home folder.
struct Office(Process);

impl Office {
    async fn open() -> Self {
        let script = format!(
            "ip link set lo up && ip link add wire type veth peer name wall && ip address add {ADDRESS}/24 dev wire && \
             ip link set wall up && ip link set wire up && until ip link show wire | grep -q 'state UP'; do :; done && \
             echo wired && exec sleep 900"
        );
        let mut unshare = Command::new("unshare");
        if !Uid::effective().is_root() {
            unshare.args(["--map-current-user", "--keep-caps"]);
        }
        let mut holder = Process::start(unshare.args(["--net", "sh", "-c", &script]));
        holder.logs("wired").await;
        Self(holder)
    }

    fn shell(&self, home: &Folder, script: &str) -> Command {
        let path = format!("{}:{}", binary().parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut nsenter = Command::new("nsenter");
        nsenter.env_clear().env("PATH", path).env("HOME", home.path()).current_dir(home.path());
        if !Uid::effective().is_root() {
            nsenter.args(["--user", "--preserve-credentials"]);
        }
        nsenter.args(["--net", "--target", &self.0.pid.to_string(), "bash", "-ec", script]);
        nsenter
    }

    async fn run(&self, home: &Folder, script: &str) -> Finished {
        Process::run(&mut self.shell(home, script)).await
    }

    /// Signals reach the command itself.
    fn foreground(&self, home: &Folder, command: &str) -> Command {
        self.shell(home, &format!("exec {command}"))
    }
}

async fn line_to_paste(up: &mut Process) -> String {
    up.logs("muster node --url").await;
    eventually("the line's end", async || {
        let log = up.log();
        let line = log.split_inclusive('\n').find(|line| line.contains("muster node --url"))?;
        line.ends_with('\n').then(|| line.trim().to_owned())
    })
    .await
}

fn digest(finished: &Finished) -> &str {
    let after = finished.output().rsplit_once("digest").unwrap().1;
    after.split(|letter: char| !letter.is_ascii_hexdigit()).find(|word| word.len() >= 8).unwrap()
}

#[tokio::test]
async fn the_two_machine_tutorial_runs_as_typed() {
    let page = std::fs::read_to_string(in_checkout("docs/users/how-to/own-script.md")).unwrap();
    let blocks = |language: &str| {
        let opening = format!("{language}\n");
        Vec::from_iter(page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(&opening)))
    };
    let [_starter, try_here, start, submit, make_token, from_laptop] = blocks("sh")[..] else {
        panic!("the page has other steps than this test")
    };
    let with_the_job = || Folder::with_job(blocks("toml")[0]).and("model.py", blocks("python")[0]);
    let office = Office::open().await;
    let first = with_the_job();
    let here = office.run(&first, try_here).await;

    let mut up = Process::start(&mut office.foreground(&first, start));
    let line = line_to_paste(&mut up).await;
    blocks("text")[0].split(['…', '\n']).for_each(|shown| assert_contains(&up.log(), shown));
    let second = Folder::empty();
    let mut node = joined(&mut office.foreground(&second, &line)).await;
    let on_both = office.run(&first, submit).await;
    assert_eq!(on_both.output().matches("online").count(), 2);
    assert_eq!(digest(&on_both), digest(&here));

    let token = office.run(&first, make_token).await;
    let laptop = with_the_job().and("pasted", token.output());
    let from_afar = office.run(&laptop, &format!("exec <pasted\n{from_laptop}")).await;
    assert_eq!(digest(&from_afar), digest(&here));
    let curl = format!("curl -fsS --cacert muster/tls/cert.pem https://{ADDRESS}:7411/readyz");
    office.run(&first, &curl).await.output();
    stop(&mut node).await;
    stop(&mut up).await;
}

#[tokio::test]
async fn plain_http_to_another_machine_needs_a_private_network() {
    let office = Office::open().await;
    let first = Folder::empty();
    let start = format!("muster up --slots 0 --listen {ADDRESS}:7411 --tls=false --join-token {JOIN_TOKEN}");
    let mut up = Process::start(&mut office.foreground(&first, &start));
    let line = line_to_paste(&mut up).await;
    let token = office.run(&first, "muster token create").await.output().trim().to_owned();

    let second = Folder::empty();
    let url = format!("http://{ADDRESS}:7411");
    let connections = async || {
        let counters = office.run(&second, "grep ^Tcp: /proc/net/snmp | cut -d' ' -f6").await;
        counters.output().strip_prefix("ActiveOpens\n").unwrap().to_owned()
    };
    let before = connections().await;
    let jobs = format!("muster jobs --url {url} --token {token}");
    let login = format!("muster login {url} --token {token}");
    for command in [&line.replace(" --private-network", ""), &jobs, &login] {
        office.run(&second, command).await.assert_fails(2, "is plain HTTP to another machine");
    }
    assert_eq!(connections().await, before);

    joined(&mut office.foreground(&second, &line)).await;
    office.run(&second, &format!("MUSTER_PRIVATE_NETWORK=true {jobs}")).await.output();
    office.run(&second, &format!("{login} --private-network; muster jobs")).await.output();
    stop(&mut up).await;
}

#[tokio::test]
async fn a_node_takes_no_token_to_a_broker_over_plain_http() {
    let office = Office::open().await;
    let home = Folder::empty();
    let start = format!(
        "muster up --slots 1 --listen {ADDRESS}:7411 --beacon centrifugo --centrifugo-url http://{ADDRESS}:8000 \
         --centrifugo-api-key key --centrifugo-token-secret secret"
    );
    let mut up = Process::start(&mut office.foreground(&home, &start));
    up.logs("hearing pushes over builtin").await;
    assert_contains(&up.log(), "not using Centrifugo");
    stop(&mut up).await;
}
