//! The claims that a node holds. Each goes from waiting to running to the outbox, and is forgotten
//! only when the sentinel has answered for it or cancelled it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use bytes::Bytes;
use muster_protocol::node::{BLOCKED_AFTER, CLAIMS_MAX, Claim, HeldClaim};
use muster_protocol::{ClaimId, Completion, CompletionBatch, Failure};
use prost::Message;

#[derive(Debug, Default)]
pub(crate) struct Claims {
    waiting: VecDeque<Claim>,
    running: BTreeMap<ClaimId, Running>,
    /// Oldest first. The first `sending` are on their way.
    outbox: VecDeque<(ClaimId, Completion)>,
    sending: usize,
    /// Every held claim and the latest answered ones, so that a repeated offer is not run again.
    known: BTreeSet<ClaimId>,
    answered: VecDeque<ClaimId>,
    /// The last claim that an urgent one went ahead of.
    overtaken: Option<ClaimId>,
}

#[derive(Debug)]
struct Running {
    claim: Claim,
    since: Duration,
    /// It keeps its slot until the worker has really stopped.
    is_cancelled: bool,
}

impl Claims {
    /// No claim is overtaken twice, so a stream of urgent ones starves nobody.
    pub(crate) fn offer(&mut self, claim: Claim, is_urgent: bool) {
        if self.waiting.len() + self.outbox.len() >= CLAIMS_MAX || !self.known.insert(claim.id) {
            return;
        }
        if is_urgent && !self.waiting.iter().any(|waiting| Some(waiting.id) == self.overtaken) {
            self.overtaken = self.waiting.back().map(|last| last.id);
            self.waiting.push_front(claim);
        } else {
            self.waiting.push_back(claim);
        }
    }

    pub(crate) fn start_next(&mut self, slots: u32, now: Duration) -> Option<Claim> {
        let has_free_slot = self.running.len() < slots as usize;
        let position = if has_free_slot { 0 } else { self.next_for_extra_slot(slots, now)? };
        let claim = self.waiting.remove(position)?;
        self.running.insert(claim.id, Running { claim: claim.clone(), since: now, is_cancelled: false });
        Some(claim)
    }

    /// A chunk may take hours, and is never interrupted. Other owners need not wait for it.
    fn next_for_extra_slot(&self, slots: u32, now: Duration) -> Option<usize> {
        let is_blocked = slots > 0
            && self.running.len() == slots as usize
            && self.running.values().all(|run| now >= run.since + BLOCKED_AFTER);
        let owners =
            is_blocked.then(|| BTreeSet::from_iter(self.running.values().map(|run| run.claim.owner)))?;
        self.waiting.iter().position(|claim| !owners.contains(&claim.owner))
    }

    /// Drops those that wait, and gives those whose workers must be stopped. Finished ones are still sent.
    pub(crate) fn cancel(&mut self, is_cancelled: impl Fn(ClaimId) -> bool) -> Vec<ClaimId> {
        self.waiting.retain(|claim| !(is_cancelled(claim.id) && self.known.remove(&claim.id)));
        let stopping =
            self.running.values_mut().filter(|run| !run.is_cancelled && is_cancelled(run.claim.id));
        stopping
            .map(|run| {
                run.is_cancelled = true;
                run.claim.id
            })
            .collect()
    }

    pub(crate) fn give_back_waiting(&mut self) {
        for claim in self.waiting.drain(..) {
            self.known.remove(&claim.id);
        }
    }

    /// Frees the slot. A claim that has no result can be offered again.
    pub(crate) fn finish(&mut self, id: ClaimId, result: Option<Result<Bytes, Failure>>, busy_micros: u64) {
        let Some(Running { claim, .. }) = self.running.remove(&id) else { return };
        match result {
            Some(result) => {
                let result = result.map_err(|failure| failure.tidied());
                self.outbox.push_back((id, Completion::new(&claim, result, busy_micros)));
            }
            None => drop(self.known.remove(&id)),
        }
    }

    /// The oldest completions that fit in one request. Only for when [`Self::can_send`] holds.
    pub(crate) fn next_batch(&mut self) -> Vec<Completion> {
        let mut bytes = 0;
        let fitting =
            self.outbox.iter().take(CompletionBatch::COMPLETIONS_MAX).take_while(|(_, completion)| {
                bytes += completion.encoded_len();
                bytes <= CompletionBatch::BYTES_TARGET
            });
        self.sending = fitting.count().max(1);
        self.outbox.iter().take(self.sending).map(|(_, completion)| completion.clone()).collect()
    }

    pub(crate) fn can_send(&self) -> bool {
        self.sending == 0 && !self.outbox.is_empty()
    }

    pub(crate) fn batch_answered(&mut self) {
        self.answered.extend(self.outbox.drain(..std::mem::take(&mut self.sending)).map(|(id, _)| id));
        for id in self.answered.drain(..self.answered.len().saturating_sub(CLAIMS_MAX)) {
            self.known.remove(&id);
        }
    }

    pub(crate) fn batch_failed(&mut self) {
        self.sending = 0;
    }

    pub(crate) fn held(&self, progress: impl Fn(ClaimId) -> u64) -> Vec<HeldClaim> {
        let waiting = self.waiting.iter().map(|claim| (claim.id, None));
        let running =
            self.running.iter().filter(|(_, run)| !run.is_cancelled).map(|(&id, _)| (id, Some(progress(id))));
        let finished = self.outbox.iter().map(|(id, completion)| {
            let iterations = completion.end.saturating_sub(completion.start);
            (*id, Some(iterations.saturating_mul(completion.variants.len() as u64)))
        });
        waiting.chain(running).chain(finished).map(|(id, done)| HeldClaim { id, done }).collect()
    }

    pub(crate) fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub(crate) fn has_free_slot(&self, slots: u32) -> bool {
        self.waiting.len() + self.running.len() < slots as usize
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.running.is_empty() && self.outbox.is_empty()
    }
}
