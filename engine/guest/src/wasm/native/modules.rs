//! The modules of this process. Each is compiled once for all slots, and keeps no other module waiting.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock, Weak};

use lru::LruCache;
use muster_engine_core::{Failure, Halt, Host, Watch};
use parking_lot::Mutex;

use super::compiler::{CompileError, Compiler};
use super::runtime::{self, EPOCH, Linked};

const KEPT_MAX: NonZeroUsize = NonZeroUsize::new(8).unwrap();

/// By hash. When its last user lets go of a module that is being compiled, the compiler ends.
static IN_USE: Mutex<BTreeMap<String, Weak<Module>>> = Mutex::new(BTreeMap::new());
/// The modules that were ready last stay in use, for the next chunk or job.
static KEPT: LazyLock<Mutex<LruCache<String, Arc<Module>>>> =
    LazyLock::new(|| Mutex::new(LruCache::new(KEPT_MAX)));

pub(super) struct Module {
    hash: String,
    stage: Mutex<Stage>,
}

enum Stage {
    Unstarted,
    Compiling(Compiler),
    Ended(Result<Linked, CompileError>),
}

impl Module {
    pub(super) fn shared(hash: &str) -> Arc<Self> {
        let mut in_use = IN_USE.lock();
        if let Some(module) = in_use.get(hash).and_then(Weak::upgrade) {
            return module;
        }
        let module = Arc::new(Self { hash: hash.to_owned(), stage: Mutex::new(Stage::Unstarted) });
        in_use.retain(|_, other| other.strong_count() > 0);
        in_use.insert(hash.to_owned(), Arc::downgrade(&module));
        module
    }

    /// Any of the slots that wait can be cancelled, and the compiler goes on for the rest.
    pub(super) fn linked(self: &Arc<Self>, host: &Host, watch: &Watch) -> Result<Linked, Halt> {
        let outcome = loop {
            watch.advance(0)?;
            let Some(mut stage) = self.stage.try_lock_for(EPOCH) else { continue };
            match &*stage {
                Stage::Unstarted => *stage = Stage::Compiling(self.start_compiler(host)?),
                Stage::Compiling(compiler) => {
                    let link = |code| {
                        runtime::link(&code).map_err(|error| CompileError::Other(format!("{error:#}")))
                    };
                    if let Some(compiled) = compiler.wait(EPOCH) {
                        *stage = Stage::Ended(compiled.and_then(link));
                    }
                }
                Stage::Ended(outcome) => break outcome.clone(),
            }
        };
        // Other failures may pass, and are cheap enough to meet again at the chunk's next attempt.
        if matches!(outcome, Ok(_) | Err(CompileError::TooSlow)) {
            KEPT.lock().put(self.hash.clone(), self.clone());
        }
        Ok(outcome.map_err(|error| Failure::new(format!("cannot load the module: {error}")))?)
    }

    fn start_compiler(&self, host: &Host) -> Result<Compiler, Failure> {
        let refusal = || Failure::new("this node has no program to compile WebAssembly with");
        let program = host.guard_program.as_ref().ok_or_else(refusal)?;
        let started = Compiler::start(program, host.artifact(&self.hash)?);
        started.map_err(|error| Failure::new(format!("cannot start the WebAssembly compiler: {error}")))
    }
}
