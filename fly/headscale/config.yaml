# fly/deploy sets HEADSCALE_SERVER_URL.
listen_addr: "[::]:8080"
metrics_listen_addr: ""
unix_socket: /data/headscale.sock
disable_check_updates: true
logtail: { enabled: false }
log: { format: json }
noise: { private_key_path: /data/noise.key }
prefixes: { v4: 100.64.0.0/10 }
database: { type: sqlite, sqlite: { path: /data/headscale.sqlite } }
# Without a policy, every machine could reach every other.
policy: { mode: file, path: /etc/headscale/policy.json }
derp: { urls: ["https://controlplane.tailscale.com/derpmap/default"] }
dns: { magic_dns: true, base_domain: tailnet.internal, override_local_dns: false }
node: { ephemeral: { inactivity_timeout: 30m } }
