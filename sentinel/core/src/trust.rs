//! Whom a node serves, and how far its word counts.

use muster_protocol::OwnerId;

use crate::JobState;

/// Every report of a stranger's node is audited until this many have passed.
pub const PROBATION_AUDITS: u64 = 10;

#[derive(Debug, Clone, PartialEq)]
pub struct Trust {
    pub owner: OwnerId,
    /// It is the operator's.
    pub is_trusted: bool,
    pub shares: bool,
    pub is_audit_only: bool,
    /// Those that trusted nodes did.
    pub audits_passed: u64,
    /// The owners whose jobs it may not run, where none stands for everyone.
    pub quarantines: Vec<Option<OwnerId>>,
    /// Those whose jobs its owner lets it run, commands included.
    pub grantees: Vec<OwnerId>,
}

/// What a node is to a job.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Own,
    Trusted,
    Stranger,
}

impl Trust {
    /// None if the node may not run the job.
    pub fn role(&self, job: &JobState) -> Option<Role> {
        match self {
            _ if self.is_quarantined_from(job.owner) => None,
            _ if self.owner == job.owner => Some(Role::Own),
            _ if self.grantees.contains(&job.owner) => self.role_by_grant(job),
            _ if !self.shares || job.terms.needs_trust => None,
            _ if self.is_trusted => Some(Role::Trusted),
            _ => (job.terms.schedule.strangers && !self.is_audit_only).then_some(Role::Stranger),
        }
    }

    /// A teammate's word is taken, but only an admin's may audit. So beside strangers, its node is one more.
    fn role_by_grant(&self, job: &JobState) -> Option<Role> {
        if self.is_trusted || !job.terms.schedule.strangers {
            return Some(Role::Trusted);
        }
        (!self.is_audit_only).then_some(Role::Stranger)
    }

    pub fn is_quarantined_from(&self, owner: OwnerId) -> bool {
        self.quarantines.iter().any(|barred| barred.is_none_or(|barred| barred == owner))
    }

    pub fn probation(&self) -> u64 {
        if self.is_trusted { 0 } else { PROBATION_AUDITS.saturating_sub(self.audits_passed) }
    }

    /// Whether this node's word may count against the other for everyone's jobs.
    pub fn may_judge(&self, other: &Self) -> bool {
        self.is_trusted || self.owner == other.owner
    }

    /// Whose jobs an audit by this node speaks for. Otherwise anyone could frame an honest node, by
    /// submitting a job and lying in its audits.
    pub fn speaks_for(&self) -> Option<OwnerId> {
        (!self.is_trusted).then_some(self.owner)
    }
}
