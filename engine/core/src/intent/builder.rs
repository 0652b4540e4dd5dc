//! Makes a variant from the job file's tables, and reads again only what its overrides touch.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::Artifacts;
use super::overrides::{merge, overridden_input};
use super::variant::{Role, Variant};
use crate::document::position_of;
use crate::expression::{Constants, Lookups, Program, Surroundings, Type, Vocabulary, compile, read_lookups};
use crate::inputs::{Correlations, Distribution, Input, Reader, check_shared_files};
use crate::{Field, InputError, Model, ModelKind, ModelSetup, Table};

/// Variants reread the tables they override; this bounds the time and memory that takes.
const REREAD_BYTES_MAX: usize = 64 << 20;
const INPUT_BYTES: usize = 32;
const DEPENDENCE: [&str; 3] = ["correlations", "rank_correlations", "copula"];
const FORMULAS: [&str; 3] = ["values", "series", "metrics"];

type Inputs = Arc<[Arc<Input>]>;

pub(super) struct Builder<'a, 'files> {
    kind: &'a ModelKind,
    artifacts: &'a mut Artifacts<'files>,
    input_names: &'a [String],
    /// The baseline's sections.
    base: &'a Value,
    steps: u32,
    points_max: usize,
    defined: BTreeSet<&'a str>,
    /// The baseline's, or those of the variant that is being made.
    lookups: Arc<Lookups>,
    /// By their name and text. A sweep repeats each in many variants.
    known_inputs: BTreeMap<String, Arc<Input>>,
    reread_bytes: usize,
}

impl<'a, 'files> Builder<'a, 'files> {
    pub(super) fn new(
        kind: &'a ModelKind,
        artifacts: &'a mut Artifacts<'files>,
        input_names: &'a [String],
        base: &'a Value,
        steps: u32,
        points_max: usize,
    ) -> Result<Self, InputError> {
        let tables = FORMULAS.iter().chain(&["inputs"]).filter_map(|section| base[section].as_object());
        Ok(Self {
            kind,
            artifacts,
            input_names,
            base,
            steps,
            points_max,
            defined: tables.flat_map(Map::keys).map(String::as_str).collect(),
            lookups: Arc::new(read_lookups(section(base, "tables")?)?),
            known_inputs: BTreeMap::new(),
            reread_bytes: 0,
        })
    }

    pub(super) fn baseline(&mut self, name: &str) -> Result<Variant, InputError> {
        let inputs = self.inputs(None, None)?;
        let correlations = self.correlations(self.base, &inputs)?;
        check_shared_files(&inputs, self.input_names, |input| correlations.includes(input))?;
        let model = self.model(self.base, &inputs)?;
        let program = self.program(self.base, &inputs, &inputs, &*model)?;
        Ok(Variant {
            name: name.to_owned(),
            inputs,
            correlations,
            model,
            program,
            shift: None,
            swept: BTreeMap::new(),
            role: Role::Ordinary,
        })
    }

    /// Errors have paths from the top of `overrides`.
    pub(super) fn variant(
        &mut self,
        baseline: &Variant,
        name: String,
        overrides: &Value,
    ) -> Result<Variant, InputError> {
        let overrides = Field::root(overrides).open_table()?;
        let baseline_lookups = self.lookups.clone();
        if overrides.get("tables").is_some() {
            self.lookups = Arc::new(read_lookups(section(&self.merged(&["tables"], overrides)?, "tables")?)?);
        }
        let variant = self.override_parts(baseline, name, overrides);
        self.lookups = baseline_lookups;
        variant
    }

    fn override_parts(
        &mut self,
        baseline: &Variant,
        name: String,
        overrides: Table<'_>,
    ) -> Result<Variant, InputError> {
        let has_any = |sections: &[&str]| sections.iter().any(|section| overrides.get(section).is_some());
        let mut variant = Variant { name, ..baseline.clone() };
        if has_any(&["inputs", "tables"]) {
            variant.inputs =
                self.inputs(Some(&baseline.inputs), overrides.optional("inputs", Field::open_table)?)?;
        }
        let inputs = variant.inputs.clone();
        let changed =
            Vec::from_iter((0..inputs.len()).filter(|&at| !Arc::ptr_eq(&baseline.inputs[at], &inputs[at])));
        let any_changed = |differ: &dyn Fn(usize, &Input, &Input) -> bool| {
            changed.iter().any(|&at| differ(at, &baseline.inputs[at], &inputs[at]))
        };

        if has_any(&DEPENDENCE) || any_changed(&|at, old, new| !baseline.correlations.survive(at, old, new)) {
            let merged = self.merged(&DEPENDENCE, overrides)?;
            variant.correlations = self.correlations(&merged, &inputs)?;
        }
        check_shared_files(&inputs, self.input_names, |input| variant.correlations.includes(input))?;

        let read_as = |input: &Input| {
            Some(input.kind_for_model()).filter(|kind| matches!(kind, Type::Text | Type::List))
        };
        if has_any(&["model", "tables"]) || any_changed(&|_, old, new| read_as(old) != read_as(new)) {
            variant.model = self.overridden_model(baseline, &inputs, overrides)?;
        }
        let has_other_outputs = !Arc::ptr_eq(&variant.model, &baseline.model)
            && variant.model.outputs() != baseline.model.outputs();
        if has_other_outputs
            || has_any(&FORMULAS)
            || has_any(&["tables"])
            || any_changed(&|_, old, new| old.signature() != new.signature())
        {
            variant.program = self.overridden_program(baseline, &variant, overrides)?;
        }
        Ok(variant)
    }

    fn overridden_model(
        &mut self,
        baseline: &Variant,
        inputs: &Inputs,
        overrides: Table<'_>,
    ) -> Result<Arc<dyn Model>, InputError> {
        if let Some(kind) =
            overrides.optional("model", Field::open_table)?.and_then(|model| model.get("kind"))
        {
            kind.word(&[(self.kind.name, ())]).map_err(|_| kind.error("a variant cannot change the kind"))?;
        }
        let merged = self.merged(&["model"], overrides)?;
        let model = self.model(&merged, inputs)?;
        self.charge(model.outputs().iter().map(|name| size_of::<String>() + name.len()).sum())?;
        let has_others =
            model.outputs() != baseline.model.outputs() || model.series() != baseline.model.series();
        if has_others && baseline.model.are_outputs_metrics() {
            return Err(InputError::new("a variant cannot change the model's outputs").under(&["model"]));
        }
        Ok(model)
    }

    fn overridden_program(
        &mut self,
        baseline: &Variant,
        variant: &Variant,
        overrides: Table<'_>,
    ) -> Result<Arc<Program>, InputError> {
        let named = &baseline.program.metrics[..baseline.program.named];
        let names = Vec::from_iter(named.iter().map(|metric| metric.name.clone()));
        for (name, field) in overrides.entries_of("metrics")? {
            position_of("metric", name, &names).map_err(|reason| field.key_error(reason))?;
        }
        for (section, noun) in [("values", "value"), ("series", "series"), ("tables", "table")] {
            let names =
                Vec::from_iter(self.base[section].as_object().into_iter().flat_map(Map::keys).cloned());
            for (name, field) in overrides.entries_of(section)? {
                position_of(noun, name, &names).map_err(|reason| field.key_error(reason))?;
            }
        }
        let merged = self.merged(&FORMULAS, overrides)?;
        let program = self.program(&merged, &baseline.inputs, &variant.inputs, &*variant.model)?;
        if program.bands != baseline.program.bands {
            return Err(InputError::new(
                "a variant cannot change which series are reported, or which have a `start`",
            )
            .under(&["series"]));
        }
        Ok(program)
    }

    /// A tree with just these sections, overridden.
    fn merged(&mut self, sections: &[&str], overrides: Table<'_>) -> Result<Value, InputError> {
        let mut tree = json!({});
        for &section in sections {
            tree[section] = self.base[section].clone();
            if let Some(field) = overrides.get(section) {
                merge(&mut tree[section], field.value());
            }
            self.charge(tree[section].to_string().len())?;
        }
        Ok(tree)
    }

    fn charge(&mut self, bytes: usize) -> Result<(), InputError> {
        self.reread_bytes += bytes;
        if self.reread_bytes > REREAD_BYTES_MAX {
            let limit = REREAD_BYTES_MAX >> 20;
            return Err(InputError::new(format!("written out in full, the variants would pass {limit} MiB")));
        }
        Ok(())
    }

    /// The baseline's inputs, or a variant's.
    fn inputs(
        &mut self,
        baseline: Option<&Inputs>,
        overrides: Option<Table<'_>>,
    ) -> Result<Inputs, InputError> {
        let names = self.input_names;
        let base = self.base;
        let mut overridden = BTreeMap::new();
        for (name, field) in overrides.map(Table::entries).unwrap_or_default() {
            overridden.insert(
                position_of("input", name, names).map_err(|why| field.key_error(why))?,
                field.value(),
            );
        }
        self.charge(baseline.map_or(0, |inputs| INPUT_BYTES * inputs.len()))?;
        let kept = |at: usize| baseline.map(|inputs| &inputs[at]).filter(|_| !overridden.contains_key(&at));
        let given = Vec::from_iter((0..names.len()).map(|at| match kept(at) {
            Some(input) => (!input.is_random()).then(|| input.clone()),
            // A constant in the place of what is drawn at each step is still there at each step.
            None => Input::given(overridden.get(&at).copied().unwrap_or(&base["inputs"][&names[at]])).map(
                |input| {
                    let is_each_step =
                        input.kind != Type::List && baseline.is_some_and(|inputs| inputs[at].is_each_step);
                    Arc::new(Input { is_each_step, ..input })
                },
            ),
        }));

        let types =
            Vec::from_iter(given.iter().map(|input| input.as_ref().map_or(Type::Number, |input| input.kind)));
        let constant = |(name, input): (&'a String, &Option<Arc<Input>>)| match input.as_ref()?.distribution {
            Distribution::Constant(value) => Some((name.as_str(), value)),
            _ => None,
        };
        let lookups = self.lookups.clone();
        let defined = std::mem::take(&mut self.defined);
        let vocabulary = Vocabulary { names, types: &types, lookups: &lookups };
        let constants = Constants {
            vocabulary,
            values: names.iter().zip(&given).filter_map(constant).collect(),
            defined: &defined,
        };
        let inputs = given.iter().enumerate().map(|(at, given)| {
            let input = match given.as_ref().or(kept(at).filter(|input| !input.has_expression)) {
                Some(known) => known.clone(),
                None => self.read_input(&names[at], overridden.get(&at).copied(), &constants)?,
            };
            if !baseline.is_some_and(|inputs| Arc::ptr_eq(&inputs[at], &input)) {
                self.charge(input.size())?;
            }
            Ok(input)
        });
        let inputs = inputs.collect();
        self.defined = defined;
        inputs
    }

    fn read_input(
        &mut self,
        name: &str,
        overrides: Option<&Value>,
        constants: &Constants<'_>,
    ) -> Result<Arc<Input>, InputError> {
        let base = &self.base["inputs"][name];
        let mut first_error = None;
        for written in
            overrides.map_or_else(|| vec![base.clone()], |overrides| overridden_input(base, overrides))
        {
            let tree = json!({ "inputs": { name: written } });
            let text = tree.to_string();
            if let Some(known) = self.known_inputs.get(&text) {
                return Ok(known.clone());
            }
            let attach = &mut |file: Field<'_>| self.artifacts.attach(file);
            match (Reader { name, constants, steps: self.steps, attach })
                .read(section(&tree, "inputs")?.open_table()?.require(name)?)
            {
                Ok(input) if input.has_expression => {
                    return self.charge(text.len()).map(|()| Arc::new(input));
                }
                Ok(input) => return Ok(self.known_inputs.entry(text).or_insert(Arc::new(input)).clone()),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.expect("an input is written in some way"))
    }

    fn correlations(&mut self, tree: &Value, inputs: &Inputs) -> Result<Arc<Correlations>, InputError> {
        let correlations = Correlations::read(Field::root(tree).open_table()?, self.input_names, inputs)?;
        self.charge(correlations.size(inputs))?;
        correlations.check(self.input_names, inputs).map(|()| Arc::new(correlations))
    }

    fn model(&mut self, tree: &Value, inputs: &Inputs) -> Result<Arc<dyn Model>, InputError> {
        let types = Vec::from_iter(inputs.iter().map(|input| input.kind_for_model()));
        (self.kind.load)(ModelSetup {
            table: section(tree, "model")?,
            input_names: self.input_names,
            steps: self.steps,
            vocabulary: Vocabulary { names: self.input_names, types: &types, lookups: &self.lookups },
            artifacts: self.artifacts,
        })
    }

    /// Texts are checked against the baseline's choices, since a variant may leave some of their values out.
    fn program(
        &self,
        tree: &Value,
        baseline: &Inputs,
        inputs: &Inputs,
        model: &dyn Model,
    ) -> Result<Arc<Program>, InputError> {
        let has_labels = |&at: &usize| inputs[at].is_random() && Arc::ptr_eq(&baseline[at], &inputs[at]);
        let around = Surroundings {
            input_names: self.input_names,
            signatures: &Vec::from_iter(inputs.iter().map(|input| input.signature())),
            labels: (0..inputs.len())
                .filter(has_labels)
                .map(|at| (at, inputs[at].labels.as_slice()))
                .collect(),
            lookups: &self.lookups,
            outputs: model.outputs(),
            are_outputs_metrics: model.are_outputs_metrics(),
            output_series: model.series(),
            steps: self.steps,
            points_max: self.points_max,
        };
        compile(Field::root(tree).open_table()?, around).map(Arc::new)
    }
}

fn section<'a>(tree: &'a Value, name: &str) -> Result<Field<'a>, InputError> {
    Field::root(tree).open_table()?.require(name)
}
