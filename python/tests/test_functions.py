"""What a function may take and return, and that it gives one answer."""

import dataclasses
import functools
import importlib
import math
import os
import random

import numpy as np
import pytest
from support import CHECKOUT, NEWSVENDOR_PROFIT, assert_covers, newsvendor, write

import muster

X = {"x": muster.uniform(0, 1)}


def test_a_function_gives_the_digest_of_the_same_formula():
    keys = {"inputs": {"demand": muster.normal(100, 20), "stock": 90}, "iterations": 20_000, "probes": False}
    formula = muster.run(metrics={"profit": "5 * min(demand, stock) - 3 * stock"}, **keys)
    scalar = muster.run(lambda demand, stock: {"profit": 5 * min(demand, stock) - 3 * stock}, **keys)
    arrays = muster.run(
        lambda demand, stock: {"profit": 5 * np.minimum(demand, stock) - 3 * stock}, vectorized=True, **keys
    )
    assert scalar.digest == arrays.digest == formula.digest
    assert_covers(scalar["profit"], NEWSVENDOR_PROFIT)


@pytest.mark.parametrize("vectorized", [False, True])
def test_no_generator_depends_on_threads_or_chunks(vectorized):
    own = np.random.default_rng(1)
    pythons = random.Random(1)

    def draws(x, rng, size=None):
        values = {"rng": rng.random(size), "numpy": np.random.random(size), "own": own.random(size)}
        for name, generator in {"python": random, "pythons": pythons}.items():
            values[name] = [generator.random() for _ in range(size)] if size else generator.random()
        return values | {"product": values["rng"] * values["numpy"] * values["own"] * values["python"] * x}

    keys = {"inputs": X, "iterations": 3000, "vectorized": vectorized}
    whole = muster.run(draws, threads=1, **keys)
    parts = muster.run(draws, threads=2, schedule={"chunk_iterations": 37}, **keys)
    assert whole.digest == parts.digest
    for name in whole:
        assert_covers(whole[name], 1 / 32 if name == "product" else 1 / 2)


def test_a_global_generator_that_is_seldom_used_is_seeded_too():
    study = muster.Study(lambda x: random.random() if x > 0.999 else 0.0, inputs=X, iterations=20_000, probes=False)
    result = study.run()
    assert result["value"].max > 0
    assert result.replay(result["value"].max_iteration).outputs == {"value": result["value"].max}


def test_a_simpy_queue_gives_the_mean_wait_of_queueing_theory(monkeypatch):
    monkeypatch.syspath_prepend(CHECKOUT / "examples/notebook")
    bank = importlib.import_module("bank")
    tellers = 3
    load = 1.8
    crowded = load**tellers / math.factorial(tellers) / (1 - load / tellers)
    erlang_c = crowded / (crowded + sum(load**count / math.factorial(count) for count in range(tellers)))
    inputs = {"tellers": tellers, "arrival_rate": load, "service_rate": 1.0}
    wait = muster.run(bank.mean_wait, inputs=inputs, iterations=100)["mean_wait"]
    assert_covers(wait, erlang_c / (tellers - load))
    assert wait.error < 0.1 * wait.mean


def test_inputs_come_in_the_types_that_they_were_given_in():
    def kinds(count, rate, flag, colour, sizes, shocks, iteration, seed):
        given = [count, rate, flag, colour, sizes, shocks, iteration, seed]
        return {"right": list(map(type, given)) == [int, float, bool, str, list, list, int, int], "path": shocks}

    inputs = {
        "count": muster.poisson(3),
        "rate": 2.0,
        "flag": muster.bernoulli(0.5),
        "colour": muster.choice(["red", "blue"]),
        "sizes": [1, 2],
        "shocks": muster.normal(0, 1, each_step=True),
    }
    result = muster.run(kinds, inputs=inputs, steps=3, iterations=200)
    assert result["right"].mean == 1
    assert result["right"].is_probability
    assert list(result.to_frame("series").loc["baseline", "path"].index) == [1, 2, 3]


def test_own_modules_and_their_changed_constants_reach_the_workers():
    write("shop/__init__.py", "")
    write("shop/prices.py", "PRICE = 5\nCOSTS = {'paper': 3}\n")
    write("shop/day.py", "from . import prices\n\ndef margin():\n    return prices.PRICE - prices.COSTS['paper']\n")
    day = importlib.import_module("shop.day")
    day.prices.PRICE = np.float64(9)
    day.prices.COSTS["paper"] = 2
    assert muster.run(day.margin, iterations=10)["margin"].mean == 7


@pytest.mark.slow
def test_classes_partials_caches_and_prints_work():
    @dataclasses.dataclass
    class Day:
        cost: float
        late: bool

    @functools.cache
    def price(level):
        return 2.0 * level

    class Model:
        def __call__(self, x, level):
            print('{"count": 1}', "noise")
            return Day(price(level), x > 0.75)

    result = muster.run(functools.partial(Model(), level=4), inputs=X, iterations=2000)
    assert result["cost"].mean == 8
    assert_covers(result["late"], 0.25)


@pytest.mark.slow
def test_none_and_nan_are_invalid_and_counted():
    def patchy(iteration):
        return None if iteration % 10 == 0 else {"a": 1.0, "b": math.nan if iteration % 10 == 1 else 1.0}

    result = muster.run(patchy, iterations=100)
    assert [result["a"].invalid, result["b"].invalid] == [10, 20]
    assert "the function returned None" in repr(result)


@pytest.mark.slow
def test_variants_share_the_draws_of_rng():
    result = newsvendor(iterations=2000, variants={"more": {"inputs": {"stock": 95}}}, objective="profit").run()
    assert result.variants["more"]["noise"].mean == result["noise"].mean
    assert result.winner == "more"


@pytest.mark.slow
def test_a_longer_job_has_the_same_blocks():
    def block(rng, size, iteration):
        return {"y": rng.normal(size=size), "first": np.full(size, iteration[0])}

    keys = {"vectorized": True, "block_iterations": 256}
    short = muster.run(block, iterations=700, **keys).samples()
    long = muster.run(block, iterations=1500, **keys).samples()
    assert short.equals(long.slice(0, 700))
    assert sorted(set(short["first"].to_pylist())) == [0, 64, 128, 256, 512]


@pytest.mark.slow
def test_a_function_reads_its_files_and_variables():
    def read():
        with open("data/rate.txt") as file:
            return {"error": float(file.read()) * float(os.environ["FACTOR"])}

    write("data/rate.txt", "3")
    variants = {"more": {"model": {"env": {"FACTOR": 4}}}}
    result = muster.run(read, files=["data"], env={"FACTOR": 2}, variants=variants, iterations=10)
    assert result["error"].mean == 6
    assert result.replay(0, "more").outputs == {"error": 12}
    assert "FACTOR" not in os.environ
    os.chdir("data")
    assert result.replay(0).outputs == {"error": 6}
    assert os.listdir() == ["rate.txt"]
