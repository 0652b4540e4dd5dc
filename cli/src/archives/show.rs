//! `muster show`.

use muster_receipt::Header;

use super::Archive;
use crate::args::{JobResult, Revision, Show};
use crate::ids::FileOrId;
use crate::render::{self, printable};
use crate::{hosted, report};

pub(super) async fn show(Show { job, format, server }: Show) -> anyhow::Result<()> {
    let path = match FileOrId::of(&job) {
        FileOrId::File(path) => path,
        FileOrId::Id(id) => {
            return hosted::result(Revision { revision: None, job: JobResult { id, format, server } }).await;
        }
    };
    report::check(format.html.as_deref())?;
    let Archive { header, result, .. } = Archive::read(path)?;
    let name = header.name();
    if let Some(path) = &format.html {
        report::write(
            path,
            report::Contents { name, intent: &header.intent, result: &result, failure: None },
        )?;
    }
    render::print_result(name, &result, &format)?;
    if format.csv || format.plain.json {
        Ok(())
    } else {
        render::print(console::style(origin(&header)).dim())
    }
}

fn origin(header: &Header) -> String {
    let about = header.about.as_ref();
    let place = header.job.map_or("on one machine".to_owned(), |job| format!("as job {job}"));
    let owner =
        about.and_then(|about| about.owner.as_deref()).map(|owner| format!(" of {}'s", printable(owner)));
    let date = about.map(|about| format!(", and ended {} UTC", about.date.format("%Y-%m-%d %H:%M:%S")));
    format!("it ran {place}{}{}", owner.unwrap_or_default(), date.unwrap_or_default())
}
