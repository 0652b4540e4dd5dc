"""A job's result. Every figure comes from the program's document, and none is computed here."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from . import dataframes, markup, wording
from .bridge import Event, Source
from .errors import InputError, MusterError
from .records import Metric, Record, Variant, attribute
from .replay import Replay, replay

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    from matplotlib.axes import Axes


class Result:
    """`result["profit"]` is a metric of the baseline, and `result.variants["name"]["profit"]` one of another variant.

    Each field of the result's JSON is an attribute, and `document` is that JSON itself.
    """

    #: The same wherever the job runs. None while the figures are provisional.
    digest: str | None
    intent_hash: str
    provisional: bool
    stopped: str | None
    #: Over all variants.
    iterations: int
    objective: str | None
    winner: str | None
    why_no_winner: str | None
    warnings: list[str]
    sensitivity: Record | None
    drivers: Record | None
    rare_event: Record | None

    def __init__(self, document: dict[str, Any], table: str, source: Source | None = None) -> None:
        self.document = document
        self.variants = {variant["name"]: Variant(variant) for variant in document["variants"]}
        self._table = table
        self._source = source

    @staticmethod
    def of_event(event: Event, source: Source) -> Result:
        document = json.loads(event.header["result"]["document"])
        # A job on a fleet never changes, except that it may be extended.
        if os.path.isabs(source.name):
            source = replace(source, intent_hash=document["intent_hash"])
        return Result(document, wording.of_table(event.header["result"]["table"]), source)

    def __getattr__(self, name: str) -> Any:
        return attribute(self, self.__dict__.get("document", {}), name)

    def __getitem__(self, metric: str) -> Metric:
        return self.variants["baseline"][metric]

    def __iter__(self) -> Iterator[str]:
        return iter(self.variants["baseline"])

    def __repr__(self) -> str:
        return self._table

    def _repr_html_(self) -> str:
        return markup.as_html(self._table)

    def __reduce__(self) -> tuple[type[Result], tuple[dict[str, Any], str]]:
        """Without its source, which is a temporary folder or holds a token."""
        return Result, (self.document, self._table)

    def to_frame(self, part: str = "metrics") -> pd.DataFrame:
        """A row for each variant and metric.

        The other parts are "variants", "series", "sensitivity", "drivers", "rare_event", and its "ways".
        """
        return dataframes.of(self.document, part)

    def plot(self, name: str | None = None, variant: str | None = None, *, ax: Axes | None = None) -> Axes:
        """Draws a metric's histogram, a series' bands, or the variants side by side if there are several.

        Name a `variant` to get its histogram or bands. The default `name` is the objective, or the first metric.
        """
        from . import plots

        return plots.draw(self, name, None if variant is None else self._variant(variant), ax)

    @overload
    def samples(
        self,
        path: None = None,
        *,
        variant: str | None = None,
        iterations: int | None = None,
        threads: int | None = None,
    ) -> pa.Table: ...

    @overload
    def samples(
        self,
        path: str | os.PathLike[str],
        *,
        variant: str | None = None,
        iterations: int | None = None,
        threads: int | None = None,
    ) -> Path: ...

    def samples(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        variant: str | None = None,
        iterations: int | None = None,
        threads: int | None = None,
    ) -> Any:
        """Each iteration's inputs and metrics, as an Arrow table, or written to a Parquet file at `path`.

        Muster keeps no iterations, so they run again on this machine. `iterations` is the most of each variant.
        """
        from . import samples

        variants = self.variants.values() if variant is None else [self._variant(variant)]
        counts = {it.name: it.iterations for it in variants}
        batches = samples.batches(self._job(), counts, iterations, threads)
        return samples.as_table(batches) if path is None else samples.write_parquet(batches, Path(path))

    def replay(self, iteration: int, variant: str = "baseline", *, debug: bool = False) -> Replay:
        """Runs one iteration in this process, with the inputs and the draws that it had in the job.

        Breakpoints work, and an exception is raised as it is. With `debug`, pdb stops at the function's first line.
        """
        return replay(self._job(), iteration, variant, debug)

    def _variant(self, name: str) -> Variant:
        if name not in self.variants:
            raise InputError(f"variant: there is no `{name}`")
        return self.variants[name]

    def _job(self) -> Source:
        if self._source is None:
            raise MusterError("a result that was pickled has its figures, and no longer its job")
        return self._source
