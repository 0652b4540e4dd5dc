//! Which variants a job has: the baseline, those that it lists or sweeps, and two for each sensitivity.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::builder::Builder;
use super::overrides::{SECTIONS, VARIANTS_MAX};
use super::sweep::Sweep;
use super::variant::Variant;
use super::{Artifacts, check_label};
use crate::document::position_of;
use crate::expression::{Type, check_name};
use crate::inputs::Distribution;
use crate::{Field, InputError, ModelKind, Table};

const INPUTS_MAX: usize = 1_000;
const STEPS_MAX: u32 = 100_000;
/// Of series at their steps. These bound a variant's report, and a job's result.
const POINTS_OF_VARIANT_MAX: usize = 1_500;
const POINTS_OF_JOB_MAX: usize = 20_000;
const BASELINE: &str = "baseline";

pub(super) struct Variants {
    pub(super) input_names: Vec<String>,
    /// The baseline first.
    pub(super) variants: Vec<Variant>,
    /// Each input whose slope is wanted, and the step to take on both sides of it. Their variants come last.
    pub(super) sensitivities: Vec<(usize, f64)>,
}

pub(super) fn read(
    root: Table<'_>,
    kind: &ModelKind,
    artifacts: &mut Artifacts<'_>,
) -> Result<Variants, InputError> {
    let input_names = input_names(root)?;
    let written = root.entries_of("variants")?;
    if written.len() > VARIANTS_MAX {
        return Err(root
            .require("variants")?
            .error(format!("a job may have {VARIANTS_MAX} variants at most")));
    }
    let sweep = root.optional("sweep", |field| Sweep::read(field, VARIANTS_MAX - written.len()))?;
    let count = 1
        + written.len()
        + sweep.as_ref().map_or(0, Sweep::count)
        + 2 * root.entries_of("sensitivity")?.len();
    let steps = root.optional("steps", |field| field.integer(1..=STEPS_MAX))?.unwrap_or(0);
    let section = |key| (key, root.get(key).map_or(json!({}), |field| field.value().clone()));
    let base = Value::from_iter(SECTIONS.map(section));
    let points_max = POINTS_OF_VARIANT_MAX.min(POINTS_OF_JOB_MAX / count);
    let mut builder = Builder::new(kind, artifacts, &input_names, &base, steps, points_max)?;
    let baseline = builder.baseline(BASELINE)?;
    let mut variants = vec![baseline.clone()];

    for (name, field) in written {
        check_label(name).map_err(|reason| field.key_error(reason))?;
        if name == BASELINE {
            return Err(field.key_error("`baseline` names the job without overrides; choose another name"));
        }
        field.table(&SECTIONS)?;
        let variant = builder.variant(&baseline, name.to_owned(), field.value());
        variants.push(variant.map_err(|error| error.under(&["variants", name]))?);
    }
    if let Some(sweep) = sweep {
        variants[0].swept = sweep.values_in(&base);
        for (variant, (_, overrides)) in variants[1..].iter_mut().zip(root.entries_of("variants")?) {
            variant.swept = sweep.values_in(&base);
            variant.swept.extend(sweep.values_in(overrides.value()));
        }
        add_swept(root.require("sweep")?, &sweep, &mut builder, &baseline, &mut variants)?;
    }

    let mut sensitivities = Vec::new();
    for (name, field) in root.entries_of("sensitivity")? {
        let input = position_of("input", name, &input_names).map_err(|reason| field.key_error(reason))?;
        match baseline.inputs[input].kind {
            Type::Number => sensitivities.push((input, field.positive()?)),
            Type::Flag => {
                return Err(field.key_error(format!("`{name}` is true or false, so it has no slope")));
            }
            Type::Text | Type::List => {
                return Err(field.key_error(format!("`{name}` is not a number, so it has no slope")));
            }
        }
        for step in [-field.positive()?, field.positive()?] {
            let variant = shifted(&mut builder, &baseline, input, name, step);
            variants.push(
                variant.map_err(|error| field.error(format!("with `{name}` moved by {step}, {error}")))?,
            );
        }
    }
    Ok(Variants { input_names, variants, sensitivities })
}

fn input_names(root: Table<'_>) -> Result<Vec<String>, InputError> {
    let mut names = Vec::new();
    for (name, field) in root.entries_of("inputs")? {
        check_name(name).map_err(|reason| field.key_error(reason))?;
        if names.len() == INPUTS_MAX {
            return Err(field.key_error(format!("a job may have {INPUTS_MAX} inputs at most")));
        }
        names.push(name.to_owned());
    }
    Ok(names)
}

fn add_swept(
    field: Field<'_>,
    sweep: &Sweep<'_>,
    builder: &mut Builder<'_, '_>,
    baseline: &Variant,
    variants: &mut Vec<Variant>,
) -> Result<(), InputError> {
    let mut taken: BTreeSet<String> = variants.iter().map(|variant| variant.name.clone()).collect();
    for (name, overrides) in sweep.combinations() {
        check_label(&name).map_err(|reason| field.error(format!("variant {name:?}: {reason}")))?;
        if !taken.insert(name.clone()) {
            return Err(field.error(format!("two variants would be named `{name}`")));
        }
        let variant = builder.variant(baseline, name.clone(), &overrides).map_err(|mut error| {
            error.message += &format!(" (in variant `{name}`)");
            error.under(&["sweep"])
        })?;
        variants.push(Variant { swept: sweep.values_in(&overrides), ..variant });
    }
    Ok(())
}

/// A constant is overridden, since other inputs' parameters may rest on it.
fn shifted(
    builder: &mut Builder<'_, '_>,
    baseline: &Variant,
    input: usize,
    name: &str,
    step: f64,
) -> Result<Variant, InputError> {
    let label = format!("{name}{step:+}");
    match baseline.inputs[input].distribution {
        Distribution::Constant(value) if (value + step).is_finite() => {
            builder.variant(baseline, label, &json!({ "inputs": { name: value + step } }))
        }
        _ => Ok(Variant { name: label, shift: Some((input, step)), ..baseline.clone() }),
    }
}
