//! Running Muster in production. Nothing here reaches Fly.io, Latitude.sh, Tailscale or Grafana.

mod backup;
mod burst;
mod database;
mod database_tls;
mod doctor;
mod files;
mod fly;
mod monitoring;
mod pushes;
mod release;
mod rental;
mod tailnet;
