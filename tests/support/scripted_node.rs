use std::time::Instant;

use muster_engine::{Chunk, Intent};
use muster_node_core::{Call, Reply, Request, Signer};
use muster_protocol::node::{
    Claim, Deployment, Enrolment, Heartbeat, HeartbeatReply, HeldClaim, PROTOCOL_VERSION,
};
use muster_protocol::{Completion, Hash, NodeKey, Outcome, Verdict};

use super::api::JOIN_TOKEN;
use super::{Api, all_features, eventually, http, simulate};

/// Speaks the real protocol, and does only what a test tells it to.
pub(crate) struct ScriptedNode {
    pub(crate) url: String,
    pub(crate) key: NodeKey,
    pub(crate) deployment: Deployment,
    /// The next heartbeat, but for its sequence and claims.
    pub(crate) heartbeat: Heartbeat,
    discovered_at: Instant,
    http: reqwest::Client,
}

impl ScriptedNode {
    pub(crate) async fn enrol(api: &Api, name: &str, slots: u32) -> Self {
        let node = Self::unenrolled(api, name, slots).await;
        node.call(Call::Enrol(Enrolment { join_token: JOIN_TOKEN.into(), name: name.into() })).await;
        node
    }

    pub(crate) async fn unenrolled(api: &Api, name: &str, slots: u32) -> Self {
        let engine_versions = vec!["formula/1".to_owned()];
        Self {
            url: api.url.clone(),
            key: NodeKey::from_seed(&Hash::of(name.as_bytes()).0),
            deployment: api.get("/v1/deployment").await,
            heartbeat: Heartbeat {
                protocol_version: PROTOCOL_VERSION,
                slots,
                engine_versions,
                features: all_features(),
                share: true,
                ..Heartbeat::default()
            },
            discovered_at: Instant::now(),
            http: http(),
        }
    }

    pub(crate) fn request(&self, call: &Call) -> Request {
        call.request(Some(&self.signer()), self.discovered_at.elapsed())
    }

    pub(crate) fn signed_get(&self, path: &str) -> Request {
        self.signer().get(path.to_owned(), self.discovered_at.elapsed())
    }

    pub(crate) async fn open(&self, path: &str) -> reqwest::Response {
        build(&self.http, &self.url, self.signed_get(path)).send().await.unwrap()
    }

    pub(crate) async fn get(&self, path: &str) -> (u16, Vec<u8>) {
        read(self.open(path).await).await
    }

    pub(crate) async fn send(&self, request: Request) -> (u16, Vec<u8>) {
        read(build(&self.http, &self.url, request).send().await.unwrap()).await
    }

    pub(crate) async fn call(&self, call: Call) -> Reply {
        let (status, body) = self.send(self.request(&call)).await;
        call.read_response(status, &body).unwrap()
    }

    /// Lists `running` as started, and no further on than that.
    pub(crate) fn next_heartbeat(&mut self, running: &[Claim]) -> Call {
        self.heartbeat.sequence += 1;
        let claims = running.iter().map(|claim| HeldClaim { id: claim.id, done: Some(0) }).collect();
        Call::Heartbeat(Heartbeat { claims, ..self.heartbeat.clone() })
    }

    pub(crate) async fn beat(&mut self, running: &[Claim]) -> HeartbeatReply {
        let call = self.next_heartbeat(running);
        let Reply::Heartbeat(reply) = self.call(call).await else { unreachable!() };
        reply
    }

    /// Sends heartbeats until it holds at least `count` claims.
    pub(crate) async fn claims(&mut self, count: usize) -> Vec<Claim> {
        let mut held = Vec::new();
        eventually("claims", async || {
            let reply = self.beat(&held).await;
            held.retain(|claim| !reply.cancel.contains(&claim.id));
            held.extend(reply.claims);
            (held.len() >= count).then(|| held.clone())
        })
        .await
    }

    pub(crate) async fn complete_all(&self, completions: Vec<Completion>) -> Vec<Verdict> {
        let Reply::Completed(reply) = self.call(Call::Complete(completions)).await else { unreachable!() };
        reply.verdicts
    }

    pub(crate) async fn complete(&self, completion: &Completion) -> Outcome {
        self.complete_all(vec![completion.clone()]).await[0].outcome()
    }

    /// The claim's completion, with the numbers that `intent` gives.
    pub(crate) fn work(claim: &Claim, intent: &Intent) -> Completion {
        let chunk = Chunk {
            steering: claim.steering.clone(),
            ..Chunk::new(claim.variants.clone(), claim.start..claim.end)
        };
        Completion::new(claim, Ok(simulate(intent, &chunk).encode().into()), 1000)
    }

    fn signer(&self) -> Signer {
        Signer::new(self.key.clone(), &self.deployment, Default::default())
    }
}

fn build(http: &reqwest::Client, url: &str, request: Request) -> reqwest::RequestBuilder {
    let builder =
        http.request(request.method.parse().unwrap(), format!("{url}{}", request.path)).body(request.body);
    request.headers.into_iter().fold(builder, |builder, (name, value)| builder.header(name, value))
}

async fn read(response: reqwest::Response) -> (u16, Vec<u8>) {
    (response.status().as_u16(), response.bytes().await.unwrap().to_vec())
}
