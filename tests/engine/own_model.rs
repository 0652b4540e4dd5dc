//! The smallest whole model, which `CONTRIBUTING.md` walks through: a sum of dice.

use std::sync::Arc;

use muster_engine::{
    Block, Chunk, Document, Failure, Halt, Host, InputError, JobFile, Model, ModelKind, ModelSetup, NoFiles,
    Planner, Runner,
};

use crate::support::{assert_near, simulate};

const DICE: ModelKind =
    ModelKind { name: "dice", engine_version: "dice/1", needs_trust: false, dialect: None, load };

#[derive(Debug, Clone)]
struct Dice {
    count: u32,
    outputs: Vec<String>,
}

fn load(setup: ModelSetup<'_, '_>) -> Result<Arc<dyn Model>, InputError> {
    let table = setup.table.table(&["kind", "count"])?;
    Ok(Arc::new(Dice { count: table.require("count")?.integer(1..=1000)?, outputs: vec!["sum".into()] }))
}

impl Model for Dice {
    fn outputs(&self) -> &[String] {
        &self.outputs
    }

    fn start(&self, _host: &Host) -> Result<Box<dyn Runner>, Failure> {
        Ok(Box::new(self.clone()))
    }
}

impl Runner for Dice {
    fn run(&mut self, block: &mut Block<'_>) -> Result<(), Halt> {
        let throws = block.streams("throws");
        for (sum, iteration) in block.outputs[0].iter_mut().zip(block.iterations.clone()) {
            let mut stream = throws(iteration);
            *sum = (0..self.count).map(|_| libm::ceil(6.0 * stream.uniform())).sum();
        }
        Ok(())
    }
}

fn read(text: &str) -> Result<JobFile, InputError> {
    JobFile::read(&Document::decode(text.as_bytes())?, &[DICE], &mut NoFiles)
}

#[test]
fn a_model_of_ones_own_gets_metrics_intervals_and_errors_by_field() {
    let file = "iterations = 20_000\nmodel = { kind = 'dice', count = 2 }\nmetrics.seven = 'sum == 7'";
    let mut planner = Planner::new(Arc::new(read(file).unwrap().intent));
    planner.advance(simulate(planner.intent(), &Chunk::new(vec![0], 0..20_000)));
    assert_near(planner.result().variants[0].metrics["seven"].mean, 1.0 / 6.0, 0.01);

    let error = read(&file.replace("count = 2", "count = 0")).err().unwrap();
    assert!(error.to_string().starts_with("model.count: "), "{error}");
}
