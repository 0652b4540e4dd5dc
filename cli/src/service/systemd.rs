//! A unit of the user's own systemd.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{Manager, Service, run};

const UNIT: &str = "muster-node.service";

pub(super) struct Systemd;

impl Manager for Systemd {
    fn file(&self) -> anyhow::Result<PathBuf> {
        Ok(dirs::config_dir().context("there is no home folder")?.join("systemd/user").join(UNIT))
    }

    /// Only the node gets the signal to stop, so that its programs can finish their chunks.
    fn describe(&self, service: &Service) -> Vec<u8> {
        let (program, arguments) = service.words.split_first().expect("there is a program");
        let arguments =
            String::from_iter(arguments.iter().map(|word| format!(" {}", quoted(word).replace('$', "$$"))));
        let text = format!(
            "[Unit]\nDescription=Muster node\n\n\
             [Service]\nExecStart={}{arguments}\nEnvironment={}\n\
             Restart=on-failure\nRestartSec=60\nKillMode=mixed\nTimeoutStopSec={}\nOOMPolicy=continue\nCPUWeight=10\n\n\
             [Install]\nWantedBy=default.target\n",
            quoted(program),
            quoted(&format!("PATH={}", service.path_variable)),
            service.stop_limit.as_secs()
        );
        text.into_bytes()
    }

    fn start(&self, _file: &Path, _service: &Service) -> anyhow::Result<String> {
        let lingers = run("loginctl", &["--no-ask-password", "enable-linger"]).is_ok();
        run("systemctl", &["--user", "daemon-reload"])?;
        run("systemctl", &["--user", "enable", "--now", UNIT])?;
        let when = if lingers {
            "It starts with the machine."
        } else {
            "It runs while you are logged in, or always after `sudo loginctl enable-linger $USER`."
        };
        Ok(format!("{when} `journalctl --user -u muster-node` has its log."))
    }

    fn stop(&self, _file: &Path) -> anyhow::Result<()> {
        run("systemctl", &["--user", "disable", "--now", UNIT])
    }
}

fn quoted(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%"))
}
