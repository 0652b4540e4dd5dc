//! Checks a module's imports and entry point without compiling it, so that a sentinel can afford to.

use wasmtime::wasmparser::ValType::{self, F64, I32, I64};
use wasmtime::wasmparser::types::EntityType;
use wasmtime::wasmparser::{Validator, WasmFeatures};

pub(super) const ENTRY: &str = "simulate";
pub(super) const MUSTER: &str = "muster";
pub(super) const WASI: &str = "wasi_snapshot_preview1";
/// Compiling takes time and memory that fuel does not bound.
const MODULE_BYTES_MAX: usize = 16 << 20;

/// Each function's name, parameters and results.
const FUNCTIONS: [(&str, &[ValType], &[ValType]); 7] = [
    ("input", &[I32], &[F64]),
    ("output", &[I32, F64], &[]),
    ("iteration", &[], &[I64]),
    ("uniform", &[], &[F64]),
    ("normal", &[], &[F64]),
    ("random_bits", &[], &[I64]),
    ("log", &[I32, I32], &[]),
];

pub(super) fn check(bytes: &[u8]) -> Result<(), String> {
    if bytes.len() > MODULE_BYTES_MAX {
        return Err(format!(
            "a module may hold {} MiB at most; strip its debug information",
            MODULE_BYTES_MAX >> 20
        ));
    }
    if !bytes.starts_with(b"\0asm") {
        return Err("this is not a compiled WebAssembly module".to_owned());
    }
    let features = WasmFeatures::WASM2
        | WasmFeatures::TAIL_CALL
        | WasmFeatures::EXTENDED_CONST
        | WasmFeatures::RELAXED_SIMD;
    let types = Validator::new_with_features(features - WasmFeatures::GC_TYPES).validate_all(bytes);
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
