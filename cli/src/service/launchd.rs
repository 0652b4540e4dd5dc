//! An agent of macOS's launchd.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{Manager, Service, run, xml};

const LABEL: &str = "muster.node";

pub(super) struct Launchd;

impl Manager for Launchd {
    fn file(&self) -> anyhow::Result<PathBuf> {
        Ok(dirs::home_dir()
            .context("there is no home folder")?
            .join(format!("Library/LaunchAgents/{LABEL}.plist")))
    }

    fn describe(&self, service: &Service) -> Vec<u8> {
        let words =
            String::from_iter(service.words.iter().map(|word| format!("<string>{}</string>", xml(word))));
        let path = xml(&service.path_variable);
        let folder = xml(&service.data_dir);
        let secs = service.stop_limit.as_secs();
        let text = format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key><array>{words}</array>
  <key>EnvironmentVariables</key><dict><key>PATH</key><string>{path}</string></dict>
  <key>StandardErrorPath</key><string>{folder}/node.log</string>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>60</integer>
  <key>ExitTimeOut</key><integer>{secs}</integer>
</dict></plist>
"#
        );
        text.into_bytes()
    }

    fn start(&self, file: &Path, service: &Service) -> anyhow::Result<String> {
        run("launchctl", &["load", "-w", &file.to_string_lossy()])?;
        Ok(format!("It runs while you are logged in. Its log is {}/node.log.", service.data_dir))
    }

    fn stop(&self, file: &Path) -> anyhow::Result<()> {
        run("launchctl", &["unload", &file.to_string_lossy()])
    }
}
