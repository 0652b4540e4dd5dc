//! Reads a database URL. sqlx does most of it, but gives psql's TLS settings weaker meanings.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use reqwest::Url;
use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};

const FORM: &str = "--database-url must look like postgres://USER:PASSWORD@HOST/DATABASE";
const MODE: Setting = Setting { keys: &["sslmode", "ssl-mode"], variable: "PGSSLMODE" };
const ROOT: Setting =
    Setting { keys: &["sslrootcert", "ssl-root-cert", "ssl-ca"], variable: "PGSSLROOTCERT" };
const CERTIFICATE: Setting = Setting { keys: &["sslcert", "ssl-cert"], variable: "PGSSLCERT" };
const KEY: Setting = Setting { keys: &["sslkey", "ssl-key"], variable: "PGSSLKEY" };

/// The names that sqlx knows it by. It does not tell what it has read.
struct Setting {
    keys: &'static [&'static str],
    variable: &'static str,
}

impl Setting {
    fn value(&self, url: &Url) -> Option<String> {
        let pair = url.query_pairs().filter(|(key, _)| self.keys.contains(&key.as_ref())).last();
        pair.map(|(_, value)| value.into_owned()).or_else(|| env::var(self.variable).ok())
    }

    /// sqlx's own error names no file. It takes the file's text in place of a path, too.
    fn check_file(&self, url: &Url) -> anyhow::Result<()> {
        match self.value(url).filter(|value| !value.contains("-----BEGIN")) {
            Some(path) => std::fs::read(&path).map(drop).with_context(|| format!("{}={path}", self.keys[0])),
            None => Ok(()),
        }
    }
}

pub(super) fn options(url: &str) -> anyhow::Result<PgConnectOptions> {
    ensure!(url.starts_with("postgres://") || url.starts_with("postgresql://"), FORM);
    let url = Url::parse(url).context(FORM)?;
    let options = with_tls(PgConnectOptions::from_url(&url)?, &url)?;
    // Poolers refuse startup parameters that they do not know.
    Ok(options.extra_float_digits(None).application_name("muster").disable_statement_logging())
}

fn with_tls(mut options: PgConnectOptions, url: &Url) -> anyhow::Result<PgConnectOptions> {
    if options.get_socket().is_some() {
        return Ok(options.ssl_mode(PgSslMode::Disable));
    }
    CERTIFICATE.check_file(url)?;
    KEY.check_file(url)?;
    let root = ROOT.value(url);
    if root.as_deref() == Some("system") {
        let is_full = matches!(options.get_ssl_mode(), PgSslMode::VerifyFull);
        ensure!(is_full || MODE.value(url).is_none(), "sslrootcert=system needs sslmode=verify-full");
        // sqlx adds what it is given to the system's roots.
        return Ok(options.ssl_mode(PgSslMode::VerifyFull).ssl_root_cert_from_pem(Vec::new()));
    }
    if matches!(options.get_ssl_mode(), PgSslMode::Disable | PgSslMode::Allow | PgSslMode::Prefer) {
        return Ok(options);
    }
    match (root, default_root()) {
        (Some(_), _) => ROOT.check_file(url)?,
        (None, Some(file)) => options = options.ssl_root_cert(file),
        (None, None) => return Ok(options),
    }
    // Here psql checks only the signer. But sqlx trusts the system's roots as well, and those sign for
    // anyone, so the name has to be checked too.
    if matches!(options.get_ssl_mode(), PgSslMode::Require) {
        options = options.ssl_mode(PgSslMode::VerifyFull);
    }
    Ok(options)
}

fn default_root() -> Option<PathBuf> {
    env::home_dir().map(|home| home.join(".postgresql/root.crt")).filter(|file| file.exists())
}

/// Without the password.
pub(super) fn place(options: &PgConnectOptions) -> String {
    match options.get_socket() {
        Some(folder) => folder.display().to_string(),
        None => format!("{}:{}", options.get_host(), options.get_port()),
    }
}
