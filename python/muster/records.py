"""The objects of a result document, with their fields as attributes. Fields of a later release come through too."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any


class Record(Mapping[str, Any]):
    """A field that its class lists and the document leaves out is None."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def __getitem__(self, key: str) -> Any:
        return wrapped(self._fields[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __getattr__(self, name: str) -> Any:
        return attribute(self, self.__dict__.get("_fields", {}), name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return repr(self._fields)


def wrapped(value: Any) -> Any:
    if isinstance(value, list):
        return [wrapped(item) for item in value]
    return Record(value) if isinstance(value, dict) else value


def attribute(holder: object, fields: dict[str, Any], name: str) -> Any:
    if name in fields or name in type(holder).__annotations__:
        return wrapped(fields.get(name))
    raise AttributeError(f"{type(holder).__name__} has no `{name}`; its fields are {', '.join(fields)}")


class Metric(Record):
    """One metric's figures in one variant. Intervals are at 95%, and an undefined figure is None."""

    mean: float | None
    low: float | None
    high: float | None
    error: float | None
    #: Why there is no interval yet: its `cause`, and the `iterations_needed`.
    withheld: Record | None
    std_dev: float | None
    min: float | None
    max: float | None
    min_iteration: int | None
    max_iteration: int | None
    invalid: int
    is_probability: bool
    #: Its mean minus the baseline's, in a comparison.
    delta: Record | None

    def quantile(self, level: float) -> float | None:
        """At one of the job's `quantiles`."""
        quantiles: dict[str, float | None] = self._fields["quantiles"]
        for known, value in quantiles.items():
            if float(known) == level:
                return value
        raise KeyError(f"the job has the quantiles {', '.join(quantiles)}; ask for others with `quantiles=[{level}]`")

    def __repr__(self) -> str:
        shown = ["mean", "withheld"] if self.withheld else ["mean", "low", "high"]
        return f"Metric({', '.join(f'{name}={self[name]!r}' for name in shown)})"


class Variant:
    """One variant's figures. `variant["profit"]` is a metric."""

    name: str
    iterations: int
    invalid: int
    invalid_reasons: list[Record] | None
    rank: int | None
    tied_with_best: bool | None
    delta: Record | None
    gap_to_best: Record | None
    objective: Record | None
    constraints: list[Record] | None
    swept: Record | None
    series: Record | None
    rare_event: Record | None

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields
        self.metrics = {name: Metric(metric) for name, metric in fields["metrics"].items()}

    def __getattr__(self, name: str) -> Any:
        return attribute(self, self.__dict__.get("_fields", {}), name)

    def __getitem__(self, metric: str) -> Metric:
        if metric not in self.metrics:
            raise KeyError(f"there is no metric `{metric}`, but only {', '.join(self.metrics)}")
        return self.metrics[metric]

    def __iter__(self) -> Iterator[str]:
        return iter(self.metrics)

    def __repr__(self) -> str:
        return f"Variant({self.name!r}, {self.metrics})"
