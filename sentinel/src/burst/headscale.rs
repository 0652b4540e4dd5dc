//! headscale 0.29. Its API changes between minor versions.

use muster_sentinel_core::Time;
use reqwest::Method;
use serde_json::json;

use super::Recipe;
use super::provider::{Answer, Service};

pub(super) struct Headscale(Service);

pub(super) struct Key {
    pub(super) id: String,
    pub(super) secret: String,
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
        let list = self.0.send(self.0.request(Method::GET, &["api", "v1", "node"])).await?;
        for machine in list["nodes"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|machine| machine["preAuthKey"]["id"] == key_id)
        {
            self.0
                .remove(self.0.request(Method::DELETE, &["api", "v1", "node", &self.0.text(&machine["id"])?]))
                .await?;
        }
        Ok(())
    }
}
