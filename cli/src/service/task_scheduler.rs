//! A task of Windows's Task Scheduler. Unlike a service proper, it needs no administrator.

use std::path::{Path, PathBuf};

use super::{Manager, Service, run, xml};
use crate::settings::default_folder;

const TASK: &str = "Muster node";

pub(super) struct TaskScheduler;

impl Manager for TaskScheduler {
    fn file(&self) -> anyhow::Result<PathBuf> {
        default_folder("node-task.xml")
    }

    /// By default a task would end after three days, and on battery. `conhost --headless` keeps its window away.
    fn describe(&self, service: &Service) -> Vec<u8> {
        let [domain, name] =
            ["USERDOMAIN", "USERNAME"].map(|name| xml(&std::env::var(name).unwrap_or_default()));
        let words = xml(&Vec::from_iter(service.words.iter().map(|word| quoted(word))).join(" "));
        let text = format!(
            r#"<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><UserId>{domain}\{name}</UserId></LogonTrigger></Triggers>
  <Principals><Principal id="Author"><LogonType>InteractiveToken</LogonType></Principal></Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author"><Exec><Command>conhost.exe</Command><Arguments>--headless {words}</Arguments></Exec></Actions>
</Task>
"#
        );
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    }

    fn start(&self, file: &Path, _service: &Service) -> anyhow::Result<String> {
        run("schtasks", &["/create", "/f", "/tn", TASK, "/xml", &file.to_string_lossy()])?;
        run("schtasks", &["/run", "/tn", TASK])?;
        Ok("It runs while you are logged in, and keeps no log. `muster nodes` shows how it does.".to_owned())
    }

    fn stop(&self, _file: &Path) -> anyhow::Result<()> {
        // This fails if it is not running.
        drop(run("schtasks", &["/end", "/tn", TASK]));
        run("schtasks", &["/delete", "/f", "/tn", TASK])
    }
}

/// No path or flag holds a quote. Backslashes before the closing one count half.
fn quoted(word: &str) -> String {
    let backslashes = &word[word.trim_end_matches('\\').len()..];
    format!("\"{word}{backslashes}\"")
}
