//! A live world, as a client sees it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};
use muster_protocol::{NodeId, Problem, WorldId};
use muster_worlds::Motion;
use muster_worlds::api::{Bodies, Stored, StreamMessage, World, WorldStatus};
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use super::{Api, PATIENCE, Process, Stack, eventually};

pub(crate) type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

#[derive(Clone)]
pub(crate) struct Live {
    pub(crate) api: Api,
    pub(crate) id: WorldId,
}

pub(crate) struct Viewer(pub(crate) Socket);

pub(crate) fn weightless() -> Value {
    json!({ "gravity": [0, 0, 0] })
}

/// Balls that touch nothing, in rows of a hundred.
pub(crate) fn lattice(count: u32, velocity: [f32; 3]) -> Value {
    (0..count)
        .map(|at| json!({ "position": [at % 100 * 3, 0, at / 100 * 3], "velocity": velocity }))
        .collect()
}

pub(crate) async fn connect(url: &str, headers: Vec<(&'static str, String)>) -> Socket {
    let mut request = url.replacen("http", "ws", 1).into_client_request().unwrap();
    request.headers_mut().extend(
        headers.into_iter().map(|(name, value)| {
            (name.parse::<reqwest::header::HeaderName>().unwrap(), value.parse().unwrap())
        }),
    );
    tokio_tungstenite::connect_async_with_config(request, None, true).await.unwrap().0
}

impl Live {
    pub(crate) async fn create(api: &Api, request: Value) -> Self {
        let response = api.request(reqwest::Method::POST, "/v1/worlds").json(&request).send().await.unwrap();
        assert_eq!(response.status(), 201, "{}", response.text().await.unwrap());
        Self { api: api.clone(), id: response.json::<World>().await.unwrap().id }
    }

    /// `route` is a method, and the path after the world's.
    pub(crate) fn request(&self, route: &str, body: &Value) -> RequestBuilder {
        let (method, path) = route.split_once(' ').unwrap();
        self.api.request(method.parse().unwrap(), &format!("/v1/worlds/{}{path}", self.id)).json(body)
    }

    pub(crate) async fn command(&self, route: &str, body: Value) -> Value {
        let response = self.request(route, &body).send().await.unwrap();
        assert!(response.status().is_success(), "{route}: {}", response.text().await.unwrap());
        response.json().await.unwrap_or_default()
    }

    pub(crate) async fn refusal(&self, route: &str, body: Value) -> Problem {
        self.request(route, &body)
            .send()
            .await
            .unwrap()
            .json()
            .await
            .unwrap_or_else(|_| panic!("{route} took {body}"))
    }

    /// Gives the first one's id.
    pub(crate) async fn spawn(&self, bodies: Value) -> u64 {
        self.command("POST /bodies", bodies).await["id"].as_u64().unwrap()
    }

    pub(crate) async fn get(&self) -> World {
        self.api.get(&format!("/v1/worlds/{}", self.id)).await
    }

    pub(crate) async fn bodies(&self, query: &str) -> Bodies {
        self.api.get(&format!("/v1/worlds/{}/bodies?{query}", self.id)).await
    }

    pub(crate) async fn until(&self, what: &str, holds: impl Fn(&World) -> bool) -> World {
        eventually(what, async || Some(self.get().await).filter(&holds)).await
    }

    pub(crate) async fn runs(&self) -> World {
        self.until("the world to run", |world| world.status == WorldStatus::Running).await
    }

    pub(crate) async fn until_live(&self, what: &str, holds: impl Fn(&Bodies) -> bool) -> Bodies {
        eventually(what, async || Some(self.bodies("").await).filter(|bodies| bodies.live && holds(bodies)))
            .await
    }

    /// As its nodes tell it, so many ticks from now.
    pub(crate) async fn after(&self, ticks: u64) -> Bodies {
        let now = self.until_live("the nodes to answer", |_| true).await.tick;
        self.until_live("ticks to pass", |bodies| bodies.tick >= now + ticks).await
    }

    pub(crate) async fn motion(&self, id: u64) -> Motion {
        self.after(2).await.bodies.iter().find(|body| body.id == id).unwrap().motion
    }

    pub(crate) async fn watch(&self, query: &str) -> Viewer {
        let url = format!("{}/v1/worlds/{}/stream?{query}", self.api.url, self.id);
        Viewer(connect(&url, vec![("authorization", format!("Bearer {}", self.api.token))]).await)
    }
}

impl Viewer {
    pub(crate) async fn send(&mut self, command: Value) {
        self.0.send(Message::text(command.to_string())).await.unwrap();
    }

    pub(crate) async fn raw(&mut self) -> Message {
        tokio::time::timeout(PATIENCE, self.0.next()).await.expect("the stream is silent").unwrap().unwrap()
    }

    /// Skips messages until `pick` takes one.
    pub(crate) async fn find<T>(&mut self, mut pick: impl FnMut(StreamMessage) -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            assert!(started.elapsed() < PATIENCE, "the message never came");
            if let Message::Text(text) = self.raw().await
                && let Some(found) = pick(serde_json::from_str(&text).unwrap())
            {
                return found;
            }
        }
    }

    /// Its tick, and its bodies' ids.
    pub(crate) async fn frame(&mut self) -> (u64, Vec<u64>) {
        self.find(|message| match message {
            StreamMessage::Frame { tick, bodies } => Some((tick, bodies.iter().map(|row| row.0).collect())),
            _ => None,
        })
        .await
    }
}

/// Two nodes, the one that hosts the world's first sector first.
pub(crate) async fn by_hosting(stack: &Stack, world: &Live, [a, b]: [Process; 2]) -> ([Process; 2], NodeId) {
    let host = world.runs().await.sectors[0].node.unwrap();
    (if stack.api.node("a").await.id == host { [a, b] } else { [b, a] }, host)
}

/// Kills a world's node under a stream of spawns, and gives the time until it ticks on the other one.
pub(crate) async fn kill_the_host_under_spawns(stack: &Stack) -> Duration {
    let nodes = [stack.node("a").await, stack.node("b").await];
    let world = Live::create(&stack.api, weightless()).await;
    let ([mut host, _other], first) = by_hosting(stack, &world, nodes).await;
    let is_done = AtomicBool::new(false);
    let spawn = async {
        let mut acknowledged = Vec::new();
        while !is_done.load(Ordering::Relaxed) {
            let body = json!({ "position": [3 * acknowledged.len(), 0, 0] });
            let stored: Stored =
                world.request("POST /bodies", &body).send().await.unwrap().json().await.unwrap();
            acknowledged.push(stored.id.unwrap());
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        acknowledged
    };
    let kill = async {
        stack.until_any("muster.checkpoints JOIN muster.sectors USING (world_id) WHERE saved > 0 AND logged > saved + 5").await;
        host.kill().await;
        let killed_at = Instant::now();
        world.until("another node", |world| world.sectors[0].node.is_some_and(|node| node != first)).await;
        world.after(1).await;
        let pause = killed_at.elapsed();
        world.after(30).await;
        is_done.store(true, Ordering::Relaxed);
        pause
    };
    let (acknowledged, pause) = tokio::join!(spawn, kill);

    // A frame is the node's own word. A body that was spawned twice would have pushed its twin away.
    let mut viewer = world.watch("").await;
    let last = *acknowledged.last().unwrap();
    assert_eq!(
        eventually("the last spawn", async || Some(viewer.frame().await.1).filter(|ids| ids.contains(&last)))
            .await,
        acknowledged
    );
    for (body, index) in world.after(2).await.bodies.iter().zip(0u16..) {
        assert_eq!(
            (body.motion.position, body.motion.velocity),
            ([3.0 * f32::from(index), 0.0, 0.0], [0.0; 3])
        );
    }
    pause
}
