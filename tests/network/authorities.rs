//! Certificates that an authority has signed. Only on Linux does `SSL_CERT_FILE` stand for the system's list.

use muster_protocol::TokenText;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio::process::Command;

use super::{Up, joined, node};
use crate::support::{Folder, JOIN_TOKEN, Process, Stack, assert_contains};

struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    folder: Folder,
}

impl Authority {
    fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "the tests' authority");
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        Self { folder: Folder::empty().and("authority.pem", issuer.pem()), issuer }
    }

    fn path(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }

    /// With a new key, in the place of the last.
    fn issue(&self, name: &str) {
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &self.issuer);
        std::fs::write(self.path("cert.pem"), certificate.unwrap().pem()).unwrap();
        std::fs::write(self.path("key.pem"), key.serialize_pem()).unwrap();
    }

    fn flags(&self) -> String {
        format!("--tls-cert {} --tls-key {}", self.path("cert.pem"), self.path("key.pem"))
    }

    fn trusted_by<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("SSL_CERT_FILE", self.path("authority.pem"))
    }
}

#[tokio::test]
async fn a_renewed_certificate_is_served_without_a_restart_and_locks_no_node_out() {
    let authority = Authority::new();
    authority.issue("127.0.0.1");
    let mut stack = Stack::start(&authority.flags()).await;
    let home = Folder::empty();
    let url = format!("https://127.0.0.1:{}", stack.api.port());
    Process::run(&mut node(&home, &url, Some(JOIN_TOKEN))).await.assert_fails(1, "does not trust");
    joined(authority.trusted_by(&mut node(&home, &url, Some(JOIN_TOKEN)))).await.kill().await;

    // The other name tells the two certificates apart.
    authority.issue("localhost");
    stack.sentinel.logs("serving the renewed certificate").await;
    Process::run(authority.trusted_by(&mut node(&home, &url, None)))
        .await
        .assert_fails(1, "not valid for name");
    let url = url.replace("127.0.0.1", "localhost");
    let mut node = joined(authority.trusted_by(&mut node(&home, &url, None))).await;
    Process::run(authority.trusted_by(stack.client(&["world", "create"]).env("MUSTER_URL", &url)))
        .await
        .output();
    node.logs("hosting a sector").await;
}

#[tokio::test]
async fn up_with_a_given_certificate_still_has_the_one_that_its_tokens_name() {
    let mut up = Up::start(&["--tls"]).await;
    let second = Folder::empty();
    let join_token = up.variable("MUSTER_JOIN_TOKEN");
    joined(&mut node(&second, &up.url("https"), Some(&join_token))).await.kill().await;
    up.stop().await;

    let authority = Authority::new();
    authority.issue("localhost");
    up.start_again(&Vec::from_iter(authority.flags().split(' '))).await;
    joined(&mut node(&second, &up.url("https"), None)).await.kill().await;
    up.home.muster(&["nodes"]).await.output();
    let by_name = format!("https://localhost:{}", up.port);
    let bare = TokenText::read(&join_token).secret;
    joined(authority.trusted_by(&mut node(&second, &by_name, Some(bare)))).await.kill().await;
    joined(authority.trusted_by(&mut node(&second, &by_name, None))).await;
    up.stop().await;
}

#[tokio::test]
async fn files_that_cannot_serve_are_named() {
    let authority = Authority::new();
    authority.issue("localhost");
    for (command, certificate, key, message) in [
        ("sentinel", "none.pem", "key.pem", "cannot read the certificate in none.pem"),
        ("sentinel", "key.pem", "key.pem", "key.pem holds no certificate"),
        ("sentinel", "cert.pem", "cert.pem", "private key in PEM from cert.pem"),
        ("doctor", "authority.pem", "key.pem", "the key in key.pem with the certificate in authority.pem"),
    ] {
        let arguments = [command, "--database-url", "unused", "--tls-cert", certificate, "--tls-key", key];
        authority.folder.muster(&arguments).await.assert_fails(2, message);
    }
    assert_contains(&authority.folder.muster(&["up", "--tls-cert", "cert.pem"]).await.stderr, "--tls-key");
}
