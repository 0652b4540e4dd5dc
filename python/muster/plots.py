"""A result's figures, drawn with matplotlib."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .errors import InputError, import_extra
from .records import Metric, Variant

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .result import Result

#: As many as the printed table lists. The baseline comes on top of them.
VARIANTS_MAX = 20


def draw(result: Result, name: str | None, variant: Variant | None, ax: Axes | None) -> Axes:
    shown = variant or result.variants["baseline"]
    series: Mapping[str, Any] = shown.series or {}
    names = [*shown.metrics, *series]
    is_compared = variant is None and len(result.variants) > 1
    if name is None:
        name = result.objective if result.objective and (is_compared or result.objective in names) else names[0]
    if name not in names and not (is_compared and name == result.objective):
        raise InputError(f"there is no metric or series `{name}`, but only {', '.join(names)}")
    axes: Axes = ax or import_extra("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
    if name in series and name not in shown.metrics:
        _bands(axes, name, series[name])
    elif is_compared:
        _variants(axes, name, result)
    else:
        _histogram(axes, name, shown[name])
    if result.provisional:
        axes.set_title("provisional")
    return axes


def _literal(text: str) -> str:
    """matplotlib reads what stands between dollar signs as a formula."""
    return text.replace("$", r"\$")


def _histogram(axes: Axes, name: str, metric: Metric) -> None:
    histogram = metric.get("histogram")
    if histogram:
        edges = np.linspace(histogram.low, histogram.high, len(histogram.counts) + 1)
        axes.stairs(histogram.counts, edges - (0.5 if histogram.whole_numbers else 0), fill=True, alpha=0.6)
    if metric.low is not None and metric.high is not None:
        axes.axvspan(metric.low, metric.high, color="C1", alpha=0.3, label="its 95% interval")
    if metric.mean is not None:
        label = "mean" if metric.withheld is None else "mean, with no interval yet"
        axes.axvline(metric.mean, color="C1", linestyle="--" if metric.withheld else "-", label=label)
        axes.legend(reverse=True)
    axes.set(xlabel=_literal(name), ylabel="iterations")


def _bands(axes: Axes, name: str, series: Any) -> None:
    levels = sorted(series.quantiles, key=float)
    for lower, upper in zip(levels[: len(levels) // 2], reversed(levels)):
        low, high = (np.array(series.quantiles[level], float) for level in (lower, upper))
        label = f"{100 * float(lower):g}% to {100 * float(upper):g}%"
        axes.fill_between(
            series.steps, low, high, color="C0", alpha=0.1 + 0.6 * min(float(lower), 0.5), lw=0, label=label
        )
    axes.plot(series.steps, np.array(series.mean, float), color="C1", label="mean")
    axes.set(xlabel="step", ylabel=_literal(name))
    axes.legend()


def _variants(axes: Axes, name: str, result: Result) -> None:
    ranked = sorted(result.variants.values(), key=lambda variant: variant.rank or 0)
    shown = [it for place, it in enumerate(ranked) if place < VARIANTS_MAX or it.name == "baseline"]
    for row, variant in enumerate(shown):
        figure: Any = variant.metrics.get(name) or variant.objective
        colour = "C1" if variant.tied_with_best else "C0"
        has_interval = figure.low is not None and figure.high is not None
        if has_interval:
            axes.hlines(row, figure.low, figure.high, color=colour)
        if figure.mean is not None:
            axes.plot(figure.mean, row, "o", color=colour, fillstyle="full" if has_interval else "none")
    axes.set_yticks(range(len(shown)), [_literal(variant.name) for variant in shown])
    axes.set(xlabel=f"{_literal(name)}, with its 95% interval", ylim=(len(shown) - 0.5, -0.5))
    if len(shown) < len(ranked):
        axes.set_title(f"{len(shown)} of {len(ranked):,} variants")
