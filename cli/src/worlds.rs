//! `muster world`.

use std::fs::File;
use std::path::Path;

use anyhow::Context;
use muster_engine::{Document, JOB_FILE_BYTES_MAX};
use muster_protocol::WorldId;
use muster_worlds::NewWorld;
use muster_worlds::api::{Stored, World};
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::args::{Call, CreateWorld, Format, OneWorld, PushBody, WorldCommand};
use crate::client::Client;
use crate::error::BadInput;
use crate::job_file::read_past;
use crate::render::worlds as show;
use crate::{hosted, ids, render};
use muster_engine::{PlacedError, Position};

pub(crate) async fn execute(command: WorldCommand) -> anyhow::Result<()> {
    let stored = |_: &Stored| String::new();
    match command {
        WorldCommand::Create(args) => create(args).await,
        WorldCommand::List(Call { format, server }) => hosted::print_list(
            hosted::list(&Client::new(server)?, "worlds", "before", "", usize::MAX).await?,
            format,
            show::list,
        ),
        WorldCommand::Status(world) => ask(world, Method::GET, "", None, show::one).await,
        WorldCommand::Pause(world) => ask(world, Method::POST, "/pause", None, show::one).await,
        WorldCommand::Resume(world) => ask(world, Method::POST, "/resume", None, show::one).await,
        WorldCommand::Delete(world) => ask(world, Method::DELETE, "", None, stored).await,
        WorldCommand::Bodies { mut world, detail } => {
            world.call.format.json |= detail;
            ask(world, Method::GET, &format!("/bodies?detail={detail}"), None, show::bodies).await
        }
        WorldCommand::Spawn { world, bodies } => {
            let text = if bodies == "-" { read_text(Path::new("-"))? } else { bodies };
            let bodies = serde_json::from_str(&text)
                .map_err(|error| BadInput(format!("the bodies are not JSON: {error}")))?;
            let ids = |stored: &Stored| Vec::from_iter(stored.ids.iter().map(u64::to_string)).join("\n");
            ask(world, Method::POST, "/bodies", Some(bodies), ids).await
        }
        WorldCommand::Push(PushBody { world, body, force, impulse, velocity }) => {
            let pushes = [
                (Method::PUT, "force", force),
                (Method::POST, "impulse", impulse),
                (Method::PUT, "velocity", velocity),
            ];
            let (method, kind, amount) =
                pushes.into_iter().find(|(.., amount)| amount.is_some()).context("no push was given")?;
            ask(world, method, &format!("/bodies/{body}/{kind}"), Some(json!({ kind: amount })), stored).await
        }
        WorldCommand::Remove { world, body } => {
            ask(world, Method::DELETE, &format!("/bodies/{body}"), None, stored).await
        }
    }
}

async fn create(args: CreateWorld) -> anyhow::Result<()> {
    let cuts = json!({ "x": args.cut_x, "y": args.cut_y, "z": args.cut_z, "margin": args.margin });
    let scene = args.scene.as_deref().map(read_text).transpose()?;
    let mut tree = json!({ "name": args.name, "gravity": args.gravity, "logic": args.logic, "cuts": cuts, "scene": scene });
    tree.as_object_mut().into_iter().for_each(|tree| tree.retain(|_, value| !value.is_null()));
    // Read here too, since only here can a mistake be told by its file's name.
    if let Err(PlacedError { error, position }) = NewWorld::read(&tree) {
        let place = args
            .scene
            .zip(position)
            .map(|(path, Position { line, column })| format!("{}:{line}:{column}: ", path.display()));
        return Err(BadInput(render::printable(&format!("{}{error}", place.unwrap_or_default()))).into());
    }
    let client = Client::new(args.call.server)?;
    call(&client, args.call.format, Method::POST, "/v1/worlds", Some(tree), |world: &World| {
        world.id.to_string()
    })
    .await
}

fn read_text(path: &Path) -> Result<String, BadInput> {
    let bytes = match path.to_str() {
        Some("-") => read_past(std::io::stdin(), JOB_FILE_BYTES_MAX),
        _ => File::open(path).and_then(|file| read_past(file, JOB_FILE_BYTES_MAX)),
    };
    let document = bytes
        .map_err(|error| error.to_string())
        .and_then(|bytes| Document::decode(&bytes).map_err(|error| error.to_string()));
    document
        .map(|document| document.text().to_owned())
        .map_err(|reason| BadInput(format!("{}: {reason}", path.display())))
}

async fn ask<T: DeserializeOwned>(
    world: OneWorld,
    method: Method,
    rest: &str,
    body: Option<Value>,
    show: fn(&T) -> String,
) -> anyhow::Result<()> {
    let client = Client::new(world.call.server)?;
    let all = async || hosted::list(&client, "worlds", "before", "", usize::MAX).await;
    let id: WorldId = ids::find(&client, "world", &world.id, all).await?;
    call(&client, world.call.format, method, &format!("/v1/worlds/{id}{rest}"), body, show).await
}

/// With a key, so that it is safe to send again.
async fn call<T: DeserializeOwned>(
    client: &Client,
    format: Format,
    method: Method,
    path: &str,
    body: Option<Value>,
    show: fn(&T) -> String,
) -> anyhow::Result<()> {
    let request = client.request(method, path).header("idempotency-key", muster_sentinel::new_token()?);
    let answer = client
        .send(request.body(body.map(|body| body.to_string()).unwrap_or_default()))
        .await?
        .text()
        .await?;
    let answer = if answer.is_empty() { "{}".to_owned() } else { answer };
    let text = if format.json { answer } else { show(&serde_json::from_str(&answer)?) };
    if text.is_empty() { Ok(()) } else { render::print(text) }
}
