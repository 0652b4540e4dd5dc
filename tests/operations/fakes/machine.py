"""Boots a server: its cloud-init runs in a scratch folder, where nft, tailscale and systemctl only note their calls."""

import ctypes
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

PR_SET_PDEATHSIG = 1


def run_cloud_init(root, config):
    """Gives its exit code and the calls that it made."""
    (root / "bin").mkdir(parents=True)
    for program in ("nft", "tailscale", "systemctl"):
        (root / "bin" / program).write_text(f'#!/bin/sh\necho "{program} $*" >>"$ROOT/calls"\n')
        (root / "bin" / program).chmod(0o755)
    paths = {file["path"]: root / Path(file["path"]).name for file in config["write_files"]}
    for file in config["write_files"]:
        paths[file["path"]].write_text(file["content"])
        paths[file["path"]].chmod(int(file["permissions"], 8))
    [command] = config["runcmd"]
    variables = {"PATH": f"{root}/bin:{os.environ['PATH']}", "ROOT": str(root)}
    return subprocess.call([paths.get(word, word) for word in command], env=variables), (root / "calls").read_text()


def start_service(root):
    """As systemd would, with one slot. It dies with the calling thread."""
    unit = dict(re.findall(r"^(\w+)=(.*)$", (root / "etc/systemd/system/muster-node.service").read_text(), re.MULTILINE))
    variables = dict(pair.split("=", 1) for pair in shlex.split(Path(unit["EnvironmentFile"]).read_text()))
    command = [*unit["ExecStart"].split(), "--slots", "1"]
    return subprocess.Popen(command, env=variables, preexec_fn=as_a_guest)  # noqa: PLW1509


def as_a_guest():
    os.nice(10)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
