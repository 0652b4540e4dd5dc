"""Calls the function for a request, with every generator seeded."""

from __future__ import annotations

import itertools
import traceback
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from . import arguments, returns
from .frames import Answer, Failure, Request
from .generators import Ambient, Keyed
from .loading import Loaded
from .manifest import Manifest

#: A request with more rows is of a quick function, for which needless seeding would be most of the work.
FEW_ROWS = 16
#: For generators that the function seems not to use.
IDLE_SEEDS = (0x1D1E5EED5EED, 0x1D1E5EED)


class Caller:
    def __init__(self, loaded: Loaded, manifest: Manifest) -> None:
        self.manifest = manifest
        self.function = loaded.function
        self.keyed = Keyed()
        self._names = manifest.positional + manifest.keywords
        self._takes_rng = manifest.is_given("rng")
        self._ambient = loaded.ambient
        self._used: list[Ambient] = []

    def answer(self, request: Request) -> Answer:
        if not self.manifest.vectorized:
            return self._answer_rows(request)
        try:
            return returns.of_block(self.call(*self.prepare(request)), self.manifest, request.count)
        except (Exception, SystemExit) as error:  # noqa: BLE001
            return Answer(np.empty((0, 0)), failure=failure_of(error))

    def prepare(self, request: Request) -> list[Any]:
        """Seeds every generator, and gives the arguments, for a request that takes one call."""
        seed = request.header["seed"]
        short_seed = request.header["seed32"]
        next(self.keyed.seed_each(np.array([seed], np.uint64)))
        for generator in self._ambient:
            generator.seed(seed, short_seed)
        if not self.manifest.vectorized:
            return [next(iter(column)) for column in self._columns(request)]
        inputs = request.inputs
        given = {"rng": self.keyed.rng, "seed": short_seed, "size": request.count}

        def argument(name: str) -> Any:
            if name in inputs:
                return arguments.for_block(inputs[name], self.manifest.types[name])
            return request.iterations if name == "iteration" else given[name]

        return [argument(name) for name in self._names]

    def call(self, *values: Any, through: Callable[..., Any] | None = None) -> Any:
        """`through` is given the function and its arguments, as a debugger wants."""
        positional = values[: len(self.manifest.positional)]
        keywords = dict(zip(self.manifest.keywords, values[len(positional) :]))
        if through:
            return through(self.function, *positional, **keywords)
        return self.function(*positional, **keywords)

    def _answer_rows(self, request: Request) -> Answer:
        """Seeding a generator that nothing draws from changes no answer. So it is left out, and that is checked."""
        if request.count <= FEW_ROWS:
            answer = self._run(request, self._ambient)
            if not answer.failure:
                last_seeds = int(request.seeds[-1]), int(request.short_seeds[-1])
                self._used += [generator for generator in self._idle() if generator.was_used_since(*last_seeds)]
            return answer
        while True:
            idle = self._idle()
            for generator in idle:
                generator.seed(*IDLE_SEEDS)
            answer = self._run(request, self._used)
            used = [generator for generator in idle if generator.was_used_since(*IDLE_SEEDS)]
            if idle and not used and not self._is_confirmed(request, answer):
                used = idle
            if not used:
                return answer
            self._used += used

    def _idle(self) -> list[Ambient]:
        return [generator for generator in self._ambient if generator not in self._used]

    def _is_confirmed(self, request: Request, answer: Answer) -> bool:
        """A function that draws from a copy of a generator leaves no trace on it, but answers otherwise."""
        if not answer.values.size:
            return True
        again = self._run(request, self._ambient, rows=1)
        return again.values.tobytes() == answer.values[:, :1].tobytes()

    def _columns(self, request: Request, rows: int | None = None) -> list[Iterable[Any]]:
        inputs = request.inputs
        count = rows or request.count

        def column(name: str) -> Iterable[Any]:
            if name in inputs:
                return arguments.for_rows(inputs[name].head(count), self.manifest.types[name], count)
            if name == "rng":
                return itertools.repeat(self.keyed.rng, count)
            return list((request.iterations if name == "iteration" else request.short_seeds)[:count].tolist())

        return [column(name) for name in self._names]

    def _seed_each(self, request: Request, ambient: list[Ambient], count: int) -> Iterator[object]:
        """Each step seeds the generators for the next row."""
        seeds = request.seeds[:count]
        steps = [self.keyed.seed_each(seeds)] if self._takes_rng else []
        if ambient:
            steps += [map(generator.seed, seeds.tolist(), request.short_seeds.tolist()) for generator in ambient]
        if not steps:
            return itertools.repeat(None, count)
        return steps[0] if len(steps) == 1 else zip(*steps)

    def _run(self, request: Request, ambient: list[Ambient], rows: int | None = None) -> Answer:
        count = rows or request.count
        function = self.call if self.manifest.keywords else self.function
        columns = self._columns(request, count)
        calls = map(function, *columns) if columns else itertools.starmap(function, itertools.repeat(()))
        entries = returns.Rows(self.manifest)
        gather = entries.gathered.append
        try:
            for _, returned in zip(self._seed_each(request, ambient, count), calls):
                try:
                    gather(entries[type(returned)](returned))
                except KeyError:
                    gather(entries.entry(returned))
        except (Exception, SystemExit) as error:  # noqa: BLE001
            return entries.answer(failure_of(error))
        # That exception ends a loop without a word.
        stopped = Failure("the function raised StopIteration") if len(entries.gathered) < count else None
        return entries.answer(stopped)


def failure_of(error: BaseException) -> Failure:
    """With the traceback from the user's own code on."""
    if isinstance(error, returns.BadReturn):
        return Failure(_encodable(str(error)))
    trace = error.__traceback__
    while trace and str(trace.tb_frame.f_globals.get("__name__")).startswith(("muster.", "muster_worker.")):
        trace = trace.tb_next
    log = "".join(traceback.format_exception(type(error), error, trace))
    summary = "".join(traceback.format_exception_only(type(error), error)).strip()
    # A library that is missing is no chance event, and must not be tolerated as one.
    return Failure(_encodable(f"the function raised {summary:.1000}"), _encodable(log), isinstance(error, ImportError))


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
