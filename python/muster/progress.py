"""A progress bar, in a notebook or on a terminal."""

from __future__ import annotations

import html
import shutil
import sys
import time
from typing import Any

#: A job that ends sooner needs no bar.
QUIET_SECS = 0.3
REDRAW_SECS = 0.1
BAR_CHARACTERS = 30


class ProgressBar:
    def __init__(self) -> None:
        self._next_draw = time.monotonic() + QUIET_SECS
        self._is_notebook = _is_notebook()
        self._is_terminal = not self._is_notebook and sys.stderr is not None and sys.stderr.isatty()
        self._handle: Any = None
        self._is_drawn = False
        self._waiting: str | None = None

    def show(self, done: int, planned: int, waiting: str | None) -> None:
        # A reason to wait may be the last news for a long time.
        is_news = waiting != self._waiting and "queue" not in (waiting or "queue")
        if not is_news and time.monotonic() < self._next_draw:
            return
        self._next_draw = time.monotonic() + REDRAW_SECS
        self._waiting = waiting
        share = min(done / max(planned, 1), 1)
        words = f"waiting: {waiting}" if waiting else f"{share:.0%}  {done:,} of {planned:,} iterations"
        if self._is_notebook:
            self._display(f'<progress value="{share:.4f}" max="1"></progress> {html.escape(words)}', words)
        elif self._is_terminal:
            line = f"{'━' * round(share * BAR_CHARACTERS):─<{BAR_CHARACTERS}} {words}" if not waiting else words
            print(f"\r{line[: shutil.get_terminal_size().columns - 1]}\x1b[K", end="", file=sys.stderr, flush=True)
        elif is_news:
            print(words, file=sys.stderr)
        self._is_drawn = True

    def close(self) -> None:
        if self._is_drawn and self._is_notebook:
            self._display("", "")
        elif self._is_drawn and self._is_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def _display(self, markup: str, words: str) -> None:
        bundle = {"text/html": markup, "text/plain": words}
        if self._handle:
            self._handle.update(bundle, raw=True)
        else:
            self._handle = sys.modules["IPython.display"].display(bundle, raw=True, display_id=True)


def _is_notebook() -> bool:
    return "IPython.display" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")
