//! `muster up`: a private Postgres, a sentinel and a node, in one foreground process.

pub(crate) mod backup;
mod certificate;
mod folder;
mod joining;
mod postgres;
mod programs;

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use futures_util::StreamExt;
use muster_protocol::TokenText;
use muster_sentinel::{FirstToken, Sentinel, new_token};
use tokio_util::sync::CancellationToken;

pub(crate) use self::folder::find_running;
use self::folder::{Environment, Folder};
use self::postgres::Postgres;
use crate::access::Access;
use crate::args::{Up, or_cores};
use crate::error::BadInput;
use crate::settings::{self, default_folder};
use crate::signals;

const POSTGRES_CHECK_INTERVAL: Duration = Duration::from_millis(500);

pub(crate) async fn up(mut args: Up) -> anyhow::Result<()> {
    // Caught from the start, so that an early Ctrl-C does not leave Postgres behind.
    let mut stop_requests = signals::stop_requests()?;
    let node_stop_requests = signals::stop_requests()?;
    let serves_tls = serves_tls(&args)?;
    let folder = Folder::lock(&args.data_dir.map_or_else(|| default_folder("up"), Ok)?)?;
    let certificate =
        serves_tls.then(|| certificate::open(&folder.path, args.sentinel.listen)).transpose()?;
    let mut postgres = Postgres::start(&folder.path.join("postgres"), &[])?;

    let last = folder.last_environment()?;
    let old_token = last.as_ref().map(|last| last.token.clone());
    let old_join_token = last.map(|last| last.join_token);
    let mut token = args.sentinel.admin_token.take().or(old_token).map_or_else(new_token, Ok)?;
    let mut join_token = args.sentinel.join_token.take().or(old_join_token).map_or_else(new_token, Ok)?;
    let mut config = settings::sentinel_config(postgres.url(), args.sentinel)?;
    config.admin_token = Some(token.clone());
    config.join_token = Some(join_token.clone());
    // The `env` file must work, and whoever can read it has the database anyway.
    config.replaces_tokens = true;
    config.certificates.own = certificate;
    let fingerprint = config.certificates.fingerprint();
    let has_given_certificate = config.certificates.given.is_some();
    let sentinel = Sentinel::start(config).await?;
    for FirstToken { variable, secret } in &sentinel.first_tokens {
        secret.clone_into(if *variable == "MUSTER_TOKEN" { &mut token } else { &mut join_token });
    }
    let [token, join_token] =
        [token, join_token].map(|token| TokenText { fingerprint, ..TokenText::read(&token) }.to_string());

    let url = local_url(sentinel.scheme(), sentinel.address()?);
    let slots = or_cores(args.slots);
    // Whoever adds users to a `muster up` means it to run their jobs.
    args.node.share.get_or_insert(true);
    let mut node = settings::node_config(
        url.parse()?,
        folder.path.join("node"),
        slots,
        Some(join_token.clone()),
        args.node,
    );
    // Whoever turns TLS off vouches for the network.
    node.private_network = args.tls == Some(false);
    let sign_in_path = sentinel.sign_in_path().await?;
    folder.announce(&Environment {
        url: url.clone(),
        token,
        join_token: join_token.clone(),
        database_url: postgres.url(),
    })?;
    eprintln!("Muster is up at {url}, with {slots} slots. Try `muster submit FILE`; Ctrl-C stops it.");
    eprintln!("Its tokens and database URL are in {}", folder.path.join("env").display());
    match sign_in_path {
        Some(path) => eprintln!("This link signs you in to the portal, once: {url}{path}"),
        None => eprintln!("This build has no portal; {url} says how to get it."),
    }
    if has_given_certificate {
        eprintln!("In a browser, put the name on your certificate in the place of that address.");
    } else if let Some(fingerprint) = fingerprint {
        eprintln!("A browser will ask about the certificate, whose SHA-256 fingerprint is {fingerprint}");
    }
    joining::print_line(sentinel.address()?, &join_token, node.allows_commands);
    if let Ok(Some(login)) = Access::login() {
        eprintln!("You are logged in to {}, so commands go there until `muster logout`.", login.url);
    }

    // The node drains first, while there is still a sentinel to take its reports.
    let drained = CancellationToken::new();
    let work = async {
        let _stops_the_sentinel = drained.clone().drop_guard();
        if slots > 0 {
            match muster_node::run(node, node_stop_requests).await {
                Err(error) if error.is::<muster_node::Revoked>() => {
                    tracing::warn!("going on without a node: {error}")
                }
                ended => ended?,
            }
        }
        // A node that was drained or revoked from afar leaves the sentinel running.
        stop_requests.next().await;
        anyhow::Ok(())
    };
    tokio::select! {
        ended = async { tokio::try_join!(work, sentinel.serve(drained.cancelled())) } => ended.map(drop),
        failed = keep_running(&mut postgres) => failed,
    }
}

fn serves_tls(args: &Up) -> Result<bool, BadInput> {
    let has_certificate = args.sentinel.tls_cert.is_some();
    if has_certificate && args.tls == Some(false) {
        return Err(BadInput("--tls-cert cannot be used with --tls=false".to_owned()));
    }
    Ok(args.tls.unwrap_or(has_certificate || !args.sentinel.listen.ip().to_canonical().is_loopback()))
}

async fn keep_running(postgres: &mut Postgres) -> anyhow::Result<()> {
    loop {
        tokio::time::sleep(POSTGRES_CHECK_INTERVAL).await;
        if !postgres.is_running() {
            tracing::warn!("Postgres has stopped; starting it again");
            tokio::task::block_in_place(|| postgres.launch())?;
        }
    }
}

fn local_url(scheme: &str, mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("{scheme}://{address}")
}
