"""Spawns two balls in a live world, pushes one, and waits for it to hit the other.

Needs `pip install websockets`, and MUSTER_URL and MUSTER_TOKEN, which `muster up`
writes to its `env` file.
"""

import json
import os
from typing import Any
from urllib.request import Request, urlopen

from websockets.sync.client import connect

WORLDS = os.environ["MUSTER_URL"] + "/v1/worlds"
HEADERS = {"Authorization": "Bearer " + os.environ["MUSTER_TOKEN"]}


def call(method: str, path: str, body: object) -> Any:
    request = Request(WORLDS + path, json.dumps(body).encode(), HEADERS, method=method)
    with urlopen(request) as response:
        return json.loads(response.read() or "null")


world = call("POST", "", {"gravity": [0, 0, 0]})["id"]
balls = [{"position": [0, 0, 0]}, {"position": [3, 0, 0]}]
cue, _ = call("POST", f"/{world}/bodies", balls)["ids"]

url = f"{WORLDS.replace('http', 'ws', 1)}/{world}/stream?rate=5"
with connect(url, additional_headers=HEADERS) as stream:
    stream.send(json.dumps({"type": "impulse", "body": cue, "impulse": [2, 0, 0]}))
    for message in map(json.loads, stream):
        if message["type"] == "frame":
            print("tick", message["tick"], "x:", [row[1] for row in message["bodies"]])
        elif message["type"] == "contacts":
            print("body {} hit body {}".format(*message["contacts"][0]["bodies"]))
            break

call("DELETE", f"/{world}", {})
