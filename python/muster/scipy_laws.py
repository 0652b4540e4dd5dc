"""SciPy's distributions as Muster's. The engine makes the draws, so SciPy is not needed where the job runs."""

from __future__ import annotations

import inspect
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import distributions as own
from .distributions import Distribution
from .errors import InputError

#: A table has the quantile at each normal score up to this far out, where the chance is 6 in 10¹⁶.
SCORE_MAX = 8
POINTS_PER_SCORE = 256
#: A discrete distribution is listed up to these chances in each tail.
TAIL_CHANCE = 1e-15
LISTED_VALUES_MAX = 50_000

# Each takes SciPy's shapes, and then `loc` and `scale`.
ANYWHERE: dict[str, Callable[..., Distribution]] = {
    "norm": own.normal,
    "t": own.student_t,
    "logistic": own.logistic,
    "laplace": own.laplace,
    "cauchy": own.cauchy,
    "gumbel_r": own.gumbel,
    "johnsonsu": own.johnson_su,
    "genextreme": lambda c, loc, scale: own.gev(loc, scale, -c),
    "genpareto": lambda c, loc, scale: own.generalized_pareto(scale, c, loc),
    "uniform": lambda loc, scale: own.uniform(loc, loc + scale),
    "triang": lambda c, loc, scale: own.triangular(loc, loc + c * scale, loc + scale),
    "trapezoid": lambda c, d, loc, scale: own.trapezoidal(loc, loc + c * scale, loc + d * scale, loc + scale),
    "truncnorm": lambda a, b, loc, scale: own.normal(loc, scale).cut(
        *(loc + bound * scale if math.isfinite(bound) else None for bound in (a, b))
    ),
}
# These have no `loc`.
FROM_ZERO: dict[str, Callable[..., Distribution]] = {
    "lognorm": lambda s, scale: own.lognormal(math.log(scale), s),
    "expon": lambda scale: own.exponential(mean=scale),
    "gamma": own.gamma,
    "erlang": own.gamma,
    "chi2": lambda df, scale: own.gamma(df / 2, 2 * scale),
    "weibull_min": own.weibull,
    "invweibull": own.frechet,
    "invgamma": own.inverse_gamma,
    "fisk": own.loglogistic,
    "pareto": own.pareto,
    "invgauss": lambda mu, scale: own.inverse_gaussian(mu * scale, scale),
    "burr12": own.burr,
    "rayleigh": own.rayleigh,
    "loguniform": lambda a, b, scale: own.loguniform(a * scale, b * scale),
}
# These have neither.
STANDARD: dict[str, Callable[..., Distribution]] = {
    "beta": own.beta,
    "f": own.f,
    "bernoulli": own.bernoulli,
    "poisson": own.poisson,
    "binom": own.binomial,
    "nbinom": own.negative_binomial,
    "geom": own.geometric,
    "hypergeom": own.hypergeometric,
    "randint": lambda low, high: own.integer(low, high - 1),
}


@dataclass(frozen=True)
class Quantiles:
    """A continuous distribution that has no family here, as its quantiles at some normal scores."""

    scores: list[float]
    values: list[float]


def is_scipys(value: object) -> bool:
    return any(kind.__module__.startswith("scipy.stats") for kind in type(value).__mro__)


def convert(law: Any, place: str) -> Distribution | Quantiles:
    import numpy as np

    if callable(law) and getattr(law, "numargs", None) == 0 and not _is_listed_in_scipy(law):
        # A histogram or a list of outcomes, which has nothing to freeze.
        law = law()
    if callable(law) or not (hasattr(law, "ppf") or hasattr(law, "icdf")):
        raise InputError(f"{place}: expected a frozen distribution of one variable, like scipy.stats.norm(100, 20)")
    support = np.array(law.support(), float)
    if support.shape != (2,):
        raise InputError(f"{place}: the distribution's parameters are arrays; make an input of each")
    if np.isnan(support).any():
        raise InputError(f"{place}: SciPy finds the distribution's parameters impossible")
    # SciPy warns of each quantile that it cannot find, and those are dealt with here.
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return _as_family(law) or (_as_choice(law, place) if _is_discrete(law) else _as_quantiles(law, place))


def _is_listed_in_scipy(family: Any) -> bool:
    from scipy import stats  # type: ignore[import-untyped]

    return type(family) is type(getattr(stats, str(family.name), None))


def _as_family(law: Any) -> Distribution | None:
    if not hasattr(law, "dist") or not _is_listed_in_scipy(law.dist):
        return None
    name = law.dist.name
    shapes = (law.dist.shapes or "").replace(",", " ").split()
    given = dict(zip([*shapes, "loc", "scale"], law.args)) | law.kwds
    values = [float(given[shape]) for shape in shapes]
    loc = float(given.get("loc", 0))
    scale = float(given.get("scale", 1))
    if not all(map(math.isfinite, values)) and name != "truncnorm":
        return None
    if name in ANYWHERE:
        return ANYWHERE[name](*values, loc, scale)
    if name in FROM_ZERO and loc == 0:
        return FROM_ZERO[name](*values, scale)
    return STANDARD[name](*values) if name in STANDARD and loc == 0 and scale == 1 else None


def _is_discrete(law: Any) -> bool:
    # SciPy's newer classes all have a `pmf`.
    return hasattr(law, "pmf") and (
        hasattr(law, "dist") or any("Discrete" in kind.__name__ for kind in inspect.getmro(type(law)))
    )


def _as_choice(law: Any, place: str) -> Distribution:
    import numpy as np

    listed = getattr(getattr(law, "dist", None), "xk", None)
    if listed is not None:
        return own.choice((listed + (law.support()[0] - listed[0])).tolist(), law.dist.pk.tolist())
    low = int(law.support()[0]) if math.isfinite(law.support()[0]) else int(_lower(law)(TAIL_CHANCE))
    # Searching for a quantile in a heavy tail may never end, so the chance of what is left over is asked for.
    beyond = law.sf if hasattr(law, "sf") else law.ccdf
    count = 16
    while beyond(low + count - 1) > 10 * TAIL_CHANCE:
        if count >= LISTED_VALUES_MAX:
            raise InputError(f"{place}: this discrete distribution has over {LISTED_VALUES_MAX:,} possible values")
        count = min(2 * count, LISTED_VALUES_MAX)
    values = np.arange(low, low + count)
    chances = law.pmf(values)
    return own.choice(values[chances > 0].tolist(), chances[chances > 0].tolist())


def _lower(law: Any) -> Callable[[Any], Any]:
    return law.ppf if hasattr(law, "ppf") else law.icdf  # type: ignore[no-any-return]


def _as_quantiles(law: Any, place: str) -> Quantiles:
    import numpy as np
    from scipy import special

    upper = law.isf if hasattr(law, "isf") else law.iccdf
    outward = np.arange(SCORE_MAX * POINTS_PER_SCORE + 1) / POINTS_PER_SCORE
    chances = special.ndtr(-outward)
    below = _while_sound(-_lower(law)(chances), place)
    above = _while_sound(upper(chances), place)
    scores = [*(-outward[1 : len(below)])[::-1], *outward[: len(above)]]
    values = [*-below[:0:-1], *above]
    return Quantiles([float(score) for score in scores], [float(value) for value in values])


def _while_sound(rising: Any, place: str) -> Any:
    """Far out, quantiles that SciPy finds by searching turn infinite or go back."""
    import numpy as np

    highest = np.maximum.accumulate(rising)
    is_sound = np.isfinite(rising) & (highest - rising <= 1e-9 * np.abs(highest))
    count = len(rising) if is_sound.all() else int(is_sound.argmin())
    if count < 6 * POINTS_PER_SCORE:
        raise InputError(f"{place}: SciPy cannot give this distribution's quantiles out to a chance of 1 in 10⁹")
    return highest[:count]
