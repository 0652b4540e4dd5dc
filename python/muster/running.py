"""Runs a job on this machine."""

from __future__ import annotations

import os
from typing import Literal, get_args

from . import bridge
from .bridge import Conversation, Source
from .errors import InputError, Interrupted, MusterError
from .result import Result

Resume = Literal["auto", "always", "never"]
File = str | os.PathLike[str]


def run_here(source: Source, *, threads: int | None, progress: bool, save: File | None, resume: Resume) -> Result:
    if resume not in get_args(Resume):
        raise InputError(f"resume: expected 'auto', 'always' or 'never', and not {resume!r}")
    details = {"threads": bridge.thread_count(threads), "save": save and os.path.abspath(save), "resume": resume}
    with Conversation(source, "run", progress=progress, **details) as conversation:
        try:
            event = conversation.last_event()
        except KeyboardInterrupt:
            conversation.stop()
            event = conversation.last_event()
            raise Interrupted(Result.of_event(event, source) if event else None) from None
    assert event
    result = Result.of_event(event, source)
    if result.provisional:
        raise MusterError("the `muster` program was stopped before the result")
    return result
