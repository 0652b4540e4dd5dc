//! `muster` as it was built for other systems.

use std::ffi::OsString;

use tokio::process::Command;

/// Tells the kernel, for this process and its children alone, to run ARM programs with qemu.
const WITH_QEMU: &str = r#"mount -t binfmt_misc none /proc/sys/fs/binfmt_misc &&
printf %s ":arm:M:18:\xb7\x00::$(command -v qemu-aarch64):P" > /proc/sys/fs/binfmt_misc/register && exec "$@""#;

#[derive(Debug, Clone, Copy)]
pub(super) enum System {
    Windows,
    Arm,
}

impl System {
    /// The same call of `muster`, on this system.
    pub(super) fn translate(self, native: &Command) -> Command {
        let native = native.as_std();
        let mut command = match self {
            Self::Windows => wine(given("WINDOWS_BINARY")),
            Self::Arm => {
                let mut unshare = Command::new("unshare");
                unshare.env_clear().args(["--map-root-user", "--mount", "sh", "-c", WITH_QEMU, "sh"]);
                unshare.arg(given("ARM_BINARY"));
                unshare
            }
        };
        command.args(native.get_args()).current_dir(native.get_current_dir().unwrap());
        command.envs(native.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command
    }
}

pub(super) fn wine(program: impl Into<OsString>) -> Command {
    let mut wine = Command::new("wine");
    wine.env_clear().envs(["PATH", "WINEPREFIX", "WINEPATH", "WINEDEBUG"].map(|name| (name, given(name))));
    wine.env("LANG", "C.UTF-8").arg(program.into());
    wine
}

fn given(variable: &str) -> OsString {
    std::env::var_os(variable).unwrap_or_else(|| panic!("scripts/test-platforms sets {variable}"))
}
