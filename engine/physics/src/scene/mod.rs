//! The physics model: a scene, played from its start in each iteration.

mod described;
mod episode;
mod frames;
mod history;
mod log;
mod meshes;
mod parts;
mod read;
mod readings;
mod script;
mod varying;

use std::sync::Arc;

use muster_engine_core::{Block, Chunk, Failure, Halt, Host, InputError, Intent, Model, ModelKind, Runner};

pub use self::described::Opening;
use self::described::{Group, Impossible, Scene};
use self::episode::Episode;
use self::meshes::Meshes;

pub const PHYSICS: ModelKind = ModelKind {
    name: "physics",
    engine_version: "physics/2",
    needs_trust: false,
    dialect: None,
    load: |mut setup| Ok(Arc::new(Physics(Arc::new(Scene::read(&mut setup)?)))),
};

const JITTER: &str = "jitter";

impl Opening {
    /// With the draws of the baseline's first iteration. The error says what they made impossible.
    pub fn of(intent: &Intent) -> Result<Self, String> {
        let Physics(scene) = intent.baseline_model().ok_or("its model is not of the kind `physics`")?;
        let values = intent.with_inputs_of(&Chunk::single(0, 0), &Host::default(), |inputs| {
            Vec::from_iter(scene.quantities.iter().map(|quantity| inputs.values(quantity, 1)[0]))
        });
        let values = values.map_err(|halt| halt.to_string())?;
        Ok(Episode::new(scene, &Meshes::default(), &values, intent.model_stream(JITTER, 0))?.into_opening())
    }
}

#[derive(Debug)]
struct Physics(Arc<Scene>);

struct Player {
    scene: Arc<Scene>,
    meshes: Meshes,
    halves_step: bool,
}

impl Model for Physics {
    fn outputs(&self) -> &[String] {
        &self.0.outputs
    }

    fn are_outputs_metrics(&self) -> bool {
        false
    }

    fn has_step(&self) -> bool {
        true
    }

    fn check(&self, host: &Host) -> Result<(), InputError> {
        Meshes::load(&self.0, host).map(drop)
    }

    fn start(&self, host: &Host) -> Result<Box<dyn Runner>, Failure> {
        let meshes = Meshes::load(&self.0, host).map_err(|error| Failure::new(error.to_string()))?;
        Ok(Box::new(Player { scene: self.0.clone(), meshes, halves_step: host.halves_step }))
    }
}

impl Runner for Player {
    fn run(&mut self, block: &mut Block<'_>) -> Result<(), Halt> {
        let columns: Vec<_> = self.scene.quantities.iter().map(|quantity| block.values(quantity)).collect();
        let jitter = block.streams(JITTER);
        for (row, iteration) in block.iterations.clone().enumerate() {
            let values: Vec<_> = columns.iter().map(|column| column[row]).collect();
            let played = match Episode::new(&self.scene, &self.meshes, &values, jitter(iteration)) {
                Ok(episode) => episode.play(self.halves_step, block.watch, block.trace.as_deref_mut())?,
                Err(impossible) => Err(impossible),
            };
            match played {
                Ok(readings) => {
                    block.outputs.iter_mut().zip(readings).for_each(|(column, value)| column[row] = value)
                }
                Err(impossible) => {
                    block
                        .trace
                        .iter_mut()
                        .for_each(|trace| trace.lines.push(format!("invalid: {impossible}")));
                    block.invalidate(iteration, impossible);
                }
            }
            block.watch.advance(1)?;
        }
        Ok(())
    }
}
