//! The builtin transport: the sentinel streams server-sent events itself.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use parking_lot::Mutex;
use tokio::sync::mpsc;

use crate::channel::Messages;
use crate::{BeaconError, ByteStream, Channel};

/// A listener this far behind misses messages rather than holding memory.
const QUEUED_MAX: usize = 256;

#[derive(Clone, Default)]
pub(crate) struct Hub(Arc<Mutex<HashMap<Channel, Vec<mpsc::Sender<Bytes>>>>>);

pub struct Subscription {
    hub: Hub,
    channels: Vec<Channel>,
    messages: mpsc::Receiver<Bytes>,
}

impl Hub {
    pub(crate) fn publish(&self, channel: Channel, message: &Bytes) -> bool {
        let hub = self.0.lock();
        let listeners = hub.get(&channel).into_iter().flatten();
        listeners.filter(|listener| listener.try_send(message.clone()).is_ok()).count() > 0
    }

    /// Ends the subscriptions that have no other channels.
    pub(crate) fn close(&self, channels: &[Channel]) {
        let mut hub = self.0.lock();
        channels.iter().for_each(|channel| drop(hub.remove(channel)));
    }

    pub(crate) fn subscribe(&self, channels: &[Channel]) -> Subscription {
        let (sender, messages) = mpsc::channel(QUEUED_MAX);
        let mut hub = self.0.lock();
        channels.iter().for_each(|&channel| hub.entry(channel).or_default().push(sender.clone()));
        Subscription { hub: self.clone(), channels: channels.to_vec(), messages }
    }
}

impl Subscription {
    pub async fn next(&mut self) -> Option<Bytes> {
        self.messages.recv().await
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.messages.close();
        let mut hub = self.hub.0.lock();
        for channel in &self.channels {
            let listeners = hub.entry(*channel).or_default();
            listeners.retain(|listener| !listener.is_closed());
            if listeners.is_empty() {
                hub.remove(channel);
            }
        }
    }
}

pub(crate) fn messages(body: ByteStream) -> Messages {
    let events = body.eventsource();
    events.map(|event| event.map(|event| event.data.into()).map_err(BeaconError::new)).boxed()
}
