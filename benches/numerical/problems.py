"""The problems of `tests/problems`, as Muster runs them."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[2] / "tests/problems"
ANSWERS = json.loads((FOLDER / "answers.json").read_text())
SEEDS = range(int(os.environ.get("SEEDS", "200")))


def result_of(name: str, seed: int, rules: str) -> Any:
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as job:
        job.write(f"seed = {seed}\n{rules}\n{(FOLDER / f'{name}.toml').read_text()}")
        job.flush()
        return json.loads(subprocess.check_output([sys.argv[1], "run", "--threads", "1", "--json", job.name]))
