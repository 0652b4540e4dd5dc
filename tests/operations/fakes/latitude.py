"""Latitude.sh, with a headscale beside it, on loopback: `latitude.py PORT SPECS ARCHIVE`.

It holds each request to the API's spec, and each cloud-init to its schema. Tests steer it under /fake.
"""

import base64
import json
import re
import sys
import threading
import time
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import jsonschema
import machine
import yaml
from headscale import Headscale

PORT, SPECS, ARCHIVE = int(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3])
SPEC = yaml.load((SPECS / "latitude.openapi.yaml").read_text(), yaml.CSafeLoader)
STATUSES = SPEC["components"]["schemas"]["server_data"]["properties"]["attributes"]["properties"]["status"]["enum"]
CLOUD_CONFIG = json.loads((SPECS / "cloud-config.schema.json").read_text())

tailnet = Headscale(json.loads((SPECS / "headscale.swagger.json").read_text()))
lock = threading.Lock()
state = {"servers": [], "user_data": {}, "faults": {"order": [], "delete": []}, "rejected": [], "listings": 0}
nodes = {}


def as_json_schema(schema):
    if isinstance(schema, list):
        return [as_json_schema(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    converted = {key: as_json_schema(part) for key, part in schema.items()}
    return {"anyOf": [converted, {"type": "null"}]} if schema.get("nullable") is True else converted


def hold_to_spec(method, path, query, content_type, body):
    template = re.sub(r"^/(server|user_data)(s?)/[^/]+$", r"/\1\2/{\1_id}", path)
    operation = SPEC["paths"][template][method.lower()]
    parameters = {parameter["name"]: parameter["schema"] for parameter in operation.get("parameters", [])}
    for name, text in query.items():
        jsonschema.validate(int(text) if parameters[name]["type"] == "integer" else text, parameters[name])
    if "requestBody" in operation:
        jsonschema.validate(body, as_json_schema(operation["requestBody"]["content"][content_type]["schema"]))


def refusal(status, code, **more):
    return status, {"errors": [{"code": code, "status": str(status), "title": code, "detail": code, **more}]}


FAULTS = {
    "throttled": refusal(429, "RATE_LIMIT_EXCEEDED", meta={"retry_after": 1}),
    "no stock": refusal(422, "SERVERS_OUT_OF_STOCK"),
    "fails": refusal(500, "INTERNAL_ERROR"),
}


def next_fault(kind):
    return state["faults"][kind].pop(0) if state["faults"][kind] else None


def add_server(hostname, status="on"):
    server = {"id": f"sv_{len(state['servers'])}", "hostname": hostname, "created": time.time(), "deleted": None}
    server["status"] = status
    state["servers"].append(server)
    return server


def shown(server):
    created = datetime.fromtimestamp(int(server["created"]), UTC).isoformat()
    attributes = {"hostname": server["hostname"], "status": server["status"], "created_at": created}
    return {"id": server["id"], "type": "servers", "attributes": attributes}


def remove(server):
    server["deleted"] = time.time()
    if node := nodes.pop(server["id"], None):
        node.kill()


def boot(server, config):
    root = Path.cwd() / server["id"]
    code, calls = machine.run_cloud_init(root, config)
    with lock:
        server["setup_code"], server["calls"] = code, calls
        if server["deleted"]:
            return
        tailnet.join(re.search(r"--authkey (\S+)", calls)[1])
        if "systemctl restart muster-node" not in calls:
            return
        server["variables"] = (root / "etc/muster/node.env").read_text()
        node = nodes[server["id"]] = machine.start_service(root)
    node.wait()


def store_user_data(attributes):
    text = base64.b64decode(attributes["content"], validate=True).decode()
    header, config = text.split("\n", 1)
    assert header == "#cloud-config" and not re.search(r"\{\{ *\w+ *\}\}", text), "not a plain cloud-config"
    jsonschema.Draft4Validator(CLOUD_CONFIG).validate(json.loads(config))
    name = f"ud_{time.monotonic_ns()}"
    state["user_data"][name] = json.loads(config)
    return 201, {"data": {"id": name, "type": "user_data"}}


def order(attributes):
    assert attributes["billing"] == "hourly" and re.fullmatch(r"[\w.-]{1,32}", attributes["hostname"]), attributes
    config, fault = state["user_data"][attributes["user_data"]], next_fault("order")
    if fault in FAULTS:
        return FAULTS[fault]
    server = add_server(attributes["hostname"])
    if fault != "never joins":
        threading.Thread(target=boot, args=(server, config), daemon=True).start()
    return None if fault == "no reply" else (201, {"data": shown(server)})


def call(method, path, query, body):
    rented = [server for server in state["servers"] if not server["deleted"]]
    match method, path.split("/")[1:]:
        case "GET", ["servers"]:
            state["listings"] += 1
            size, page = int(query.get("page[size]", 20)), int(query.get("page[number]", 1))
            return 200, {"data": [shown(server) for server in rented[(page - 1) * size : page * size]]}
        case "POST", ["user_data"]:
            return store_user_data(body["data"]["attributes"])
        case "POST", ["servers"]:
            return order(body["data"]["attributes"])
        case "DELETE", ["user_data", name] if state["user_data"].pop(name, None):
            return 204, None
        case "DELETE", ["servers", name] if server := next((s for s in rented if s["id"] == name), None):
            return FAULTS[fault] if (fault := next_fault("delete")) else (204, remove(server))
    return refusal(404, "NOT_FOUND")


def steer(wishes):
    state["faults"] |= wishes.get("faults", {})
    for hostname in wishes.get("add", []):
        add_server(hostname)
    if prefix := wishes.get("add in each status"):
        for status in STATUSES:
            add_server(prefix + status, status)
    if "residents" in wishes:
        tailnet.settle(wishes["residents"])
    for server in state["servers"]:
        if server["hostname"] == wishes.get("preempt"):
            remove(server)
    return 200, state | tailnet.state


class Handler(BaseHTTPRequestHandler):
    def answer(self, url, body):
        if url.path == "/fake":
            return steer(body)
        is_headscale = url.path.startswith("/api/v1/")
        if self.headers["Authorization"] != ("Bearer headscale-key" if is_headscale else "Bearer latitude-key"):
            return refusal(401, "UNAUTHORIZED")
        query = dict(parse_qsl(url.query))
        try:
            if is_headscale:
                return tailnet.call(self.command, url.path, body)
            hold_to_spec(self.command, url.path, query, self.headers["Content-Type"], body)
            return call(self.command, url.path, query, body)
        except (AssertionError, KeyError, ValueError, jsonschema.ValidationError) as error:
            state["rejected"].append(f"{self.command} {self.path}: {error!r}")
            return refusal(422, "VALIDATION_ERROR")

    def do_GET(self):
        if self.path == "/release.tar.gz":
            return self.reply(200, ARCHIVE.read_bytes())
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        with lock:
            answer = self.answer(urlsplit(self.path), body)
            text = json.dumps(answer[1]) if answer and answer[1] else ""
        return self.reply(answer[0], text.encode()) if answer else self.rfile.read()

    do_POST = do_DELETE = do_GET

    def reply(self, status, content):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever()
