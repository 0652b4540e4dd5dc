"""Frames, samples, plots and HTML."""

import ast
import pickle
import re

import pyarrow.parquet
import pytest
from support import CHECKOUT, write

import muster

LABEL = "<b>$1 & $2</b>"


@pytest.fixture(scope="module")
def result():
    return muster.run(
        inputs={"x": muster.normal(1, 1), "k": 1, "colour": muster.choice(["red", "blue"])},
        metrics={"y": "k * x", "root": "sqrt(x)"},
        variants={LABEL: {"inputs": {"k": 2}}},
        objective="y",
        iterations=5000,
    )


def test_frames_hold_the_documents_figures(result):
    doubled = result.document["variants"][1]["metrics"]["y"]
    row = result.to_frame().loc[LABEL, "y"]
    assert [row["mean"], row["low"], row["p50"]] == [doubled["mean"], doubled["low"], doubled["quantiles"]["0.5"]]
    assert result.to_frame("variants")["winner"].to_dict() == {"baseline": False, LABEL: True}
    with pytest.raises(muster.InputError, match="the result has no rare_event"):
        result.to_frame("rare_event")


def test_samples_are_the_iterations_behind_the_figures(result):
    table = result.samples()
    frame = table.to_pandas().query("variant == 'baseline'")
    assert list(frame["iteration"]) == list(range(5000))
    assert frame["y"].mean() == pytest.approx(result["y"].mean, rel=1e-12)
    assert frame["root"].isna().sum() == (~frame["valid"]).sum() == result["root"].invalid > 0
    assert set(frame["colour"]) == {"red", "blue"}
    assert pyarrow.parquet.read_table(result.samples("all.parquet")).equals(table)


def test_samples_of_a_job_file_that_has_changed_are_refused():
    write("job.toml", "iterations = 10\nmetrics.y = '1'")
    result = muster.run("job.toml")
    write("job.toml", "iterations = 10\nmetrics.y = '2'")
    with pytest.raises(muster.InputError, match="has changed"):
        result.samples()


def test_a_users_text_stays_text(result):
    assert "<table>" in result._repr_html_()
    assert "&lt;b&gt;$1 &amp; $2&lt;/b&gt;" in result._repr_html_()
    assert "<b>" not in result._repr_html_()


def test_the_table_says_how_to_replay_the_worst_iteration(result):
    iteration, variant = ast.literal_eval(re.search(r"`replay(\(.*\))` shows it", repr(result))[1])
    assert result.replay(iteration, variant).outputs["y"] == result.variants[variant]["y"].min


def test_a_result_outlives_pickling(result):
    assert pickle.loads(pickle.dumps(result))["y"].mean == result["y"].mean


@pytest.mark.slow
def test_plots_show_variants_histograms_and_bands(result):
    compared = result.plot()
    compared.figure.savefig("variants.png")
    assert [line.get_xdata()[0] for line in compared.lines] == [result.variants[LABEL]["y"].mean, result["y"].mean]
    assert list(result.plot("y", "baseline").patches[0].get_data().values) == result["y"].histogram.counts
    epidemic = muster.run(CHECKOUT / "examples/epidemic.toml", iterations=500)
    name, series = next(iter(epidemic.variants["baseline"].series.items()))
    assert list(epidemic.plot(name, "baseline").lines[0].get_ydata()) == series.mean
