"""Jobs on a fleet."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from . import bridge, program
from .bridge import Conversation, Source
from .errors import Interrupted, MusterError
from .records import Record
from .result import Result
from .study import Model, Study, as_study


def connect(
    url: str | None = None,
    token: str | None = None,
    *,
    data_dir: str | os.PathLike[str] | None = None,
    private_network: bool = False,
) -> Fleet:
    """The fleet that the `muster` command would use with these flags.

    Without them, that is the one of MUSTER_URL, or of `muster login`, or else a `muster up` on this machine.
    """
    flags = {
        "URL": url,
        "TOKEN": token,
        "DATA_DIR": data_dir and os.path.abspath(data_dir),
        "PRIVATE_NETWORK": private_network,
    }
    fleet = Fleet({f"MUSTER_{name}": str(value) for name, value in flags.items() if value})
    # A wrong address or token should show here.
    fleet.jobs(limit=1)
    return fleet


class Fleet:
    """Get one from `connect`."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        self._settings = settings

    def submit(self, model: Model | Study = None, /, **keys: Any) -> Job:
        """Takes what `muster.run` takes. A function runs only on your own nodes that have --allow-commands."""
        source = replace(as_study(model, keys)._source, settings=self._settings)
        return Job(bridge.ask(source, "submit").header["job"]["id"], self._settings, is_own=True)

    def job(self, id: str) -> Job:
        """One that was submitted earlier, from anywhere."""
        job = Job(str(id), self._settings, is_own=False)
        job.status()
        return job

    def jobs(self, limit: int = 50) -> list[Record]:
        """The newest first."""
        return [Record(job) for job in program.command(["jobs", "--json", f"--limit={limit}"], self._settings)]

    def nodes(self) -> list[Record]:
        return [Record(node) for node in program.command(["nodes", "--json"], self._settings)]


class Job:
    """A submitted job. It goes on when Python ends."""

    def __init__(self, id: str, settings: Mapping[str, str], *, is_own: bool) -> None:
        self.id = id
        self._source = Source(id, settings=settings)
        self._is_own = is_own

    def __repr__(self) -> str:
        return f"<muster.Job {self.id}>"

    def status(self) -> Record:
        """Its `status`, its `progress`, and why it is `waiting`."""
        return Record(self._command("status", "--json"))

    def result(self, timeout: float | None = None, *, progress: bool = True) -> Result:
        """Waits for its end. After `timeout` seconds it raises TimeoutError, and the job goes on.

        An interrupt cancels a job that came from `submit`, and only stops the waiting for any other.
        """
        with Conversation(self._source, "read", progress=progress, waits=True) as conversation:
            timer = threading.Timer(timeout or 0, conversation.stop)
            try:
                if timeout is not None:
                    timer.start()
                event = conversation.last_event()
            except KeyboardInterrupt:
                if not self._is_own:
                    raise
                raise Interrupted(self._cancel_with_figures()) from None
            finally:
                timer.cancel()
        if event is None:
            status = self.status()
            if status.finished_at is None:
                raise TimeoutError(
                    f"job {self.id} is {status.status}" + (f"; {status.waiting}" if status.get("waiting") else "")
                )
        result = Result.of_event(event, self._source) if event else self.so_far()
        if result.provisional:
            raise MusterError(f"job {self.id} was cancelled; `so_far()` gives its figures")
        return result

    def so_far(self) -> Result:
        """Its figures as they stand. Until it has completed they are provisional, and have no digest."""
        return Result.of_event(bridge.ask(self._source, "read", waits=False), self._source)

    def cancel(self) -> None:
        self._command("cancel", "--json")

    def extend(self, *, iterations: int | None = None, target_error: float | str | None = None) -> Job:
        """Takes a completed job further, and repeats none of its work. Gives the same job."""
        flags = [] if iterations is None else [f"--iterations={iterations}"]
        flags += [] if target_error is None else [f"--target-error={target_error}"]
        self._command("extend", "--detach", *flags)
        return self

    def _cancel_with_figures(self) -> Result | None:
        try:
            self.cancel()
        except MusterError:
            # It may have ended just now. If not, the user must hear that it goes on.
            if self.status().finished_at is None:
                raise
        try:
            return self.so_far()
        except MusterError:
            return None

    def _command(self, *words: str) -> Any:
        return program.command([*words, "--", self.id], self._source.settings)
