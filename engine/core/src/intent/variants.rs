//! Which variants a job has: the baseline, those that it lists or sweeps, and two for each sensitivity.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::builder::Builder;
use super::overrides::{SECTIONS, VARIANTS_MAX};
use super::sensitivities::{self, Asked, Sensitivity};
use super::sweep::Sweep;
use super::variant::Variant;
use super::{Artifacts, check_label};
use crate::expression::check_name;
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
    /// Their variants come last.
    pub(super) sensitivities: Vec<Sensitivity>,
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
    let asked = sensitivities::asked(root)?;
    let count = 1 + written.len() + sweep.as_ref().map_or(0, Sweep::count) + 2 * asked.len();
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

    let add = |asked: Asked<'_>| asked.add_variants(&mut builder, &base, &input_names, &mut variants);
    let sensitivities = asked.into_iter().map(add).collect::<Result<_, _>>()?;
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
