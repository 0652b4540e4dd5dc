//! Renting servers.

use clap::{Subcommand, value_parser};
use muster_protocol::Hash;
use reqwest::Url;

use super::{Database, Format, http_url};

const HEADING: &str = "Burst nodes";

#[derive(Subcommand)]
pub(crate) enum BurstCommand {
    /// List this month's servers, and what they cost
    Status(BurstCall),
    /// Say what a sentinel would do now, and why; it changes nothing
    Plan(BurstCall),
    /// Delete every rented server at once, busy or not; it needs no sentinel
    Destroy {
        #[command(flatten)]
        call: BurstCall,
        /// Without the database: delete the servers whose names start so, as `muster burst status` prints it
        #[arg(long, env = "MUSTER_PREFIX", value_parser = prefix)]
        prefix: Option<String>,
    },
}

#[derive(clap::Args)]
#[command(mut_arg("database_url", |flag| flag.required(false).default_value("").hide_default_value(true)))]
pub(crate) struct BurstCall {
    #[command(flatten)]
    pub(crate) database: Database,
    #[command(flatten)]
    pub(crate) format: Format,
    #[command(flatten)]
    pub(crate) burst: Burst,
}

#[derive(clap::Args)]
pub(crate) struct Burst {
    /// Latitude.sh's API key. Nothing is rented without it
    #[arg(long, env = "MUSTER_BURST_LATITUDE_KEY", value_name = "KEY", help_heading = HEADING)]
    #[arg(hide_env_values = true)]
    pub(crate) burst_latitude_key: Option<String>,
    /// Latitude.sh's API
    #[arg(long, env = "MUSTER_BURST_LATITUDE_URL", value_name = "URL", help_heading = HEADING)]
    #[arg(default_value = "https://api.latitude.sh", value_parser = http_url)]
    pub(crate) burst_latitude_url: Url,
    /// An on-demand project there
    #[arg(long, env = "MUSTER_BURST_PROJECT", value_name = "ID", help_heading = HEADING)]
    pub(crate) burst_project: Option<String>,
    /// What to rent, such as c3-large-x86
    #[arg(long, env = "MUSTER_BURST_PLAN", value_name = "SLUG", help_heading = HEADING)]
    pub(crate) burst_plan: Option<String>,
    /// Where to rent it
    #[arg(long, env = "MUSTER_BURST_SITE", value_name = "CODE", help_heading = HEADING)]
    #[arg(default_value = "LON")]
    pub(crate) burst_site: String,
    /// A system with apt, systemd and cloud-init
    #[arg(long, env = "MUSTER_BURST_OS", value_name = "SLUG", help_heading = HEADING)]
    #[arg(default_value = "ubuntu_24_04_x64_lts")]
    pub(crate) burst_os: String,
    /// The ids of admins' SSH keys there
    #[arg(long, env = "MUSTER_BURST_SSH_KEYS", value_name = "ID,..", help_heading = HEADING)]
    #[arg(value_delimiter = ',')]
    pub(crate) burst_ssh_keys: Vec<String>,
    /// The plan's cores
    #[arg(long, env = "MUSTER_BURST_SERVER_SLOTS", value_name = "N", help_heading = HEADING)]
    #[arg(value_parser = value_parser!(u32).range(1..=1024))]
    pub(crate) burst_server_slots: Option<u32>,
    /// The plan's price, such as 0.68
    #[arg(long, env = "MUSTER_BURST_HOURLY_PRICE", value_name = "AMOUNT", help_heading = HEADING)]
    #[arg(value_parser = cents)]
    pub(crate) burst_hourly_price: Option<u64>,
    /// The most to spend in a calendar month, in UTC
    #[arg(long, env = "MUSTER_BURST_MONTHLY_CAP", value_name = "AMOUNT", help_heading = HEADING)]
    #[arg(value_parser = cents)]
    pub(crate) burst_monthly_cap: Option<u64>,
    /// The most servers at once, counting those that boot
    #[arg(long, env = "MUSTER_BURST_MAX_SERVERS", value_name = "N", help_heading = HEADING)]
    pub(crate) burst_max_servers: Option<u32>,
    /// How long a server takes from its order to its first chunk
    #[arg(long, env = "MUSTER_BURST_BOOT_SECS", value_name = "S", help_heading = HEADING)]
    #[arg(default_value = "600", value_parser = value_parser!(u32).range(1..))]
    pub(crate) burst_boot_secs: u32,
    /// Rent a server only if it would find this much to do once it has booted
    #[arg(long, env = "MUSTER_BURST_MIN_WORK_SECS", value_name = "S", help_heading = HEADING)]
    #[arg(default_value = "900")]
    pub(crate) burst_min_work_secs: u32,
    /// Give up a server that has been idle this long as its hour ends
    #[arg(long, env = "MUSTER_BURST_IDLE_SECS", value_name = "S", help_heading = HEADING)]
    #[arg(default_value = "120")]
    pub(crate) burst_idle_secs: u32,
    /// The length of a billed hour. Tests shorten it
    #[arg(long, env = "MUSTER_BURST_BILLING_SECS", value_name = "S", help_heading = HEADING)]
    #[arg(default_value = "3600", hide = true, value_parser = value_parser!(u32).range(10..=3600))]
    pub(crate) burst_billing_secs: u32,
    /// An archive from `scripts/package`, for the servers' processor
    #[arg(long, env = "MUSTER_BURST_RELEASE_URL", value_name = "URL", help_heading = HEADING)]
    #[arg(value_parser = http_url)]
    pub(crate) burst_release_url: Option<Url>,
    /// Its checksum
    #[arg(long, env = "MUSTER_BURST_RELEASE_SHA256", value_name = "HEX", help_heading = HEADING)]
    pub(crate) burst_release_sha256: Option<Hash>,
    /// The sentinel, as it is reached over the tailnet
    #[arg(long, env = "MUSTER_BURST_SENTINEL_URL", value_name = "URL", help_heading = HEADING)]
    #[arg(value_parser = http_url)]
    pub(crate) burst_sentinel_url: Option<Url>,
    /// The tailnet's headscale
    #[arg(long, env = "MUSTER_BURST_HEADSCALE_URL", value_name = "URL", help_heading = HEADING)]
    #[arg(value_parser = http_url)]
    pub(crate) burst_headscale_url: Option<Url>,
    /// An API key of that headscale
    #[arg(long, env = "MUSTER_BURST_HEADSCALE_KEY", value_name = "KEY", help_heading = HEADING)]
    #[arg(hide_env_values = true)]
    pub(crate) burst_headscale_key: Option<String>,
}

/// Rounded up, so that a price is never taken for less than it is.
fn cents(text: &str) -> Result<u64, &'static str> {
    let amount =
        text.trim().trim_start_matches('$').parse().ok().filter(|amount| (0.005..=1e9).contains(amount));
    amount
        .map(|amount: f64| (amount * 100.0 - 1e-6).ceil() as u64)
        .ok_or("expected an amount above zero, like 0.68 or 250")
}

fn prefix(text: &str) -> Result<String, &'static str> {
    let digits = text.strip_prefix("muster-").and_then(|rest| rest.strip_suffix('-'));
    let is_ours =
        digits.is_some_and(|digits| digits.len() == 8 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
    is_ours.then(|| text.to_owned()).ok_or("expected `muster-`, eight hex digits and `-`")
}
