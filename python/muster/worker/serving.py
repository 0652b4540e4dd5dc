"""A worker's life: it loads the function, and answers requests until there are no more."""

from __future__ import annotations

import gc
import importlib
import linecache
from pathlib import Path
from typing import BinaryIO

from . import generators
from .calling import IDLE_SEEDS, Caller, failure_of
from .fixed_seeds import SeedWatch
from .frames import Request
from .loading import load
from .manifest import PICKLE, SOURCE, Manifest
from .start import refuse


def serve(folder: Path, manifest: Manifest, requests: BinaryIO, answers: BinaryIO) -> None:
    remember_source(folder, manifest)
    # What a module draws as it is imported must be the same in every worker.
    for generator in generators.ambient([]):
        generator.seed(*IDLE_SEEDS)
    # A function that takes Muster's randomness fixes a seed on purpose.
    watch = None if manifest.is_given("rng") or manifest.is_given("seed") else SeedWatch()
    try:
        loaded = load((folder / PICKLE).read_bytes(), manifest.modules)
        for module, constants in loaded.constants.items():
            vars(importlib.import_module(module)).update(constants)
    except (Exception, SystemExit) as error:  # noqa: BLE001
        failure = failure_of(error)
        refuse(answers, failure.message.replace("the function", "loading the function", 1), failure.log)
        return
    caller = Caller(loaded, manifest)
    gc.freeze()
    for request in Request.all_from(requests):
        answer = caller.answer(request)
        if watch and (complaint := watch.review(request.header["first"])):
            refuse(answers, complaint)
            return
        answer.write(answers)


def remember_source(folder: Path, manifest: Manifest) -> None:
    """Lets tracebacks and debuggers show the lines of a cell or a script that is not on this machine."""
    source = (folder / SOURCE).read_text(encoding="utf-8").split("\n")
    files: dict[str, dict[int, str]] = {}
    for excerpt in manifest.excerpts:
        lines = source[excerpt.offset : excerpt.offset + excerpt.count]
        files.setdefault(excerpt.filename, {}).update(enumerate(lines, excerpt.first_line))
    for filename, known in files.items():
        if not linecache.getlines(filename):
            lines = [known.get(number, "") + "\n" for number in range(1, max(known) + 1)]
            linecache.cache[filename] = (0, None, lines, filename)
