//! Running Muster in production. Nothing here reaches Fly.io, Latitude.sh, Tailscale or Grafana.

mod backup;
mod burst;
mod doctor;
mod fly;
mod monitoring;
mod release;
mod rental;
