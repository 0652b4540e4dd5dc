"""The block protocol, from a program that knows nothing of the package."""

import re

import pytest
from support import CHECKOUT, assert_covers, write

import muster

PAGE = (CHECKOUT / "docs/users/reference/blocks.md").read_text()
#: The manual's own. It squares `x`.
PROGRAM = re.search(r"<<'END'\n(import .*?)^END", PAGE, re.MULTILINE | re.DOTALL)[1]
ANSWER = "y = array('d', [value * value for value in x])"


def run(change=ANSWER, model=None, **keys):
    assert ANSWER in PROGRAM
    write("model.py", PROGRAM.replace(ANSWER, change.replace("\n", "\n    ")))
    table = {"kind": "command", "command": ["python3", "model.py"], "files": ["model.py"], "outputs": ["y"]}
    keys = {"inputs": {"x": muster.uniform(0, 1)}, "iterations": 20_000, "probes": False, **keys}
    return muster.run(model=table | {"protocol": "blocks"} | (model or {}), **keys)


@pytest.mark.parametrize("model", [{}, {"block_iterations": 1024}])
def test_blocks_give_the_digest_of_the_same_formula(model):
    formula = muster.run(inputs={"x": muster.uniform(0, 1)}, metrics={"y": "x * x"}, iterations=20_000, probes=False)
    assert run(model=model, schedule={"chunk_iterations": 777}).digest == formula.digest


def test_an_input_that_cannot_be_drawn_is_skipped_and_counted():
    inputs = {"x": muster.normal(0, "z"), "z": muster.uniform(-1, 3)}
    result = run(inputs=inputs, model={"block_iterations": 256})
    assert result["y"].invalid == pytest.approx(5000, rel=0.05)
    assert result["y"].mean == pytest.approx(3, rel=0.1)


def test_a_crash_is_traced_to_its_iteration():
    crash = f"assert not request['first'] <= 4321 < request['first'] + count\n{ANSWER}"
    with pytest.raises(muster.JobFailed, match="(?s)iteration 4321.*AssertionError"):
        run(crash)
    tolerated = run(crash, tolerated_failures="1%")
    assert tolerated.variants["baseline"].invalid_iterations == [4321]
    assert_covers(tolerated["y"], 1 / 3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("y = array('d', [1.0] * (count + 1))", "`bytes`, but 1 columns"),
        ("print(json.dumps({'count': count, 'bytes': 8 * count})); sys.exit(3)", "code 3, without all of its"),
        (
            "import random; own = globals().get('own') or random.Random(1)\n"
            + ANSWER.replace("value * value", "own.random()"),
            "seeds itself",
        ),
    ],
    ids=["too long", "cut short", "seeds itself"],
)
def test_a_wrong_answer_fails_the_job(change, message):
    with pytest.raises(muster.JobFailed, match=message):
        run(change)


def test_a_blocks_length_is_a_power_of_two():
    with pytest.raises(muster.InputError, match="model.block_iterations: must be a power of two, such as 1024"):
        run(model={"block_iterations": 1000})
