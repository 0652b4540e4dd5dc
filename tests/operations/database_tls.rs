//! A URL's TLS settings, held against what psql makes of them.

use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

use tokio::process::Command;

use crate::support::{Finished, Folder, Postgres, Process, assert_contains, free_port, in_checkout, muster};

/// `ours.crt` signs the server's certificate for `localhost`, and `other.crt` signs nothing.
const CERTIFICATES: &str = r#"set -e
key="-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
for root in ours other; do openssl req -x509 $key -subj /CN=$root -keyout $root.key -out $root.crt; done
openssl req $key -subj /CN=localhost -keyout server.key -out server.csr
echo subjectAltName=DNS:localhost >names
openssl x509 -req -in server.csr -CA ours.crt -CAkey ours.key -set_serial 1 -extfile names -out server.crt
"#;
const ACCESS: &str = "hostssl all muster 127.0.0.1/32 trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n";

struct Database {
    _postgres: Postgres,
    home: Folder,
    port: u16,
}

impl Database {
    async fn start() -> Self {
        let home = Folder::empty().and("pg_hba.conf", ACCESS);
        Process::run(Command::new("sh").args(["-c", CERTIFICATES]).current_dir(home.path())).await.output();
        let folder = home.path().join("postgres");
        drop(Postgres::start(&folder, &["fsync=off"]).unwrap());
        let data = folder.join("data");
        for name in ["server.crt", "server.key", "pg_hba.conf"] {
            let file = data.join(name);
            std::fs::copy(home.path().join(name), &file).unwrap();
            std::fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
            chown(&file, Some(data.metadata().unwrap().uid()), None).unwrap();
        }
        let port = free_port();
        let settings = ["fsync=off", "ssl=on", "listen_addresses=127.0.0.1", &format!("port={port}")];
        Self { _postgres: Postgres::start(&folder, &settings).unwrap(), home, port }
    }

    /// `variables` have spaces between. The system's only root is `other.crt`, unless they say otherwise.
    async fn run(&self, command: &mut Command, variables: &str) -> Finished {
        command.env_clear().current_dir(self.home.path()).env("HOME", self.home.path());
        command.env("SSL_CERT_FILE", "other.crt");
        Process::run(command.envs(variables.split(' ').filter_map(|pair| pair.split_once('=')))).await
    }

    async fn attempt(&self, host: &str, query: &str, variables: &str) -> Attempt {
        let url = format!("postgres://muster@{host}:{}/postgres?{query}", self.port);
        let mut psql = Command::new(in_checkout(".tools/postgres-18/bin/psql"));
        Attempt {
            psql: self.run(psql.args([&url, "--command", "SELECT"]), variables).await,
            ours: self
                .run(muster(self.home.path()).args(["migrate", "--database-url", &url]), variables)
                .await,
        }
    }

    async fn both_accept(&self, host: &str, query: &str, variables: &str) {
        let Attempt { psql, ours } = self.attempt(host, query, variables).await;
        assert_eq!([psql.code, ours.code], [Some(0); 2], "{host} {query} {variables}: {psql:?} {ours:?}");
    }

    async fn both_refuse(&self, host: &str, query: &str, variables: &str, cause: &str) {
        let Attempt { psql, ours } = self.attempt(host, query, variables).await;
        assert_eq!(
            [psql.code, ours.code],
            [Some(2), Some(1)],
            "{host} {query} {variables}: {psql:?} {ours:?}"
        );
        assert_contains(&ours.stderr, cause);
    }
}

struct Attempt {
    psql: Finished,
    ours: Finished,
}

const TRUSTED: &str = "SSL_CERT_FILE=ours.crt";
const UNSIGNED: &str = "UnknownIssuer";
const MISNAMED: &str = "not valid for name";

#[tokio::test]
async fn the_systems_roots_check_the_signer_and_the_name() {
    let database = Database::start().await;
    database.both_accept("localhost", "sslrootcert=system", TRUSTED).await;
    database.both_accept("localhost", "sslrootcert=system&sslmode=verify-full", TRUSTED).await;
    database.both_accept("localhost", "", "PGSSLROOTCERT=system SSL_CERT_FILE=ours.crt").await;
    database.both_refuse("localhost", "sslrootcert=system", "", UNSIGNED).await;
    database.both_refuse("localhost", "", "PGSSLROOTCERT=system", UNSIGNED).await;
    database.both_refuse("127.0.0.1", "sslrootcert=system", TRUSTED, MISNAMED).await;
    database.both_refuse("localhost", "sslrootcert=system&sslmode=require", TRUSTED, "verify-full").await;
}

#[tokio::test]
async fn require_checks_the_certificate_once_there_is_a_root() {
    let database = Database::start().await;
    database.both_accept("127.0.0.1", "sslmode=require", "").await;
    database.both_accept("localhost", "sslmode=require&sslrootcert=ours.crt", "").await;
    database.both_refuse("localhost", "sslmode=require&sslrootcert=other.crt", "", UNSIGNED).await;
    database.both_refuse("localhost", "", "PGSSLMODE=require PGSSLROOTCERT=other.crt", UNSIGNED).await;
    // Anyone can have a public root sign a certificate for a name of their own.
    database.both_refuse("127.0.0.1", "sslmode=require&sslrootcert=other.crt", TRUSTED, MISNAMED).await;
    database.both_accept("127.0.0.1", "sslmode=verify-ca&sslrootcert=ours.crt", "").await;
    database
        .both_refuse("localhost", "sslmode=verify-ca&sslrootcert=lost.crt", "", "sslrootcert=lost.crt")
        .await;

    let home = database.home.path();
    std::fs::create_dir(home.join(".postgresql")).unwrap();
    std::fs::copy(home.join("other.crt"), home.join(".postgresql/root.crt")).unwrap();
    database.both_refuse("localhost", "sslmode=require", "", UNSIGNED).await;
    std::fs::copy(home.join("ours.crt"), home.join(".postgresql/root.crt")).unwrap();
    database.both_accept("localhost", "sslmode=verify-full", "").await;
}

#[tokio::test]
async fn a_sentinel_does_not_wait_out_a_wrong_password_or_certificate() {
    let database = Database::start().await;
    let mistakes = [
        ("user=someone&password=wrong", "password authentication failed"),
        ("sslmode=verify-full", UNSIGNED),
        ("sslmode=require&sslrootcert=lost.crt", "sslrootcert=lost.crt"),
        ("sslcert=lost.crt&sslkey=server.key", "sslcert=lost.crt"),
        ("sslmode=disable", "no encryption"),
    ];
    for (query, cause) in mistakes {
        let url = format!("postgres://muster@localhost:{}/postgres?{query}", database.port);
        let mut sentinel = muster(database.home.path());
        sentinel.args(["sentinel", "--listen", "127.0.0.1:0", "--database-url", &url]);
        database.run(&mut sentinel, "").await.assert_fails(1, cause);
    }
}
