//! Short-lived JWTs. `now` is in seconds since 1970.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use muster_protocol::api::JobBeacon;
use muster_protocol::node::BeaconAccess;
use muster_protocol::{JobId, NodeId, OwnerId};
use serde_json::{Value, json};
use sha2::Sha256;

use super::{Centrifugo, ONLINE};
use crate::Channel;

impl Centrifugo {
    /// The server subscribes the node to its channels, and lets it ask for no others.
    pub(crate) fn node_access(&self, node: NodeId, now: i64) -> BeaconAccess {
        let [chunks, news] = Channel::of_node(node).map(|channel| channel.to_string());
        let token = self.sign(json!({ "sub": node, "channels": [chunks, news, ONLINE] }), now);
        BeaconAccess::Centrifugo { url: self.socket_url(), token }
    }

    pub(crate) fn job_access(&self, owner: OwnerId, job: JobId, now: i64) -> JobBeacon {
        let channel = Channel::Job(job).to_string();
        JobBeacon {
            url: self.socket_url(),
            connection_token: self.sign(json!({ "sub": owner }), now),
            subscription_token: self.sign(json!({ "sub": owner, "channel": channel }), now),
            channel,
        }
    }

    pub(crate) fn socket_url(&self) -> String {
        format!("{}/connection/websocket", self.public_url.trim_end_matches('/').replacen("http", "ws", 1))
    }

    fn sign(&self, mut claims: Value, now: i64) -> String {
        claims["exp"] = now.saturating_add_unsigned(self.token_lifetime.as_secs()).into();
        let parts = [json!({ "alg": "HS256", "typ": "JWT" }), claims];
        let signed = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let mac = Hmac::<Sha256>::new_from_slice(self.token_secret.as_bytes())
            .expect("HMAC takes a key of any length");
        format!(
            "{signed}.{}",
            BASE64_URL_SAFE_NO_PAD.encode(mac.chain_update(&signed).finalize().into_bytes())
        )
    }
}
