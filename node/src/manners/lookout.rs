//! Looks at the machine now and then, on a thread of its own, since that can be slow.

use std::time::Duration;

use anyhow::Context;
use starship_battery::{Manager, State};
use sysinfo::System;
use tokio::sync::mpsc;

use super::{Disks, Manners, Sight, usage};

const INTERVAL: Duration = Duration::from_secs(1);

/// The first sight is taken at once. The thread ends when the receiver is dropped.
pub(crate) fn keep_looking(manners: Manners, disks: Disks) -> anyhow::Result<mpsc::Receiver<Sight>> {
    let (sender, sights) = mpsc::channel(1);
    let needs_usage = manners.give_way_percent.is_some() || manners.memory_bytes.is_some();
    let mut system =
        needs_usage.then(System::new).transpose().context("cannot see this machine's processes")?;
    let watch = move || {
        while sender.blocking_send(look(&manners, &disks, system.as_mut())).is_ok() {
            std::thread::sleep(INTERVAL);
        }
    };
    std::thread::Builder::new().name("lookout".to_owned()).spawn(watch)?;
    Ok(sights)
}

fn look(manners: &Manners, disks: &Disks, system: Option<&mut System>) -> Sight {
    let usage = system.map(usage::measure).unwrap_or_default();
    Sight {
        shortage: disks.shortage(),
        is_after_hours: manners
            .hours
            .as_ref()
            .is_some_and(|hours| !hours.contains(chrono::Local::now().naive_local())),
        is_on_battery: manners.mains_only && is_on_battery(),
        others_cpu_percent: usage.others_cpu_percent,
        own_memory_bytes: usage.own_memory_bytes,
    }
}

fn is_on_battery() -> bool {
    let batteries = Manager::new().and_then(|manager| manager.batteries());
    batteries.into_iter().flatten().flatten().any(|battery| battery.state() == State::Discharging)
}
