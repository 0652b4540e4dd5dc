"""Parts of a result document as DataFrames."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]


@dataclass(frozen=True)
class Part:
    index: list[str]
    rows: Callable[[Row], list[Row]]


def of(document: Row, part: str) -> pd.DataFrame:
    if part not in PARTS:
        raise InputError(f"there is no part `{part}`, but only {', '.join(PARTS)}")
    rows = PARTS[part].rows(document)
    if not rows:
        raise InputError(f"the result has no {part}")
    return _frame(rows, PARTS[part].index)


def of_changes(figures: list[Row]) -> pd.DataFrame:
    if not figures:
        raise InputError("the two jobs have no figure in common")
    rows = [
        {"variant": it["variant"], "figure": it["figure"], "before": it["before"]["mean"], "after": it["after"]["mean"]}
        | {"change": it["change"]["mean"], "low": it["change"]["low"], "high": it["change"]["high"]}
        | {"pairing": it["pairing"]}
        for it in figures
    ]
    return _frame(rows, ["variant", "figure"])


def _frame(rows: list[Row], index: list[str]) -> pd.DataFrame:
    import pandas as pd

    # Pandas takes a column of NaN for numbers, and one of None for objects.
    rows = [{key: float("nan") if value is None else value for key, value in row.items()} for row in rows]
    return pd.DataFrame(rows).set_index(index)


def _flat(fields: Row, prefix: str = "") -> Row:
    """Without lists. A figure's `mean` takes the figure's own name."""
    row: Row = {}
    for key, value in fields.items():
        name = prefix if prefix and key in ("mean", "cause") else f"{prefix}_{key}" if prefix else key
        if isinstance(value, dict):
            row |= _flat(value, name)
        elif not isinstance(value, list):
            row[name] = value
    return row


def _percent(level: str) -> str:
    return f"{100 * float(level):.10g}"


def _quantiles(figures: Row) -> Row:
    row = {}
    for level in sorted(figures["quantiles"], key=float):
        name = f"p{_percent(level)}"
        row[name] = figures["quantiles"][level]
        row |= {f"{name}_{side}": bound for side, bound in figures["quantile_bounds"].get(level, {}).items()}
    return row


def _metric_row(variant: Row, name: str) -> Row:
    metric = variant["metrics"][name]
    row = {"variant": variant["name"], "metric": name}
    row |= dict.fromkeys(["mean", "low", "high", "error", "withheld"]) | {"iterations": variant["iterations"]}
    apart = ("quantiles", "quantile_bounds", "tail_means", "histogram")
    row |= _flat({key: value for key, value in metric.items() if key not in apart}) | _quantiles(metric)
    return row | _flat({f"tail_mean{_percent(level)}": tail for level, tail in metric.get("tail_means", {}).items()})


def _variant_row(variant: Row, winner: str | None) -> Row:
    apart = ("name", "metrics", "series", "swept", "telemetry")
    row = {"variant": variant["name"], **variant.get("swept", {}), "winner": variant["name"] == winner}
    row |= _flat({key: value for key, value in variant.items() if key not in apart})
    row |= {constraint["constraint"]: constraint["holds"] for constraint in variant.get("constraints", [])}
    for name, metric in variant["metrics"].items():
        row |= {f"{name}_{key}": metric[key] for key in ("mean", "low", "high")}
    return row


def _series_rows(variant: Row, name: str) -> list[Row]:
    series = variant["series"][name]
    columns = {"step": series["steps"], **{key: series[key] for key in ("mean", "low", "high")}, **_quantiles(series)}
    return [
        {"variant": variant["name"], "series": name, **dict(zip(columns, point))} for point in zip(*columns.values())
    ]


def _metrics(document: Row) -> list[Row]:
    return [_metric_row(variant, name) for variant in document["variants"] for name in variant["metrics"]]


def _variants(document: Row) -> list[Row]:
    return [_variant_row(variant, document["winner"]) for variant in document["variants"]]


def _series(document: Row) -> list[Row]:
    variants = document["variants"]
    return [row for variant in variants for name in variant.get("series", {}) for row in _series_rows(variant, name)]


def _sensitivity(document: Row) -> list[Row]:
    return [{"input": name} | _flat(slope) for name, slope in document.get("sensitivity", {}).items()]


def _drivers(document: Row) -> list[Row]:
    return [
        {"input": name} | _flat(driver) | {"is_correlated": driver.get("is_correlated", False)}
        for name, driver in document.get("drivers", {}).items()
    ]


def _rare_events_by_variant(document: Row) -> Row:
    """Only a job that compares variants lists one for each."""
    baseline = {"baseline": document["rare_event"]} if document.get("rare_event") else {}
    return baseline | {it["name"]: it["rare_event"] for it in document["variants"] if it.get("rare_event")}


def _rare_event(document: Row) -> list[Row]:
    events = _rare_events_by_variant(document)
    return [{"variant": name} | _flat(event) | {"withheld": event.get("withheld")} for name, event in events.items()]


def _ways(document: Row) -> list[Row]:
    events = _rare_events_by_variant(document)
    return [
        {"variant": name, "way": number}
        | {key: way[key] for key in ("share", "low", "high", "iteration")}
        | {f"inputs.{key}": value for key, value in way["inputs"].items()}
        for name, event in events.items()
        for number, way in enumerate(event["ways"], 1)
    ]


PARTS = {
    "metrics": Part(["variant", "metric"], _metrics),
    "variants": Part(["variant"], _variants),
    "series": Part(["variant", "series", "step"], _series),
    "sensitivity": Part(["input"], _sensitivity),
    "drivers": Part(["input"], _drivers),
    "rare_event": Part(["variant"], _rare_event),
    "ways": Part(["variant", "way"], _ways),
}
