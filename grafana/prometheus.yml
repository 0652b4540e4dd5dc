global: { scrape_interval: 15s }
rule_files: [alerts.yml]
scrape_configs:
  - job_name: muster
    static_configs: [{ targets: ["sentinel:9091"] }]
