"""The tutorial, and an interrupt, under a real Jupyter kernel."""

import os

import nbformat
import pytest
from jupyter_client.manager import run_kernel
from nbclient import NotebookClient
from support import CHECKOUT, PATIENCE_SECS

TUTORIAL = CHECKOUT / "examples/notebook/tutorial.ipynb"


@pytest.fixture(autouse=True)
def jupyter(sentinel, folder, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    for name, value in (
        sentinel.client_variables() | {"IPYTHONDIR": str(folder), "JUPYTER_DATA_DIR": str(folder)}
    ).items():
        monkeypatch.setenv(name, value)


@pytest.mark.usefixtures("fleet")
def test_the_tutorial_runs():
    notebook = nbformat.read(TUTORIAL, 4)
    NotebookClient(notebook, timeout=PATIENCE_SECS).execute(cwd=TUTORIAL.parent)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    values = [output.data for output in outputs if output.output_type == "execute_result"]
    assert "<table>" in values[0]["text/html"]
    assert any("stock=95" in value["text/plain"] for value in values)
    assert values[-1]["text/plain"] == "True"
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 2


@pytest.mark.slow
def test_a_cell_shows_a_progress_bar_and_its_interrupt_cancels_the_job(fleet):
    cell = """
import muster
job = muster.connect().submit(lambda rng: rng.normal(), iterations=10**12)
job.result()
"""
    errors = []

    def watch(message):
        if "<progress" in str(message["content"]) and message["msg_type"] == "display_data":
            kernel.parent.interrupt_kernel()
        if message["msg_type"] == "error":
            errors.append(message["content"]["ename"])

    with run_kernel(env=os.environ) as kernel:
        kernel.execute_interactive(cell, timeout=PATIENCE_SECS, output_hook=watch)
    assert errors == ["Interrupted"]
    assert fleet.jobs(limit=1)[0].status == "cancelled"
