"""The package as users get it: in a fresh environment outside the checkout."""

import os
import sys
import urllib.request

import pytest
from support import CHECKOUT, Sentinel, output_of, write

pytestmark = pytest.mark.slow

EXAMPLE = """
import muster

def profit(demand, stock, rng):
    return {"profit": 5 * min(demand, stock) - 3 * stock}

study = dict(inputs={"demand": muster.normal(100, 20), "stock": 90}, iterations=100_000)
print(muster.run(profit, **study).digest)
"""
ON_THE_FLEET = """
fleet = muster.connect()
job = fleet.submit(profit, **study, schedule={"chunk_iterations": 1000})
print(job.result().digest)
print(job.id)
"""


def installed(folder, source, variables):
    """The `bin` of a new environment. WHEEL_PYTHON may name another interpreter than this."""
    output_of(os.environ.get("WHEEL_PYTHON", sys.executable), "-m", "venv", folder / "fresh")
    variables = {name: value for name, value in variables.items() if name != "PYTHONPATH"}
    # A build from source takes longer than any test is given.
    output_of(folder / "fresh/bin/pip", "install", "--no-compile", source, env=variables, timeout=None)
    return folder / "fresh/bin"


def test_the_wheel_gives_one_digest_here_and_on_two_nodes_without_rust(folder):
    wheel = output_of(CHECKOUT / "scripts/wheel", folder).strip()
    programs = installed(folder, wheel, os.environ | {"PATH": ""})
    write("example.py", EXAMPLE + ON_THE_FLEET)
    binary = programs / "muster"
    with Sentinel.started(binary, folder) as sentinel, sentinel.node("one", programs), sentinel.node("two", programs):
        variables = sentinel.client_variables() | {"PATH": "", "HOME": folder}
        here, there, job = output_of(programs / "python", "example.py", env=variables).split()
        status = output_of(binary, "status", job, env=variables)
        with urllib.request.urlopen(variables["MUSTER_URL"]) as page:
            has_portal = b'type="module"' in page.read()
    print(wheel, os.path.getsize(wheel), here, status)
    assert len(here) == 64
    assert here == there
    assert {"one", "two"} <= set(status.split())
    assert has_portal == (CHECKOUT / "portal/dist/index.html").exists()


def test_pip_installs_from_a_git_url(folder):
    """It builds the last commit from source if BUILD_FROM_SOURCE is set, and otherwise takes the tested program."""
    variables = dict(os.environ)
    if not os.environ.get("BUILD_FROM_SOURCE"):
        variables["CARGO"] = str(CHECKOUT / "scripts/cargo-prebuilt")
    programs = installed(folder, f"git+{CHECKOUT.as_uri()}", variables)
    write("example.py", EXAMPLE)
    assert output_of(programs / "python", "example.py", env={"PATH": ""}) == output_of(sys.executable, "example.py")
