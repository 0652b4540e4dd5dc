//! Latitude.sh, API version 2023-06-01.

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use serde_json::{Value, json};

use super::Offer;
use super::provider::{Answer, Listed, Service};

const PAGE_SIZE: usize = 100;

pub(crate) struct Latitude {
    service: Service,
    offer: Offer,
}

impl Latitude {
    pub(super) fn new(offer: Offer) -> reqwest::Result<Self> {
        Ok(Self { service: Service::new("Latitude", offer.api_url.clone(), &offer.api_key)?, offer })
    }

    async fn create(&self, kind: &str, attributes: Value) -> Answer<String> {
        let request = self
            .service
            .request(Method::POST, &[kind])
            .json(&json!({ "data": { "type": kind, "attributes": attributes } }));
        self.service.text(&self.service.send(request).await?["data"]["id"])
    }

    /// All that it bills for, ours or not. No status means gone: `disk_erasing` is a step of a reinstall.
    pub(super) async fn list(&self) -> Answer<Vec<Listed>> {
        let mut listed: Vec<Listed> = Vec::new();
        for page in 1.. {
            let request = self
                .service
                .request(Method::GET, &["servers"])
                .query(&[("filter[project]", &self.offer.project)]);
            let body = self
                .service
                .send(request.query(&[("page[size]", PAGE_SIZE), ("page[number]", page)]))
                .await?;
            // An answer without a list must not pass for an empty one, or every server would be taken for gone.
            let servers = body["data"].as_array().ok_or_else(|| self.service.nonsense())?;
            for server in servers {
                let attributes = &server["attributes"];
                listed.push(Listed {
                    id: self.service.text(&server["id"])?,
                    hostname: attributes["hostname"].as_str().unwrap_or_default().to_owned(),
                    created_at: attributes["created_at"].as_str().and_then(|time| time.parse().ok()),
                    has_failed: attributes["status"] == "failed_deployment",
                });
            }
            // It may give shorter pages than were asked for, though none shorter than its default.
            if servers.len() < 20 || page == 50 {
                break;
            }
        }
        Ok(listed)
    }

    /// Gives an id for [`Self::order`].
    pub(super) async fn store_user_data(&self, hostname: &str, cloud_init: &str) -> Answer<String> {
        let content = BASE64_STANDARD.encode(cloud_init);
        self.create(
            "user_data",
            json!({ "description": hostname, "content": content, "project": self.offer.project }),
        )
        .await
    }

    /// Gives the server's id. It is not safe to repeat.
    pub(super) async fn order(&self, hostname: &str, user_data: &str) -> Answer<String> {
        let Offer { project, plan, site, os, ssh_keys, .. } = &self.offer;
        // A monthly server is paid for in advance, and not refunded.
        let attributes = json!({
            "project": project, "plan": plan, "site": site, "operating_system": os, "ssh_keys": ssh_keys,
            "hostname": hostname, "user_data": user_data, "billing": "hourly",
        });
        self.create("servers", attributes).await
    }

    /// This and the next succeed for what is gone already.
    pub(super) async fn delete(&self, id: &str) -> Answer<()> {
        self.service.remove(self.service.request(Method::DELETE, &["servers", id])).await
    }

    pub(super) async fn delete_user_data(&self, id: &str) -> Answer<()> {
        self.service.remove(self.service.request(Method::DELETE, &["user_data", id])).await
    }
}
