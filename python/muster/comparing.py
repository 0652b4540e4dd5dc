"""What differs between two jobs."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING, Any

from . import bridge, dataframes, markup
from .archive import Archive
from .bridge import Source
from .errors import InputError
from .fleet import Job
from .records import Record
from .running import File

if TYPE_CHECKING:
    import pandas as pd


class Diff(Record):
    """It prints as `muster diff` does."""

    #: Each has a `key`, with its value `before` and `after`.
    changes: list[Record]
    #: Each has a `variant` and a `figure`, and that `before`, `after` and as a `change`, with intervals.
    figures: list[Record]
    warnings: list[str]

    def __init__(self, fields: dict[str, Any], table: str) -> None:
        super().__init__(fields)
        self._table = table

    def __repr__(self) -> str:
        return self._table

    def _repr_html_(self) -> str:
        return markup.as_html(self._table)

    def to_frame(self) -> pd.DataFrame:
        """A row for each variant and figure."""
        return dataframes.of_changes(self._fields["figures"])


def diff(before: Job | Archive | File, after: Job | Archive | File) -> Diff:
    """Compares two completed jobs, each a `Job`, an `Archive` or an archive's path. Changes are after minus before."""
    first = _source_of(before)
    second = _source_of(after)
    source = Source(first.name, settings={**second.settings, **first.settings})
    header = bridge.ask(source, "diff", after=second.name).header
    return Diff(json.loads(header["document"]), header["table"])


def _source_of(job: Job | Archive | File) -> Source:
    if isinstance(job, (Job, Archive)):
        return job._source
    if not isinstance(job, (str, os.PathLike)):
        raise InputError(f"expected a Job or an archive, and not a {type(job).__name__}; `run(save=…)` writes one")
    return Source(os.path.abspath(job))
