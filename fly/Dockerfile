# A target for each app. Build from the checkout's root.

FROM node:22.20.0-bookworm-slim AS npm

FROM rust:1.95.0-bookworm AS build
COPY --from=npm /usr/local /usr/local
WORKDIR /source
COPY . .
RUN scripts/portal && cargo build --locked --release

FROM debian:12.12-slim AS node
RUN apt-get update -qq && apt-get install -qq --no-install-recommends ca-certificates && rm -r /var/lib/apt/lists \
    && useradd --uid 1000 muster && install --directory --owner muster /data
COPY --from=build /source/target/release/muster /usr/local/bin/muster
USER muster
ENTRYPOINT ["muster"]

FROM tailscale/tailscale:v1.88.3 AS tailscale

FROM node AS sentinel
COPY --from=tailscale /usr/local/bin/tailscale /usr/local/bin/tailscaled /usr/local/bin/
COPY fly/sentinel/start /usr/local/bin/start
ENTRYPOINT ["/usr/local/bin/start"]

FROM centrifugo/centrifugo:v6.9.1 AS beacon
COPY infra/centrifugo.json /etc/centrifugo.json
USER 1000
ENTRYPOINT ["centrifugo"]

FROM nats:2.15.3-alpine AS nats
COPY fly/nats/nats.conf /etc/nats.conf
USER 1000
ENTRYPOINT ["nats-server"]

FROM headscale/headscale:v0.29.2 AS headscale
COPY fly/headscale/config.yaml /etc/headscale/config.yaml
COPY infra/headscale-policy.json /etc/headscale/policy.json
USER 65532

FROM grafana/alloy:v1.18.1 AS alloy
COPY fly/alloy/config.alloy /etc/alloy/config.alloy
USER 473
