# promtool test rules grafana/alerts.test.yml
rule_files: [alerts.yml]
tests:
  - name: all is well
    interval: 1m
    input_series:
      - { series: 'muster_database_up', values: 1x40 }
      - { series: 'muster_listening', values: 1x40 }
      - { series: 'muster_beacon_up', values: 1x40 }
      - { series: 'muster_queue_age_seconds', values: 60x40 }
      - { series: 'muster_reclaims_total', values: 0+1x40 }
      - { series: 'muster_claims_total', values: 0+100x40 }
      - { series: 'muster_work_seconds_total{fate="wasted"}', values: 0+1x40 }
      - { series: 'muster_work_seconds_total{fate="used"}', values: 0+60x40 }
      - { series: 'muster_audits_total{outcome="failed"}', values: 3x40 }
      - { series: 'muster_world_tick_seconds', values: 0.005x40 }
      - { series: 'muster_world_sectors{status="waiting"}', values: 0x40 }
      - { series: 'muster_burst_spend', values: 50x40 }
      - { series: 'muster_burst_spend_cap', values: 100x40 }
      - { series: 'muster_burst_errors_total', values: 2x40 }
    promql_expr_test: [{ expr: ALERTS, eval_time: 30m, exp_samples: [] }]
  - interval: 1m
    input_series:
      - { series: 'muster_database_up', values: _x40 }
    alert_rule_test:
      - alertname: MusterNoSentinel
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: No sentinel answers, so rented servers are billed until `muster burst destroy`.
  - interval: 1m
    input_series:
      - { series: 'muster_database_up', values: 0x40 }
    alert_rule_test:
      - alertname: MusterDatabaseDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: A sentinel cannot reach Postgres. Run `muster doctor`.
  - interval: 1m
    input_series:
      - { series: 'muster_listening', values: 0x40 }
    alert_rule_test:
      - alertname: MusterNotListening
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: NOTIFY does not arrive, so jobs start late. Run `muster doctor`.
  - interval: 1m
    input_series:
      - { series: 'muster_beacon_up', values: 0x40 }
    alert_rule_test:
      - alertname: MusterBeaconDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: The broker cannot be reached, so nodes have fallen back on the sentinel.
  - interval: 1m
    input_series:
      - { series: 'muster_queue_age_seconds', values: 2000x40 }
    alert_rule_test:
      - alertname: MusterJobWaits
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: A job has waited for half an hour. `muster status` says why.
  - interval: 1m
    input_series:
      - { series: 'muster_reclaims_total', values: 0+9x40 }
      - { series: 'muster_claims_total', values: 0+100x40 }
    alert_rule_test:
      - alertname: MusterManyReclaims
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: Over one claim in twenty loses its lease.
  - interval: 1m
    input_series:
      - { series: 'muster_work_seconds_total{fate="wasted"}', values: 0+30x40 }
      - { series: 'muster_work_seconds_total{fate="used"}', values: 0+60x40 }
    alert_rule_test:
      - alertname: MusterWorkWasted
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: Over a fifth of the nodes' work is thrown away.
  - interval: 1m
    input_series:
      - { series: 'muster_audits_total{outcome="failed"}', values: 0x9 1x30 }
    alert_rule_test:
      - alertname: MusterAuditFailed
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: An audit caught a node. Look for flagged jobs.
  - interval: 1m
    input_series:
      - { series: 'muster_world_tick_seconds', values: 0.02x40 }
    alert_rule_test:
      - alertname: MusterWorldSlow
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: A world cannot hold its rate.
  - interval: 1m
    input_series:
      - { series: 'muster_world_sectors{status="waiting"}', values: 1x40 }
    alert_rule_test:
      - alertname: MusterWorldWaits
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: A world has no node.
  - interval: 1m
    input_series:
      - { series: 'muster_burst_spend', values: 95x40 }
      - { series: 'muster_burst_spend_cap', values: 100x40 }
    alert_rule_test:
      - alertname: MusterSpendNearCap
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: Nine tenths of the monthly cap are spent.
  - interval: 1m
    input_series:
      - { series: 'muster_burst_errors_total', values: 0+1x40 }
    alert_rule_test:
      - alertname: MusterBurstFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: Servers cannot be rented or deleted. `muster burst status` has the last trouble.
