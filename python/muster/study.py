"""A job that is ready to run, here or on a fleet."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from . import bridge, folder, program, tree
from .bridge import Source
from .errors import InputError, MusterError
from .records import Record
from .replay import Replay, replay
from .result import Result
from .running import File, Resume, run_here

#: A function, the path of a job file, or None if the keywords say it all.
Model = Callable[..., Any] | str | os.PathLike[str] | None
#: Keys of `[model]` that are keywords too. Its `series` is not, since a job has a table of that name.
MODEL_KEYS = ("outputs", "files", "env", "repeatable", "timeout_secs", "memory_mb", "block_iterations")


class Study:
    """A model and what to simulate with it. Every key of a job file is a keyword.

    A function is copied now, with the values that it captures, so later changes do not reach the study. With
    `vectorized`, it takes and returns arrays. With `requirements`, a node that lacks its libraries installs them:
    give True for those that it imports, or a list of more.
    """

    def __init__(
        self,
        model: Model = None,
        /,
        *,
        vectorized: bool = False,
        requirements: bool | Iterable[str] | None = False,
        **keys: Any,
    ) -> None:
        lifted = {key: keys.pop(key) for key in MODEL_KEYS if key in keys}
        if lifted and isinstance(keys.get("model", {}), dict):
            keys["model"] = keys.get("model", {}) | lifted
        built = tree.build(keys)
        if callable(model):
            # It brings in NumPy, which a job without a function can do without.
            from .function_model import FunctionModel

            self._source = FunctionModel(
                model, built, bool(vectorized), False if requirements is None else requirements
            ).write()
        elif vectorized or requirements:
            raise InputError("`vectorized` and `requirements` are for a function")
        elif model is None:
            self._source = folder.write(built.keys, built.files)
        elif not isinstance(model, (str, os.PathLike)):
            raise InputError(f"expected a function or the path of a job file, and not a {type(model).__name__}")
        elif built.files or "model" in built.keys:
            raise InputError("keywords cannot change a job file's `model`, or give it arrays")
        else:
            self._source = Source(os.path.abspath(model), built.keys)

    def run(
        self, *, threads: int | None = None, progress: bool = True, save: File | None = None, resume: Resume = "auto"
    ) -> Result:
        """Runs it on this machine, with one process for each core unless `threads` says how many.

        `save` names a file for its archive. A long run that was interrupted goes on, unless `resume` is "never".
        """
        return run_here(self._source, threads=threads, progress=progress, save=save, resume=resume)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Writes a job file for `muster run` and `muster submit`, and beside it the files that it needs."""
        path = Path(path)
        if path.suffix != ".toml":
            path /= "job.toml"
        keys = json.loads(bridge.ask(self._source, "save", folder=str(path.absolute().parent)).header["tree"])
        # The program hashes the files again, so they can be edited.
        keys.pop("artifacts", None)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(folder.as_toml(keys))
        return path

    def check(self) -> Record:
        """Tries a few iterations, tests that they repeat, and estimates the run time, as `muster check` does."""
        return self._check({})

    def replay(self, iteration: int, variant: str = "baseline", *, debug: bool = False) -> Replay:
        """Runs one iteration in this process. See `Result.replay`."""
        return replay(self._source, iteration, variant, debug)

    def _check(self, settings: Mapping[str, str]) -> Record:
        source = self._source
        if source.keys:
            raise InputError("a job file is checked as it stands; save the study first")
        try:
            return Record(program.command(["check", "--json", "--", source.name], settings))
        except MusterError as error:
            raise source.reworded(error) from None


def as_study(model: Model | Study, keys: dict[str, Any]) -> Study:
    if not isinstance(model, Study):
        return Study(model, **keys)
    if keys:
        raise InputError(f"a Study has its keys already, so it takes no `{next(iter(keys))}`")
    return model


def run(
    model: Model | Study = None,
    /,
    *,
    threads: int | None = None,
    progress: bool = True,
    save: File | None = None,
    resume: Resume = "auto",
    **keys: Any,
) -> Result:
    """Runs a function, a job file or formulas on all of this machine's cores. It takes the keywords of `Study`."""
    return as_study(model, keys).run(threads=threads, progress=progress, save=save, resume=resume)
