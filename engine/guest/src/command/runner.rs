//! Runs blocks through one program: all the requests go out at once, and answers come back in order.

use std::collections::VecDeque;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use muster_engine_core::{Block, Failure, Halt, Host, Runner};
use tempfile::TempDir;

use super::CommandModel;
use super::lines::{self, Answer};
use super::program::Program;

/// How often a waiting slot looks whether it was cancelled.
const TICK: Duration = Duration::from_millis(200);
/// Waking for each of many quick answers would take the core from the program, so they gather this long.
const GATHER_MAX: Duration = Duration::from_millis(50);
const FIRST_PATIENCE: Duration = Duration::from_secs(3);
/// Answers that come this soon after the end of the input were waiting for it.
const FLUSH_TIME: Duration = Duration::from_millis(250);

/// Some programs hold their answers back until their input ends. From outside, that looks the same as
/// being slow, so the input is closed after a silence, which harms neither kind.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Habit {
    /// Close the input after this much silence.
    Unknown(Duration),
    Answers,
    /// Start it anew for each block, and close its input at once.
    HoldsBack,
}

pub(super) struct CommandRunner {
    model: CommandModel,
    guard_program: PathBuf,
    habit: Habit,
    // Before `scratch`, so that it ends before its folder goes.
    program: Option<Program>,
    scratch: TempDir,
}

impl CommandRunner {
    pub(super) fn new(model: CommandModel, host: &Host) -> Result<Self, Failure> {
        let refusal = || Failure::new("this node does not run commands; start it with --allow-commands");
        let guard_program = host.guard_program.clone().ok_or_else(refusal)?;
        let no_scratch =
            |error| Failure::new(format!("cannot make a scratch copy of the model's files: {error}"));
        let scratch = tempfile::Builder::new().prefix("muster-model-").tempdir().map_err(no_scratch)?;
        for (path, hash) in &model.files {
            let (path, bytes) = (scratch.path().join(path), host.artifact(hash)?);
            path.parent().map(std::fs::create_dir_all).transpose().map_err(no_scratch)?;
            // Any of them may be the program.
            let file =
                std::fs::File::options().write(true).create(true).truncate(true).mode(0o700).open(path);
            file.and_then(|mut file| file.write_all(bytes)).map_err(no_scratch)?;
        }
        let habit = Habit::Unknown(FIRST_PATIENCE.min(model.timeout / 2));
        Ok(Self { model, guard_program, habit, program: None, scratch })
    }

    /// Sends the block's requests, and gives their iterations. A non-finite input is invalid unasked.
    fn ask(&self, program: &mut Program, block: &Block<'_>) -> VecDeque<u64> {
        let (seeds, mut asked, mut text) = (block.streams("seed"), VecDeque::new(), String::new());
        for (row, iteration) in block.iterations.clone().enumerate() {
            let values = block.inputs.iter().map(|column| column[row]);
            if values.clone().all(f64::is_finite) {
                lines::request(
                    iteration,
                    seeds(iteration).bits() >> 11,
                    self.model.inputs.iter().zip(values),
                    &mut text,
                );
                asked.push_back(iteration);
            }
        }
        program.send(&text);
        asked
    }

    /// Takes the lines that have arrived, and says how many were answers.
    fn hear(
        &self,
        program: &mut Program,
        block: &mut Block<'_>,
        asked: &mut VecDeque<u64>,
    ) -> Result<u64, Failure> {
        let mut answers = 0;
        while let Some(line) = program.next_line() {
            let iteration = asked.front().copied();
            match (lines::answer(&line, &self.model.outputs, iteration.unwrap_or(0)), iteration) {
                (None, _) => {
                    program.log.add(line.as_bytes());
                    continue;
                }
                (Some(_), None) => {
                    return Err(Failure::new("the program gave more answers than it was asked for"));
                }
                (Some(Answer::Malformed(reason)), _) => return Err(Failure::new(reason)),
                (Some(Answer::Error(reason)), _) => program.log.add(format!("error: {reason}\n").as_bytes()),
                (Some(Answer::Outputs(values)), Some(iteration)) => {
                    let row = (iteration - block.iterations.start) as usize;
                    block.outputs.iter_mut().zip(values).for_each(|(column, value)| column[row] = value);
                }
            }
            asked.pop_front();
            answers += 1;
        }
        Ok(answers)
    }

    /// Waits for all of `asked`, and says whether the program can take another block.
    fn listen(
        &mut self,
        program: &mut Program,
        block: &mut Block<'_>,
        asked: &mut VecDeque<u64>,
    ) -> Result<bool, Halt> {
        let (mut answered_at, mut closed_at, mut longest_silence) = (Instant::now(), None, Duration::ZERO);
        let (started, total) = (Instant::now(), asked.len());
        while !asked.is_empty() {
            let silence = answered_at.elapsed();
            longest_silence = longest_silence.max(silence);
            let (patience, limit) = match self.habit {
                Habit::Unknown(patience) => (patience, self.model.timeout),
                Habit::Answers => (Duration::MAX, self.model.timeout),
                Habit::HoldsBack => (Duration::ZERO, self.model.timeout * asked.len() as u32),
            };
            if silence > limit {
                let secs = self.model.timeout.as_secs_f64();
                return Err(Failure::new(format!(
                    "the program gave no answer within `timeout_secs` ({secs})"
                ))
                .into());
            }
            if closed_at.is_none() && silence >= patience && program.close_input() {
                closed_at = Some(Instant::now());
            }
            let can_wait = program.exchange(TICK).map_err(broken)?;
            let answers = self.hear(program, block, asked)?;
            if answers == 0
                && let Some(ending) = program.ending()
            {
                let example =
                    self.model.outputs.iter().map(|name| format!("\"{name}\": 1.5")).collect::<Vec<_>>();
                let message =
                    format!("the program {ending}, without an answer like {{{}}}", example.join(", "));
                return Err(Failure::new(message).into());
            }
            block.watch.advance(answers)?;
            if can_wait && answers > 0 {
                let pace = started.elapsed() / (total - asked.len()) as u32;
                if pace < GATHER_MAX {
                    std::thread::sleep((pace * (asked.len() / 2) as u32).min(GATHER_MAX));
                }
            }
            if answers > 0 {
                answered_at = Instant::now();
            }
        }
        self.habit = match (self.habit, closed_at) {
            (Habit::Unknown(_), None) => Habit::Answers,
            (Habit::Unknown(patience), Some(closed_at))
                if patience <= FIRST_PATIENCE && closed_at.elapsed() > FLUSH_TIME =>
            {
                Habit::Unknown(2 * longest_silence.max(FIRST_PATIENCE))
            }
            (Habit::Unknown(_), Some(_)) => Habit::HoldsBack,
            (known, _) => known,
        };
        Ok(closed_at.is_none())
    }

    /// Reads what the program has said unasked. An answer among it would shift all later ones.
    fn catch_up(&self, program: &mut Program, block: &mut Block<'_>) -> Result<(), Failure> {
        program.exchange(Duration::ZERO).map_err(broken)?;
        self.hear(program, block, &mut VecDeque::new()).map(drop)
    }
}

impl Runner for CommandRunner {
    fn run(&mut self, block: &mut Block<'_>) -> Result<(), Halt> {
        let mut program = match self.program.take() {
            Some(program) => program,
            None => Program::start(&self.model, &self.guard_program, self.scratch.path()).map_err(broken)?,
        };
        let mut asked = VecDeque::new();
        let mut converse = || {
            self.catch_up(&mut program, block)?;
            asked = self.ask(&mut program, block);
            let is_reusable = asked.is_empty() || self.listen(&mut program, block, &mut asked)?;
            self.catch_up(&mut program, block)?;
            Ok(is_reusable)
        };
        match converse() {
            Ok(is_reusable) => {
                program.log.trace(block.trace.as_deref_mut());
                self.program = is_reusable.then_some(program);
                Ok(())
            }
            Err(Halt::Failed(failure)) => {
                Err(Failure { iteration: asked.front().copied(), log: program.last_words(), ..failure }
                    .into())
            }
            Err(cancelled) => Err(cancelled),
        }
    }
}

fn broken(error: std::io::Error) -> Failure {
    Failure::new(format!("cannot run the program: {error}"))
}
