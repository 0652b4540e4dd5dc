//! `muster world`.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{ArgGroup, Subcommand};
use muster_protocol::IdStart;

use super::Call;

#[derive(Subcommand)]
pub(crate) enum WorldCommand {
    /// Create a world, empty or from a scene, and print its id
    Create(CreateWorld),
    /// List worlds, newest first
    List(Call),
    /// Show how a world stands, and where it runs
    Status(OneWorld),
    /// List a world's bodies
    Bodies {
        #[command(flatten)]
        world: OneWorld,
        /// Also their colliders, tags and forces, as JSON
        #[arg(long, env = "MUSTER_DETAIL", value_parser = BoolishValueParser::new())]
        detail: bool,
    },
    /// Spawn a body or a list of them, and print their ids
    Spawn {
        #[command(flatten)]
        world: OneWorld,
        /// As JSON, like '{"position": [0, 10, 0]}'; `-` reads standard input
        #[arg(id = "JSON")]
        bodies: String,
    },
    /// Set a body's lasting force or its velocity, or give it an impulse
    Push(PushBody),
    /// Remove a body
    Remove {
        #[command(flatten)]
        world: OneWorld,
        /// The body's id
        body: u64,
    },
    /// Save a world, and give its slots back
    Pause(OneWorld),
    /// Let a paused world run again
    Resume(OneWorld),
    /// Delete a world, for good
    Delete(OneWorld),
}

#[derive(clap::Args)]
pub(crate) struct OneWorld {
    /// The world's id, or the start of it
    pub(crate) id: IdStart,
    #[command(flatten)]
    pub(crate) call: Call,
}

#[derive(clap::Args)]
pub(crate) struct CreateWorld {
    /// A physics job's file, or its `[model]` table alone
    pub(crate) scene: Option<PathBuf>,
    /// A label for lists
    #[arg(long, env = "MUSTER_NAME")]
    pub(crate) name: Option<String>,
    /// In metres a second squared [default: the scene's, or 0,-9.81,0]
    #[arg(long, env = "MUSTER_GRAVITY", value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    pub(crate) gravity: Option<[f32; 3]>,
    /// The name under which a node has registered its own `on_tick`
    #[arg(long, env = "MUSTER_LOGIC", value_name = "NAME")]
    pub(crate) logic: Option<String>,
    /// Cut it into sectors at these places along X
    #[arg(
        long,
        env = "MUSTER_CUT_X",
        value_name = "X,..",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    pub(crate) cut_x: Vec<f32>,
    /// And along Y
    #[arg(
        long,
        env = "MUSTER_CUT_Y",
        value_name = "Y,..",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    pub(crate) cut_y: Vec<f32>,
    /// And along Z
    #[arg(
        long,
        env = "MUSTER_CUT_Z",
        value_name = "Z,..",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    pub(crate) cut_z: Vec<f32>,
    /// How near to another sector a body appears there as a stand-in
    #[arg(long, env = "MUSTER_MARGIN", value_name = "METRES", default_value_t = muster_worlds::Cuts::default().margin)]
    pub(crate) margin: f32,
    #[command(flatten)]
    pub(crate) call: Call,
}

#[derive(clap::Args)]
#[command(group(ArgGroup::new("push").required(true).args(["force", "impulse", "velocity"])))]
pub(crate) struct PushBody {
    #[command(flatten)]
    pub(crate) world: OneWorld,
    /// The body's id
    pub(crate) body: u64,
    /// In newtons, until it is set again
    #[arg(long, env = "MUSTER_FORCE", value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    pub(crate) force: Option<[f32; 3]>,
    /// In newton seconds
    #[arg(long, env = "MUSTER_IMPULSE", value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    pub(crate) impulse: Option<[f32; 3]>,
    /// In metres a second
    #[arg(long, env = "MUSTER_VELOCITY", value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    pub(crate) velocity: Option<[f32; 3]>,
}

fn vector(text: &str) -> Result<[f32; 3], &'static str> {
    let parts = text
        .trim_matches(['[', ']'])
        .split(',')
        .map(|part| part.trim().parse().ok().filter(|part: &f32| part.is_finite()));
    parts
        .collect::<Option<Vec<_>>>()
        .and_then(|parts| parts.try_into().ok())
        .ok_or("expected three numbers, like 0,-9.81,0")
}
