//! Checks a module's imports and entry point without compiling it, so that a sentinel can afford to.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use lru::LruCache;
use parking_lot::Mutex;
use wasmparser::ValType::{self, F64, I32, I64};
use wasmparser::types::{EntityType, Types, TypesRef};
use wasmparser::{FuncValidatorAllocations, Parser, ValidPayload, Validator, WasmFeatures};
#[cfg(not(target_family = "wasm"))]
use wasmtime::wasmparser;

const ENTRY: &str = "simulate";
/// The exports that an iteration calls, if they are there. Toolchains put constructors in the first.
pub(super) const CALLED: [&str; 2] = ["_initialize", ENTRY];
pub(super) const MUSTER: &str = "muster";
pub(super) const WASI: &str = "wasi_snapshot_preview1";
const MODULE_BYTES_MAX: usize = 16 << 20;
/// About a second of the validator's work.
const CHEAP_STEPS_MAX: usize = 1 << 27;
/// More than the files of any one job.
const PASSED_MAX: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

/// Each function's name, parameters and results.
const FUNCTIONS: [(&str, &[ValType], &[ValType]); 10] = [
    ("input", &[I32], &[F64]),
    ("input_length", &[I32], &[I32]),
    ("input_at", &[I32, I32], &[F64]),
    ("output", &[I32, F64], &[]),
    ("series", &[I32, I32, F64], &[]),
    ("iteration", &[], &[I64]),
    ("uniform", &[], &[F64]),
    ("normal", &[], &[F64]),
    ("random_bits", &[], &[I64]),
    ("log", &[I32, I32], &[]),
];

/// It leaves code that could be slow to validate to the compiler, which has limits.
pub(super) fn check_cheaply(hash: &str, bytes: &[u8]) -> Result<(), String> {
    // Thousands of variants may name one module.
    static PASSED: LazyLock<Mutex<LruCache<String, ()>>> =
        LazyLock::new(|| Mutex::new(LruCache::new(PASSED_MAX)));
    if PASSED.lock().get(hash).is_none() {
        check(bytes, CHEAP_STEPS_MAX)?;
        PASSED.lock().put(hash.to_owned(), ());
    }
    Ok(())
}

pub(super) fn check_whole(bytes: &[u8]) -> Result<(), String> {
    check(bytes, usize::MAX)
}

fn check(bytes: &[u8], steps_max: usize) -> Result<(), String> {
    if bytes.len() > MODULE_BYTES_MAX {
        return Err(format!(
            "a module may hold {} MiB at most; strip its debug information",
            MODULE_BYTES_MAX >> 20
        ));
    }
    if !bytes.starts_with(b"\0asm") {
        return Err("this is not a compiled WebAssembly module".to_owned());
    }
    let types = validate(bytes, steps_max);
    let types = types.map_err(|error| format!("the module is not valid here: {error}"))?;
    let types = types.as_ref();
    let signature = |entity| {
        let EntityType::Func(id) = entity else { return None };
        let function = types[id].unwrap_func();
        Some((function.params(), function.results()))
    };

    let entry = types.core_exports().into_iter().flatten().find(|&(name, _)| name == ENTRY);
    if entry.and_then(|(_, entity)| signature(entity)) != Some((&[], &[])) {
        return Err(format!("the module must export a function `{ENTRY}`, with no parameters and no result"));
    }
    for (module, name, entity) in types.core_imports().into_iter().flatten() {
        match (module, FUNCTIONS.iter().find(|function| function.0 == name)) {
            (WASI, _) if signature(entity).is_some() => {}
            (MUSTER, Some(&(_, parameters, results))) if signature(entity) == Some((parameters, results)) => {
            }
            (MUSTER, Some((_, parameters, results))) => {
                return Err(format!(
                    "the import `{MUSTER}.{name}` must take {parameters:?} and give {results:?}"
                ));
            }
            _ => {
                let known = FUNCTIONS.map(|function| function.0).join("`, `");
                return Err(format!(
                    "the module imports `{module}.{name}`, but has only WASI and `{MUSTER}`: `{known}`"
                ));
            }
        }
    }
    Ok(())
}

/// Passes over the functions' code if it could take more steps than that. Each of its bytes can make the
/// validator look at every parameter and result of a signature.
fn validate(bytes: &[u8], steps_max: usize) -> wasmparser::Result<Types> {
    let features = WasmFeatures::WASM2
        | WasmFeatures::TAIL_CALL
        | WasmFeatures::EXTENDED_CONST
        | WasmFeatures::RELAXED_SIMD;
    let mut validator = Validator::new_with_features(features - WasmFeatures::GC_TYPES);
    let mut parser = Parser::new(0);
    parser.set_features(*validator.features());
    let mut is_cheap = None;
    let mut allocations = FuncValidatorAllocations::default();
    for payload in parser.parse_all(bytes) {
        match validator.payload(&payload?)? {
            ValidPayload::Func(function, code) => {
                let judge = || {
                    bytes.len().saturating_mul(validator.types(0).map_or(0, widest_signature)) <= steps_max
                };
                if *is_cheap.get_or_insert_with(judge) {
                    let mut function = function.into_validator(allocations);
                    function.validate(&code)?;
                    allocations = function.into_allocations();
                }
            }
            ValidPayload::End(types) => return Ok(types),
            _ => {}
        }
    }
    unreachable!("the parser gives an end or an error")
}

fn widest_signature(types: TypesRef<'_>) -> usize {
    let signatures = (0..types.core_type_count_in_module())
        .map(|index| types[types.core_type_at_in_module(index)].unwrap_func());
    signatures.map(|signature| signature.params().len() + signature.results().len()).max().unwrap_or(0)
}
