//! A job's way, as one transaction after another. Any sentinel may run any of them at any time.
//!
//! 1. `admit` stores the job and its first round.
//! 2. `dispatch` carves the round into chunks, and gives nodes claims on them.
//! 3. `settle` stores the nodes' reports.
//! 4. `plan` follows a whole round with the next, or with the result.
//!
//! Meanwhile `heartbeat` renews the claims' leases, and `reclaim` queues the chunks of lapsed ones again.
//! After its commit, each step has the [`Announcer`] tell nodes, watchers and the next step. That only
//! saves time: the cron makes every step look at everything.

pub(crate) mod admit;
mod announce;
mod compute;
mod conduct;
mod dispatch;
pub(crate) mod end;
pub(crate) mod extend;
pub(crate) mod figures;
mod heartbeat;
mod inbox;
mod intents;
pub(crate) mod listen;
mod plan;
mod planners;
pub(crate) mod prune;
pub mod reclaim;
mod results;
pub(crate) mod revoke;
mod settle;
mod totals;
pub mod withdraw;

pub use announce::Announcer;
pub use dispatch::Dispatcher;
pub use heartbeat::heartbeat;
pub use inbox::{Inbox, Reach, Wanted};
pub use intents::Intents;
pub use plan::Planning;
pub use planners::Planners;
pub(crate) use results::Results;
pub use settle::Settler;
