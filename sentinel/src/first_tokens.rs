//! The tokens that a sentinel starts with. Whoever can start one on the database can always get in.

use anyhow::{Context, ensure};
use muster_protocol::accounts::{TokenKind, TokenRequest, TokenStatus};

use crate::store::tokens::{self, Credential};
use crate::store::{Db, owners};
use crate::{Config, new_token};

/// Tokens are stored as plain hashes, which is only safe for secrets too long to guess.
const TOKEN_BYTES_MIN: usize = 16;

pub struct FirstToken {
    /// The environment variable that takes it.
    pub variable: &'static str,
    pub secret: String,
}

/// Stores the given tokens, and gives those that it made itself.
pub(crate) async fn provide(db: &mut Db, config: &Config) -> anyhow::Result<Vec<FirstToken>> {
    let wanted = [
        (TokenKind::Api, "--admin-token", "MUSTER_TOKEN", &config.admin_token),
        (TokenKind::Join, "--join-token", "MUSTER_JOIN_TOKEN", &config.join_token),
    ];
    let mut made = Vec::new();
    for (kind, flag, variable, given) in wanted {
        let needs_new = match given {
            None => !tokens::any(db, kind).await?,
            Some(secret) => match add(db, kind, flag, secret).await?.status {
                TokenStatus::Active => false,
                status if config.replaces_tokens => {
                    tracing::warn!("the token that was {variable} is {status}, so a new one takes its place");
                    true
                }
                // No reason to fail: a revocation must not stop the next restart.
                status => {
                    tracing::warn!("the token in {flag} is {status}, and stays so; give a new one, or none");
                    false
                }
            },
        };
        if needs_new {
            let secret = new_token()?;
            add(db, kind, flag, &secret).await?;
            made.push(FirstToken { variable, secret });
        }
    }
    if !tokens::lets_an_admin_in(db).await? {
        tracing::warn!(
            "no admin has an active API token; to get in, start a sentinel with a new --admin-token"
        );
    }
    Ok(made)
}

/// A token that is there already stays as it is.
async fn add(db: &mut Db, kind: TokenKind, flag: &str, secret: &str) -> anyhow::Result<Credential> {
    ensure!(secret.len() >= TOKEN_BYTES_MIN, "{flag} needs at least {TOKEN_BYTES_MIN} characters");
    if tokens::find(db, secret).await?.is_none() {
        let admin = owners::first_admin(db).await?;
        ensure!(owners::lock(db, admin).await?, "the admin has just been revoked; start again");
        let request = TokenRequest { kind, label: Some(flag.to_owned()), ..TokenRequest::default() };
        tokens::insert(db, admin, secret, &request).await?;
    }
    let credential = tokens::find(db, secret).await?.context("the token was not stored")?;
    ensure!(credential.kind == kind, "API and join tokens must differ, and {flag} is of the other kind");
    ensure!(credential.owner.is_admin, "the token in {flag} belongs to a user who is no admin");
    Ok(credential)
}
