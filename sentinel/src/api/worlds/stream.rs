//! A viewer's WebSocket: frames and contacts out, and commands in.

use std::time::Duration;

use anyhow::Context;
use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::response::Response;
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use muster_engine::JOB_FILE_BYTES_MAX;
use muster_engine::physics::STEPS_PER_SECOND;
use muster_protocol::WorldId;
use muster_worlds::api::{Stored, StreamMessage};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until, timeout};
use utoipa::{IntoParams, ToSchema};

use crate::api::error::{ApiError, ApiResult};
use crate::api::extract::{IdempotencyKey, Path, Query, parse_json};
use crate::api::{Api, ApiState};
use crate::store::tokens::{Credential, Owner};
use crate::worlds::Viewer;

const RATE_DEFAULT: u32 = 20;
/// A viewer that takes nothing for this long is gone.
const SEND_TIMEOUT: Duration = Duration::from_secs(60);
/// Keeps proxies from hanging up on a world that stands still.
const PING_INTERVAL: Duration = Duration::from_secs(15);
const ANSWERS_QUEUED_MAX: usize = 64;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Wishes {
    /// Frames a second, from 0 to 60; 20 by default.
    rate: Option<u32>,
    #[param(inline)]
    frames: Option<FrameFormat>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum FrameFormat {
    Json,
    Binary,
}

/// Watch and command a world
///
/// A WebSocket. It takes commands as JSON, each with its `type`, and optionally a `ref` and an idempotency `key`.
#[utoipa::path(get, path = "/v1/worlds/{id}/stream", operation_id = "stream_world", security(("token" = [])),
    params(("id" = WorldId, Path), Wishes), responses((status = 101, body = StreamMessage)))]
pub(super) async fn stream(
    State(api): State<Api>,
    caller: Credential,
    Path(id): Path<WorldId>,
    Query(wishes): Query<Wishes>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> ApiResult<Response> {
    let owner = caller.owner;
    let rate = wishes.rate.unwrap_or(RATE_DEFAULT);
    let world = api.worlds.show(owner, id).await?;
    if rate > STEPS_PER_SECOND {
        return Err(ApiError::bad_request(format!("`rate` must be from 0 to {STEPS_PER_SECOND}")));
    }
    let upgrade =
        upgrade?.protocols(["muster"]).read_buffer_size(16 << 10).max_message_size(JOB_FILE_BYTES_MAX);
    let open = api.streams.open_for_user(caller).await?;
    let viewer = api.worlds.add_viewer(world, rate);
    Ok(upgrade.on_upgrade(async move |socket| {
        let (mut sink, commands) = socket.split();
        let (answerer, answers) = mpsc::channel(ANSWERS_QUEUED_MAX);
        let (code, reason) = tokio::select! {
            () = api.take_commands(owner, id, commands, answerer) => return,
            shown = show(viewer, wishes.frames == Some(FrameFormat::Binary), answers, &mut sink) => match shown {
                Ok(()) => (close_code::NORMAL, "the world was deleted"),
                Err(_) => return,
            },
            () = open.ended() => (close_code::AWAY, "the sentinel stops, or the token is no longer good"),
        };
        drop(timeout(PING_INTERVAL, sink.send(Message::Close(Some(CloseFrame { code, reason: reason.into() })))).await);
    }))
}

impl ApiState {
    /// One at a time, so that they are stored in the order that they were sent.
    async fn take_commands(
        &self,
        owner: Owner,
        id: WorldId,
        mut commands: SplitStream<WebSocket>,
        answers: mpsc::Sender<StreamMessage>,
    ) {
        while let Some(Ok(message)) = commands.next().await {
            if !matches!(message, Message::Text(_) | Message::Binary(_)) {
                continue;
            }
            let mut reference = Value::Null;
            let answer = match self.take_command(owner, id, &message.into_data(), &mut reference).await {
                Ok(stored) => StreamMessage::Stored { reference, stored },
                Err(error) => StreamMessage::Refused { reference, problem: error.problem },
            };
            drop(answers.send(answer).await);
        }
    }

    async fn take_command(
        &self,
        owner: Owner,
        id: WorldId,
        json: &[u8],
        reference: &mut Value,
    ) -> ApiResult<Stored> {
        let mut tree: serde_json::Map<String, Value> = parse_json(json)?;
        *reference = tree.remove("ref").unwrap_or_default();
        let key = tree.remove("key");
        let IdempotencyKey(key) =
            IdempotencyKey::new(key.as_ref().map(|key| key.as_str().unwrap_or_default()))?;
        self.count_request(owner)?;
        Ok(self.worlds.command(owner, id, key.as_deref(), tree.into()).await?)
    }
}

/// Ends well when the world is deleted.
async fn show(
    Viewer { mut world, mut picture, mut contacts, rate }: Viewer,
    is_binary: bool,
    mut answers: mpsc::Receiver<StreamMessage>,
    sink: &mut SplitSink<WebSocket, Message>,
) -> anyhow::Result<()> {
    let text = |message: StreamMessage| serde_json::to_string(&message).map(Message::text);
    let gap = Duration::from_secs(1) / (*rate).max(1);
    let mut due = Instant::now();
    loop {
        let next_picture = async {
            sleep_until(due).await;
            picture.changed().await.ok().map(|()| picture.borrow_and_update().clone())
        };
        let message = tokio::select! {
            biased;
            changed = world.changed() => match changed {
                Ok(()) => text(StreamMessage::World { world: world.borrow_and_update().clone().into() })?,
                Err(_) => return Ok(()),
            },
            answer = answers.recv() => text(answer.context("the viewer has gone")?)?,
            heard = contacts.recv() => match heard {
                Ok(json) => Message::Text(json.try_into()?),
                Err(RecvError::Lagged(ticks)) => text(StreamMessage::Missed { ticks })?,
                Err(RecvError::Closed) => return Ok(()),
            },
            Some(latest) = next_picture, if *rate > 0 => {
                let Some(latest) = latest else { continue };
                due = (due + gap).max(Instant::now());
                if is_binary { Message::Binary(latest.binary()) } else { Message::Text(latest.json().try_into()?) }
            }
            () = tokio::time::sleep(PING_INTERVAL) => Message::Ping(Default::default()),
        };
        timeout(SEND_TIMEOUT, sink.send(message)).await??;
    }
}
