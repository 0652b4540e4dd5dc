//! A stack that rents servers from a fake Latitude.sh, and lets them into a fake headscale.

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::process::Command;

use super::release::archive;
use crate::support::{Api, Finished, Process, Server, Stack, eventually, http, in_checkout, shared, until};

pub(super) struct Rental {
    pub(super) stack: Stack,
    pub(super) latitude: Server,
    flags: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Provider {
    pub(super) servers: Vec<Machine>,
    pub(super) user_data: serde_json::Map<String, Value>,
    pub(super) faults: Value,
    /// The tailnet's.
    pub(super) keys: Vec<Value>,
    machines: Vec<Value>,
    /// The tailnet's machines that were not rented.
    pub(super) residents: Vec<Value>,
    /// How often the servers were listed.
    listings: u32,
    /// Requests that the spec does not allow.
    pub(super) rejected: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Machine {
    pub(super) hostname: String,
    pub(super) created: f64,
    pub(super) deleted: Option<f64>,
    /// What its set-up asked of nft, tailscale and systemctl.
    pub(super) calls: Option<String>,
    /// The variables that its node starts with.
    pub(super) variables: Option<String>,
    pub(super) setup_code: Option<i32>,
}

impl Rental {
    /// `policy` are burst flags without their `--burst-`, which may replace those that are set here. In them,
    /// `{port}` is the sentinel's.
    pub(super) async fn start(policy: &str) -> Option<Self> {
        let specs = shared("specs")?;
        let (archive, checksum) = archive().await;
        let python = in_checkout(".tools/python/bin/python");
        let latitude = Server::start(python.to_str()?, |command, port, _| {
            command
                .arg("-B")
                .arg(in_checkout("tests/operations/fakes/latitude.py"))
                .arg(port)
                .arg(specs)
                .arg(archive);
        });
        let (latitude, stack) = tokio::join!(latitude, Stack::start(""));
        let provider = latitude.url("http");
        let sentinel = &stack.api.url;
        let policy = policy.replace("{port}", &stack.api.port().to_string());
        let settings = format!(
            "latitude-url={provider} latitude-key=latitude-key project=proj_1 plan=c3-small-x86 server-slots=1 hourly-price=1 \
             monthly-cap=100 max-servers=3 min-work-secs=1 idle-secs=1 release-url={provider}/release.tar.gz \
             release-sha256={checksum} sentinel-url={sentinel} headscale-url={provider} headscale-key=headscale-key {policy}"
        );
        let settings = std::collections::BTreeMap::from_iter(
            settings.split(' ').filter_map(|setting| setting.split_once('=')),
        );
        let flags = Vec::from_iter(settings.iter().map(|(name, value)| format!("--burst-{name}={value}")));
        let mut rental = Self { stack, latitude, flags };
        rental.restart_sentinel().await;
        Some(rental)
    }

    fn sentinel_command(&self) -> Command {
        let mut command = self.stack.sentinel_command();
        // With the smallest pool, a step that held a connection and asked for another would fail.
        command.args(&self.flags).args(["--lease-secs=6", "--database-connections=2"]);
        command
    }

    pub(super) async fn restart_sentinel(&mut self) {
        self.stack.sentinel.kill().await;
        self.stack.sentinel =
            self.stack.api.serve(&mut self.sentinel_command(), &self.stack.postgres.url()).await;
    }

    pub(super) async fn another_sentinel(&self) -> Process {
        Api::on_free_port().serve(&mut self.sentinel_command(), &self.stack.postgres.url()).await
    }

    pub(super) async fn burst(&self, arguments: &[&str]) -> Finished {
        let mut command = self.stack.client(&["burst"]);
        Process::run(
            command.args(arguments).args(&self.flags).env("MUSTER_DATABASE_URL", self.stack.postgres.url()),
        )
        .await
    }

    pub(super) async fn steer(&self, wishes: Value) -> Provider {
        http()
            .post(self.latitude.url("http") + "/fake")
            .json(&wishes)
            .send()
            .await
            .unwrap()
            .json()
            .await
            .unwrap()
    }

    pub(super) async fn until(&self, what: &str, holds: impl Fn(&Provider) -> bool) -> Provider {
        let provider = eventually(what, async || {
            Some(self.steer(json!({})).await)
                .filter(|provider| holds(provider) || !provider.rejected.is_empty())
        })
        .await;
        assert_eq!(provider.rejected, [""; 0]);
        provider
    }

    /// Waits until a turn at renting has both begun and ended.
    pub(super) async fn after_a_turn(&self) -> Provider {
        let before = self.steer(json!({})).await.listings;
        self.until("a whole turn", |provider| provider.listings >= before + 3).await
    }

    pub(super) async fn until_verdict(&self, verdict: &str) {
        until(verdict, async || self.burst(&["plan"]).await.output().contains(verdict)).await;
    }

    /// Waits until no server is rented and no secret of one is left.
    pub(super) async fn until_cleared(&self) -> Provider {
        until("all to be cleared", async || {
            self.stack.count("muster.servers WHERE NOT is_cleared").await == 0
        })
        .await;
        assert_eq!(self.stack.count("muster.nodes WHERE revoked_at IS NULL").await, 0);
        self.until("no secrets", |provider| {
            provider.user_data.is_empty()
                && provider.machines.is_empty()
                && provider.keys.iter().all(|key| key["expiration"].is_null())
        })
        .await
    }
}
