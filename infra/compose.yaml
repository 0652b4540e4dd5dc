# Muster on one host, with Prometheus and Grafana. Ports are published on loopback only: put a TLS proxy in front.
# infra/.env needs POSTGRES_PASSWORD, MUSTER_ADMIN_TOKEN and MUSTER_JOIN_TOKEN, each from `openssl rand -hex 24`.
#   docker compose --file infra/compose.yaml up --detach
name: muster

services:
  postgres:
    image: postgres:17.6
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    healthcheck: { test: [CMD, pg_isready, --host, localhost], interval: 2s, retries: 30 }
    volumes: [postgres:/var/lib/postgresql/data]
    restart: unless-stopped

  sentinel:
    build: { context: .., dockerfile: fly/Dockerfile, target: node }
    command: [sentinel]
    environment:
      MUSTER_DATABASE_URL: postgres://postgres@postgres/postgres
      PGPASSWORD: ${POSTGRES_PASSWORD}
      MUSTER_ADMIN_TOKEN: ${MUSTER_ADMIN_TOKEN:?}
      MUSTER_JOIN_TOKEN: ${MUSTER_JOIN_TOKEN:?}
      MUSTER_LISTEN: 0.0.0.0:7411
      MUSTER_METRICS_LISTEN: 0.0.0.0:9091
    ports: [127.0.0.1:7411:7411]
    depends_on: { postgres: { condition: service_healthy } }
    restart: unless-stopped

  node:
    build: { context: .., dockerfile: fly/Dockerfile, target: node }
    command: [node, --share, --data-dir, /data]
    environment:
      MUSTER_URL: http://sentinel:7411
      MUSTER_PRIVATE_NETWORK: "true"
      MUSTER_JOIN_TOKEN: ${MUSTER_JOIN_TOKEN}
    volumes: [node:/data]
    stop_grace_period: 30s
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ../grafana/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../grafana/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.2.0
    environment:
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: [127.0.0.1:3000:3000]
    restart: unless-stopped

volumes: { postgres: {}, node: {}, prometheus: {}, grafana: {} }
