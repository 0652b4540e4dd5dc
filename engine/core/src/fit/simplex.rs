//! Nelder and Mead's search for a minimum, which needs no slope and steps around places that are not allowed.

const FIRST_STRIDE: f64 = 0.2;
const STEPS_MAX: usize = 400;
/// It starts afresh from its best, since a simplex can flatten before it arrives.
const STARTS: usize = 3;
const GAIN_MIN: f64 = 1e-5;

#[derive(Clone)]
struct Corner {
    at: Vec<f64>,
    loss: f64,
}

/// Starts from zero.
pub(super) fn minimise(dimensions: usize, loss: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    let corner = |at: Vec<f64>| Corner { loss: loss(&at), at };
    (0..STARTS).fold(corner(vec![0.0; dimensions]), |best, _| descend(best, &corner)).at
}

fn descend(start: Corner, corner: &impl Fn(Vec<f64>) -> Corner) -> Corner {
    let dimensions = start.at.len();
    let along = |axis: usize| {
        corner((0..dimensions).map(|at| start.at[at] + FIRST_STRIDE * f64::from(at == axis)).collect())
    };
    let mut corners = Vec::from_iter((0..dimensions).map(along).chain([start.clone()]));
    let between = |from: &[f64], to: &[f64], share: f64| {
        corner(from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect())
    };
    for _ in 0..STEPS_MAX {
        corners.sort_by(|a, b| a.loss.total_cmp(&b.loss));
        let (worst, others) = corners.split_last().expect("a simplex has corners");
        let best = others[0].clone();
        if worst.loss - best.loss < GAIN_MIN {
            break;
        }
        let centre = Vec::from_iter(
            (0..dimensions)
                .map(|at| others.iter().map(|other| other.at[at]).sum::<f64>() / dimensions as f64),
        );
        let reflected = between(&centre, &worst.at, -1.0);
        let tried = if reflected.loss < best.loss {
            Some(between(&centre, &worst.at, -2.0))
                .filter(|further| further.loss < reflected.loss)
                .unwrap_or(reflected)
        } else if reflected.loss < others[dimensions - 1].loss {
            reflected
        } else {
            between(&centre, &worst.at, 0.5)
        };
        if tried.loss < worst.loss {
            corners[dimensions] = tried;
        } else {
            corners[1..].iter_mut().for_each(|other| *other = between(&best.at, &other.at, 0.5));
        }
    }
    corners.into_iter().min_by(|a, b| a.loss.total_cmp(&b.loss)).unwrap_or(start)
}
