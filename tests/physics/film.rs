//! The frames of a scene with one moving body, as `muster replay` writes them.

use serde::Deserialize;

use super::scene;
use crate::support::Folder;

pub(super) struct Film(Vec<Frame>);

#[derive(Deserialize)]
struct Frame {
    time: f64,
    poses: [[f64; 7]; 1],
}

impl Frame {
    fn x(&self) -> f64 {
        self.poses[0][0]
    }
}

impl Film {
    pub(super) async fn of(secs: f64, model: &str) -> Self {
        let folder = Folder::with_job(&scene(secs, model, &["end_time"]));
        let replay = folder.muster(&["replay", "job.toml", "--iteration", "0", "--frames", "film"]).await;
        assert_eq!(replay.code, Some(0), "{}", replay.stderr);
        let lines = std::fs::read_to_string(folder.path().join("film")).unwrap();
        Self(lines.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect())
    }

    /// The mean time between its passes of `x` to the left.
    pub(super) fn period(&self, x: f64) -> f64 {
        let passes = self.0.array_windows().filter(|[before, after]| before.x() > x && after.x() <= x);
        let times = Vec::from_iter(passes.map(|[before, after]| {
            before.time + (after.time - before.time) * (before.x() - x) / (before.x() - after.x())
        }));
        (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64
    }

    /// The farthest that it gets from `x` after that time.
    pub(super) fn amplitude(&self, x: f64, since: f64) -> f64 {
        self.0
            .iter()
            .filter(|frame| frame.time >= since)
            .map(|frame| (frame.x() - x).abs())
            .fold(0.0, f64::max)
    }
}
