"""What a worker must know before it unpickles anything."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path

MANIFEST = "manifest.json"
PICKLE = "function.pickle"
SOURCE = "source.py"
RUNTIME = "runtime.pyz"


@dataclass(frozen=True)
class Excerpt:
    """Where some lines of `SOURCE` came from."""

    filename: str
    first_line: int
    offset: int
    count: int


@dataclass(frozen=True)
class Manifest:
    #: Such as "cpython 3.11". Pickled functions hold bytecode, which suits no other.
    python: str
    #: Each library's version, or None if any will do.
    libraries: dict[str, str | None]
    #: What uv may install. None if a node must make do with what it has.
    requirements: list[str] | None
    #: Some requirement is more than a name and a version, so only uv can tell whether it is met.
    needs_uv: bool
    #: The user's own modules, which travel as source.
    modules: list[str]
    excerpts: list[Excerpt]
    vectorized: bool
    positional: list[str]
    keywords: list[str]
    #: "int", "float" or "bool" for each input. The engine knows only doubles.
    types: dict[str, str]
    outputs: list[str]
    series: list[str]
    steps: int

    def is_given(self, name: str) -> bool:
        """Whether the function has that parameter, and Muster fills it with something other than an input."""
        return name in self.positional + self.keywords and name not in self.types

    def encode(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()

    @staticmethod
    def read(folder: Path) -> Manifest:
        fields = json.loads((folder / MANIFEST).read_bytes())
        fields["excerpts"] = [Excerpt(**excerpt) for excerpt in fields["excerpts"]]
        return Manifest(**fields)
