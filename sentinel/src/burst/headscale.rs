//! headscale 0.29. Its API changes between minor versions.

use std::net::IpAddr;

use muster_sentinel_core::Time;
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::Recipe;
use super::provider::{Answer, Service};

pub(super) struct Headscale(Service);

pub(super) struct Key {
    pub(super) id: String,
    pub(super) secret: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Machine {
    pub(super) id: String,
    /// The first label of its name in the tailnet's DNS.
    pub(super) given_name: String,
    pub(super) ip_addresses: Vec<IpAddr>,
    pub(super) tags: Vec<String>,
    #[serde(rename = "online")]
    pub(super) is_online: bool,
    pre_auth_key: Option<UsedKey>,
}

#[derive(Deserialize)]
struct UsedKey {
    id: String,
}

impl Headscale {
    pub(super) fn new(recipe: &Recipe) -> reqwest::Result<Self> {
        Service::new("headscale", recipe.headscale_url.clone(), &recipe.headscale_key).map(Self)
    }

    /// It lets one machine in, as `tag:node`.
    pub(super) async fn new_key(&self, expiration: Time) -> Answer<Key> {
        let wish = json!({ "reusable": false, "ephemeral": true, "expiration": expiration, "aclTags": ["tag:node"] });
        let made =
            self.0.send(self.0.request(Method::POST, &["api", "v1", "preauthkey"]).json(&wish)).await?;
        let key = &made["preAuthKey"];
        Ok(Key { id: self.0.text(&key["id"])?, secret: self.0.text(&key["key"])? })
    }

    /// Ends the key, and the machine that joined with it.
    pub(super) async fn shut_out(&self, key_id: &str) -> Answer<()> {
        let expire = self.0.request(Method::POST, &["api", "v1", "preauthkey", "expire"]);
        self.0.remove(expire.json(&json!({ "id": key_id }))).await?;
        for machine in self.machines().await? {
            if machine.pre_auth_key.is_some_and(|key| key.id == key_id) {
                self.0.remove(self.0.request(Method::DELETE, &["api", "v1", "node", &machine.id])).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn machines(&self) -> Answer<Vec<Machine>> {
        let list = self.0.send(self.0.request(Method::GET, &["api", "v1", "node"])).await?;
        Vec::deserialize(&list["nodes"]).map_err(|_| self.0.nonsense())
    }

    /// No other machine may have that name.
    pub(super) async fn rename(&self, machine: &Machine, name: &str) -> Answer<()> {
        let path = ["api", "v1", "node", &machine.id, "rename", name];
        self.0.send(self.0.request(Method::POST, &path)).await.map(drop)
    }
}
