"""Runs one iteration of a function in this process."""

from __future__ import annotations

import contextlib
import filecmp
import os
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import bridge
from .bridge import Conversation, Source
from .bundle import OWN_FOLDER
from .errors import InputError, MusterError
from .scratch import Scratch

if TYPE_CHECKING:
    from .worker.calling import Caller
    from .worker.frames import Request

#: What is staged changes the whole process.
STAGING = threading.RLock()


@dataclass(frozen=True)
class Replay:
    """One iteration. A vectorized function was called for its whole block, and these are its row of that."""

    inputs: dict[str, Any]
    #: What the function returned, or the metrics of any other model.
    outputs: dict[str, Any]


class NotAFunction(Exception):
    """The job's model is of another kind."""


@dataclass(frozen=True)
class Stage:
    """A copy of the function as it was sent, and the request that a worker gets."""

    caller: Caller
    request: Request


@contextlib.contextmanager
def staged(source: Source, iteration: int, variant: str) -> Iterator[Stage]:
    """With a worker's files and variables. Afterwards, those and the user's generators are as they were."""
    import numpy as np

    from .worker import calling, frames, loading, manifest, serving
    from .worker.environment import this_python

    scratch = Scratch()
    with Conversation(source, "request", iteration=iteration, variant=variant, folder=str(scratch.path)) as asking:
        events = list(asking.events())
    found = next(scratch.path.glob(f"{OWN_FOLDER}/*/{manifest.MANIFEST}"), None)
    if found is None:
        raise NotAFunction
    variables, event = events
    stated = manifest.Manifest.read(found.parent)
    if stated.python != this_python():
        raise MusterError(f"the function was pickled by {stated.python}, and this is {this_python()}")
    serving.remember_source(found.parent, stated)
    with contextlib.ExitStack() as undo:
        undo.enter_context(STAGING)
        _enter(scratch.path, variables.header["env"], undo)
        # Last, so that a debugger shows the user's own files where they are at hand.
        sys.path.append(str(scratch.path))
        undo.callback(sys.path.remove, str(scratch.path))
        loaded = loading.load(found.with_name(manifest.PICKLE).read_bytes(), stated.modules)
        for generator in loaded.ambient:
            undo.callback(generator.restore, generator.save())
        request = frames.Request(event.header, np.frombuffer(event.body, frames.DOUBLE).copy())
        yield Stage(calling.Caller(loaded, stated), request)


def _enter(folder: Path, variables: dict[str, str], undo: contextlib.ExitStack) -> None:
    """The working directory is all threads', so it changes only if it lacks the job's data."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    data = (path for path in paths if path.parts[0] != OWN_FOLDER and path.suffix != ".py")
    if not all(path.is_file() and filecmp.cmp(path, folder / path, shallow=False) for path in data):
        undo.callback(os.chdir, os.getcwd())
        os.chdir(folder)
    for name, value in variables.items():
        if name in os.environ:
            undo.callback(os.environ.update, {name: os.environ[name]})
        else:
            undo.callback(os.environ.pop, name, None)
        os.environ[name] = value


def replay(source: Source, iteration: int, variant: str, debug: bool) -> Replay:
    iteration = bridge.whole_number("iteration", iteration, 0)
    try:
        return _replay_function(source, iteration, variant, debug)
    except NotAFunction:
        if debug:
            raise InputError("debug: the job's model is not a Python function") from None
    shown = bridge.ask(source, "replay", iteration=iteration, variant=variant).header
    return Replay(shown["inputs"], shown["metrics"])


def _replay_function(source: Source, iteration: int, variant: str, debug: bool) -> Replay:
    import pdb  # noqa: T100

    from .worker import arguments, returns

    with staged(source, iteration, variant) as stage:
        request = stage.request
        stated = stage.caller.manifest
        if iteration in request.header["skipped"]:
            raise MusterError(f"an input of iteration {iteration} could not be drawn, so the function was not called")
        row = request.iterations.tolist().index(iteration)
        columns = {name: column for name, column in request.inputs.items() if name in stated.types}
        inputs = {
            name: list(arguments.for_rows(it, stated.types[name], request.count))[row] for name, it in columns.items()
        }
        returned = stage.caller.call(*stage.caller.prepare(request), through=pdb.Pdb().runcall if debug else None)
    if returned is None:
        return Replay(inputs, {})
    names = stated.outputs + stated.series
    try:
        values = returns.outputs_in(returned, names, is_block=stated.vectorized)
        if stated.vectorized:
            returns.of_block(returned, stated, request.count)
            values = [None if value is None else list(value)[row] for value in values]
    except returns.BadReturn as error:
        raise MusterError(str(error)) from None
    return Replay(inputs, dict(zip(names, values)))
