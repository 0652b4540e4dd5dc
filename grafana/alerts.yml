# For Prometheus, or for Grafana Cloud through `mimirtool rules load`.
groups:
  - name: muster
    rules:
      - alert: MusterNoSentinel
        expr: (count(muster_database_up) or vector(0)) < 1
        for: 2m
        labels: { severity: page }
        annotations:
          summary: No sentinel answers, so rented servers are billed until `muster burst destroy`.
      - alert: MusterDatabaseDown
        expr: min(muster_database_up) < 1
        for: 2m
        labels: { severity: page }
        annotations:
          summary: A sentinel cannot reach Postgres. Run `muster doctor`.
      - alert: MusterNotListening
        expr: min(muster_listening) < 1
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: NOTIFY does not arrive, so jobs start late. Run `muster doctor`.
      - alert: MusterBeaconDown
        expr: min(muster_beacon_up) < 1
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: The broker cannot be reached, so nodes have fallen back on the sentinel.
      - alert: MusterJobWaits
        expr: max(muster_queue_age_seconds) > 1800
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: A job has waited for half an hour. `muster status` says why.
      - alert: MusterManyReclaims
        expr: sum(rate(muster_reclaims_total[10m])) - 0.05 * sum(rate(muster_claims_total[10m])) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: Over one claim in twenty loses its lease.
      - alert: MusterWorkWasted
        expr: sum(rate(muster_work_seconds_total{fate="wasted"}[10m])) - 0.2 * sum(rate(muster_work_seconds_total[10m])) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: Over a fifth of the nodes' work is thrown away.
      - alert: MusterAuditFailed
        expr: sum(increase(muster_audits_total{outcome="failed"}[1h])) > 0
        labels: { severity: ticket }
        annotations:
          summary: An audit caught a node. Look for flagged jobs.
      - alert: MusterWorldSlow
        expr: max(muster_world_tick_seconds) > 0.0167
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: A world cannot hold its rate.
      - alert: MusterWorldWaits
        expr: max(muster_world_sectors{status="waiting"}) > 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: A world has no node.
      - alert: MusterSpendNearCap
        expr: max(muster_burst_spend - 0.9 * muster_burst_spend_cap) > 0
        labels: { severity: ticket }
        annotations:
          summary: Nine tenths of the monthly cap are spent.
      - alert: MusterBurstFailing
        expr: sum(increase(muster_burst_errors_total[15m])) > 5
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Servers cannot be rented or deleted. `muster burst status` has the last trouble.
