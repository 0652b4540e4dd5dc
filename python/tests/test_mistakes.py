"""Bad studies, exceptions, crashes and interrupts."""

import os
import random
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from support import PATIENCE_SECS, output_of, write

import muster

X = {"x": muster.uniform(0, 1)}
LOCK = threading.Lock()


@pytest.mark.parametrize(
    ("model", "keys", "message"),
    [
        (lambda y: y, {}, "takes `y`, which is not among the `inputs`"),
        (lambda xx=1: xx, {}, "inputs.x: the function does not take it.*did you mean `xx`"),
        (lambda x: x, {"iteratoins": 5}, "^iteratoins: .*iterations"),
        (lambda x: x, {"inputs": {"x": muster.normal(0, -1)}}, "^inputs.x.normal.std_dev"),
        (lambda x: x, {"inputs": {"x": np.array([1, np.nan])}}, "inputs.x: .*missing.*position 1"),
        (lambda x: x, {"inputs": {"x": object()}}, "inputs.x: a job cannot hold"),
        (lambda x: x, {"threads": 0}, "threads: expected a whole number"),
        (lambda x: "high", {}, "'high', which is not a number"),
        (lambda x: (x, x), {}, "tuple of 2"),
        (lambda x: x.mean(), {"vectorized": True}, "a row for each"),
        (lambda x: LOCK.locked(), {}, "cannot be sent to other processes, since it reaches `LOCK`"),
        ("missing.toml", {}, "cannot read .*missing.toml"),
    ],
)
def test_a_mistake_is_named(model, keys, message):
    with pytest.raises(muster.InputError, match=message):
        muster.run(model, **{"inputs": X, "iterations": 10, **keys})


def test_an_exception_comes_with_its_traceback_and_replays_here():
    def fragile(iteration, rng):
        draw = rng.random()
        if iteration == 77:
            raise LookupError(draw)
        return draw

    with pytest.raises(muster.JobFailed) as failed:
        muster.run(fragile, iterations=1000)
    assert failed.value.iteration == 77
    assert "in fragile\n    raise LookupError(draw)" in str(failed.value)
    assert 'pass `tolerated_failures="0.1%"`' in failed.value.message
    with pytest.raises(LookupError) as raised:
        failed.value.replay()
    assert str(raised.value) in failed.value.message


def test_a_fixed_seed_in_the_function_is_refused():
    def scripted():
        random.seed(42)
        return random.random()

    with pytest.raises(muster.JobFailed, match=r"random.seed\(42\) every time"):
        muster.run(scripted, iterations=100)
    with pytest.raises(muster.JobFailed, match=r"default_rng\(7\) every time"):
        muster.run(lambda size: np.random.default_rng(7).random(size), iterations=100_000, vectorized=True)


@pytest.mark.slow
def test_a_seed_that_varies_is_accepted():
    result = muster.run(lambda iteration: np.random.default_rng(iteration).random(), iterations=300)
    assert result["value"].std_dev == pytest.approx(12**-0.5, rel=0.1)


def test_a_list_that_grows_from_call_to_call_is_refused():
    waits = []

    def running_mean():
        waits.append(random.random())
        return sum(waits) / len(waits)

    with pytest.raises(muster.InputError, match="depends on its earlier calls"):
        muster.Study(running_mean, iterations=100)
    assert waits == []


def test_draws_that_cannot_repeat_get_a_warning():
    with pytest.warns(UserWarning, match="no two runs will have the same digest"):
        muster.Study(lambda: np.random.default_rng().random(), iterations=100)
    with pytest.warns(UserWarning, match="only a few draws"):
        muster.Study(lambda x, rng: x + rng.normal(), inputs=X, iterations=100, vectorized=True)


def test_a_study_leaves_the_users_generators_alone():
    before = random.getstate()
    muster.Study(lambda: random.random(), iterations=10).replay(3)
    assert random.getstate() == before


@pytest.mark.slow
def test_tolerated_exceptions_and_crashes_are_counted():
    def shaky(iteration):
        if iteration == 500:
            os._exit(3)
        return 1 / (iteration % 100 - 7)

    result = muster.run(shaky, iterations=1000, tolerated_failures="2%", repeatable=True)
    assert result["shaky"].invalid == 11
    assert "ZeroDivisionError" in repr(result)
    with pytest.raises(muster.JobFailed):
        muster.run(shaky, iterations=1000, tolerated_failures="0.5%", repeatable=True)


@pytest.mark.slow
def test_a_hang_is_ended_and_its_iteration_named():
    def stuck(iteration):
        return threading.Event().wait() if iteration == 5 else 1.0

    with pytest.raises(muster.JobFailed, match="iteration 5.*timeout_secs"):
        muster.run(stuck, iterations=10, timeout_secs=1, threads=1)


@pytest.mark.slow
def test_replay_stops_in_the_debugger_at_the_functions_first_line():
    write(
        "main.py",
        """
        import muster

        def double(n):
            return 2 * n

        muster.Study(double, inputs={"n": 21}, iterations=5).replay(3, debug=True)
        """,
    )
    transcript = output_of(sys.executable, "main.py", input="p n + 1000\nc\n")
    assert "-> return 2 * n" in transcript
    assert "1021" in transcript


@pytest.mark.parametrize("stop", [signal.SIGINT, pytest.param(signal.SIGKILL, marks=pytest.mark.slow)])
def test_the_workers_end_with_an_interrupt_or_with_python(folder, stop):
    """The worker holds a pipe open, so its end is the pipe's."""
    os.mkfifo("alive")
    write(
        "main.py",
        f"""
        import muster, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)

        def endless():
            with open({str(folder / "alive")!r}, "w"):
                threading.Event().wait()

        try:
            muster.run(endless, outputs=["y"], iterations=10, threads=1)
        except KeyboardInterrupt as interrupt:
            print(interrupt.result.provisional, interrupt.result.digest)
        """,
    )
    with subprocess.Popen([sys.executable, "main.py"], stdout=subprocess.PIPE, text=True) as python:
        with open("alive") as alive:
            python.send_signal(stop)
            assert alive.read() == ""
        assert python.communicate(timeout=PATIENCE_SECS)[0] == ("True None\n" if stop == signal.SIGINT else "")
