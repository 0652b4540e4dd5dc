//! The ways to give a distribution's parameters, and how each leads from numbers to a [`Law`].

use super::bounds::Bounds;
use super::family::{Conversion, Family, Flaw, Numbers, Parameter, Rule};
use super::law::{Law, no_value_between};
use super::listed::Listed;
use super::metalog::Metalog;
use super::percentiles;

const METALOG_TERMS_MAX: usize = 16;

#[derive(Debug, Clone)]
pub(crate) enum Form {
    /// The family's own parameters.
    Own(&'static Family),
    Converted(&'static Family, &'static Conversion),
    /// Those of the family's parameters that are `known`, and then the percentiles.
    Percentiles {
        family: &'static Family,
        known: Vec<usize>,
        percentiles: Vec<Percentile>,
    },
    /// `min`, `max`, and then the percentiles.
    Metalog(Vec<Percentile>),
    /// A weight for each of these values.
    Choice(Vec<f64>),
}

#[derive(Debug, Clone)]
pub(crate) struct Percentile {
    key: String,
    level: f64,
}

/// One of a form's numbers.
pub(crate) struct Slot<'a> {
    pub(crate) key: &'a str,
    pub(crate) default: Option<f64>,
}

impl Percentile {
    /// From a key like `p10`, `p2_5` or `median`.
    pub(crate) fn of_key(key: &str) -> Option<Self> {
        let percent = if key == "median" { "50" } else { key.strip_prefix(['p', 'P'])? };
        let percent: f64 = percent.replace('_', ".").parse().ok()?;
        (percent > 0.0 && percent < 100.0).then(|| Self { key: key.to_owned(), level: percent / 100.0 })
    }

    fn all_in(keys: &[&str]) -> Vec<Self> {
        let mut percentiles = Vec::from_iter(keys.iter().filter_map(|key| Self::of_key(key)));
        percentiles.sort_by(|a, b| a.level.total_cmp(&b.level));
        percentiles
    }

    /// The levels, if the values ascend with them.
    fn levels(percentiles: &[Self], values: &[f64]) -> Result<Vec<f64>, Flaw> {
        for (pair, values) in percentiles.windows(2).zip(values.windows(2)) {
            if !(values[0] < values[1] && pair[0].level < pair[1].level) {
                let [lower, higher] = [&pair[0].key, &pair[1].key];
                return Err(Flaw::new(format!(
                    "`{higher}` ({}) must be above `{lower}` ({})",
                    values[1], values[0]
                )));
            }
        }
        Ok(percentiles.iter().map(|percentile| percentile.level).collect())
    }
}

impl Form {
    /// The one that has these keys. Some of its keys may still be missing.
    pub(crate) fn of_family(family: &'static Family, keys: &[&str]) -> Result<Self, String> {
        let percentiles = Percentile::all_in(keys);
        let has_all = |parameters: &[Parameter]| {
            let mut named = keys.iter().filter(|key| Percentile::of_key(key).is_none());
            named.all(|key| parameters.iter().any(|parameter| parameter.key == *key))
        };
        match family.conversions.iter().find(|conversion| has_all(conversion.parameters)) {
            _ if has_all(family.parameters) && percentiles.is_empty() => Ok(Self::Own(family)),
            _ if has_all(family.parameters) => Self::of_percentiles(family, keys, percentiles),
            Some(conversion) if percentiles.is_empty() => Ok(Self::Converted(family, conversion)),
            _ => {
                let conversions = family.conversions.iter().map(|conversion| conversion.parameters);
                let keys = |parameters: &[Parameter]| {
                    Vec::from_iter(parameters.iter().map(|it| it.key)).join("`, `")
                };
                let sets = Vec::from_iter([family.parameters].into_iter().chain(conversions).map(keys));
                Err(format!("these keys do not go together; give `{}`; or percentiles", sets.join("`; or `")))
            }
        }
    }

    fn of_percentiles(
        family: &'static Family,
        keys: &[&str],
        percentiles: Vec<Percentile>,
    ) -> Result<Self, String> {
        if !family.is_continuous() {
            return Err(format!("`{}` gives whole numbers, so percentiles do not fix it", family.name));
        }
        let all = 0..family.parameters.len();
        let is_open = |&at: &usize| {
            !keys.contains(&family.parameters[at].key) && family.parameters[at].rule != Rule::Weight
        };
        let open = Vec::from_iter(all.clone().filter(is_open));
        let required =
            Vec::from_iter(open.iter().copied().filter(|&at| family.parameters[at].default.is_none()));
        let Some(unknown) = [&open, &required].into_iter().find(|unknown| unknown.len() == percentiles.len())
        else {
            let names = Vec::from_iter(open.iter().map(|&at| family.parameters[at].key)).join("`, `");
            return Err(match open.len() {
                0 => "its parameters are all given, so it takes no percentile".to_owned(),
                count => format!(
                    "it takes {count} percentile(s) to fix `{names}`, but it has {}",
                    percentiles.len()
                ),
            });
        };
        Ok(Self::Percentiles { family, known: all.filter(|at| !unknown.contains(at)).collect(), percentiles })
    }

    pub(crate) fn of_metalog(keys: &[&str]) -> Result<Self, String> {
        let percentiles = Percentile::all_in(keys);
        if (2..=METALOG_TERMS_MAX).contains(&percentiles.len()) {
            Ok(Self::Metalog(percentiles))
        } else {
            Err(format!(
                "a metalog takes 2 to {METALOG_TERMS_MAX} percentiles, like {{ p10 = 3, p50 = 8, p90 = 20 }}"
            ))
        }
    }

    /// What [`Self::law`] takes. A choice's weights have no keys.
    pub(crate) fn slots(&self) -> Vec<Slot<'_>> {
        let of_parameter = |parameter: &Parameter| Slot { key: parameter.key, default: parameter.default };
        fn of_percentile(percentile: &Percentile) -> Slot<'_> {
            Slot { key: &percentile.key, default: None }
        }
        match self {
            Self::Own(_) | Self::Converted(..) | Self::Choice(_) => {
                self.parameters().iter().map(of_parameter).collect()
            }
            Self::Percentiles { family, known, percentiles } => {
                let known = known.iter().map(|&position| of_parameter(&family.parameters[position]));
                known.chain(percentiles.iter().map(of_percentile)).collect()
            }
            Self::Metalog(percentiles) => {
                let min = Slot { key: "min", default: Some(Bounds::NONE.min) };
                let max = Slot { key: "max", default: Some(Bounds::NONE.max) };
                [min, max].into_iter().chain(percentiles.iter().map(of_percentile)).collect()
            }
        }
    }

    pub(crate) fn family(&self) -> Option<&'static Family> {
        match *self {
            Self::Own(family) | Self::Converted(family, _) | Self::Percentiles { family, .. } => Some(family),
            Self::Metalog(_) | Self::Choice(_) => None,
        }
    }

    pub(crate) fn is_continuous(&self) -> bool {
        self.family().map_or(matches!(self, Self::Metalog(_)), Family::is_continuous)
    }

    /// Checks what it can of numbers that are NaN where they vary.
    pub(crate) fn check_known(&self, numbers: &[f64]) -> Result<(), Flaw> {
        let parameters = self.parameters();
        let mut known = (0..parameters.len()).filter(|&position| !numbers[position].is_nan());
        known.try_for_each(|position| Parameter::check(parameters, numbers, position))
    }

    #[inline]
    pub(crate) fn law(&self, numbers: &[f64], bounds: Bounds) -> Result<Law, Flaw> {
        Parameter::check_all(self.parameters(), numbers)?;
        let padded = || -> Numbers { std::array::from_fn(|at| numbers.get(at).copied().unwrap_or(0.0)) };
        match self {
            Self::Own(family) => Law::Family(family, padded()).cut(bounds),
            Self::Converted(family, conversion) => {
                let converted = (conversion.convert)(padded())?;
                Parameter::check_all(family.parameters, &converted)
                    .map_err(|_| Flaw::new("its numbers are too extreme"))?;
                Law::Family(family, converted).cut(bounds)
            }
            Self::Percentiles { family, known, percentiles } => {
                let values = &numbers[known.len()..];
                let mut given = [f64::NAN; 4];
                known.iter().zip(numbers).for_each(|(&position, &number)| given[position] = number);
                known
                    .iter()
                    .try_for_each(|&position| Parameter::check(family.parameters, &given, position))?;
                percentiles::solve(family, given, &Percentile::levels(percentiles, values)?, values, bounds)
            }
            Self::Metalog(percentiles) => {
                let values = &numbers[2..];
                let own_bounds = Bounds { min: numbers[0], max: numbers[1] };
                Law::Metalog(Metalog::through(&Percentile::levels(percentiles, values)?, values, own_bounds)?)
                    .cut(bounds)
            }
            Self::Choice(values) => {
                let listed = Listed::new(values.clone(), numbers.to_vec())?;
                if bounds == Bounds::NONE {
                    return Ok(Law::Listed(listed));
                }
                let kept = values
                    .iter()
                    .zip(numbers)
                    .map(|(&value, &weight)| if bounds.contain(value) { weight } else { 0.0 });
                Listed::new(values.clone(), kept.collect()).map(Law::Listed).map_err(|_| no_value_between())
            }
        }
    }

    /// Those that its numbers are held to one by one.
    fn parameters(&self) -> &'static [Parameter] {
        match self {
            Self::Own(family) => family.parameters,
            Self::Converted(_, conversion) => conversion.parameters,
            _ => &[],
        }
    }
}
