"""Distributions, in the words of a job file. The program checks their parameters when a study is run."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from typing import Any

from .errors import InputError

#: The keys that stand beside a distribution in a job file, and not inside it.
BESIDE = ("sum_of", "each_step")


@dataclass(frozen=True, eq=False)
class Distribution:
    """An input that is drawn anew in each iteration."""

    family: str
    parameters: Any
    beside: dict[str, Any] = field(default_factory=dict)

    def cut(self, min: float | str | None = None, max: float | str | None = None) -> Distribution:
        """The same, except that what lies outside these bounds is never drawn."""
        bounds = {key: bound for key, bound in {"min": min, "max": max}.items() if bound is not None}
        return replace(self, beside=self.beside | bounds)


class Family:
    """Makes a `Distribution`. Each parameter is a number, or an expression over other inputs.

    Keywords may also be percentiles such as `p10`, other terms such as `mean` and `std_dev`, the `min` and `max`
    that cut it, `sum_of` and `each_step`.
    """

    def __init__(self, name: str, *positional: str) -> None:
        self.name = name
        self.positional = positional
        self.__doc__ = f"{self!r}\n\n{Family.__doc__}"

    def __repr__(self) -> str:
        return f"muster.{self.name}({', '.join([*self.positional, '**keywords'])})"

    def __call__(self, *values: Any, **keywords: Any) -> Distribution:
        if len(values) > len(self.positional):
            raise InputError(f"{self!r} was given {len(values)} values by position")
        for key, value in zip(self.positional, values):
            if key in keywords:
                raise InputError(f"{self!r} was given `{key}` twice")
            keywords[key] = value
        beside = {key: keywords.pop(key) for key in BESIDE if key in keywords}
        return Distribution(self.name, keywords, beside)


def dice(roll: str, **beside: Any) -> Distribution:
    """The total of a roll such as "3d6", "2d8 + d4 - 1" or "4d6kh3"."""
    return Distribution("dice", roll, beside)


def data(values: Any, **keywords: Any) -> Distribution:
    """One of these values in each iteration: a list, an array, a DataFrame's column, or the path of a CSV file."""
    key = "file" if isinstance(values, (str, os.PathLike)) else "values"
    return Family("data", key)(values, **keywords)


normal = Family("normal", "mean", "std_dev")
student_t = Family("student_t", "df", "location", "scale")
logistic = Family("logistic", "location", "scale")
laplace = Family("laplace", "location", "scale")
cauchy = Family("cauchy", "location", "scale")
gumbel = Family("gumbel", "location", "scale")
gev = Family("gev", "location", "scale", "shape")
johnson_su = Family("johnson_su", "gamma", "delta", "location", "scale")
metalog = Family("metalog")

uniform = Family("uniform", "min", "max")
loguniform = Family("loguniform", "min", "max")
triangular = Family("triangular", "min", "mode", "max")
pert = Family("pert", "min", "mode", "max", "lambda")
trapezoidal = Family("trapezoidal", "min", "left", "right", "max")
beta = Family("beta", "alpha", "beta")
kumaraswamy = Family("kumaraswamy", "alpha", "beta")

lognormal = Family("lognormal", "mu", "sigma")
exponential = Family("exponential", "rate")
gamma = Family("gamma", "shape", "scale")
weibull = Family("weibull", "shape", "scale")
frechet = Family("frechet", "shape", "scale")
inverse_gamma = Family("inverse_gamma", "shape", "scale")
loglogistic = Family("loglogistic", "shape", "scale")
pareto = Family("pareto", "shape", "scale")
generalized_pareto = Family("generalized_pareto", "scale", "shape", "location")
inverse_gaussian = Family("inverse_gaussian", "mean", "shape")
burr = Family("burr", "c", "k", "scale")
rayleigh = Family("rayleigh", "scale")
chi_squared = Family("chi_squared", "df")
f = Family("f", "df1", "df2")

bernoulli = Family("bernoulli", "p")
integer = Family("integer", "min", "max")
poisson = Family("poisson", "mean")
binomial = Family("binomial", "n", "p")
negative_binomial = Family("negative_binomial", "n", "p")
geometric = Family("geometric", "p")
hypergeometric = Family("hypergeometric", "population", "successes", "draws")
choice = Family("choice", "values", "weights")
