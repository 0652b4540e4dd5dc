//! Webhooks, as clients see them. Whatever holds a secret has no `Debug`.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::WebhookId;

/// An address that is told whenever one of its owner's jobs ends.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Webhook {
    pub id: WebhookId,
    pub owner: String,
    pub url: String,
    pub created_at: DateTime<Utc>,
    /// How many calls have yet to get through.
    pub waiting: u64,
    /// Why the last call failed. Null if it did not.
    pub trouble: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewWebhook {
    #[serde(flatten)]
    pub webhook: Webhook,
    /// It signs the calls, and is not shown again.
    pub secret: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WebhookList {
    /// Oldest first.
    pub webhooks: Vec<Webhook>,
    /// A webhook's address must be one of these, or lie below one.
    pub allowed: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Address {
    pub url: String,
}
