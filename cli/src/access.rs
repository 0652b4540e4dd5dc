//! Which fleet a client command goes to, and with which token.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::Context;
use muster_protocol::TokenText;
use reqwest::Url;
use serde::{Deserialize, Serialize};

use crate::args::Server;
use crate::up;

/// Also what `muster login` keeps.
#[derive(Serialize, Deserialize)]
pub(crate) struct Access {
    /// Without a slash at its end.
    pub(crate) url: String,
    pub(crate) token: String,
    pub(crate) private_network: bool,
}

impl Access {
    pub(crate) fn new(url: &Url, token: &str, private_network: bool) -> Self {
        Self { url: base(url).to_owned(), token: token.trim().to_owned(), private_network }
    }

    /// The flags come first, then the login, and then a `muster up` on this machine.
    pub(crate) fn choose(server: Server) -> anyhow::Result<Self> {
        let private_network = server.network.private_network;
        let Some(known) = Self::known(&server)? else {
            let url = server.url.context(
                "no `muster up` runs on this machine; start one, run `muster login URL`, or set MUSTER_URL",
            )?;
            let url_text = base(&url);
            let token = server.token.with_context(|| {
                format!("set MUSTER_TOKEN to an API token for {url_text}, or run `muster login {url_text}`")
            })?;
            return Ok(Self::new(&url, &token, private_network));
        };
        let kept = TokenText::read(&known.token);
        let given = server.token.as_deref().map_or(kept, TokenText::read);
        let token = TokenText { fingerprint: given.fingerprint.or(kept.fingerprint), ..given }.to_string();
        Ok(Self { url: known.url, token, private_network: private_network || known.private_network })
    }

    /// A kept token goes to its own sentinel only.
    fn known(server: &Server) -> anyhow::Result<Option<Self>> {
        let is_meant = |known: &Self| server.url.as_ref().is_none_or(|url| base(url) == known.url);
        if server.data_dir.is_none()
            && let Some(login) = Self::login()?.filter(is_meant)
        {
            return Ok(Some(login));
        }
        // Whatever its address is, it is this machine's.
        let local = up::find_running(server.data_dir.as_deref());
        Ok(local
            .map(|local| Self { url: local.url, token: local.token, private_network: true })
            .filter(is_meant))
    }

    pub(crate) fn login() -> anyhow::Result<Option<Self>> {
        let Some(path) = login_path().ok().filter(|path| path.exists()) else { return Ok(None) };
        let login =
            fs::read(&path).map_err(anyhow::Error::from).and_then(|json| Ok(serde_json::from_slice(&json)?));
        login
            .with_context(|| format!("cannot read {}; run `muster login` or `muster logout`", path.display()))
    }

    /// In a file that only its owner can read.
    pub(crate) fn keep_as_login(&self) -> anyhow::Result<()> {
        let path = login_path()?;
        let write = || {
            let folder = path.parent().context("it is in no folder")?;
            muster_system::create_private_folder(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            writeln!(file, "{}", serde_json::to_string(self)?)?;
            file.as_file().sync_all()?;
            anyhow::Ok(file.persist(&path)?)
        };
        write().map(drop).with_context(|| format!("cannot write {}", path.display()))
    }

    /// False if there was none.
    pub(crate) fn forget_login() -> anyhow::Result<bool> {
        let path = login_path()?;
        match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).with_context(|| format!("cannot delete {}", path.display())),
        }
    }
}

fn base(url: &Url) -> &str {
    url.as_str().trim_end_matches('/')
}

fn login_path() -> anyhow::Result<PathBuf> {
    Ok(dirs::config_dir().context("there is no home folder")?.join("muster").join("login.json"))
}
