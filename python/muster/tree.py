"""From keywords to the tree of a job file. Keys that are not known here are passed on, for the program to judge."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import observations, scipy_laws
from .distributions import Distribution
from .errors import InputError
from .observations import Observed
from .plain import plain

COUNTS = {"integer", "poisson", "binomial", "negative_binomial", "geometric", "hypergeometric", "dice"}
#: The keys that say what the inputs are, apart from formulas.
DRAWING = ("seed", "sampling", "steps", "inputs", "estimates", "correlations", "rank_correlations", "copula", "tables")
WHOLE_MAX = 2**53


@dataclass
class Tree:
    keys: dict[str, Any] = field(default_factory=dict)
    #: Those that were made for it, by their paths.
    files: dict[str, bytes] = field(default_factory=dict)
    #: "int", "float" or "bool" for each of the user's inputs.
    types: dict[str, str] = field(default_factory=dict)


def build(keywords: Mapping[str, Any]) -> Tree:
    tree = Tree()
    keys = {key: value for key, value in keywords.items() if value is not None}
    tabled: dict[str, scipy_laws.Quantiles] = {}
    if hasattr(keys.get("inputs"), "items"):
        keys["inputs"] = _inputs(keys["inputs"], "inputs", tree, tabled)
    if isinstance(keys.get("variants"), Mapping):
        keys["variants"] = {name: _variant(name, variant, tree) for name, variant in keys["variants"].items()}
    if isinstance(keys.get("sweep"), Mapping):
        keys["sweep"] = _undotted(keys["sweep"])
    tree.keys = plain(keys, "")
    for name, quantiles in tabled.items():
        _add_table(tree.keys, name, quantiles)
    return tree


def _variant(name: str, variant: Any, tree: Tree) -> Any:
    if not isinstance(variant, Mapping) or not hasattr(variant.get("inputs"), "items"):
        return variant
    return {**variant, "inputs": _inputs(variant["inputs"], f"variants.{name}.inputs", tree, None)}


def _inputs(given: Any, place: str, tree: Tree, tabled: dict[str, scipy_laws.Quantiles] | None) -> dict[str, Any]:
    """`tabled` is None for a variant's."""
    inputs = {}
    observed = []
    for name, value in given.items():
        here = f"{place}.{name}"
        if tabled is not None and scipy_laws.is_scipys(value):
            value = scipy_laws.convert(value, here)
            if isinstance(value, scipy_laws.Quantiles):
                tabled[name] = value
                value = 0.0
        if getattr(value, "ndim", 0) > 0:
            value = Distribution("data", {"values": value})
        if isinstance(value, Distribution) and value.family == "data" and "values" in value.parameters:
            parameters = dict(value.parameters)
            values = parameters.pop("values")
            inputs[name] = plain({"data": parameters, **value.beside}, here)
            observed.append(Observed(here, values, inputs[name]))
            letter = observations.as_array(observed[-1]).dtype.kind
            kind = {"b": "int" if "sum_of" in value.beside else "bool", "i": "int", "u": "int"}.get(letter, "float")
        else:
            inputs[name] = plain(value, here)
            kind = _type_of(inputs[name], here)
        if tabled is not None:
            tree.types[name] = kind
    tree.files |= observations.write(observed)
    return inputs


def _type_of(value: Any, place: str) -> str:
    if isinstance(value, dict):
        if "bernoulli" in value:
            return "int" if "sum_of" in value else "bool"
        if isinstance(value.get("choice"), dict):
            choice = value["choice"]
            kind = _type_of(choice.get("values"), place)
            if kind == "bool":
                choice["values"] = [int(flag) for flag in choice["values"]]
            is_mixed = any(isinstance(leaf, float) for leaf in leaves(choice.get("values")))
            return "float" if is_mixed else kind
        return "int" if COUNTS & value.keys() else "float"
    numbers = [leaf for leaf in leaves(value) if isinstance(leaf, (int, float))]
    if any(isinstance(number, int) and abs(number) > WHOLE_MAX for number in numbers):
        raise InputError(f"{place}: a whole number beyond 2⁵³ would lose digits; give it as a float or a text")
    kinds = {type(number).__name__ for number in numbers}
    return kinds.pop() if len(kinds) == 1 else "int"


def _undotted(sweep: Mapping[Any, Any]) -> dict[str, Any]:
    """As in TOML, "inputs.stock" stands for a table in a table."""
    tables: dict[str, Any] = {}
    for key, value in sweep.items():
        if isinstance(value, Mapping) and value:
            entries = {f"{key}.{inner}": item for inner, item in value.items()}
            _merge(tables, _undotted(entries))
        else:
            for part in reversed(str(key).split(".")):
                value = {part: value}
            _merge(tables, value)
    return tables


def _merge(into: dict[str, Any], other: dict[str, Any]) -> None:
    for key, value in other.items():
        if isinstance(into.get(key), dict) and isinstance(value, dict):
            _merge(into[key], value)
        else:
            into[key] = value


def _add_table(keys: dict[str, Any], name: str, quantiles: scipy_laws.Quantiles) -> None:
    """Makes the input a function of a second one, its normal score."""
    score = f"{name}_score"
    table = f"{name}_quantiles"
    if score in keys["inputs"] or table in keys.get("tables", {}):
        raise InputError(f"inputs.{name}: this distribution needs the names `{score}` and `{table}` for itself")
    keys["inputs"][score] = {"normal": {"mean": 0, "std_dev": 1}}
    keys["inputs"][name] = {"normal": {"mean": f"{table}({score})", "std_dev": 0}}
    keys.setdefault("tables", {})[table] = {"x": quantiles.scores, "y": quantiles.values}
    _drive_together(keys, name, score)
    variants = [variant for variant in keys.get("variants", {}).values() if isinstance(variant, dict)]
    for holder in [keys, *variants, keys.get("sweep", {})]:
        override = holder.get("inputs", {}).get(name)
        if holder is not keys and any(isinstance(item, dict) for item in [override, *_items(override)]):
            raise InputError(
                f"inputs.{name}: this distribution has no family in Muster, so only a constant can replace it"
            )
        pearson = holder.get("correlations", {})
        ranks = holder.get("rank_correlations", {})
        if "file" in pearson or "file" in ranks or name in pearson or any(name in row for row in _rows(pearson)):
            raise InputError(
                f"inputs.{name}: this distribution has no family in Muster, so correlate it by `rank_correlations`, "
                "and not from a file"
            )
        # The two have the same ranks.
        for row in [*_rows(ranks), ranks]:
            if name in row:
                row[score] = row.pop(name)


def _drive_together(keys: dict[str, Any], name: str, score: str) -> None:
    """Or `drivers` would credit the score, and say that the input drives nothing."""
    if keys.get("drivers") is True:
        keys["drivers"] = {}
    groups = keys["drivers"].setdefault("groups", {}) if isinstance(keys.get("drivers"), dict) else None
    if isinstance(groups, dict):
        own = next((group for group in groups.values() if name in _items(group)), None)
        _items(own or groups.setdefault(name, [name])).append(score)


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _rows(table: dict[str, Any]) -> list[dict[str, Any]]:
    return [row for row in table.values() if isinstance(row, dict)]


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def words_in(value: Any) -> set[str]:
    """All that could be names in its expressions."""
    return {word for leaf in leaves(value) if isinstance(leaf, str) for word in re.findall(r"[\w.]+", leaf)}


def inputs_alone(keys: dict[str, Any]) -> dict[str, Any]:
    """The keys that it takes to draw the inputs, without the formulas that may read a model's outputs."""
    kept = {key: keys[key] for key in DRAWING if key in keys}
    while True:
        words = words_in(kept)
        formulas = {key: keys[key] for key in ("values", "series") if isinstance(keys.get(key), dict)}
        read = {key: {name: table[name] for name in table if name in words} for key, table in formulas.items()}
        if kept == kept | read:
            return kept
        kept |= read
