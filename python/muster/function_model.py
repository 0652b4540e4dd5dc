"""A Python function as a job's command model."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from . import bridge, bundle, folder, needs, pickling, signature, trial
from .bridge import Source
from .errors import InputError
from .tree import Tree, inputs_alone, words_in
from .worker.environment import this_python
from .worker.manifest import MANIFEST, PICKLE, RUNTIME, SOURCE, Excerpt, Manifest

#: NumPy's arrays of this length stay in the processor's cache, and still hide the cost of a call.
BLOCK_ITERATIONS = 16_384
#: Blocks are shorter in a job with many steps, so that one series holds this many values at most.
BLOCK_STEPS_MAX = 2**19
SET_HERE = ("kind", "command", "protocol")
FILE_BYTES_MAX = 64 << 20
#: The one output of a job that only draws inputs.
PLACEHOLDER = "not_known_yet"


class FunctionModel:
    def __init__(
        self, function: Callable[..., Any], tree: Tree, vectorized: bool, requirements: bool | Iterable[str]
    ) -> None:
        self._tree = tree
        self._table = _model_table(tree.keys, vectorized)
        self._name = _output_name(function)
        types = _estimated_inputs(tree) | tree.types
        formulas = {key: value for key, value in tree.keys.items() if key not in ("name", "model")}
        read_elsewhere = words_in(formulas) | (types.keys() - tree.types.keys())
        arguments = signature.match(function, list(types), read_elsewhere, vectorized)
        pickled = pickling.pickle_function(function, {})
        found = needs.find(pickled)
        if found.constants:
            pickled = pickling.pickle_function(function, found.constants)
            found = needs.find(pickled)
        if len(pickled.contents) > FILE_BYTES_MAX:
            raise InputError(
                f"the function and what it captures take {len(pickled.contents) >> 20} MiB, and a job's file may hold "
                f"{FILE_BYTES_MAX >> 20}; put large data on each node, and read it by its absolute path"
            )
        if requirements is not False:
            found.require(requirements)
        source: list[str] = []
        excerpts = []
        for code in dict.fromkeys(function.__code__ for function in pickled.functions):
            if lines := pickling.source_of(code):
                excerpts.append(Excerpt(code.co_filename, code.co_firstlineno, len(source), len(lines)))
                source += [*lines, ""]
        self._modules = found.files
        self._files = {RUNTIME: bundle.runtime(), PICKLE: pickled.contents, SOURCE: "\n".join(source).encode()}
        self._manifest = Manifest(
            python=this_python(),
            libraries=found.libraries,
            requirements=found.requirements,
            needs_uv=found.needs_uv,
            modules=found.modules,
            excerpts=excerpts,
            vectorized=vectorized,
            positional=arguments.positional,
            keywords=arguments.keywords,
            types=types,
            outputs=self._table.get("outputs", []),
            series=self._table.get("series", []),
            steps=_steps(tree.keys),
        )

    def write(self) -> Source:
        """If the outputs are not named, the function is called to learn them."""
        manifest = self._manifest
        if not manifest.outputs and not manifest.series:
            keys = inputs_alone(self._tree.keys) | {"iterations": trial.ITERATIONS_MAX}
            source = self._write(keys, replace(manifest, outputs=[PLACEHOLDER]))
            is_tolerant = bool(self._tree.keys.get("tolerated_failures"))
            found = trial.find_outputs(source, self._name, is_tolerant)
            manifest = replace(manifest, outputs=found.outputs, series=found.series)
        return self._write(self._tree.keys, manifest)

    def _write(self, keys: dict[str, Any], manifest: Manifest) -> Source:
        own = self._files | {MANIFEST: manifest.encode()}
        place = f"{bundle.OWN_FOLDER}/{bundle.short_hash(own.values())}"
        table = self._table | {
            "kind": "command",
            "command": ["python3", f"{place}/{RUNTIME}"],
            "protocol": "blocks",
            "files": [place, *sorted(self._modules), *self._table.get("files", [])],
            "outputs": manifest.outputs,
        }
        if manifest.series:
            table["series"] = manifest.series
        files = self._tree.files | self._modules | {f"{place}/{name}": contents for name, contents in own.items()}
        return folder.write(keys | {"model": table}, files)


def _model_table(keys: Mapping[str, Any], vectorized: bool) -> dict[str, Any]:
    table = keys.get("model", {})
    if not isinstance(table, dict):
        raise InputError("model: expected a dict")
    for key in SET_HERE:
        if key in table:
            raise InputError(f"model.{key}: the function is the model")
    for key in ("files", "outputs", "series"):
        if not isinstance(table.get(key, []), list):
            raise InputError(f"{key}: expected a list, like [{table[key]!r}]")
    variants = keys.get("variants", {})
    overrides = [keys.get("sweep"), *(variants.values() if isinstance(variants, dict) else [])]
    tables = [table, *(it["model"] for it in overrides if isinstance(it, dict) and isinstance(it.get("model"), dict))]
    if not vectorized and any("block_iterations" in it for it in tables):
        raise InputError("block_iterations: needs `vectorized=True`")
    if not vectorized:
        return table
    fitting = max(BLOCK_STEPS_MAX // max(_steps(keys), 1), 1)
    return {"block_iterations": min(BLOCK_ITERATIONS, 1 << fitting.bit_length() - 1)} | table


def _steps(keys: Mapping[str, Any]) -> int:
    """The program refuses any other value."""
    steps = keys.get("steps")
    return int(steps) if isinstance(steps, (int, float)) else 0


def _estimated_inputs(tree: Tree) -> dict[str, str]:
    """The inputs that come from a sheet, whose names only the program knows."""
    if "estimates" not in tree.keys:
        return {}
    keys = {"estimates": tree.keys["estimates"], "iterations": 1, "metrics": {PLACEHOLDER: "1"}}
    source = folder.write(keys, {})
    event = bridge.ask(source, "samples", threads=1)
    return {column["name"]: "float" for column in event.header["columns"] if column["name"] != PLACEHOLDER}


def _output_name(function: Callable[..., Any]) -> str:
    """For a function that returns a bare number."""
    name = getattr(getattr(function, "func", function), "__name__", "")
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else "value"
