"""What can go wrong."""

from __future__ import annotations

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .bridge import Source
    from .replay import Replay
    from .result import Result


class MusterError(Exception):
    """Muster could not do what was asked."""


class InputError(MusterError, ValueError):
    """A study or an argument is wrong. The message names the key."""


class JobFailed(MusterError):
    """The model raised an exception, crashed, hung, or could not start."""

    def __init__(self, message: str, log: str = "", iteration: int | None = None, variant: str | None = None) -> None:
        super().__init__(message, log, iteration, variant)
        self.message = message
        #: The end of what the model printed, and then its traceback.
        self.log = log
        self.iteration = iteration
        self.variant = variant or "baseline"
        self._source: Source | None = None

    def __str__(self) -> str:
        place = "" if self.iteration is None else f" at iteration {self.iteration}"
        if self.variant != "baseline":
            place += f" in variant `{self.variant}`"
        parts = [f"the job failed{place}: {self.message}", self.log.strip("\n")]
        if self.iteration is not None:
            parts.append("This error's `replay()` runs that iteration in this process.")
        return "\n\n".join(filter(None, parts))

    def __reduce__(self) -> tuple[type[JobFailed], tuple[object, ...]]:
        return JobFailed, self.args

    def replay(self, *, debug: bool = False) -> Replay:
        """Runs the iteration that failed in this process. See `Result.replay`."""
        from .replay import replay

        if self.iteration is None or self._source is None:
            raise MusterError("there is no iteration to replay")
        return replay(self._source, self.iteration, self.variant, debug)


class Interrupted(KeyboardInterrupt):
    """The work was stopped. `result` has the figures so far, if there are any."""

    def __init__(self, result: Result | None) -> None:
        super().__init__()
        self.result = result


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        library = module.partition(".")[0]
        raise MusterError(f"this needs {library}: install it, or Muster with the extra [{extra}]") from error
