"""Finding, changing, comparing and keeping jobs, and a colleague's function on the lead's node."""

import http.server
import queue
import threading
from datetime import datetime, timedelta, timezone

import pytest
from standardwebhooks import Webhook, WebhookVerificationError
from support import PATIENCE_SECS, newsvendor

import muster

FORMULA = {"inputs": {"x": muster.normal(0, 1), "k": 1}, "metrics": {"y": "x + k"}, "iterations": 2000}


def test_a_colleagues_function_runs_on_the_leads_node_once_it_is_allowed(sentinel, fleet):
    ana, ben, eve = (
        muster.connect(sentinel.variables["MUSTER_URL"], fleet.create_user(it)) for it in ("ana", "ben", "eve")
    )
    fleet.create_team("lab", "admin", "ana")
    fleet.add_to_team("lab", "ben")
    study = newsvendor(name="Kiosk", iterations=200)
    job = ana.submit(study)
    assert "ask admin to run `muster allow" in job.status().waiting

    fleet.allow("a", team="lab")
    digest = job.result().digest
    assert digest == study.run().digest
    assert [it.owner for it in ben.jobs(name="kiosk", since=datetime.now(timezone.utc) - timedelta(hours=1))] == ["ana"]
    assert eve.jobs() == []
    seen = ben.job(job.id[:20])
    assert muster.run(seen.get("kiosk")).digest == digest
    with pytest.raises(muster.MusterError, match="allow_commands=True"):
        seen.rerun()
    more = seen.rerun({"inputs.stock": 91}, allow_commands=True)
    more.result()
    changes = muster.diff(seen, more)
    assert [dict(it) for it in changes.changes] == [{"key": "inputs.stock", "before": 90, "after": 91}]
    assert changes.to_frame().loc["baseline", "noise"].change == 0

    fleet.cap("ana", 2.5)
    (user,) = (it for it in fleet.users() if it.name == "ana")
    assert 0 < user.cpu_hours < user.cpu_hours_max == 2.5
    fleet.cap("ana", None)
    fleet.disallow("a", team="lab")
    fleet.remove_from_team("lab", "ben")
    assert [it.members for it in ana.teams()] == [["admin", "ana"]]
    fleet.delete_team("lab")


def test_an_archive_is_loaded_verified_rerun_and_compared():
    result = muster.run(**FORMULA, name="First", save="first.muster")
    archive = muster.load("first.muster")
    assert (archive.name, archive.result.document) == ("First", result.document)
    assert abs(datetime.now(timezone.utc) - archive.date) < timedelta(hours=1)
    assert archive.verify("all").recomputed.iterations == 2000
    assert archive.result.replay(3).outputs == result.replay(3).outputs
    assert muster.run(archive.get("unpacked")).digest == archive.rerun().digest == result.digest

    archive.rerun({"inputs.k": 1.01, "inputs.x": muster.normal(0, 1)}, save="second.muster")
    change = muster.diff(archive, "second.muster").to_frame().loc["baseline", "y"]
    assert 0 < change.low < 0.01 < change.high
    with pytest.raises(muster.InputError, match="did you mean `k`|known here"):
        archive.rerun({"inputs.kk": 2})


def test_a_function_in_an_archive_runs_only_if_it_is_allowed():
    result = newsvendor(iterations=100).run(save="shop.muster")
    with pytest.raises(muster.InputError, match="allow_commands=True"):
        muster.load("shop.muster").rerun()
    assert muster.load("shop.muster", allow_commands=True).rerun().digest == result.digest


def test_the_specifications_own_library_accepts_a_webhooks_signature(fleet):
    calls = queue.Queue()

    class Receiver(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            calls.put((self.rfile.read(int(self.headers["content-length"])), dict(self.headers)))
            self.send_response(204)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        fleet.allow_webhooks(url)
        webhook = fleet.add_webhook(url)
        job = fleet.submit(**FORMULA)
        body, headers = calls.get(timeout=PATIENCE_SECS)
    event = Webhook(webhook.secret).verify(body, headers)
    assert (event["type"], event["data"]["id"]) == ("job.completed", job.id)
    with pytest.raises(WebhookVerificationError):
        Webhook(webhook.secret).verify(body + b" ", headers)
    assert muster.load(job.save("job.muster")).job_id == job.id
    fleet.remove_webhook(webhook.id)
    fleet.disallow_webhooks(url)
    assert dict(fleet.webhooks()) == {"webhooks": [], "allowed": []}
