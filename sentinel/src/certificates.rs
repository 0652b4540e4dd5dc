//! The certificates with which a sentinel serves TLS.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use muster_protocol::{Hash, OWN_CERTIFICATE_ALPN};
use parking_lot::RwLock;
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio_rustls::TlsAcceptor;

use crate::attempt::attempt;

const RENEWAL_CHECK_INTERVAL: Duration = Duration::from_secs(5);

/// With neither, the sentinel serves plain HTTP.
#[derive(Debug, Clone, Default)]
pub struct Certificates {
    /// Signed by nobody, and never changed. Tokens carry its fingerprint.
    pub own: Option<Certificate>,
    /// Signed by an authority, and renewed in its files. It is for all who do not ask for the other.
    pub given: Option<Certificate>,
}

#[derive(Debug, Clone)]
pub struct Certificate {
    files: CertificateFiles,
    current: Arc<RwLock<Arc<CertifiedKey>>>,
}

/// Both are in PEM.
#[derive(Debug, Clone)]
pub struct CertificateFiles {
    /// The sentinel's certificate, and then those that lead to its authority.
    pub chain: PathBuf,
    pub key: PathBuf,
}

impl Certificates {
    /// What tokens carry.
    pub fn fingerprint(&self) -> Option<Hash> {
        self.own.as_ref().map(Certificate::fingerprint)
    }

    pub(crate) fn acceptor(&self) -> anyhow::Result<Option<TlsAcceptor>> {
        if self.own.is_none() && self.given.is_none() {
            return Ok(None);
        }
        let builder =
            ServerConfig::builder_with_provider(provider()?).with_safe_default_protocol_versions()?;
        let mut config = builder.with_no_client_auth().with_cert_resolver(Arc::new(self.clone()));
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Some(Arc::new(config).into()))
    }
}

impl ResolvesServerCert for Certificates {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let wants_own = hello.alpn().is_some_and(|mut names| names.any(|name| name == OWN_CERTIFICATE_ALPN));
        let given = self.given.as_ref();
        let own = self.own.as_ref();
        let chosen = if wants_own { own.or(given) } else { given.or(own) };
        Some(chosen?.current.read().clone())
    }
}

impl Certificate {
    pub fn load(files: CertificateFiles) -> anyhow::Result<Self> {
        Ok(Self { current: Arc::new(RwLock::new(Arc::new(files.read()?))), files })
    }

    fn fingerprint(&self) -> Hash {
        Hash::of(&self.current.read().cert[0])
    }

    /// Never ends. While the files are half written, the certificate that they last held stays.
    pub(crate) async fn keep_renewing(self) {
        loop {
            tokio::time::sleep(RENEWAL_CHECK_INTERVAL).await;
            attempt("renew the certificate", self.renew()).await;
        }
    }

    async fn renew(&self) -> anyhow::Result<()> {
        let files = self.files.clone();
        let found = tokio::task::spawn_blocking(move || files.read()).await??;
        if found.cert != self.current.read().cert {
            *self.current.write() = Arc::new(found);
            tracing::info!("serving the renewed certificate in {}", self.files.chain.display());
        }
        Ok(())
    }
}

impl CertificateFiles {
    fn read(&self) -> anyhow::Result<CertifiedKey> {
        let chain_path = self.chain.display();
        let key_path = self.key.display();
        let chain: Vec<_> = CertificateDer::pem_file_iter(&self.chain)
            .and_then(Iterator::collect)
            .with_context(|| format!("cannot read the certificate in {chain_path}"))?;
        ensure!(!chain.is_empty(), "{chain_path} holds no certificate in PEM");
        let key = PrivateKeyDer::from_pem_file(&self.key)
            .with_context(|| format!("cannot read an unencrypted private key in PEM from {key_path}"))?;
        CertifiedKey::from_der(chain, key, provider()?.as_ref())
            .with_context(|| format!("cannot use the key in {key_path} with the certificate in {chain_path}"))
    }
}

fn provider() -> anyhow::Result<Arc<CryptoProvider>> {
    CryptoProvider::get_default().cloned().context("this program has installed no provider for rustls")
}
