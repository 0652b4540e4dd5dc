#!/usr/bin/env python3
"""The `fly` command, as far as fly/deploy uses it. It keeps its calls, and each app's secrets and addresses, in $HOME."""

import json
import sys
from pathlib import Path

words = sys.argv[1:]
with (Path.home() / "calls").open("a") as calls:
    print(*words, file=calls)
app = words[words.index("--app") + 1] if "--app" in words else words[2]
secrets_file = Path.home() / f"{app}.env"
addresses_file = Path.home() / f"{app}.ips"

if words[:2] == ["apps", "create"]:
    secrets_file.touch(exist_ok=False)
    addresses_file.touch()
if not secrets_file.exists():
    sys.exit(f"no app is named {app}")
secrets = dict(line.split("=", 1) for line in secrets_file.read_text().splitlines())


def imported(value):
    """Outside quotes, a # starts a comment."""
    return value[1:-1] if value.startswith('"') and value.endswith('"') else value.split("#")[0]


match words:
    case ["secrets", "import", "--stage", *_]:
        secrets |= {name: imported(value) for name, value in (line.rstrip("\n").split("=", 1) for line in sys.stdin)}
    case ["secrets", "unset", "--stage", "--app", _, name]:
        del secrets[name]
    case ["secrets", "list", "--json", *_]:
        print(json.dumps([{"name": name, "digest": "0", "status": "Deployed"} for name in secrets], indent=4))
    case ["ips", "list", "--json", *_]:
        print(json.dumps([{"Type": kind} for kind in addresses_file.read_text().split()], indent=4))
    case ["ips", "allocate-v4", "--app", _, "--yes"] | ["ips", "allocate-v6", "--app", _]:
        addresses_file.write_text(addresses_file.read_text() + words[1].removeprefix("allocate-") + "\n")
    case ["ssh", "console", *_] if (Path.home() / f"{app}.down").exists():
        sys.exit(f"app {app} has no started VMs")
    case ["ssh", "console", *_]:
        print("made-by-headscale")
    case ["apps", "create", *_] | ["status", *_] | ["deploy", *_] | ["scale", "count", *_]:
        pass
    case _:
        sys.exit("unknown command")
secrets_file.write_text("".join(f"{name}={value}\n" for name, value in secrets.items()))
