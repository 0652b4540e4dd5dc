"""headscale's API for keys and machines. It holds each request to the spec."""

import re
from datetime import UTC, datetime

import jsonschema


class Headscale:
    def __init__(self, spec):
        self.spec = spec
        self.state = {"keys": [], "machines": []}
        sentinel = {"id": "1", "givenName": "sentinel-a", "tags": ["tag:sentinel"], "ipAddresses": ["127.0.0.1"]}
        self.settle([sentinel | {"online": True}])

    def settle(self, residents):
        """Sets the machines that were not rented."""
        schema = self.spec["definitions"]["v1Node"] | {"additionalProperties": False}
        for machine in residents:
            jsonschema.validate(machine, schema)
        self.state["residents"] = residents

    def hold_to_spec(self, method, path, body):
        template = re.sub(r"/rename/[^/]+$", "/rename/{newName}", re.sub(r"/node/\d+", "/node/{nodeId}", path))
        operation = self.spec["paths"][template][method.lower()]
        for parameter in operation.get("parameters", []):
            if parameter["in"] == "body":
                schema = self.spec["definitions"][parameter["schema"]["$ref"].split("/")[-1]]
                jsonschema.validate(body, schema | {"additionalProperties": False})

    def call(self, method, path, body):
        self.hold_to_spec(method, path, body)
        keys, machines = self.state["keys"], self.state["machines"]
        residents = self.state["residents"]
        match method, path.split("/")[3:]:
            case "POST", ["preauthkey"]:
                assert body["aclTags"] and all(tag.startswith("tag:") for tag in body["aclTags"]), body
                assert datetime.fromisoformat(body["expiration"]) > datetime.now(UTC), "born expired"
                keys.append(body | {"id": str(len(keys)), "key": f"hskey-auth-{len(keys)}", "used": False})
                return 200, {"preAuthKey": keys[-1]}
            case "POST", ["preauthkey", "expire"]:
                keys[int(body["id"])]["expiration"] = None
                return 200, {}
            case "GET", ["node"]:
                return 200, {"nodes": residents + machines}
            case "POST", ["node", number, "rename", name]:
                assert all(machine["givenName"] != name for machine in residents), "the name is taken"
                [machine] = (machine for machine in residents if machine["id"] == number)
                machine["givenName"] = name
                return 200, {"node": machine}
            case "DELETE", ["node", name] if machine := next((m for m in machines if m["id"] == name), None):
                machines.remove(machine)
                return 200, {}
        return 404, {"code": 5, "message": "not found"}

    def join(self, secret):
        key = next(key for key in self.state["keys"] if key["key"] == secret)
        if key["expiration"] and (key["reusable"] or not key["used"]):
            key["used"] = True
            self.state["machines"].append({"id": str(100 + int(key["id"])), "preAuthKey": {"id": key["id"]}})
