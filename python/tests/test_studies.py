"""Keywords, job files, SciPy's distributions and data."""

import json
import math
import os
import re
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import CHECKOUT, assert_covers, newsvendor, output_of

import muster

SHAFT = CHECKOUT / "examples/shaft.toml"
KINDS = [False, True]


def digest_from_the_command_line(path):
    python_first = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    printed = output_of(os.environ["MUSTER_BINARY"], "run", "--json", path, env=os.environ | {"PATH": python_first})
    return json.loads(printed)["digest"]


def test_a_job_file_runs_and_keywords_replace_its_keys():
    study = muster.Study(SHAFT, iterations=1000, seed=3)
    result = study.run()
    assert result.iterations == 1000 * len(result.variants)
    assert result.digest == digest_from_the_command_line(study.save("copy.toml"))


def test_a_saved_function_runs_from_the_command_line():
    study = newsvendor(iterations=500, inputs={"demand": np.array([80.0, 100, 120]), "stock": 90})
    assert digest_from_the_command_line(study.save("saved")) == study.run().digest


def test_each_family_in_the_manual_has_a_function():
    table = (CHECKOUT / "docs/users/reference/inputs.md").read_text()
    rows = table[table.index("| `normal`") : table.index("| `dice`")]
    families = set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", rows, re.MULTILINE))))
    assert len(families) > 30
    assert families <= set(muster.__all__)


LAWS = {
    "norm": stats.norm(100, scale=20),
    "t": stats.t(5, 1, 2),
    "logistic": stats.logistic(1, 2),
    "laplace": stats.laplace(1, 2),
    "cauchy": stats.cauchy(1, 2),
    "gumbel_r": stats.gumbel_r(1, 2),
    "johnsonsu": stats.johnsonsu(1, 2, 3, 4),
    "genextreme": stats.genextreme(0.2, 1, 2),
    "genpareto": stats.genpareto(0.2, 1, 2),
    "uniform": stats.uniform(1, 2),
    "triang": stats.triang(0.2, 1, 2),
    "trapezoid": stats.trapezoid(0.2, 0.5, 1, 2),
    "truncnorm": stats.truncnorm(-1, math.inf, 1, 2),
    "lognorm": stats.lognorm(0.5, scale=3),
    "expon": stats.expon(scale=3),
    "gamma_": stats.gamma(2, scale=3),
    "erlang": stats.erlang(2, scale=3),
    "chi2": stats.chi2(3, scale=2),
    "weibull_min": stats.weibull_min(2, scale=3),
    "invweibull": stats.invweibull(4, scale=3),
    "invgamma": stats.invgamma(4, scale=3),
    "fisk": stats.fisk(4, scale=3),
    "pareto": stats.pareto(4, scale=3),
    "invgauss": stats.invgauss(0.5, scale=3),
    "burr12": stats.burr12(2, 4, scale=3),
    "rayleigh": stats.rayleigh(scale=3),
    "loguniform": stats.loguniform(1, 10, scale=3),
    "beta": stats.beta(2, 5),
    "f": stats.f(5, 12),
    "bernoulli": stats.bernoulli(0.3),
    "poisson": stats.poisson(4),
    "binom": stats.binom(10, 0.3),
    "nbinom": stats.nbinom(5, 0.3),
    "geom": stats.geom(0.3),
    "hypergeom": stats.hypergeom(30, 7, 12),
    "randint": stats.randint(2, 6),
    # These have no family in Muster.
    "shifted": stats.gamma(2, loc=5),
    "skewnorm": stats.skewnorm(4),
    "betabinom": stats.betabinom(9, 2, 3),
    "newer": stats.Normal(mu=1, sigma=2),
}


def test_scipys_distributions_keep_their_meaning():
    count = 20_000
    metrics = {f"{name}_drawn": name for name in LAWS}
    drawn = muster.run(inputs=LAWS, metrics=metrics, iterations=count, probes=False).samples()
    for name, law in LAWS.items():
        values = np.sort(drawn[name].to_numpy())
        points = values[:: count // 100]
        shares = np.searchsorted(values, points, side="right") / count
        assert np.abs(shares - law.cdf(points)).max() < 2.2 / math.sqrt(count), name


def test_columns_of_one_dataframe_are_drawn_by_the_row():
    days = pd.DataFrame({"price": [1.0, 2.0, 3.0], "sold": [10, 20, 30]})
    inputs = {"price": days.price, "sold": days["sold"], "other": days.sold.to_numpy()}
    metrics = {"together": "sold == 10 * price", "apart": "other == sold"}
    result = muster.run(inputs=inputs, metrics=metrics, iterations=3000)
    assert result["together"].mean == 1
    assert_covers(result["apart"], 1 / 3)


@pytest.mark.parametrize("vectorized", KINDS)
@pytest.mark.parametrize("sampling", ["sobol", pytest.param("latin", marks=pytest.mark.slow)])
def test_even_points_narrow_a_functions_interval(sampling, vectorized):
    inputs = {"a": muster.uniform(0, 1), "b": muster.uniform(0, 1)}
    result = muster.run(
        lambda a, b: a + b * b, inputs=inputs, iterations=4096, sampling=sampling, vectorized=vectorized
    )
    assert_covers(result["value"], 5 / 6)
    error_of_random_draws = 1.96 * result["value"].std_dev / math.sqrt(4096)
    assert result["value"].error < error_of_random_draws / 4


@pytest.mark.parametrize("vectorized", KINDS)
def test_drivers_tell_a_functions_inputs_from_its_own_draws(vectorized):
    def model(a, b, c, rng, size=None):
        return a + b + 2 * c + 2 * rng.normal(size=size)

    inputs = dict.fromkeys("abc", muster.normal(0, 1))
    keys = {"inputs": inputs, "iterations": 4096, "drivers": {"groups": {"pair": ["a", "b"]}}}
    result = muster.run(model, vectorized=vectorized, **keys)
    frame = result.to_frame("drivers")
    for name, share in {"pair": 0.2, "c": 0.4, "(model)": 0.4}.items():
        assert_covers(result.drivers[name].total, share)
        assert frame.loc[name, "first"] == pytest.approx(share, abs=0.05)
    assert not frame["is_correlated"].any()


def test_a_distribution_that_becomes_a_table_drives_under_its_own_name():
    inputs = {"a": stats.skewnorm(3), "b": muster.normal(0, 1)}
    drivers = muster.run(inputs=inputs, metrics={"y": "a + b"}, iterations=4096, drivers=True).drivers
    assert set(drivers) == {"a", "b"}
    assert_covers(drivers["a"].total, inputs["a"].var() / (1 + inputs["a"].var()))


@pytest.mark.parametrize("vectorized", KINDS)
def test_a_rare_event_of_a_function_is_measured_and_replayed(vectorized):
    inputs = dict.fromkeys("ab", muster.normal(0, 1))
    keys = {"inputs": inputs, "iterations": 20_000, "rare_event": "margin", "vectorized": vectorized}
    result = muster.run(lambda a, b: {"margin": 7 - a - b}, **keys)
    assert_covers(result.to_frame("rare_event").loc["baseline"], stats.norm.sf(7 / math.sqrt(2)))
    way = result.to_frame("ways").iloc[0]
    replayed = result.replay(way["iteration"])
    assert replayed.outputs["margin"] < 0
    assert replayed.inputs == {"a": way["inputs.a"], "b": way["inputs.b"]}
