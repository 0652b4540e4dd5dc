//! Carries the policy out. Sentinels take turns, though the caps hold without that: an order is
//! reserved under a lock, before it is sent.

use std::sync::Arc;
use std::time::Duration;

use muster_protocol::DeploymentId;
use muster_protocol::accounts::{TokenKind, TokenRequest};
use muster_sentinel_core::burst::{Policy, Server, Step, plan};

use super::headscale::Headscale;
use super::latitude::Latitude;
use super::provider::Trouble;
use super::reconcile::reconcile;
use super::{Recipe, Settings, cloud_init, tailnet};
use crate::attempt::attempt;
use crate::scheduler::Announcer;
use crate::scheduler::revoke::revoke_node;
use crate::store::{Db, Store, census, deployment, nodes, owners, servers, tokens};

pub(crate) struct Renter {
    store: Store,
    announcer: Arc<Announcer>,
    provider: Latitude,
    headscale: Headscale,
    policy: Policy,
    recipe: Recipe,
    prefix: String,
}

struct Decision {
    servers: Vec<Server>,
    steps: Vec<Step>,
    reservations: Vec<Reservation>,
}

/// An order that counts against the caps, and is not sent yet.
struct Reservation {
    hostname: String,
    join_token: String,
}

/// What went wrong in a turn. One failure does not hold up the other steps, unless it asks for a pause.
#[derive(Default)]
struct Troubles {
    last: Option<String>,
    pause: Option<Duration>,
}

impl Renter {
    pub(crate) fn new(
        store: Store,
        announcer: Arc<Announcer>,
        deployment: DeploymentId,
        settings: Settings,
    ) -> anyhow::Result<Self> {
        let Settings { offer, policy, recipe } = settings;
        let provider = Latitude::new(offer)?;
        let headscale = Headscale::new(&recipe)?;
        Ok(Self { store, announcer, provider, headscale, policy, recipe, prefix: super::prefix(deployment) })
    }

    /// Never ends by itself.
    pub(crate) async fn keep_tending(self) {
        let interval = self.policy.hour / 240;
        loop {
            let take = self.write(async |db| servers::take_turn(db, 4 * interval).await);
            if attempt("take a turn at renting", take).await == Some(true) {
                let mut troubles = Troubles::default();
                let outcome = self.tend(&mut troubles).await;
                self.note(&mut troubles, outcome);
                let Troubles { last, pause } = troubles;
                let end = self.write(async |db| {
                    servers::end_turn(db, pause.unwrap_or(interval), last.as_deref()).await
                });
                attempt("end a turn at renting", end).await;
            }
            tokio::time::sleep(interval / 4).await;
        }
    }

    async fn write<T>(&self, work: impl AsyncFnOnce(&mut Db) -> sqlx::Result<T>) -> anyhow::Result<T> {
        Ok(self.store.write(work).await?)
    }

    fn note(&self, troubles: &mut Troubles, outcome: anyhow::Result<()>) {
        let Err(error) = outcome else { return };
        tracing::warn!("burst nodes: {error}");
        self.announcer.metrics.burst_errors.inc();
        if let Some(Trouble::Throttled(pause)) = error.downcast_ref() {
            troubles.pause = Some(*pause);
        }
        troubles.last = Some(error.to_string().replace('\0', ""));
    }

    async fn tend(&self, troubles: &mut Troubles) -> anyhow::Result<()> {
        let Decision { servers, steps, reservations } = self.decide(troubles).await?;
        for step in steps {
            let outcome = match step {
                Step::Drain(hostname) => self.drain(&hostname).await,
                Step::Delete(hostname, reason) if troubles.pause.is_none() => {
                    self.delete(&servers, &hostname, reason).await
                }
                _ => Ok(()),
            };
            self.note(troubles, outcome);
        }
        for reservation in reservations {
            let outcome = self.order(&reservation, troubles.pause.is_some()).await;
            self.note(troubles, outcome);
        }
        let uncleared = servers::leftovers(&mut *self.store.read().await?).await?;
        for leftovers in uncleared {
            if troubles.pause.is_none() {
                let outcome = self.clear(&leftovers).await;
                self.note(troubles, outcome);
            }
        }
        Ok(())
    }

    /// Without the provider's list or a sentinel on the tailnet it orders nothing, and still gives up what is due.
    async fn decide(&self, troubles: &mut Troubles) -> anyhow::Result<Decision> {
        let listed_at = deployment::now(&mut *self.store.read().await?).await?;
        let (listed, route) = tokio::join!(
            self.provider.list(),
            tailnet::keep_open(&self.headscale, &self.recipe.sentinel_url)
        );
        let may_order = listed.is_ok() && route.is_ok();
        self.note(troubles, route);
        let mut db = self.store.begin().await?;
        let control = servers::lock(&mut db).await?;
        let servers = match listed {
            Ok(mut listed) => {
                listed.retain(|server| server.hostname.starts_with(&self.prefix));
                reconcile(&mut db, &self.policy, &listed, listed_at).await?
            }
            Err(trouble) => {
                self.note(troubles, Err(trouble.into()));
                servers::recent(&mut db).await?
            }
        };
        let steps =
            plan(&self.policy, &servers, census::demand(&mut db).await?, control.rents_from, control.now)
                .steps;
        let mut reservations = Vec::new();
        for _ in steps.iter().filter(|&step| may_order && *step == Step::Order) {
            reservations.push(self.reserve(&mut db).await?);
        }
        db.commit().await?;
        Ok(Decision { servers, steps, reservations })
    }

    async fn reserve(&self, db: &mut Db) -> anyhow::Result<Reservation> {
        let hostname = format!("{}{:08x}", self.prefix, getrandom::u32()?);
        let join_token = crate::new_token()?;
        let expires_in_secs = Some(self.policy.hour.as_secs());
        let request = TokenRequest {
            kind: TokenKind::Join,
            label: Some(hostname.clone()),
            is_single_use: true,
            expires_in_secs,
            user: None,
        };
        let admin = owners::first_admin(db).await?;
        let token =
            tokens::insert(db, admin, &join_token, &request).await?.ok_or(sqlx::Error::RowNotFound)?;
        servers::reserve(db, &hostname, self.policy.hourly_cents, token).await?;
        Ok(Reservation { hostname, join_token })
    }

    async fn order(
        &self,
        Reservation { hostname, join_token }: &Reservation,
        is_throttled: bool,
    ) -> anyhow::Result<()> {
        let prepare = async {
            anyhow::ensure!(!is_throttled, "an order waits for the provider's rate limit");
            let now = deployment::now(&mut *self.store.read().await?).await?;
            let key = self.headscale.new_key(now + self.policy.hour).await?;
            self.write(async |db| servers::note_ids(db, hostname, Some(&key.id), None).await).await?;
            let cloud_init =
                cloud_init::render(&self.recipe, &self.policy, hostname, join_token, &key.secret);
            let user_data = self.provider.store_user_data(hostname, &cloud_init).await?;
            self.write(async |db| servers::note_ids(db, hostname, None, Some(&user_data)).await)
                .await
                .map(|()| user_data)
        };
        let refusal = match prepare.await {
            Err(error) => error,
            Ok(user_data) => match self.provider.order(hostname, &user_data).await {
                Ok(id) => {
                    tracing::info!(hostname, "rented a server");
                    return self
                        .write(async |db| {
                            servers::confirm(db, hostname, &id, self.policy.hourly_cents, None).await
                        })
                        .await;
                }
                // It stays reserved, and the provider's list will tell.
                Err(trouble @ Trouble::Unknown(_)) => return Err(trouble.into()),
                Err(trouble) => trouble.into(),
            },
        };
        self.write(async |db| {
            servers::hold_orders(db, self.policy.hour / 30).await?;
            servers::end(db, hostname, "it could not be ordered").await
        })
        .await?;
        Err(refusal)
    }

    async fn drain(&self, hostname: &str) -> anyhow::Result<()> {
        let Some(node) = servers::node_of(&mut *self.store.read().await?, hostname).await? else {
            return Ok(());
        };
        self.write(async |db| nodes::ask_to_drain(db, node, None).await).await?;
        self.announcer.push_poll(node);
        Ok(())
    }

    async fn delete(&self, servers: &[Server], hostname: &str, reason: &str) -> anyhow::Result<()> {
        let server = servers.iter().find(|server| server.hostname == hostname);
        let Some(id) = server.and_then(|server| server.provider_id.as_ref()) else { return Ok(()) };
        self.provider.delete(id).await?;
        tracing::info!(hostname, "deleted a server, because {reason}");
        self.write(async |db| servers::end(db, hostname, reason).await).await
    }

    /// Revoking the node queues its chunks again at once, and costs them no attempt.
    async fn clear(&self, leftovers: &servers::Leftovers) -> anyhow::Result<()> {
        let servers::Leftovers { hostname, has_ended, user_data_id, tailnet_key_id, join_token_id, node } =
            leftovers;
        if let Some(token) = join_token_id.filter(|_| *has_ended) {
            self.write(async |db| tokens::revoke(db, token, None).await).await?;
        }
        if let Some(node) = node.filter(|_| *has_ended) {
            revoke_node(&self.store, &self.announcer, node, None).await?;
        }
        if let Some(id) = user_data_id {
            self.provider.delete_user_data(id).await?;
            self.write(async |db| servers::mark_cleared(db, hostname, false).await).await?;
        }
        if let Some(id) = tailnet_key_id.as_ref().filter(|_| *has_ended) {
            self.headscale.shut_out(id).await?;
        }
        self.write(async |db| servers::mark_cleared(db, hostname, *has_ended).await).await
    }
}
