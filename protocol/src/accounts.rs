//! Users and their tokens, as clients see them. Whatever holds a secret has no `Debug`.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{NodeId, TokenId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::FromRow))]
pub struct Account {
    /// As the `owner` of their jobs, nodes and tokens.
    pub name: String,
    pub is_admin: bool,
    pub created_at: DateTime<Utc>,
    pub revoked_at: Option<DateTime<Utc>>,
    /// What their jobs have taken in this calendar month, in UTC, on all but strangers' nodes.
    #[serde(default)]
    pub cpu_hours: f64,
    #[serde(default)]
    pub cpu_hours_in_all: f64,
    /// Their jobs wait once `cpu_hours` has reached it.
    #[serde(default)]
    pub cpu_hours_max: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Cap {
    /// For each calendar month.
    pub cpu_hours: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AccountPage {
    /// By name.
    pub users: Vec<Account>,
    /// Pass it as `after` for the next page. Null on the last.
    pub next: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct AccountRequest {
    /// Up to 64 ASCII letters, digits and `-_.@`, the first a letter or digit. Letter case tells no two apart.
    pub name: String,
    /// An admin sees everything, has no limits, and owns trusted nodes. It cannot be changed later.
    #[serde(default)]
    pub is_admin: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewAccount {
    #[serde(flatten)]
    pub account: Account,
    /// Their first API token.
    pub token: NewToken,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::FromRow))]
pub struct Token {
    pub id: TokenId,
    pub owner: String,
    pub kind: TokenKind,
    pub status: TokenStatus,
    pub label: Option<String>,
    pub is_single_use: bool,
    /// The node that spent a single-use token.
    pub used_by: Option<NodeId>,
    pub created_at: DateTime<Utc>,
    pub expires_at: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "text", rename_all = "lowercase"))]
#[serde(rename_all = "lowercase")]
pub enum TokenKind {
    /// Acts as its owner.
    #[default]
    Api,
    /// Enrols nodes as its owner's.
    Join,
    /// A kind from a later release.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "text", rename_all = "lowercase"))]
#[serde(rename_all = "lowercase")]
pub enum TokenStatus {
    Active,
    /// It was single-use, and a node has enrolled with it.
    Used,
    Expired,
    Revoked,
    /// A status from a later release.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TokenPage {
    /// Oldest first.
    pub tokens: Vec<Token>,
    /// Pass it as `after` for the next page. Null on the last.
    pub next: Option<TokenId>,
}

/// An unknown field is refused, so that a misspelt expiry does not make a token that lasts for good.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct TokenRequest {
    pub kind: TokenKind,
    /// Whose it is to be; the caller's by default. Only an admin may name another.
    pub user: Option<String>,
    pub label: Option<String>,
    /// For a join token: it enrols one node.
    pub is_single_use: bool,
    /// It never expires by default.
    pub expires_in_secs: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewToken {
    #[serde(flatten)]
    pub token: Token,
    /// Only its hash is stored, so it cannot be read again.
    pub secret: String,
}

/// A page of the portal, with a secret in it that cannot be read again.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Link {
    /// It goes after the sentinel's URL. The secret is in the fragment, so no server logs it.
    pub path: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    pub secret: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Share {
    /// When its read-only link was made. Null if it has none.
    pub created_at: Option<DateTime<Utc>>,
}

impl fmt::Display for TokenKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for TokenStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
