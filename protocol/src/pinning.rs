//! How a token tells its holder which certificate the sentinel has.

use std::fmt;

use crate::Hash;

/// The ALPN name with which a client asks for the certificate that tokens name, and not the one for browsers.
pub const OWN_CERTIFICATE_ALPN: &[u8] = b"muster-own-certificate";

const SEPARATOR: &str = ".sha256-";

/// An API token or a join token, as people hold it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TokenText<'a> {
    /// The only part that the sentinel checks, so a token outlives a certificate.
    pub secret: &'a str,
    /// The SHA-256 of the sentinel's own certificate, in DER.
    pub fingerprint: Option<Hash>,
}

impl<'a> TokenText<'a> {
    pub fn read(text: &'a str) -> Self {
        let text = text.trim();
        let pinned = || {
            let (secret, digits) = text.rsplit_once(SEPARATOR)?;
            Some(Self { secret, fingerprint: Some(digits.parse().ok()?) })
        };
        pinned().unwrap_or(Self { secret: text, fingerprint: None })
    }
}

impl fmt::Display for TokenText<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.secret)?;
        self.fingerprint.map_or(Ok(()), |fingerprint| write!(formatter, "{SEPARATOR}{fingerprint}"))
    }
}
