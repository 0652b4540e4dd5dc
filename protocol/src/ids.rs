use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

#[derive(Debug, Clone, thiserror::Error)]
#[error("expected {0}")]
pub struct ParseIdError(&'static str);

macro_rules! uuid_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        #[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(transparent))]
        pub struct $name(pub Uuid);

        impl $name {
            pub fn from_slice(bytes: &[u8]) -> Option<Self> {
                Uuid::from_slice(bytes).ok().map(Self)
            }

            pub fn to_vec(self) -> Vec<u8> {
                self.0.as_bytes().to_vec()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl FromStr for $name {
            type Err = ParseIdError;

            fn from_str(text: &str) -> Result<Self, ParseIdError> {
                text.parse().map(Self).map_err(|_| ParseIdError("a UUID"))
            }
        }
    };
}

macro_rules! hex_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
        #[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(transparent))]
        #[serde(into = "String", try_from = "String")]
        pub struct $name(pub [u8; 32]);

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(&hex::encode(self.0))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{self:.12}")
            }
        }

        impl FromStr for $name {
            type Err = ParseIdError;

            fn from_str(text: &str) -> Result<Self, ParseIdError> {
                hex::FromHex::from_hex(text).map(Self).map_err(|_| ParseIdError("64 hex digits"))
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> String {
                id.to_string()
            }
        }

        impl TryFrom<String> for $name {
            type Error = ParseIdError;

            fn try_from(text: String) -> Result<Self, ParseIdError> {
                text.parse()
            }
        }
    };
}

uuid_id!(
    /// Names a job. Later jobs have greater ids.
    JobId
);
uuid_id!(
    /// Names a live world. Later worlds have greater ids.
    WorldId
);
uuid_id!(
    /// Names one node's attempt at one chunk.
    ClaimId
);
uuid_id!(
    /// Names the user that a token, a job or a node belongs to.
    OwnerId
);
uuid_id!(
    /// Names a token, and tells nothing of its secret.
    TokenId
);
uuid_id!(
    /// Names a webhook.
    WebhookId
);
uuid_id!(
    /// Names one database and its sentinels, so that a signature is good for no other.
    DeploymentId
);
hex_id!(
    /// A node's Ed25519 public key, in hex.
    NodeId
);
hex_id!(
    /// A SHA-256 hash, in hex.
    Hash
);

impl Hash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }
}

/// The first digits of a UUID, or all of them.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
#[serde(try_from = "String")]
pub struct IdStart(String);

impl IdStart {
    /// Fewer could be a slip of the hand.
    const DIGITS_MIN: usize = 4;
    const DIGITS_MAX: usize = 32;

    /// The ids that start so.
    pub fn range(&self) -> RangeInclusive<Uuid> {
        let filled = |digit: &str| {
            let digits = self.0.clone() + &digit.repeat(Self::DIGITS_MAX - self.0.len());
            digits.parse().expect("32 hex digits are a UUID")
        };
        filled("0")..=filled("f")
    }

    pub fn is_start_of(&self, id: &str) -> bool {
        id.parse().is_ok_and(|id: Uuid| self.range().contains(&id))
    }

    pub fn whole(&self) -> Option<Uuid> {
        self.0.parse().ok()
    }
}

impl FromStr for IdStart {
    type Err = ParseIdError;

    fn from_str(text: &str) -> Result<Self, ParseIdError> {
        let digits =
            text.trim().parse().map_or(text.trim().replace('-', ""), |id: Uuid| id.simple().to_string());
        let is_start = (Self::DIGITS_MIN..=Self::DIGITS_MAX).contains(&digits.len())
            && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_start.then_some(Self(digits)).ok_or(ParseIdError("an id, or 4 or more of its first digits"))
    }
}

impl TryFrom<String> for IdStart {
    type Error = ParseIdError;

    fn try_from(text: String) -> Result<Self, ParseIdError> {
        text.parse()
    }
}

impl fmt::Display for IdStart {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hyphens = [8, 12, 16, 20].into_iter().filter(|&after| after < self.0.len()).count();
        formatter.write_str(&self.range().start().to_string()[..self.0.len() + hyphens])
    }
}
