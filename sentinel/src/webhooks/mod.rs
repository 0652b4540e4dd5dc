//! Tells webhooks of jobs that have ended, by the Standard Webhooks specification. The database queues the calls.

pub(crate) mod address;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use muster_protocol::WebhookId;
use sha2::Sha256;
use tokio::sync::OnceCell;
use tokio::task::JoinSet;

use crate::attempt::attempt;
use crate::clock::Clock;
use crate::store::Store;
use crate::store::webhooks::{self, Call};

const POLL: Duration = Duration::from_millis(500);
const CALL_TIMEOUT: Duration = Duration::from_secs(10);
/// A call whose sentinel died is made again after so long.
const LEASE: Duration = Duration::from_secs(20);
const CALLS_AT_ONCE_MAX: usize = 64;
const PAUSE_MAX: Duration = Duration::from_secs(3600);
const PATIENCE: Duration = Duration::from_secs(3 * 86_400);

pub(crate) struct Caller {
    store: Store,
    clock: Arc<Clock>,
    /// Made for the first call, since reading the system's certificates is slow.
    http: OnceCell<reqwest::Client>,
}

/// As its receiver is given the key.
pub(crate) fn secret(key: &[u8]) -> String {
    format!("whsec_{}", BASE64_STANDARD.encode(key))
}

impl Caller {
    pub(crate) fn new(store: Store, clock: Arc<Clock>) -> Arc<Self> {
        Arc::new(Self { store, clock, http: OnceCell::new() })
    }

    /// One call at a time to each webhook, so that a slow one holds up no other.
    pub(crate) async fn keep_calling(self: Arc<Self>) {
        let mut calls = JoinSet::new();
        let mut busy: BTreeMap<WebhookId, tokio::task::AbortHandle> = BTreeMap::new();
        loop {
            tokio::select! {
                Some(_) = calls.join_next() => {}
                () = tokio::time::sleep(POLL) => {}
            }
            busy.retain(|_, call| !call.is_finished());
            let called = Vec::from_iter(busy.keys().copied());
            let room = CALLS_AT_ONCE_MAX - called.len();
            for call in
                attempt("look for webhooks to call", self.take(&called, room)).await.unwrap_or_default()
            {
                let caller = self.clone();
                busy.insert(
                    call.webhook,
                    calls.spawn(async move { attempt("call a webhook", caller.make(&call)).await }),
                );
            }
        }
    }

    async fn take(&self, busy: &[WebhookId], limit: usize) -> sqlx::Result<Vec<Call>> {
        let mut db = self.store.begin().await?;
        let calls = webhooks::take_calls(&mut db, busy, limit, LEASE).await?;
        db.commit().await.map(|()| calls)
    }

    async fn make(&self, call: &Call) -> sqlx::Result<()> {
        let allowed = webhooks::allowed(&mut *self.store.read().await?).await?;
        let trouble = self.send(call, &allowed).await.err();
        let mut db = self.store.begin().await?;
        webhooks::note_trouble(&mut db, call, trouble.as_deref()).await?;
        match trouble {
            None => webhooks::delete_call(&mut db, call).await?,
            Some(_) => {
                let pause = Duration::from_secs(1 << call.attempts.min(20)).min(PAUSE_MAX);
                webhooks::put_off(&mut db, call, pause, PATIENCE).await?;
            }
        }
        db.commit().await
    }

    /// Nothing of an answer but its status is passed on.
    async fn send(&self, call: &Call, allowed: &[String]) -> Result<(), String> {
        let url = address::read(&call.url)?;
        if !address::is_allowed(&url, allowed) {
            return Err("an admin no longer allows this address".to_owned());
        }
        let cause = |error: reqwest::Error| anyhow::Error::from(error.without_url()).root_cause().to_string();
        // A redirect could lead anywhere.
        let build = async || {
            reqwest::Client::builder()
                .timeout(CALL_TIMEOUT)
                .redirect(reqwest::redirect::Policy::none())
                .build()
        };
        let http = self.http.get_or_try_init(build).await.map_err(cause)?;
        let time = self.clock.now().timestamp();
        let mut signature = Hmac::<Sha256>::new_from_slice(&call.key).expect("a key may have any length");
        signature.update(format!("{}.{time}.{}", call.id, call.body).as_bytes());
        let request = http
            .post(url)
            .header("content-type", "application/json")
            .header("webhook-id", call.id.to_string())
            .header("webhook-timestamp", time)
            .header(
                "webhook-signature",
                format!("v1,{}", BASE64_STANDARD.encode(signature.finalize().into_bytes())),
            )
            .body(call.body.clone());
        let status = request.send().await.map_err(cause)?.status();
        if status.is_success() { Ok(()) } else { Err(format!("it answered {status}")) }
    }
}
