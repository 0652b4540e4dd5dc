//! How many nodes to have in Slurm's queue.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use muster_protocol::JobId;

/// A node is worth asking for if it would find so much to do.
const WORK_SECS_MIN: f64 = 60.0;
const PAUSE_FIRST: Duration = Duration::from_secs(30);
const PAUSE_MAX: Duration = Duration::from_secs(3600);

/// An unfinished job.
pub(super) struct Demand {
    pub(super) id: JobId,
    /// No node works on it.
    pub(super) is_waiting: bool,
    pub(super) eta_secs: Option<f64>,
}

/// One of our nodes, as Slurm has it.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Allocation {
    /// Slurm's.
    pub(super) id: String,
    /// Which of our identities it has, from 1.
    pub(super) number: u32,
    pub(super) is_pending: bool,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Plan {
    pub(super) submit: Vec<u32>,
    /// Only those that have not started. The others leave when they are idle.
    pub(super) withdraw: Vec<Allocation>,
    /// Nodes that left at once, although there is work.
    pub(super) duds: Vec<u32>,
}

pub(super) struct Rule {
    nodes_max: u32,
    /// A node that is gone sooner has found nothing that it can do.
    stay_min: Duration,
    /// When each node was last seen not to have started.
    pending_at: BTreeMap<u32, Duration>,
    jobs: BTreeSet<JobId>,
    pause: Duration,
    submits_from: Duration,
}

impl Rule {
    pub(super) fn new(nodes_max: u32, stay_min: Duration) -> Self {
        let pending_at = BTreeMap::new();
        Self {
            nodes_max,
            stay_min,
            pending_at,
            jobs: BTreeSet::new(),
            pause: PAUSE_FIRST,
            submits_from: Duration::ZERO,
        }
    }

    pub(super) fn has_nodes(&self) -> bool {
        !self.pending_at.is_empty()
    }

    pub(super) fn plan(&mut self, now: Duration, jobs: &[Demand], nodes: &[Allocation]) -> Plan {
        let duds = self.learn(now, jobs, nodes);
        let running = nodes.iter().filter(|node| !node.is_pending).count();
        let wanted = wanted(jobs, running).min(self.nodes_max as usize);
        let missing = if now < self.submits_from { 0 } else { wanted.saturating_sub(nodes.len()) };
        let free = (1..=self.nodes_max).filter(|&number| nodes.iter().all(|node| node.number != number));
        let submit = Vec::from_iter(free.take(missing));
        self.pending_at.extend(submit.iter().map(|&number| (number, now)));
        // The newest go first, since the others have earned their place in the queue.
        let spare =
            nodes.iter().rev().filter(|node| node.is_pending).take(nodes.len().saturating_sub(wanted));
        let withdraw = Vec::from_iter(spare.cloned());
        self.pending_at.retain(|&number, _| withdraw.iter().all(|node| node.number != number));
        Plan { submit, withdraw, duds }
    }

    /// Jobs that these nodes cannot run must not keep taking the cluster's time.
    fn learn(&mut self, now: Duration, jobs: &[Demand], nodes: &[Allocation]) -> Vec<u32> {
        let gone =
            self.pending_at.extract_if(.., |&number, _| nodes.iter().all(|node| node.number != number));
        let mut duds =
            Vec::from_iter(gone.filter(|&(_, then)| now < then + self.stay_min).map(|(number, _)| number));
        for node in nodes {
            let pending_at = self.pending_at.entry(node.number).or_default();
            *pending_at = if node.is_pending { now } else { *pending_at };
        }
        let known = std::mem::replace(&mut self.jobs, jobs.iter().map(|job| job.id).collect());
        if jobs.is_empty() || !self.jobs.is_subset(&known) {
            duds.clear();
            self.pause = PAUSE_FIRST;
            self.submits_from = now;
        } else if !duds.is_empty() {
            self.submits_from = now + self.pause;
            self.pause = PAUSE_MAX.min(2 * self.pause);
        }
        duds
    }
}

/// One for each job that waits, and as many as would finish the others within a minute.
fn wanted(jobs: &[Demand], running: usize) -> usize {
    let waiting = jobs.iter().filter(|job| job.is_waiting).count();
    let secs_left: f64 = jobs.iter().filter_map(|job| job.eta_secs).sum();
    waiting.max((running.max(1) as f64 * secs_left / WORK_SECS_MIN) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEC: Duration = Duration::from_secs(1);

    fn job(number: u8, eta_secs: Option<f64>) -> Demand {
        Demand { id: JobId::from_slice(&[number; 16]).unwrap(), is_waiting: eta_secs.is_none(), eta_secs }
    }

    fn node(number: u32, is_pending: bool) -> Allocation {
        Allocation { id: number.to_string(), number, is_pending }
    }

    #[test]
    fn nodes_come_with_the_work_and_go_as_it_runs_out() {
        let mut rule = Rule::new(4, 40 * SEC);
        assert_eq!(rule.plan(SEC, &[job(1, Some(20.0))], &[]), Plan::default());
        assert_eq!(rule.plan(2 * SEC, &[job(1, None)], &[]).submit, [1]);
        assert_eq!(rule.plan(3 * SEC, &[job(1, Some(9000.0))], &[node(1, false)]).submit, [2, 3, 4]);
        let nodes = [node(1, false), node(2, false), node(3, true), node(4, true)];
        assert_eq!(rule.plan(90 * SEC, &[job(1, Some(100.0))], &nodes).withdraw, [node(4, true)]);
        assert_eq!(
            rule.plan(99 * SEC, &[], &nodes[..3]),
            Plan { withdraw: vec![node(3, true)], ..Plan::default() }
        );
    }

    #[test]
    fn a_job_that_no_node_can_run_is_tried_ever_more_rarely() {
        let mut rule = Rule::new(4, 40 * SEC);
        let submits = |secs: &u32| !rule.plan(*secs * SEC, &[job(1, None)], &[]).submit.is_empty();
        assert_eq!(Vec::from_iter((0..500).filter(submits)), [0, 31, 92, 213, 454]);
        assert_eq!(rule.plan(500 * SEC, &[job(1, None), job(2, None)], &[]).submit, [1, 2]);
    }
}
