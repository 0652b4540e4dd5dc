"""Functions on real nodes."""

import importlib
import math
import os
import re
import shutil
import socket
import sys
import venv

import numpy as np
import pytest
from support import PATIENCE_SECS, newsvendor, output_of, write

import muster


@pytest.fixture
def bare(folder):
    """The PATH of a machine whose Python has no libraries."""
    venv.create(folder / "bare", symlinks=True)
    return str(folder / "bare/bin")


def test_two_nodes_give_the_local_digest_for_a_closure_and_a_module(sentinel, fleet):
    write("helpers.py", "import random\n\ndef noise(size):\n    return [random.random() for _ in range(size)]\n")
    helpers = importlib.import_module("helpers")
    weight = 3

    def model(x, rng, size):
        return weight * x + helpers.noise(size) + rng.normal(size=size)

    study = muster.Study(model, inputs={"x": muster.normal(0, 1)}, iterations=100_000, vectorized=True)
    job = fleet.submit(study)
    there = job.result(PATIENCE_SECS)
    assert there.digest == study.run().digest
    status = output_of(sentinel.binary, "status", job.id, env=sentinel.client_variables())
    chunks = sum(map(int, re.findall(r"^\w+ +[ab] +(\d+) ", status, re.MULTILINE)))
    assert 1 < chunks <= math.ceil(100_000 / 16_384), "no chunk ends inside a block"
    assert fleet.job(job.id).so_far().digest == there.digest
    assert there.replay(there["model"].max_iteration).outputs == {"model": there["model"].max}


def test_a_node_that_lacks_a_library_names_it_and_counts_nothing(sentinel, bare):
    with sentinel.node("bare", bare):
        job = sentinel.connect().submit(newsvendor(iterations=100, tolerated_failures="50%"))
        with pytest.raises(muster.JobFailed, match=f"lacks numpy {np.__version__}.*requirements=True"):
            job.result(PATIENCE_SECS)
    assert job.status().progress.done == 0


def test_a_node_without_allow_commands_gets_no_function(sentinel):
    with sentinel.node("careful", flags=()):
        job = sentinel.connect().submit(newsvendor(iterations=100))
        with pytest.raises(TimeoutError, match="allow-commands"):
            job.result(0.5)
        job.cancel()
    assert job.status().progress.done == 0


def test_a_muster_up_on_this_machine_needs_no_token(sentinel):
    job = muster.connect(data_dir=sentinel.home / "up").submit(metrics={"y": "1"}, iterations=10)
    job.cancel()
    assert sentinel.connect().job(job.id).status().status == "cancelled"


def test_a_wrong_address_or_token_shows_at_once(sentinel):
    with socket.create_server(("127.0.0.1", 0)) as server:
        closed = f"http://127.0.0.1:{server.getsockname()[1]}"
    with pytest.raises(muster.MusterError, match=closed):
        muster.connect(closed, "none")
    with pytest.raises(muster.MusterError, match="token"):
        muster.connect(sentinel.variables["MUSTER_URL"], "wrong")


@pytest.mark.slow
def test_a_node_names_another_version_of_a_library(fleet):
    job = fleet.submit(newsvendor(iterations=100, requirements=["numpy==1.26.4"]))
    with pytest.raises(muster.JobFailed, match=f"has numpy {np.__version__} and not 1.26.4"):
        job.result(PATIENCE_SECS)


@pytest.mark.slow
def test_a_node_builds_the_requirements_with_uv(sentinel, bare):
    os.symlink(shutil.which("uv", path=os.path.dirname(sys.executable)), f"{bare}/uv")
    write(sentinel.home / ".config/uv/uv.toml", 'system-certs = true\npython-downloads = "never"\n')
    study = newsvendor(iterations=1000, requirements=True)
    with sentinel.node("builder", bare):
        assert sentinel.connect().submit(study).result(PATIENCE_SECS).digest == study.run().digest


@pytest.mark.slow
def test_a_fit_node_finishes_what_an_unfit_one_cannot(sentinel, bare):
    study = newsvendor(iterations=2000, schedule={"chunk_iterations": 100})
    with sentinel.node("unfit", bare), sentinel.node("fit"):
        assert sentinel.connect().submit(study).result(PATIENCE_SECS).digest == study.run().digest


@pytest.mark.slow
@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize("method", [{"sampling": "sobol"}, {"drivers": True}, {"rare_event": "margin"}], ids=str)
def test_each_method_gives_the_local_result(fleet, method, vectorized):
    def margin(a, b, rng, size=None):
        return 6 - a - b + 0.1 * rng.normal(size=size)

    inputs = dict.fromkeys("ab", muster.normal(0, 1))
    study = muster.Study(margin, inputs=inputs, iterations=8192, vectorized=vectorized, **method)
    assert fleet.submit(study).result(PATIENCE_SECS).document == study.run().document


@pytest.mark.slow
def test_an_exception_on_a_node_comes_with_its_traceback(fleet):
    job = fleet.submit(lambda iteration: 1 / (iteration - 40), iterations=100)
    with pytest.raises(muster.JobFailed, match=r"(?s)iteration 40.*1 / \(iteration - 40\)") as failed:
        job.result(PATIENCE_SECS)
    with pytest.raises(ZeroDivisionError):
        failed.value.replay()


@pytest.mark.slow
def test_an_extended_job_has_the_figures_of_a_longer_one(fleet):
    job = fleet.submit(newsvendor(iterations=1000))
    job.result(PATIENCE_SECS)
    extended = job.extend(iterations=3000).result(PATIENCE_SECS)
    assert extended["noise"].mean == newsvendor(iterations=3000).run()["noise"].mean
    assert extended.samples().num_rows == 3000
