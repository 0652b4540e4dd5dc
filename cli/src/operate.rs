//! `muster doctor` and `muster burst`. Both go to the database themselves, and need no sentinel.

use anyhow::ensure;
use muster_sentinel::burst::{self, Overview};

use crate::args::{self, BurstCall, BurstCommand};
use crate::error::BadInput;
use crate::render::{self, printable, table};
use crate::settings::{burst_settings, sentinel_config};

pub(crate) async fn doctor(args: args::Sentinel) -> anyhow::Result<()> {
    let findings =
        muster_sentinel::examine(&sentinel_config(args.database.database_url, args.options)?).await;
    for finding in &findings {
        let (verdict, remedy) = finding
            .remedy
            .as_ref()
            .map_or(("ok", String::new()), |remedy| ("FAILED", format!("\n{:20}{remedy}", "")));
        render::print(format!("{:<12}{verdict:<8}{}{remedy}", finding.check, printable(&finding.found)))?;
    }
    ensure!(findings.iter().all(|finding| finding.remedy.is_none()), "a check failed");
    Ok(())
}

pub(crate) async fn burst(command: BurstCommand) -> anyhow::Result<()> {
    let open = |call: BurstCall, needs_database: bool| {
        let off = || {
            BadInput(
                "nothing is rented without --burst-latitude-key; give the sentinel's burst flags".to_owned(),
            )
        };
        let settings = burst_settings(call.burst)?.ok_or_else(off)?;
        let url = call.database.database_url;
        ensure!(!needs_database || !url.is_empty(), BadInput("this needs --database-url".to_owned()));
        Ok((url, settings, call.format.json))
    };
    let (call, show): (_, fn(&Overview) -> String) = match command {
        BurstCommand::Status(call) => (call, status),
        BurstCommand::Plan(call) => (call, plan),
        BurstCommand::Destroy { call, prefix } => {
            let (url, settings, json) = open(call, prefix.is_none())?;
            let deleted = match prefix {
                Some(prefix) => burst::destroy_named(&prefix, settings).await?,
                None => burst::destroy(&url, settings).await?,
            };
            let words = format!("deleted {} servers {}", deleted.len(), deleted.join(" "));
            return render::print(if json {
                serde_json::json!({ "deleted": deleted }).to_string()
            } else {
                printable(words.trim())
            });
        }
    };
    let (url, settings, json) = open(call, true)?;
    let overview = burst::overview(&url, settings).await?;
    render::print(if json { serde_json::to_string(&overview)? } else { show(&overview) })
}

fn money(cents: u64) -> String {
    format!("{}.{:02}", cents / 100, cents % 100)
}

fn status(Overview { prefix, spent_cents, cap_cents, servers, trouble, .. }: &Overview) -> String {
    let rows = servers.iter().map(|server| {
        let ordered = server.ordered_at.format("%Y-%m-%d %H:%M").to_string();
        vec![
            printable(&server.hostname),
            server.state.to_owned(),
            ordered,
            money(server.cents),
            server.reason.clone().unwrap_or_default(),
        ]
    });
    let table = table(&["server", "state", "ordered (UTC)", ">cost", "why it ended"], rows);
    let trouble =
        trouble.as_ref().map(|trouble| format!("\nlast trouble: {}", printable(trouble))).unwrap_or_default();
    format!(
        "spent this month: {} of {}\nnames start with: {prefix}{trouble}\n\n{table}",
        money(*spent_cents),
        money(*cap_cents)
    )
}

fn plan(Overview { queued_cpu_secs, slots, steps, verdict, .. }: &Overview) -> String {
    let steps = String::from_iter(steps.iter().map(|step| format!("\n  {}", printable(step))));
    format!("{queued_cpu_secs:.0} s of CPU time wait for {slots} slots: {verdict}{steps}")
}
