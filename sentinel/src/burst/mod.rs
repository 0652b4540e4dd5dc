//! Burst nodes: bare metal that is rented while the queue is long. The policy is `muster_sentinel_core::burst`.

mod cloud_init;
mod headscale;
mod latitude;
mod operator;
mod provider;
mod reconcile;
mod renter;
mod tailnet;

use muster_protocol::{DeploymentId, Hash};
pub use muster_sentinel_core::burst::Policy;
use reqwest::Url;

pub use self::operator::{Overview, ServerSummary, destroy, destroy_named, overview};
pub(crate) use self::renter::Renter;

#[derive(Clone)]
pub struct Settings {
    pub offer: Offer,
    pub policy: Policy,
    pub recipe: Recipe,
}

/// What is rented from Latitude.sh.
#[derive(Clone)]
pub struct Offer {
    pub api_url: Url,
    pub api_key: String,
    pub project: String,
    pub plan: String,
    pub site: String,
    pub os: String,
    pub ssh_keys: Vec<String>,
}

/// How a server becomes a node.
#[derive(Clone)]
pub struct Recipe {
    pub release_url: Url,
    pub release_sha256: Hash,
    pub sentinel_url: Url,
    pub headscale_url: Url,
    pub headscale_key: String,
}

/// No server whose name does not start so is ever touched.
fn prefix(deployment: DeploymentId) -> String {
    format!("muster-{:08x}-", deployment.0.as_u128() as u32)
}
