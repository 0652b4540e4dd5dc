//! The baseline and its variants. A variant shares every part that it does not override.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value, json};

use super::overrides::{SECTIONS, VARIANTS_MAX, merge};
use super::sweep::Sweep;
use super::{Artifacts, check_label, position_of};
use crate::expression::{Program, Type, check_name, compile_metrics};
use crate::random::{Correlations, Distribution};
use crate::{Field, InputError, Model, ModelKind, ModelSetup, Table};

const INPUTS_MAX: usize = 1_000;
/// Variants reread the tables they override; this bounds the time and memory that takes.
const REREAD_BYTES_MAX: usize = 64 << 20;
const BASELINE: &str = "baseline";

#[derive(Debug, Clone)]
pub(crate) struct Variant {
    pub(crate) name: String,
    pub(crate) inputs: Arc<[Distribution]>,
    pub(crate) correlations: Arc<Correlations>,
    pub(crate) model: Arc<dyn Model>,
    pub(crate) program: Arc<Program>,
    /// For a sensitivity: an input, and what to add to each of its values.
    pub(crate) shift: Option<(usize, f64)>,
    /// Its value for each key of `[sweep]`.
    pub(crate) swept: BTreeMap<String, Value>,
}

pub(super) struct Variants {
    pub(super) input_names: Vec<String>,
    /// The baseline first.
    pub(super) variants: Vec<Variant>,
}

pub(super) fn read(
    root: Table<'_>,
    kind: &ModelKind,
    artifacts: &mut Artifacts<'_>,
) -> Result<Variants, InputError> {
    let mut input_names = Vec::new();
    for (name, field) in root.entries_of("inputs")? {
        check_name(name).map_err(|reason| field.key_error(reason))?;
        if input_names.len() == INPUTS_MAX {
            return Err(field.key_error(format!("a job may have {INPUTS_MAX} inputs at most")));
        }
        input_names.push(name.to_owned());
    }
    let base: Value = SECTIONS
        .map(|key| (key, root.get(key).map_or(json!({}), |f| f.value().clone())))
        .into_iter()
        .collect();
    let mut builder = Builder { kind, artifacts, input_names: &input_names, base: &base, reread_bytes: 0 };
    let baseline = builder.baseline()?;
    let mut variants = vec![baseline.clone()];

    let written = root.entries_of("variants")?;
    if written.len() > VARIANTS_MAX {
        return Err(root
            .require("variants")?
            .error(format!("a job may have {VARIANTS_MAX} variants at most")));
    }
    for (name, field) in written {
        check_label(name).map_err(|reason| field.key_error(reason))?;
        if name == BASELINE {
            return Err(field.key_error("`baseline` names the job without overrides; choose another name"));
        }
        field.table(&SECTIONS)?;
        let variant = builder.variant(&baseline, name.to_owned(), field.value());
        variants.push(variant.map_err(|error| error.under(&["variants", name]))?);
    }

    let Some(field) = root.get("sweep") else { return Ok(Variants { input_names, variants }) };
    let mut taken: BTreeSet<String> = variants.iter().map(|variant| variant.name.clone()).collect();
    let sweep = Sweep::read(field, VARIANTS_MAX + 1 - variants.len())?;
    variants[0].swept = sweep.values_in(&base);
    for (variant, (_, overrides)) in variants[1..].iter_mut().zip(root.entries_of("variants")?) {
        variant.swept = sweep.values_in(&base);
        variant.swept.extend(sweep.values_in(overrides.value()));
    }
    for (name, overrides) in sweep.combinations() {
        check_label(&name).map_err(|reason| field.error(format!("variant {name:?}: {reason}")))?;
        if !taken.insert(name.clone()) {
            return Err(field.error(format!("two variants would be named `{name}`")));
        }
        let variant = builder.variant(&baseline, name.clone(), &overrides).map_err(|mut error| {
            error.message += &format!(" (in variant `{name}`)");
            error.under(&["sweep"])
        })?;
        variants.push(Variant { swept: sweep.values_in(&overrides), ..variant });
    }
    Ok(Variants { input_names, variants })
}

struct Builder<'a, 'files> {
    kind: &'a ModelKind,
    artifacts: &'a mut Artifacts<'files>,
    input_names: &'a [String],
    /// The baseline's sections.
    base: &'a Value,
    reread_bytes: usize,
}

impl Builder<'_, '_> {
    fn baseline(&mut self) -> Result<Variant, InputError> {
        let tree = Field::root(self.base).open_table()?;
        let inputs = tree.entries_of("inputs")?.map(|(_, field)| Distribution::read(field));
        let inputs: Arc<[_]> = inputs.collect::<Result<_, _>>()?;
        let correlations = self.correlations(self.base, &inputs)?;
        let model = self.model(self.base, &inputs)?;
        let program = self.program(self.base, &inputs, &*model)?;
        Ok(Variant {
            name: BASELINE.to_owned(),
            inputs,
            correlations,
            model,
            program,
            shift: None,
            swept: BTreeMap::new(),
        })
    }

    /// Errors have paths from the top of `overrides`.
    fn variant(
        &mut self,
        baseline: &Variant,
        name: String,
        overrides: &Value,
    ) -> Result<Variant, InputError> {
        let overrides = Field::root(overrides).open_table()?;
        let mut variant = Variant { name, ..baseline.clone() };
        let mut lost_normal = false;
        let mut changed_type = false;
        let mut changed_outputs = false;

        if overrides.get("inputs").is_some() {
            let mut inputs = baseline.inputs.to_vec();
            self.charge(inputs.iter().map(Distribution::size).sum())?;
            for (name, field) in overrides.entries_of("inputs")? {
                let input =
                    position_of("input", name, self.input_names).map_err(|why| field.key_error(why))?;
                let merged = override_input(&self.base["inputs"][name], field.value());
                let read =
                    Distribution::read(Field::root(&merged)).map_err(|e| e.under(&["inputs", name]))?;
                lost_normal |=
                    baseline.correlations.includes(input) && !matches!(read, Distribution::Normal { .. });
                changed_type |= read.is_flag() != inputs[input].is_flag();
                // A sweep repeats each of its values in many variants.
                self.charge(read.size().saturating_sub(inputs[input].size()))?;
                inputs[input] = read;
            }
            variant.inputs = inputs.into();
        }
        if lost_normal || overrides.get("correlations").is_some() {
            let merged = self.merged("correlations", overrides)?;
            variant.correlations = self.correlations(&merged, &variant.inputs)?;
        }
        if let Some(field) = overrides.get("model") {
            if let Some(kind) = field.open_table()?.get("kind") {
                kind.word(&[(self.kind.name, ())])
                    .map_err(|_| kind.error("a variant cannot change the kind"))?;
            }
            let merged = self.merged("model", overrides)?;
            variant.model = self.model(&merged, &variant.inputs)?;
            self.charge(variant.model.outputs().iter().map(|name| size_of::<String>() + name.len()).sum())?;
            changed_outputs = variant.model.outputs() != baseline.model.outputs();
            if changed_outputs && baseline.model.are_outputs_metrics() {
                return Err(field.error("a variant cannot change the model's outputs"));
            }
        }
        if changed_type || changed_outputs || overrides.get("metrics").is_some() {
            let names: Vec<_> = baseline.program.metrics.iter().map(|metric| metric.name.clone()).collect();
            for (name, field) in overrides.entries_of("metrics")? {
                position_of("metric", name, &names).map_err(|reason| field.key_error(reason))?;
            }
            let merged = self.merged("metrics", overrides)?;
            variant.program = self.program(&merged, &variant.inputs, &*variant.model)?;
        }
        Ok(variant)
    }

    /// A tree with just this section, overridden.
    fn merged(&mut self, section: &str, overrides: Table<'_>) -> Result<Value, InputError> {
        let mut merged = self.base[section].clone();
        if let Some(field) = overrides.get(section) {
            merge(&mut merged, field.value());
        }
        self.charge(merged.to_string().len())?;
        Ok(json!({ section: merged }))
    }

    fn charge(&mut self, bytes: usize) -> Result<(), InputError> {
        self.reread_bytes += bytes;
        if self.reread_bytes > REREAD_BYTES_MAX {
            let limit = REREAD_BYTES_MAX >> 20;
            return Err(InputError::new(format!("written out in full, the variants would pass {limit} MiB")));
        }
        Ok(())
    }

    fn correlations(
        &mut self,
        tree: &Value,
        inputs: &[Distribution],
    ) -> Result<Arc<Correlations>, InputError> {
        let field = Field::root(tree).open_table()?.require("correlations")?;
        let correlations = Correlations::read(field, self.input_names, inputs)?;
        self.charge(correlations.size())?;
        Ok(Arc::new(correlations))
    }

    fn model(&mut self, tree: &Value, inputs: &[Distribution]) -> Result<Arc<dyn Model>, InputError> {
        let table = Field::root(tree).open_table()?.require("model")?;
        (self.kind.load)(ModelSetup {
            table,
            input_names: self.input_names,
            input_types: &Vec::from_iter(inputs.iter().map(type_of)),
            artifacts: self.artifacts,
        })
    }

    fn program(
        &self,
        tree: &Value,
        inputs: &[Distribution],
        model: &dyn Model,
    ) -> Result<Arc<Program>, InputError> {
        let entries = Field::root(tree).open_table()?.entries_of("metrics")?;
        let inputs = self.input_names.iter().map(String::as_str).zip(inputs.iter().map(type_of));
        compile_metrics(entries, inputs, model).map(Arc::new)
    }
}

fn type_of(input: &Distribution) -> Type {
    if input.is_flag() { Type::Flag } else { Type::Number }
}

/// The same distribution keeps the parameters that are not named; anything else replaces it.
fn override_input(base: &Value, overrides: &Value) -> Value {
    match (base, overrides) {
        (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys()) => {
            let mut merged = base.clone();
            merge(&mut merged, overrides);
            merged
        }
        _ => overrides.clone(),
    }
}
