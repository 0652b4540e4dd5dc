//! From flags to the settings of a sentinel and a node.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use muster_node::Manners;
use muster_sentinel::burst::{Offer, Policy, Recipe, Settings};
use muster_sentinel::{Centrifugo, Certificate, CertificateFiles, Certificates, Limits, Transport};
use reqwest::Url;

use crate::args::{self, BeaconKind, NodeOptions, Priority, SentinelOptions};
use crate::error::BadInput;
use crate::{allotment, job_file};

pub(crate) fn sentinel_config(
    database_url: String,
    options: SentinelOptions,
) -> Result<muster_sentinel::Config, BadInput> {
    let beacon = match options.beacon {
        BeaconKind::Builtin => Transport::Builtin,
        BeaconKind::Nats => {
            let url = options.nats_url.clone().unwrap_or_default();
            Transport::Nats { node_url: options.nats_node_url.unwrap_or_else(|| url.clone()), url }
        }
        BeaconKind::Centrifugo => {
            let public_url = options.centrifugo_url.map(String::from).unwrap_or_default();
            Transport::Centrifugo(Centrifugo {
                api_url: options.centrifugo_api_url.map_or_else(|| public_url.clone(), String::from),
                api_key: options.centrifugo_api_key.unwrap_or_default(),
                public_url,
                token_secret: options.centrifugo_token_secret.unwrap_or_default(),
                token_lifetime: Duration::from_secs(options.centrifugo_token_secs),
            })
        }
    };
    let files = options.tls_cert.zip(options.tls_key).map(|(chain, key)| CertificateFiles { chain, key });
    let given = files.map(Certificate::load).transpose().map_err(|error| BadInput(format!("{error:#}")))?;
    Ok(muster_sentinel::Config {
        database_url,
        database_connections: options.database_connections,
        listen: options.listen,
        certificates: Certificates { own: None, given },
        silence_limit: Duration::from_secs(options.silence_secs),
        metrics_listen: options.metrics_listen,
        beacon,
        relay_nats_url: options.nats_url,
        lease: Duration::from_secs(options.lease_secs),
        retention: Duration::from_secs(options.retention_secs.into()),
        limits: limits(&options.limits),
        burst: burst_settings(options.burst)?,
        admin_token: options.admin_token,
        join_token: options.join_token,
        replaces_tokens: false,
    })
}

fn limits(flags: &args::Limits) -> Limits {
    Limits {
        unfinished_jobs: flags.max_unfinished_jobs,
        artifact_mb: flags.max_artifact_mb,
        nodes: flags.max_nodes,
        tokens: flags.max_tokens,
        sectors: flags.max_sectors,
        user_streams: flags.max_user_streams,
        node_streams: flags.max_node_streams,
        user_rate: flags.max_user_rate,
        node_rate: flags.max_node_rate,
    }
}

/// None unless there is a key for the provider. Then nothing that bounds the cost may be left to a default.
pub(crate) fn burst_settings(flags: args::Burst) -> Result<Option<Settings>, BadInput> {
    fn needed<T>(value: Option<T>, flag: &str) -> Result<T, BadInput> {
        value.ok_or_else(|| BadInput(format!("--burst-latitude-key also needs --burst-{flag}")))
    }
    let Some(key) = flags.burst_latitude_key else { return Ok(None) };
    let secs = |secs: u32| Duration::from_secs(secs.into());
    Ok(Some(Settings {
        offer: Offer {
            api_url: flags.burst_latitude_url,
            api_key: key,
            project: needed(flags.burst_project, "project")?,
            plan: needed(flags.burst_plan, "plan")?,
            site: flags.burst_site,
            os: flags.burst_os,
            ssh_keys: flags.burst_ssh_keys,
        },
        policy: Policy {
            server_slots: needed(flags.burst_server_slots, "server-slots")?,
            hourly_cents: needed(flags.burst_hourly_price, "hourly-price")?,
            monthly_cents_max: needed(flags.burst_monthly_cap, "monthly-cap")?,
            servers_max: needed(flags.burst_max_servers, "max-servers")?,
            boot: secs(flags.burst_boot_secs),
            work_min: secs(flags.burst_min_work_secs),
            idle: secs(flags.burst_idle_secs),
            hour: secs(flags.burst_billing_secs),
        },
        recipe: Recipe {
            release_url: needed(flags.burst_release_url, "release-url")?,
            release_sha256: needed(flags.burst_release_sha256, "release-sha256")?,
            sentinel_url: needed(flags.burst_sentinel_url, "sentinel-url")?,
            headscale_url: needed(flags.burst_headscale_url, "headscale-url")?,
            headscale_key: needed(flags.burst_headscale_key, "headscale-key")?,
        },
    }))
}

pub(crate) fn node_config(
    url: Url,
    data_dir: PathBuf,
    slots: u32,
    join_token: Option<String>,
    options: NodeOptions,
) -> muster_node::Config {
    let mut config = muster_node::Config::new(url, data_dir, slots);
    config.join_token = join_token;
    config.name = options.name;
    config.share = options.share.unwrap_or(false);
    config.audit_only = options.audit_only;
    config.jit = options.compiling.jit;
    config.cache_bytes = u64::from(options.cache_mb) << 20;
    config.drain_limit = Duration::from_secs(options.drain_secs);
    config.guard_program = job_file::guard_program();
    config.allows_commands = options.allow_commands;
    config.manners = Manners {
        has_low_priority: options.priority == Priority::Low,
        hours: options.hours,
        mains_only: options.mains_only,
        give_way_percent: options.give_way,
        memory_bytes: options
            .memory_mb
            .or_else(allotment::memory_mb)
            .map(|megabytes| u64::from(megabytes) << 20),
        ..Manners::default()
    };
    config
}

/// A folder of Muster's among the user's own data.
pub(crate) fn default_folder(name: &str) -> anyhow::Result<PathBuf> {
    Ok(dirs::data_local_dir()
        .context("there is no home folder; give a --data-dir")?
        .join("muster")
        .join(name))
}
