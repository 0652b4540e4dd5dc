use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use crate::dataset::Selected;
use crate::expression::{Parameter, Signature, Type, text_code};
use crate::random::{Bounds, Fixed, Flaw, Form, Law, Outcome, Stream};

#[derive(Debug)]
pub(crate) struct Input {
    pub(crate) distribution: Distribution,
    pub(crate) kind: Type,
    /// Its values, if they are texts.
    pub(crate) labels: Vec<String>,
    pub(crate) is_each_step: bool,
    /// How many draws it adds up.
    pub(crate) sum_of: Option<Parameter>,
    /// Some parameter is an expression, so it must be read again where another input changes.
    pub(crate) has_expression: bool,
}

/// How an input gets its value in each iteration.
#[derive(Debug)]
pub(crate) enum Distribution {
    Constant(f64),
    List(Value),
    Fixed(Fixed),
    Varying(Varying),
    Data(Data),
}

/// A distribution whose parameters differ from draw to draw.
#[derive(Debug)]
pub(crate) struct Varying {
    pub(crate) form: Form,
    /// The form's, and then the `min` and `max` that cut it.
    pub(crate) parameters: Vec<Parameter>,
}

#[derive(Debug)]
pub(crate) struct Data {
    pub(crate) path: String,
    pub(crate) hash: String,
    pub(crate) column: Selected,
    /// It draws a row of its own.
    pub(crate) is_independent: bool,
}

impl Input {
    pub(crate) fn constant(value: f64, kind: Type) -> Self {
        Self {
            distribution: Distribution::Constant(value),
            kind,
            labels: Vec::new(),
            is_each_step: false,
            sum_of: None,
            has_expression: false,
        }
    }

    /// None unless the job file gives its value outright.
    pub(crate) fn given(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Number(number) => Self::constant(number.as_f64()?, Type::Number),
            Value::Bool(flag) => Self::constant(f64::from(*flag), Type::Flag),
            Value::String(text) => {
                Self { labels: vec![text.clone()], ..Self::constant(text_code(text), Type::Text) }
            }
            Value::Array(_) => {
                Self { distribution: Distribution::List(value.clone()), ..Self::constant(0.0, Type::List) }
            }
            Value::Object(_) | Value::Null => return None,
        })
    }

    pub(crate) fn is_random(&self) -> bool {
        !matches!(self.distribution, Distribution::Constant(_) | Distribution::List(_))
    }

    /// Whether its parameters or its count are computed from other draws.
    pub(crate) fn follows_others(&self) -> bool {
        matches!(self.distribution, Distribution::Varying(_))
            || matches!(self.sum_of, Some(Parameter::Varying(_)))
    }

    /// Whether its value could jump as its score moves.
    pub(crate) fn may_jump(&self) -> bool {
        match &self.distribution {
            Distribution::Constant(_) | Distribution::List(_) => false,
            Distribution::Fixed(fixed) => !fixed.law().is_continuous(),
            Distribution::Varying(Varying { form: Form::Own(family), .. }) => !family.is_continuous(),
            Distribution::Varying(_) | Distribution::Data(_) => true,
        }
    }

    /// None unless it has one draw, of a few values that the job file lists.
    pub(crate) fn outcomes(&self) -> Option<Vec<Outcome>> {
        match &self.distribution {
            _ if !self.is_random() => Some(Vec::new()),
            Distribution::Fixed(fixed) if !self.is_each_step && self.sum_of.is_none() => {
                fixed.given_outcomes()
            }
            _ => None,
        }
    }

    /// About how many of a formula's operations a draw costs, when it is set by its score.
    pub(crate) fn work_at_score(&self) -> usize {
        let is_slow = |name: &str| ["student_t", "beta"].contains(&name);
        match &self.distribution {
            Distribution::Fixed(fixed) if matches!(fixed.law(), Law::Family(family, _) if is_slow(family.name)) => {
                1000
            }
            Distribution::Varying(Varying { form: Form::Percentiles { .. } | Form::Metalog(_), .. }) => {
                20_000
            }
            Distribution::Varying(_) => 1000,
            _ => 30,
        }
    }

    /// Roughly the bytes it holds, counted alike on every platform.
    pub(crate) fn size(&self) -> usize {
        match &self.distribution {
            Distribution::Fixed(fixed) => fixed.size(),
            Distribution::List(list) => list.to_string().len(),
            Distribution::Varying(varying) => 64 * varying.parameters.len(),
            Distribution::Constant(_) | Distribution::Data(_) => 0,
        }
    }

    pub(crate) fn signature(&self) -> Signature {
        let own = if let Distribution::Varying(varying) = &self.distribution {
            &varying.parameters[..]
        } else {
            &[]
        };
        let varying = own.iter().chain(&self.sum_of).filter_map(|parameter| match parameter {
            Parameter::Varying(source) => Some(source.clone()),
            Parameter::Number(_) => None,
        });
        Signature {
            kind: self.kind,
            is_each_step: self.is_each_step,
            is_sum: self.sum_of.is_some(),
            parameters: varying.collect(),
        }
    }

    /// What a `[model]` table sees of it.
    pub(crate) fn kind_for_model(&self) -> Type {
        if self.is_each_step { Type::List } else { self.kind }
    }

    pub(super) fn data(self: &Arc<Self>) -> Option<&Data> {
        if let Distribution::Data(data) = &self.distribution { Some(data) } else { None }
    }
}

impl Varying {
    /// Draws what can be drawn a column at a time, and says whether that was all. The rest is NaN.
    pub(super) fn fill(&self, columns: &[&[f64]], streams: &[Stream], out: &mut [f64]) -> bool {
        let uncut = [Bounds::NONE.min, Bounds::NONE.max].map(Parameter::Number);
        let Some(own) = self.parameters.strip_suffix(&uncut) else {
            out.fill(f64::NAN);
            return false;
        };
        let mut columns = columns.iter().copied();
        let column_of = |parameter: &Parameter| match *parameter {
            Parameter::Number(number) => Cow::Owned(vec![number; out.len()]),
            Parameter::Varying(_) => Cow::Borrowed(columns.next().unwrap_or_default()),
        };
        let all = Vec::from_iter(own.iter().map(column_of));
        self.form.fill(&Vec::from_iter(all.iter().map(AsRef::as_ref)), streams, out);
        out.iter().filter(|value| value.is_nan()).count() == 0
    }

    /// `columns` hold the parameters that vary. `numbers` is room to work in.
    #[inline]
    pub(super) fn law(&self, columns: &[&[f64]], row: usize, numbers: &mut Vec<f64>) -> Result<Law, Flaw> {
        let mut columns = columns.iter();
        numbers.clear();
        numbers.extend(self.parameters.iter().map(|parameter| match *parameter {
            Parameter::Number(number) => number,
            Parameter::Varying(_) => columns.next().map_or(f64::NAN, |column| column[row]),
        }));
        law_of(&self.form, numbers)
    }
}

/// `numbers` end with the `min` and `max` that cut it.
#[inline]
pub(super) fn law_of(form: &Form, numbers: &[f64]) -> Result<Law, Flaw> {
    let [own @ .., min, max] = numbers else { unreachable!("every distribution has its bounds") };
    form.law(own, Bounds { min: *min, max: *max })
}
