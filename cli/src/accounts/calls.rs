//! What the commands for users, tokens and nodes have in common.

use anyhow::Context;
use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::args::Format;
use crate::client::{Client, is_passing};
use crate::hosted::escape;
use crate::render;

pub(super) const TIME: &str = "%Y-%m-%d %H:%M:%S";

/// Never repeated: a secret whose answer was lost cannot be sent again.
pub(crate) async fn create(client: &Client, noun: &str, request: &impl Serialize) -> anyhow::Result<String> {
    let request = client.request(Method::POST, &format!("/v1/{noun}s")).json(request);
    match async { anyhow::Ok(client.send_once(&request).await?.text().await?) }.await {
        Err(error) if is_passing(&error) => {
            Err(error).context(format!("the {noun} may or may not exist now; `muster {noun} list` will tell"))
        }
        answer => answer,
    }
}

pub(super) async fn revoke(client: &Client, noun: &str, id: &str) -> anyhow::Result<String> {
    let path = format!("/v1/{noun}s/{}/revoke", escape(id));
    Ok(client.send(client.request(Method::POST, &path)).await?.text().await?)
}

/// `json` is printed as it came, so that fields from a later sentinel are passed on.
pub(super) fn print<T: DeserializeOwned>(
    json: &str,
    format: Format,
    plain: impl FnOnce(T) -> String,
) -> anyhow::Result<()> {
    if format.json { render::print(json) } else { render::print(plain(serde_json::from_str(json)?)) }
}
