"""How long a search takes among 10,000 jobs and among 100,000, on two fleets that take turns.

Usage: search.py MUSTER
"""

import statistics
import sys
import time
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from builds import Fleet, start

SIZES = (10_000, 100_000)
TURNS = 101
GROWTH_MAX = 2
#: A year of `{0}` ended jobs, of 20 users of whom five are a team. Ids begin with their time.
HISTORY = """
INSERT INTO muster.owners (name) SELECT 'user-' || n FROM generate_series(1, 19) AS n;
INSERT INTO muster.teams (name) VALUES ('lab');
INSERT INTO muster.members SELECT teams.id, owners.id FROM muster.teams, muster.owners WHERE owners.name ~ '^user-[0-4]$';
INSERT INTO muster.jobs (id, owner_id, request_hash, name, status, created_at, finished_at, pruned_at)
SELECT (lpad(to_hex((extract(epoch FROM moment) * 1000)::bigint), 12, '0') || left(md5(n::text), 20))::uuid,
       (SELECT id FROM muster.owners WHERE name = 'user-' || CASE WHEN n <= 60 THEN 19 ELSE n % 19 END), '',
       CASE WHEN n = 77 THEN 'Budget for the new warehouse' WHEN n % 101 = 0 THEN 'Pump fatigue ' || n
            WHEN n % 3 = 0 AND n < {0} / 4 THEN 'Harbour crane ' || n ELSE 'Budget sweep ' || n END,
       CASE WHEN n <= 60 THEN 'failed' WHEN n % 50 = 0 THEN 'cancelled' ELSE 'completed' END, moment, moment, moment
FROM generate_series(1, {0}) AS n, LATERAL (SELECT now() - interval '365 days' * (1 - n::float8 / {0})) AS _ (moment);
ANALYZE;
"""


def days_ago(days: int) -> str:
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


SEARCHES: dict[str, dict[str, str]] = {
    "no filter": {},
    "a name that most have": {"name": "sweep"},
    "a name that 1% have": {"name": "fatigue"},
    "a name that one has": {"name": "budget for the new"},
    "a name that none has": {"name": "turbine"},
    "a name that a third of the oldest quarter have": {"name": "crane"},
    "an owner": {"owner": "user-3"},
    "an owner who left long ago": {"owner": "user-19"},
    "a rare status": {"status": "failed"},
    "a status that none has": {"status": "running"},
    "a week long ago": {"since": days_ago(300), "until": days_ago(293)},
    "all four": {"name": "budget", "owner": "user-3", "status": "completed", "until": days_ago(100)},
}


def fill(fleet: Fleet, jobs: int) -> dict[str, Fleet]:
    """Gives the fleet as each caller has it."""
    token = fleet.call("POST", "/v1/users", b'{"name": "user-0"}')["token"]
    assert isinstance(token, dict)
    fleet.sql(HISTORY.format(jobs))
    return {"admin": fleet, "teammate": Fleet(fleet.connection.port, token["secret"], fleet.database_url)}


def millis(fleet: Fleet, search: dict[str, str]) -> float:
    started = time.perf_counter()
    fleet.call("GET", f"/v1/jobs?{urlencode(search)}")
    return 1000 * (time.perf_counter() - started)


def main() -> None:
    with start(sys.argv[1]) as small, start(sys.argv[1]) as large:
        fleets = [fill(fleet, size) for fleet, size in zip((small, large), SIZES, strict=True)]
        print(f"median ms of {TURNS} turns, among {SIZES[0]:,} and {SIZES[1]:,} jobs")
        for caller in fleets[0]:
            # Filling may have outlasted the connections.
            for fleet in fleets:
                fleet[caller].connection.close()
            for name, search in SEARCHES.items():
                turns = [[millis(fleet[caller], search) for fleet in fleets] for _ in range(TURNS)]
                few, many = (statistics.median(times) for times in zip(*turns, strict=True))
                verdict = "" if many / few <= GROWTH_MAX else "  MISSED"
                print(f"{caller:9} {name:47} {few:6.2f} {many:6.2f}  {many / few:.2f}×{verdict}")


if __name__ == "__main__":
    main()
