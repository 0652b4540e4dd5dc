"""What a function needs where it runs: the user's own modules, which are sent, and libraries, which are checked."""

from __future__ import annotations

import ast
import dis
import importlib.util
import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType
from typing import Any

from . import constants
from .errors import InputError
from .pickling import Pickled
from .worker.installed import normalized, version_of

#: The job's runtime holds these, or they are never imported.
PROVIDED = {"muster", "cloudpickle", "__main__"}
#: Code under these conditions does not run when a worker imports it.
NEVER_IN_WORKERS = {"__name__ == '__main__'", "TYPE_CHECKING", "typing.TYPE_CHECKING"}
PINNED = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:==\s*([\w.!+-]+)\s*)?")


@dataclass
class Needs:
    #: The source of the user's own modules, by its path in the job.
    files: dict[str, bytes] = field(default_factory=dict)
    #: Those of them that may have generators among their globals.
    modules: list[str] = field(default_factory=list)
    #: By module, the constants that no longer have the values of its source.
    constants: dict[str, dict[str, Any]] = field(default_factory=dict)
    libraries: dict[str, str | None] = field(default_factory=dict)
    requirements: list[str] | None = None
    needs_uv: bool = False

    def require(self, stated: bool | Iterable[str]) -> None:
        """Lets nodes install the libraries, and whatever else is `stated`."""
        if isinstance(stated, str):
            raise InputError(f"requirements: expected True or a list, like [{stated!r}]")
        others = []
        for requirement in [] if isinstance(stated, bool) else stated:
            if pinned := PINNED.fullmatch(requirement):
                library = normalized(pinned[1])
                self.libraries[library] = pinned[2] or version_of(library)
            else:
                others.append(requirement)
        pins = [f"{library}=={version}" if version else library for library, version in self.libraries.items()]
        self.requirements = pins + others
        self.needs_uv = bool(others)


def find(pickled: Pickled) -> Needs:
    needs = Needs()
    queue = ["numpy", *pickled.modules]
    for function in pickled.functions:
        queue += _imported_by_code(function.__code__, function.__globals__.get("__package__"))
    seen = set()
    while queue:
        name = queue.pop()
        if name in seen or name.partition(".")[0] in PROVIDED:
            continue
        seen.add(name)
        parent = name.rpartition(".")[0]
        top = _find_spec(name.partition(".")[0])
        if top is None or _is_standard(top):
            continue
        if _is_installed(top):
            if parent:
                queue.append(top.name)
            else:
                needs.libraries |= _libraries_with(top.name)
            continue
        # A package may import its modules by names that it computes.
        queue += [parent] if parent else [loaded for loaded in list(sys.modules) if loaded.startswith(name + ".")]
        spec = _find_spec(name)
        if spec and spec.has_location:
            queue += _add_module(needs, name, spec)
    needs.modules.sort()
    needs.libraries = dict(sorted(needs.libraries.items()))
    return needs


def _add_module(needs: Needs, name: str, spec: ModuleSpec) -> list[str]:
    """Gives the modules that it imports."""
    origin = Path(str(spec.origin))
    is_package = spec.submodule_search_locations is not None
    ending = "." + origin.name.partition(".")[2]
    path = name.replace(".", "/") + ("/__init__" if is_package else "") + ending
    try:
        needs.files[path] = origin.read_bytes()
        if ending != ".py":
            return []
        module = ast.parse(needs.files[path], origin)
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"the function needs the module `{name}`, which cannot be read: {error}") from error
    if any(_may_make_generator(statement) for statement in module.body):
        needs.modules.append(name)
    if changed := constants.changed_in(name, module):
        needs.constants[name] = changed
    return list(_imported_by_source(module, name if is_package else name.rpartition(".")[0]))


def _may_make_generator(statement: ast.stmt) -> bool:
    """It goes by the source, so that the generators' numbers do not depend on what this process has imported."""
    if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)) or _is_never_run(statement):
        return False
    assignments = (node for node in ast.walk(statement) if isinstance(node, (ast.Assign, ast.AnnAssign)))
    return any(isinstance(assignment.value, ast.Call) for assignment in assignments)


def _is_never_run(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) in NEVER_IN_WORKERS


def _imported_by_source(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from _resolved(node.module or "", node.level, [alias.name for alias in node.names], package)
    for child in node.orelse if isinstance(node, ast.If) and _is_never_run(node) else ast.iter_child_nodes(node):
        yield from _imported_by_source(child, package)


def _imported_by_code(code: CodeType, package: str | None) -> Iterator[str]:
    instructions = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for level, names, step in zip(instructions, instructions[1:], instructions[2:]):
        if step.opname == "IMPORT_NAME":
            yield from _resolved(step.argval, level.argval, names.argval or [], package)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _imported_by_code(constant, package)


def _resolved(module: str, level: int, names: Iterable[str], package: str | None) -> list[str]:
    """Any of `names` may be a module too."""
    try:
        module = importlib.util.resolve_name("." * level + module, package)
    except ImportError:
        return []
    return [module, *(f"{module}.{name}" for name in names if name != "*")]


def _find_spec(name: str) -> ModuleSpec | None:
    """Imports nothing, not even a module's package."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    parent, _, last = name.rpartition(".")
    if not parent:
        return importlib.util.find_spec(name)
    package = _find_spec(parent)
    folders = package and package.submodule_search_locations
    return PathFinder.find_spec(last, list(folders)) if folders else None


def _place(spec: ModuleSpec) -> Path | None:
    places = [spec.origin] if spec.has_location else list(spec.submodule_search_locations or [])
    return Path(str(places[0])) if places else None


def _is_installed(spec: ModuleSpec) -> bool:
    place = _place(spec)
    if place is None:
        return False
    # Some systems keep each library in a folder of any name, beside its metadata.
    folder = place.parents[1] if place.name == "__init__.py" else place.parent
    return bool({"site-packages", "dist-packages"} & set(place.parts)) or any(folder.glob(f"{spec.name}-*.dist-info"))


def _is_standard(spec: ModuleSpec) -> bool:
    place = _place(spec)
    if place is None:
        return True
    folders = [Path(os.__file__).parent, Path(sys.base_exec_prefix, sys.platlibdir)]
    return any(map(place.is_relative_to, folders)) and not _is_installed(spec)


def _libraries_with(module: str) -> dict[str, str | None]:
    """Most have their module's name, and listing all that are installed is slow."""
    if version := version_of(module):
        return {normalized(module): version}
    from importlib import metadata

    return {normalized(library): version_of(library) for library in metadata.packages_distributions().get(module, [])}
