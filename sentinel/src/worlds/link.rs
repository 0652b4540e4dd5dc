//! The sentinel's end of a node's WebSocket. It hands each sector's messages to that sector's [`HeldLease`].

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use axum::extract::ws::{Message, WebSocket};
use futures_util::stream::SplitStream;
use futures_util::{SinkExt, StreamExt};
use muster_protocol::RequestParts;
use muster_protocol::node::LOGICS_MAX;
use muster_worlds::link::{self, Hello, Lease, Notice, ToNode, ToSentinel};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;
use uuid::Uuid;

use super::held_lease::{Caller, HeldLease, Mailbox};
use super::{Host, Worlds};
use crate::attempt::attempt;
use crate::store::worlds::leases;

const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
/// A node pings well within this.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);
const QUEUED_MAX: usize = 64;
const RENEW_INTERVAL_MAX: Duration = Duration::from_millis(500);

struct Link {
    worlds: Arc<Worlds>,
    id: Uuid,
    caller: Caller,
    to_node: mpsc::Sender<ToNode>,
    mailboxes: BTreeMap<Lease, Mailbox>,
    granted: mpsc::UnboundedReceiver<Lease>,
    tasks: JoinSet<Lease>,
    is_leaving: bool,
}

impl Worlds {
    /// `admit` is asked for each message, and ends the link by saying no.
    pub(crate) async fn serve_link(
        self: Arc<Self>,
        socket: WebSocket,
        caller: Caller,
        admit: impl Fn() -> bool,
    ) {
        let (mut sink, mut stream) = socket.split();
        let (to_node, mut outgoing) = mpsc::channel(QUEUED_MAX);
        let (grants, granted) = mpsc::unbounded_channel();
        let mut link = Link {
            worlds: self.clone(),
            id: Uuid::now_v7(),
            caller,
            to_node,
            mailboxes: BTreeMap::new(),
            granted,
            tasks: JoinSet::new(),
            is_leaving: false,
        };
        let write = async {
            while let Some(message) = outgoing.recv().await {
                sink.send(Message::Binary(link::encode(&message))).await?;
            }
            Ok(())
        };
        if let Err(error) =
            tokio::select! { ended = link.read(&mut stream, grants, admit) => ended, ended = write => ended }
        {
            tracing::debug!(node = ?caller.node, %error, "a link for worlds ended");
        }
        self.hosts.lock().remove(&link.id);
        link.tasks.shutdown().await;
        attempt("end a node's leases", link.wind_up()).await;
    }
}

impl Link {
    async fn read(
        &mut self,
        stream: &mut SplitStream<WebSocket>,
        grants: mpsc::UnboundedSender<Lease>,
        admit: impl Fn() -> bool,
    ) -> anyhow::Result<()> {
        let Hello { slots, logics, held, .. } = timeout(HELLO_TIMEOUT, self.greet(stream)).await??;
        let node = self.caller.node;
        let held = BTreeMap::from_iter(held);
        let leased = leases::of_node(&mut *self.worlds.store.read().await?, node).await?;
        for &lease in held.keys().filter(|lease| !leased.contains(lease)) {
            self.to_node.send(ToNode::Sector(lease, Notice::End)).await?;
        }
        for lease in leased {
            match held.get(&lease) {
                Some(&received) => self.start(lease, Some(received)),
                None => self.release(lease).await?,
            }
        }
        self.worlds.hosts.lock().insert(self.id, Host { node, slots, logics: logics.into(), grants });
        self.worlds.to_place.notify_one();

        loop {
            tokio::select! {
                message = next(stream) => match message? {
                    _ if !admit() => bail!("it sends too fast"),
                    ToSentinel::Sector(lease, report) => {
                        if let Some(mailbox) = self.mailboxes.get(&lease) {
                            mailbox.post(report);
                        }
                    }
                    ToSentinel::Leaving => {
                        self.is_leaving = true;
                        self.worlds.hosts.lock().remove(&self.id);
                    }
                    ToSentinel::Hello(_) => bail!("it said hello twice"),
                },
                Some(lease) = self.granted.recv() => self.start(lease, None),
                Some(ended) = self.tasks.join_next() => drop(self.mailboxes.remove(&ended?)),
            }
        }
    }

    async fn greet(&self, stream: &mut SplitStream<WebSocket>) -> anyhow::Result<Hello> {
        let nonce = crate::secrets::random_hex()?;
        let renew_millis = self.worlds.timing.heartbeat.min(RENEW_INTERVAL_MAX).as_millis() as u64;
        self.to_node.send(ToNode::Challenge { nonce: nonce.clone(), renew_millis }).await?;
        let ToSentinel::Hello(hello) = next(stream).await? else { bail!("it did not say hello") };
        let path_and_query = &link::challenge_path(&nonce);
        let signed = RequestParts {
            deployment: self.worlds.deployment,
            method: "GET",
            path_and_query,
            time: hello.time,
            body: b"",
        };
        ensure!(signed.is_signed_by(self.caller.node, &hello.signature), "it failed the challenge");
        ensure!(
            hello.logics.len() <= LOGICS_MAX && hello.logics.iter().all(|name| name.len() <= 64),
            "it names too many logics"
        );
        Ok(hello)
    }

    /// `received` is how far the node has the log, if it runs the sector already.
    fn start(&mut self, lease: Lease, received: Option<u64>) {
        let held = HeldLease::new(self.worlds.clone(), lease, self.caller, self.to_node.clone());
        self.mailboxes.insert(lease, held.start(received, &mut self.tasks));
    }

    async fn release(&self, lease: Lease) -> sqlx::Result<()> {
        self.worlds.store.write(async |db| leases::release(db, lease, self.caller.node).await).await
    }

    /// A node that lives has time to come back, and one that died is not waited for long.
    async fn wind_up(&mut self) -> sqlx::Result<()> {
        self.granted.close();
        while let Some(never_sent) = self.granted.recv().await {
            self.release(never_sent).await?;
        }
        let rest = self.worlds.timing.absence();
        for &lease in self.mailboxes.keys() {
            if self.is_leaving {
                self.release(lease).await?;
            } else {
                self.worlds
                    .store
                    .write(async |db| leases::shorten(db, lease, self.caller.node, rest).await)
                    .await?;
            }
        }
        Ok(())
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.worlds.hosts.lock().remove(&self.id);
    }
}

async fn next(stream: &mut SplitStream<WebSocket>) -> anyhow::Result<ToSentinel> {
    loop {
        if let Message::Binary(bytes) =
            timeout(SILENCE_TIMEOUT, stream.next()).await?.context("it hung up")??
        {
            return link::decode(&bytes).context("it sent a message that makes no sense");
        }
    }
}
