//! A sentinel's address, and what makes it safe to talk to. Nodes and client commands connect through this alone.

use std::error::Error;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use muster_protocol::Hash;
use reqwest::{ClientBuilder, Url};
use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, InvalidMessage};
use rustls_platform_verifier::BuilderVerifierExt;

use crate::pinned;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Shorter than a sentinel's, so that no request is sent on a connection that it is just closing.
const IDLE_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Endpoint {
    url: Url,
    fingerprint: Option<Hash>,
    /// None for plain HTTP.
    pub(crate) tls: Option<Arc<ClientConfig>>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "{0} is plain HTTP to another machine, so others on the network could read and change what is sent; \
     use https://, or give --private-network (MUSTER_PRIVATE_NETWORK=true) if you trust the whole network"
)]
pub struct PlainHttp(String);

/// The server answers, but has not shown that it is the sentinel. It was sent nothing.
#[derive(Debug, thiserror::Error)]
#[error("refusing the server at {url}: {cause}")]
pub struct Untrusted {
    url: String,
    cause: String,
}

impl Endpoint {
    /// Without a fingerprint, the system's authorities must vouch for the certificate.
    pub fn new(url: Url, fingerprint: Option<Hash>, private_network: bool) -> anyhow::Result<Self> {
        #[expect(deprecated, reason = "only for a program that has chosen no provider of its own")]
        drop(rustls::crypto::ring::default_provider().install_default());
        ensure!(private_network || !is_exposed(&url), PlainHttp(url.origin().ascii_serialization()));
        let tls = (url.scheme() == "https").then(|| tls_config(fingerprint)).transpose()?;
        Ok(Self { url, fingerprint, tls: tls.map(Arc::new) })
    }

    /// Without a slash at its end.
    pub fn url(&self) -> &str {
        self.url.as_str().trim_end_matches('/')
    }

    pub fn http(&self) -> ClientBuilder {
        self.builder(self.tls.as_deref().cloned()).http1_only().pool_idle_timeout(IDLE_TIMEOUT)
    }

    /// Its one connection lasts until the sentinel closes it.
    pub(crate) fn http2(&self) -> ClientBuilder {
        let mut tls = self.tls.as_deref().cloned();
        tls.iter_mut().for_each(|tls| tls.alpn_protocols.insert(0, b"h2".to_vec()));
        self.builder(tls).http2_prior_knowledge().pool_idle_timeout(None)
    }

    fn builder(&self, tls: Option<ClientConfig>) -> ClientBuilder {
        let http = reqwest::Client::builder().connect_timeout(CONNECT_TIMEOUT);
        // A redirect could lead anywhere, and a proxy would take loopback's plain HTTP to another machine.
        let http = http.redirect(reqwest::redirect::Policy::none());
        let http = if is_this_machine(&self.url) { http.no_proxy() } else { http };
        match tls {
            Some(tls) => http.tls_backend_preconfigured(tls),
            // Loading the system's certificates would take longer than a small job.
            None => http.tls_certs_only([]),
        }
    }

    /// None for an error that may pass, such as a refused connection.
    pub fn distrust(&self, error: &reqwest::Error) -> Option<Untrusted> {
        let cause = match (tls_error(error)?, self.fingerprint) {
            (rustls::Error::InvalidMessage(InvalidMessage::InvalidContentType), _) if error.is_connect() => {
                "it does not serve TLS; if it is a sentinel, its address starts with http://".to_owned()
            }
            (rustls::Error::InvalidCertificate(_), Some(fingerprint)) => format!(
                "its certificate is not the one that the token names ({fingerprint:.16}…), so it is another \
                 fleet or an impostor; if the certificate was replaced on purpose, get a new token"
            ),
            (rustls::Error::InvalidCertificate(fault), None) => format!(
                "this system does not trust its certificate ({fault}); for a `muster up`, give a token that \
                 ends in its fingerprint, as those that it prints and makes do"
            ),
            _ => return None,
        };
        Some(Untrusted { url: self.url().to_owned(), cause })
    }
}

fn tls_config(fingerprint: Option<Hash>) -> anyhow::Result<ClientConfig> {
    let provider = CryptoProvider::get_default().context("rustls has no provider")?;
    let builder =
        ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions()?;
    let mut config = match fingerprint {
        Some(fingerprint) => pinned::config(builder, fingerprint),
        None => builder
            .with_platform_verifier()
            .context("cannot load the system's certificates")?
            .with_no_client_auth(),
    };
    config.alpn_protocols.insert(0, b"http/1.1".to_vec());
    Ok(config)
}

/// Whether what is sent there crosses a network unencrypted.
pub(crate) fn is_exposed(url: &Url) -> bool {
    !matches!(url.scheme(), "https" | "wss") && !is_this_machine(url)
}

/// By the URL alone, since whoever answers for other names can point them anywhere.
fn is_this_machine(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let address = host.trim_matches(['[', ']']).parse().map(|address: IpAddr| address.to_canonical());
    host == "localhost" || address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
}

fn tls_error<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a rustls::Error> {
    // An I/O error's `source` skips the error that it wraps.
    let cause = match error.downcast_ref::<std::io::Error>() {
        Some(error) => error.get_ref().map(|wrapped| wrapped as &(dyn Error + 'static)),
        None => error.source(),
    };
    error.downcast_ref().or_else(|| tls_error(cause?))
}

#[cfg(test)]
mod tests {
    use super::is_exposed;

    #[test]
    fn only_tls_and_this_machine_are_safe() {
        let safe = "http://127.0.0.1:7411 http://127.9.9.9 http://LocalHost http://[::1] http://[::ffff:127.0.0.1] \
                    http://0.0.0.0 ws://localhost https://fleet.example wss://192.0.2.1";
        let exposed = "http://192.0.2.1 http://10.0.0.1 http://[2001:db8::1] http://127.0.0.1.example \
                       http://localhost.example http://localhost@fleet.example ws://fleet.example";
        safe.split(' ').for_each(|url| assert!(!is_exposed(&url.parse().unwrap()), "{url}"));
        exposed.split(' ').for_each(|url| assert!(is_exposed(&url.parse().unwrap()), "{url}"));
    }
}
