"""Real `muster` processes, and what several tests say."""

import contextlib
import importlib
import os
import subprocess
import sys
import textwrap
import threading
from dataclasses import dataclass
from pathlib import Path

import muster

CHECKOUT = Path(__file__).parents[2]
#: Only a failing test waits this long.
PATIENCE_SECS = 300


@contextlib.contextmanager
def serving(command, ready, variables):
    """From when it has logged `ready`."""
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as process:
        give_up = threading.Timer(PATIENCE_SECS, process.kill)
        give_up.start()
        log = []
        for line in process.stderr:
            log.append(line)
            if ready in line:
                break
        give_up.cancel()
        reader = threading.Thread(target=log.extend, args=[process.stderr])
        reader.start()
        try:
            assert any(ready in line for line in log)
            yield
        finally:
            process.terminate()
            reader.join()
            print(*log, sep="")


@dataclass
class Sentinel:
    binary: str
    home: Path
    #: As `muster up` writes them.
    variables: dict

    @staticmethod
    @contextlib.contextmanager
    def started(binary, home):
        command = [binary, "up", "--listen", "127.0.0.1:0", "--slots", "0", "--data-dir", home / "up"]
        with serving(command, "Muster is up", {"PATH": os.environ["PATH"], "HOME": home}):
            lines = (home / "up/env").read_text().splitlines()
            yield Sentinel(binary, home, dict(line.split("=", 1) for line in lines if line.startswith("MUSTER_")))

    def node(self, name, path=None, flags=("--allow-commands",)):
        """It has neither the package nor the user's folder."""
        command = [self.binary, "node", "--name", name, "--slots", "1", "--data-dir", self.home / name, *flags]
        variables = {key: self.variables[key] for key in ("MUSTER_URL", "MUSTER_JOIN_TOKEN")}
        variables |= {"PATH": path or os.path.dirname(sys.executable), "HOME": self.home}
        return serving(command, "hearing pushes", variables)

    def client_variables(self):
        return {key: self.variables[key] for key in ("MUSTER_URL", "MUSTER_TOKEN")}

    def connect(self):
        return muster.connect(*self.client_variables().values())


def output_of(*command, timeout=PATIENCE_SECS, **options):
    ended = subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False, **options)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(textwrap.dedent(text))
    importlib.invalidate_caches()


def assert_covers(figure, truth):
    """The interval is widened by three quarters, so that an honest one fails about once in 2,000."""
    slack = 0.375 * (figure["high"] - figure["low"])
    assert figure["low"] - slack <= truth <= figure["high"] + slack


def newsvendor(**keys):
    def profit(demand, stock, rng):
        return {"profit": 5 * min(demand, stock) - 3 * stock, "noise": rng.normal()}

    return muster.Study(profit, **{"inputs": {"demand": muster.normal(100, 20), "stock": 90}, **keys})


#: 5 × (90 − 20 × (φ(0.5) − 0.5 × Φ(−0.5))) − 270
NEWSVENDOR_PROFIT = 160.2203
