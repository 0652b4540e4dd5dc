use std::collections::BTreeMap;
use std::fs::read_to_string;
use std::os::unix::fs::{PermissionsExt, symlink};

use tokio::process::Command;

use crate::support::{
    Finished, Folder, Process, Server, Stack, assert_contains, binary, free_port, http, in_checkout, job,
    muster, reference, until,
};

const APPS: [&str; 6] = ["nats", "beacon", "alloy", "headscale", "sentinel", "node"];
const REQUIRED: &str = "MUSTER_DATABASE_URL=postgres://db/m\nREDIS_URL=redis://r\n";
const RENTING: &str = "MUSTER_BURST_LATITUDE_KEY=key\nMUSTER_BURST_MAX_SERVERS=4\n";

struct Operator(Folder);

impl Operator {
    fn with_secrets(secrets: &str) -> Self {
        let folder = Folder::empty().and("secrets.env", secrets);
        symlink(in_checkout("tests/operations/fakes/fly.py"), folder.path().join("fly")).unwrap();
        symlink(binary(), folder.path().join("muster")).unwrap();
        Self(folder)
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let home = self.0.path();
        let python = in_checkout(".tools/python/bin");
        let mut command = Command::new(program);
        command.env_clear().current_dir(home).env("HOME", home);
        command.env(
            "PATH",
            format!("{}:{}:{}", home.display(), python.display(), std::env::var("PATH").unwrap()),
        );
        command
    }

    async fn deploy(&self, arguments: &[&str]) -> Finished {
        Process::run(
            self.command(in_checkout("fly/deploy"))
                .args(arguments)
                .env("SECRETS_FILE", self.0.path().join("secrets.env")),
        )
        .await
    }

    fn write(&self, name: &str, contents: &str) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    /// As Fly would start it: its image's entry point, with the variables and secrets of the app.
    fn machine(
        &self,
        app: &str,
        entry_point: &str,
        command: Option<&str>,
        moved: &impl Fn(&str) -> String,
    ) -> Command {
        let config = fly_toml(app);
        let mut machine = self.command(entry_point);
        machine.args(moved(command.unwrap_or(config["processes"]["app"].as_str().unwrap())).split(' '));
        for (name, value) in config.get("env").and_then(toml::Value::as_table).into_iter().flatten() {
            machine.env(name, moved(value.as_str().unwrap()));
        }
        machine.envs(
            moved(&self.read(&format!("acme-{app}.env"))).lines().filter_map(|line| line.split_once('=')),
        );
        machine
    }
}

fn fly_toml(app: &str) -> toml::Table {
    toml::from_str(&read_to_string(in_checkout(&format!("fly/{app}/fly.toml"))).unwrap()).unwrap()
}

#[tokio::test]
async fn a_dry_run_changes_nothing_and_a_second_deploy_keeps_the_secrets() {
    let secrets = "\u{feff}MUSTER_DATABASE_URL=postgres://u:hunter2@db/m?a=1&b=$2\r\nREDIS_URL=\"redis://r\"\r\n# All six apps.\r\n\
                   MUSTER_BURST_LATITUDE_KEY=hunter2\nGRAFANA_TOKEN=hunter2#3\nGRAFANA_METRICS_URL=a\nGRAFANA_METRICS_USER=b\nGRAFANA_OTLP_URL=c\nGRAFANA_OTLP_USER=d";
    let operator = Operator::with_secrets(secrets);
    let plan = operator.deploy(&["--dry-run", "acme"]).await;
    let deployed = plan
        .stderr
        .lines()
        .filter_map(|line| line.strip_prefix("fly deploy . --app acme-")?.split(' ').next());
    assert_eq!(Vec::from_iter(deployed), APPS, "{plan:?}");
    assert!(
        !plan.stderr.contains("hunter2")
            && operator.read("calls").is_empty()
            && operator.read("secrets.env") == secrets
    );

    operator.deploy(&["acme"]).await.output();
    let first = operator.read("acme-sentinel.env");
    assert_contains(&first, "MUSTER_DATABASE_URL=postgres://u:hunter2@db/m?a=1&b=$2\n");
    assert_contains(&operator.read("acme-alloy.env"), "GRAFANA_TOKEN=hunter2#3\n");
    operator.deploy(&["acme"]).await.output();
    assert_eq!(operator.read("acme-headscale.ips"), "v4\nv6\n");
    assert_eq!(
        (operator.read("acme-sentinel.env"), operator.read("calls").matches("apps create").count()),
        (first, 6)
    );
    assert!(!operator.read("calls").contains("hunter2"));
    Operator::with_secrets("REDIS_URL=r").deploy(&["acme"]).await.assert_fails(2, "put MUSTER_DATABASE_URL=");
}

#[tokio::test]
async fn a_setting_that_is_removed_stops_having_its_effect() {
    let optional = format!(
        "{RENTING}MUSTER_DATABASE_CONNECTIONS=4\nGRAFANA_TOKEN=t\nGRAFANA_METRICS_URL=a\nGRAFANA_METRICS_USER=b\n\
         GRAFANA_OTLP_URL=c\nGRAFANA_OTLP_USER=d\n"
    );
    let operator = Operator::with_secrets(&format!("{REQUIRED}{optional}"));
    operator.deploy(&["acme"]).await.output();
    let renting = operator.read("acme-sentinel.env");
    assert_contains(&renting, "MUSTER_DATABASE_CONNECTIONS=4\n");
    operator.write("acme-sentinel.env", &format!("{renting}MUSTER_MAX_NODES=5\n"));
    operator.write("secrets.env", &operator.read("secrets.env").replace(&optional, ""));

    operator.write("acme-sentinel.down", "");
    operator.deploy(&["acme"]).await.assert_fails(2, "could not delete the rented servers");
    assert_contains(&operator.read("acme-sentinel.env"), "MUSTER_BURST_LATITUDE_KEY");
    std::fs::remove_file(operator.0.path().join("acme-sentinel.down")).unwrap();

    operator.write("calls", "");
    operator.deploy(&["acme"]).await.output();
    let left = operator.read("acme-sentinel.env");
    assert!(["BURST", "TAILNET", "OTLP", "CONNECTIONS"].iter().all(|word| !left.contains(word)), "{left}");
    assert_contains(&left, "MUSTER_MAX_NODES=5");
    assert!(!operator.read("acme-node.env").contains("OTLP"));
    let calls = operator.read("calls");
    assert!(calls.find("muster burst destroy").unwrap() < calls.find("secrets unset").unwrap());
    assert_contains(&calls, "scale count 0 --app acme-alloy");
    assert_contains(&calls, "scale count 0 --app acme-headscale");
}

#[tokio::test]
async fn each_machine_of_the_sentinel_joins_the_tailnet_under_a_name_of_its_own() {
    let operator = Operator::with_secrets(&format!("{REQUIRED}{RENTING}"));
    operator.deploy(&["acme"]).await.output();
    assert_contains(
        &operator.read("calls"),
        "preauthkeys create --tags tag:sentinel --reusable --expiration 365d",
    );
    // The daemon's stand-in ends the loop that would start it again.
    for (program, script) in [("tailscale", "echo \"$*\" >>joined"), ("tailscaled", "kill $PPID")] {
        operator.write(program, &format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(operator.0.path().join(program), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let start = in_checkout("fly/sentinel/start").display().to_string();
    for id in ["e2865", "148ed"] {
        let mut machine = operator.machine("sentinel", &start, Some("sentinel --help"), &str::to_owned);
        Process::run(machine.env("FLY_MACHINE_ID", id)).await.output();
        let expected = format!("--authkey made-by-headscale --hostname sentinel-{id} ");
        until(&expected, async || operator.read("joined").contains(&expected)).await;
    }
}

#[test]
fn every_app_is_restarted_and_the_busy_ones_have_cpus_of_their_own() {
    for app in APPS {
        assert_eq!(fly_toml(app)["restart"][0]["policy"].as_str(), Some("always"), "{app}");
    }
    for app in ["sentinel", "node"] {
        assert_contains(fly_toml(app)["vm"][0]["size"].as_str().unwrap(), "performance-");
    }
    assert_eq!(fly_toml("node")["env"]["MUSTER_PRIVATE_NETWORK"].as_str(), Some("true"));
}

#[test]
fn a_nodes_drain_fits_its_kill_timeout() {
    let node = fly_toml("node");
    let drain: i64 = node["env"]["MUSTER_DRAIN_SECS"].as_str().unwrap().parse().unwrap();
    assert!(drain + 10 <= node["kill_timeout"].as_integer().unwrap());
}

#[tokio::test]
async fn the_apps_run_a_job_with_the_commands_variables_and_files_that_are_deployed() {
    let mut stack = Stack::start("").await;
    let redis = Server::redis().await;
    stack.sentinel.kill().await;
    let operator = Operator::with_secrets(&format!(
        "MUSTER_DATABASE_URL={}\nREDIS_URL={}",
        stack.postgres.url(),
        redis.url("redis")
    ));
    operator.deploy(&["acme"]).await.output();

    let ports = BTreeMap::from([4222, 7411, 8000, 8222, 9000, 9091].map(|port| (port, free_port())));
    let moved = |text: &str| {
        let text = text
            .replace("https://acme-beacon.fly.dev", "http://[::]:8000")
            .replace("https://acme-sentinel.fly.dev", "http://[::]:7411");
        let text = ["nats", "beacon", "sentinel"]
            .iter()
            .fold(text, |text, app| text.replace(&format!("acme-{app}.internal"), "[::]"));
        let text = ports.iter().fold(text, |text, (port, local)| {
            text.replace(&format!("[::]:{port}"), &format!("127.0.0.1:{local}"))
        });
        text.replace(" /etc/", " ").replace(" /data", " data")
    };
    for (name, source) in [("nats.conf", "fly/nats/nats.conf"), ("centrifugo.json", "infra/centrifugo.json")]
    {
        std::fs::write(operator.0.path().join(name), moved(&read_to_string(in_checkout(source)).unwrap()))
            .unwrap();
    }
    let healthy = async |port, path: &toml::Value| {
        let url = moved(&format!("http://[::]:{port}{}", path.as_str().unwrap()));
        until(&url, async || http().get(&url).send().await.is_ok_and(|response| response.status() == 200))
            .await;
    };
    let checked = async |app| {
        let check = &fly_toml(app)["checks"]["health"];
        healthy(check["port"].as_integer().unwrap(), &check["path"]).await;
    };

    Process::run(operator.machine("nats", "nats-server", None, &moved).arg("-t")).await.output();
    let _nats = Process::start(&mut operator.machine("nats", "nats-server", None, &moved));
    checked("nats").await;

    let check = Some("checkconfig --strict --config /etc/centrifugo.json");
    Process::run(&mut operator.machine("beacon", "centrifugo", check, &moved)).await.output();
    let mut beacon = operator.machine("beacon", "centrifugo", None, &moved);
    beacon
        .env("CENTRIFUGO_HTTP_SERVER_ADDRESS", "127.0.0.1")
        .env("CENTRIFUGO_HTTP_SERVER_INTERNAL_ADDRESS", "127.0.0.1");
    beacon
        .env("CENTRIFUGO_HTTP_SERVER_PORT", ports[&8000].to_string())
        .env("CENTRIFUGO_HTTP_SERVER_INTERNAL_PORT", ports[&9000].to_string());
    let _beacon = Process::start(&mut beacon);
    checked("beacon").await;

    let sentinel = fly_toml("sentinel");
    let start = in_checkout("fly/sentinel/start").display().to_string();
    Process::run(&mut operator.machine(
        "sentinel",
        &start,
        sentinel["deploy"]["release_command"].as_str(),
        &moved,
    ))
    .await
    .output();
    let _sentinel = Process::start(&mut operator.machine("sentinel", &start, None, &moved));
    let service = &sentinel["http_service"];
    healthy(service["internal_port"].as_integer().unwrap(), &service["checks"][0]["path"]).await;
    healthy(sentinel["metrics"]["port"].as_integer().unwrap(), &sentinel["metrics"]["path"]).await;
    let _node = Process::start(&mut operator.machine("node", "muster", None, &moved));
    stack.until_any("muster.nodes WHERE beacon = 'centrifugo'").await;

    let file = job(10_000, "");
    let secrets = operator.read("secrets.env");
    stack.write("job.toml", &file);
    let token = secrets.lines().find_map(|line| line.strip_prefix("MUSTER_ADMIN_TOKEN=")).unwrap();
    let mut submit = muster(stack.home());
    submit
        .args(["submit", "job.toml"])
        .env("MUSTER_URL", moved("https://acme-sentinel.fly.dev"))
        .env("MUSTER_TOKEN", token);
    assert_contains(Process::run(&mut submit).await.output(), &reference(&file).digest.unwrap());
}
