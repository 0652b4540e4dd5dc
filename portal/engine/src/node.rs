//! The native node's state machine, signing and wire formats. The tab only moves bytes and runs chunks.

use std::collections::BTreeMap;
use std::time::Duration;

use muster_engine::{MODELS, features};
use muster_node_core::{Action, Call, CallError, Event, Exit, Lane, Machine, Reply, Request, Settings};
use muster_protocol::node::Enrolment;
use muster_protocol::{ClaimId, Failure, NodeKey};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

/// Whoever presses stop wants their computer back.
const DRAIN_LIMIT: Duration = Duration::from_secs(2);

/// Times are milliseconds on any monotonic clock.
#[wasm_bindgen]
pub struct Node {
    machine: Machine,
    slots: u32,
    /// Under way, by lane.
    calls: [Option<Call>; 2],
    progress: BTreeMap<ClaimId, u64>,
}

/// Something for the driver to do.
#[wasm_bindgen(getter_with_clone)]
pub struct Step {
    pub json: String,
    /// Of a request.
    pub body: Vec<u8>,
}

fn time(millis: f64) -> Duration {
    Duration::try_from_secs_f64(millis / 1000.0).unwrap_or_default()
}

fn describe(request: &Request) -> Value {
    json!({ "method": request.method, "path": request.path, "headers": request.headers })
}

#[wasm_bindgen]
impl Node {
    /// `key` is the 32 secret bytes of its identity.
    #[wasm_bindgen(constructor)]
    pub fn new(
        key: &[u8],
        join_token: Option<String>,
        name: String,
        slots: u32,
        seed: u32,
    ) -> Result<Self, JsError> {
        let machine = Machine::new(Settings {
            key: NodeKey::from_seed(key.try_into()?),
            enrolment: join_token.map(|join_token| Enrolment { join_token, name }),
            slots,
            engine_versions: MODELS.iter().map(|kind| kind.engine_version.to_owned()).collect(),
            features: features::ALL.iter().map(ToString::to_string).collect(),
            share: true,
            audit_only: false,
            seed: seed.into(),
            drain_limit: DRAIN_LIMIT,
        });
        Ok(Self { machine, slots, calls: [None, None], progress: BTreeMap::new() })
    }

    #[wasm_bindgen(getter)]
    pub fn lifecycle(&self) -> String {
        format!("{:?}", self.machine.lifecycle())
    }

    #[wasm_bindgen(getter, js_name = wakeAt)]
    pub fn wake_at(&self) -> Option<f64> {
        self.machine.wake_at().map(|time| time.as_secs_f64() * 1000.0)
    }

    /// Call it until it gives none, and again after any event or at `wakeAt`.
    pub fn poll(&mut self, now: f64) -> Option<Step> {
        let action = self.machine.poll(time(now), |claim| self.progress.get(&claim).copied().unwrap_or(0))?;
        let mut body = Vec::new();
        let step = match action {
            Action::Call(call) => {
                let request = call.request(self.machine.signer(), time(now));
                let lane = call.lane() as usize;
                let step = json!({ "type": "call", "lane": lane, "request": describe(&request) });
                self.calls[lane] = Some(call);
                body = request.body;
                step
            }
            Action::Start(claim) => json!({ "type": "start", "claim": claim }),
            Action::Cancel(claim) => json!({ "type": "cancel", "claim": claim }),
            Action::Forget(job) => json!({ "type": "forget", "job": job }),
            Action::Exit(Exit::Drained) => json!({ "type": "exit", "exit": { "cause": "drained" } }),
            Action::Exit(Exit::Revoked) => json!({ "type": "exit", "exit": { "cause": "revoked" } }),
            Action::Exit(Exit::Refused(reason)) => {
                json!({ "type": "exit", "exit": { "cause": "refused", "reason": reason } })
            }
        };
        Some(Step { json: step.to_string(), body })
    }

    /// A status of 0 is no answer. Gives the sentinel's warning, if it sent one.
    pub fn replied(&mut self, now: f64, lane: usize, status: u16, body: &[u8]) -> Option<String> {
        let call = self.calls.get_mut(lane)?.take()?;
        let silence = || Err(CallError::Unreachable("cannot reach the sentinel".to_owned()));
        let reply = if status == 0 { silence() } else { call.read_response(status, body) };
        let lane: Lane = call.lane();
        let warning = if let Ok(Reply::Heartbeat(reply)) = &reply { reply.warning.clone() } else { None };
        self.machine.handle(time(now), Event::Replied(lane, reply));
        warning
    }

    /// None until the sentinel has first answered.
    #[wasm_bindgen(js_name = signedGet)]
    pub fn signed_get(&self, now: f64, path: String) -> Option<String> {
        Some(describe(&self.machine.signer()?.get(path, time(now))).to_string())
    }

    pub fn pushed(&mut self, now: f64, push: &str) {
        serde_json::from_str(push)
            .into_iter()
            .for_each(|push| self.machine.handle(time(now), Event::Pushed(push)));
    }

    #[wasm_bindgen(js_name = beaconChanged)]
    pub fn beacon_changed(&mut self, now: f64, transport: Option<String>) {
        let transport =
            ["builtin", "centrifugo"].into_iter().find(|&known| transport.as_deref() == Some(known));
        self.machine.handle(time(now), Event::BeaconChanged(transport));
    }

    pub fn progressed(&mut self, claim: &str, done: f64) -> Result<(), JsError> {
        self.progress.insert(claim.parse()?, done as u64);
        Ok(())
    }

    /// With neither a report nor a failure, the claim was cancelled or could not be started.
    pub fn finished(
        &mut self,
        now: f64,
        claim: &str,
        report: Option<Vec<u8>>,
        failure: Option<String>,
        busy: f64,
    ) -> Result<(), JsError> {
        let claim = claim.parse()?;
        let failure = failure.map(|json| serde_json::from_str::<Failure>(&json)).transpose()?;
        self.progress.remove(&claim);
        let result = report.map(|report| Ok(report.into())).or(failure.map(Err));
        self.machine.handle(time(now), Event::Finished { claim, result, busy: time(busy) });
        Ok(())
    }

    /// How many of its slots are lent.
    #[wasm_bindgen(js_name = setCores)]
    pub fn set_cores(&mut self, now: f64, cores: u32) {
        self.machine.handle(time(now), Event::SlotsTaken(self.slots.saturating_sub(cores)));
    }

    pub fn drain(&mut self, now: f64) {
        self.machine.handle(time(now), Event::Drain);
    }
}
