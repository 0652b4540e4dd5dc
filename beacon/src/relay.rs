//! Bytes by topic, among a deployment's sentinels: within this one, and over NATS if there is one.
//! Like a push, a message arrives at most once.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use async_nats::Client;
use bytes::{Buf, BufMut, Bytes};
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt};
use parking_lot::Mutex;
use tokio::sync::broadcast;

use crate::{BeaconError, nats};

/// A listener this far behind misses the oldest messages. It also bounds what waits for NATS.
const QUEUED_MAX: usize = 256;
/// A part starts with its message's number, its own, and how many there are.
const HEADER_BYTES: usize = 16;
/// Parts of so many senders' messages may be mixed on a topic.
const UNFINISHED_MAX: usize = 64;

type Topics = Arc<Mutex<HashMap<String, broadcast::Sender<Bytes>>>>;

pub struct Relay {
    topics: Topics,
    nats: Option<Client>,
    /// It starts at random, so that sentinels' numbers differ.
    next_number: AtomicU64,
}

impl Relay {
    /// Succeeds while NATS is down, and keeps trying to reach it.
    pub async fn connect(nats_url: Option<&str>) -> Result<Self, BeaconError> {
        let mut client = None;
        if let Some(url) = nats_url {
            let (address, options) = nats::options(url)?;
            let options = options.retry_on_initial_connect().no_echo().client_capacity(4 * QUEUED_MAX);
            client = Some(nats::connect(address, options.subscription_capacity(4 * QUEUED_MAX)).await?);
        }
        Ok(Self {
            topics: Topics::default(),
            nats: client,
            next_number: RandomState::new().hash_one(0).into(),
        })
    }

    /// Never waits. A message that is past NATS's payload limit goes in parts.
    pub fn publish(&self, topic: &str, message: Bytes) {
        if let Some(client) = self.nats.as_ref().filter(|client| nats::is_connected(client)) {
            let number = self.next_number.fetch_add(1, Ordering::Relaxed);
            for part in split(number, &message, client.max_payload()) {
                drop(tokio::task::unconstrained(client.publish(subject(topic), part)).now_or_never());
            }
        }
        self.topics.lock().get(topic).into_iter().for_each(|listeners| drop(listeners.send(message.clone())));
    }

    /// Never waits, and never ends.
    pub fn subscribe(&self, topic: &str) -> BoxStream<'static, Bytes> {
        let messages = self
            .topics
            .lock()
            .entry(topic.to_owned())
            .or_insert_with(|| broadcast::Sender::new(QUEUED_MAX))
            .subscribe();
        let listener = Listener { topics: self.topics.clone(), topic: topic.to_owned(), messages };
        let here = stream::unfold(listener, async |mut listener| {
            Some((listener.messages.recv().await.ok(), listener))
        });
        let here = here.filter_map(std::future::ready);
        let Some(client) = self.nats.clone() else { return here.boxed() };

        let subject = subject(topic);
        let mut subscribing =
            Box::pin(async move { stream::iter(client.subscribe(subject).await).flatten() });
        // Asked for at once if it can be, so that it is ahead of what the caller publishes next.
        let parts = match tokio::task::unconstrained(&mut subscribing).now_or_never() {
            Some(parts) => parts.boxed(),
            None => subscribing.flatten_stream().boxed(),
        };
        let mut joiner = Joiner::default();
        stream::select(here, parts.filter_map(move |part| std::future::ready(joiner.add(part.payload))))
            .boxed()
    }
}

struct Listener {
    topics: Topics,
    topic: String,
    messages: broadcast::Receiver<Bytes>,
}

impl Drop for Listener {
    fn drop(&mut self) {
        let mut topics = self.topics.lock();
        if topics.get(&self.topic).is_some_and(|listeners| listeners.receiver_count() == 1) {
            topics.remove(&self.topic);
        }
    }
}

fn subject(topic: &str) -> String {
    format!("muster.relay.{topic}")
}

fn split(number: u64, message: &[u8], payload_max: usize) -> impl Iterator<Item = Bytes> {
    let pieces = message.chunks(payload_max.saturating_sub(HEADER_BYTES).max(1));
    let count = pieces.len() as u32;
    pieces.zip(0..).map(move |(piece, index)| {
        let mut part = Vec::with_capacity(HEADER_BYTES + piece.len());
        part.put_u64(number);
        part.put_u32(index);
        part.put_u32(count);
        part.put_slice(piece);
        part.into()
    })
}

/// Unfinished messages by their numbers, the oldest first.
#[derive(Default)]
struct Joiner(VecDeque<(u64, Vec<Bytes>)>);

impl Joiner {
    /// Gives the message that this part finishes. One that has lost a part is dropped.
    fn add(&mut self, mut part: Bytes) -> Option<Bytes> {
        let number = part.try_get_u64().ok()?;
        let index = part.try_get_u32().ok()?;
        let count = part.try_get_u32().ok()?;
        let earlier = self.0.iter().position(|(known, _)| *known == number).and_then(|at| self.0.remove(at));
        let mut parts = Some(earlier.unwrap_or_default().1).filter(|parts| parts.len() == index as usize)?;
        parts.push(part);
        if parts.len() == count as usize {
            return Some(parts.concat().into());
        }
        self.0.drain(..self.0.len().saturating_sub(UNFINISHED_MAX - 1));
        self.0.push_back((number, parts));
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mixed_parts_are_joined_and_a_message_with_a_gap_is_dropped() {
        let [a, b, c] = [(1, "first one"), (2, "second"), (3, "incomplete")]
            .map(|(number, text)| Vec::from_iter(split(number, text.as_bytes(), HEADER_BYTES + 4)));
        let mut joiner = Joiner::default();
        let arrivals = [&a[0], &c[0], &b[0], &a[1], &c[2], &b[1], &a[2]];
        assert_eq!(
            Vec::from_iter(arrivals.into_iter().filter_map(|part| joiner.add(part.clone()))),
            ["second", "first one"]
        );
    }
}
