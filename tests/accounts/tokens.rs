use futures_util::future::join_all;
use muster_protocol::accounts::{Account, NewAccount, NewToken, Token, TokenPage};
use nix::sys::signal::Signal;

use super::{cli, enrol, get, post};
use crate::support::{Api, Folder, Process, Stack, assert_contains, muster, until};

#[tokio::test]
async fn admins_manage_users_and_users_their_own_tokens() {
    let stack = Stack::start("").await;
    let admin = async |arguments| cli(&stack, &stack.api, arguments).await;
    let user = stack.api.with_token(admin("user create Guest").await.stdout.trim().to_owned());
    admin("user create gUEST").await.assert_fails(1, "is taken");
    admin("user create gäst").await.assert_fails(2, "ASCII letters");
    admin("token create --single-use").await.assert_fails(2, "only a join token");
    assert_eq!(admin("user list --json").await.json::<Vec<Account>>().len(), 2);
    cli(&stack, &user, "token create --user admin").await.assert_fails(1, "only an admin");
    cli(&stack, &user, "token list --user nobody").await.assert_fails(1, "only an admin");
    assert_eq!(post(&user, "/v1/tokens", r#"{"expires": 5}"#).await.status(), 400);

    let NewToken { token, secret } =
        admin("token create --user guest --expires 7d --label ci --json").await.json();
    assert_eq!((token.expires_at.unwrap() - token.created_at).num_days(), 7);
    assert_eq!(cli(&stack, &user, "token list --json").await.json::<Vec<Token>>()[1], token);
    assert_eq!(stack.count(&format!("muster.tokens WHERE tokens::text LIKE '%{}%'", &secret[4..])).await, 0);
    let second = stack.api.with_token(secret);
    assert_eq!(get(&second, "/v1/me").await.status(), 200);
    cli(&stack, &user, &format!("token revoke {}", token.id)).await;
    cli(&stack, &second, "jobs").await.assert_fails(1, "token is revoked");

    let brief = stack.api.with_token(admin("token create --expires 1s").await.stdout.trim().to_owned());
    until("expiry", async || get(&brief, "/v1/me").await.status() == 401).await;
    cli(&stack, &brief, "jobs").await.assert_fails(1, "token is expired");

    admin("user revoke admin").await.assert_fails(1, "last admin");
    let deputy = stack
        .api
        .with_token(admin("user create deputy --admin --json").await.json::<NewAccount>().token.secret);
    tokio::join!(
        post(&deputy, "/v1/users/admin/revoke", ""),
        post(&stack.api, "/v1/users/deputy/revoke", "")
    );
    assert_eq!(stack.count("muster.owners WHERE is_admin AND revoked_at IS NULL").await, 1);
}

#[tokio::test]
async fn a_single_use_token_enrols_one_node_however_often_it_asks() {
    let stack = Stack::start("").await;
    let token: NewToken = cli(&stack, &stack.api, "token create --join --single-use --json").await.json();
    let names = ["a", "a", "b", "b", "c", "c"];
    let answers = join_all(names.map(|name| enrol(&stack.api, name, &token.secret))).await;
    let winners: Vec<_> =
        names.iter().zip(&answers).filter(|(_, answer)| answer.0 == 204).map(|(name, _)| name).collect();
    assert_eq!(winners, [winners[0]; 2], "{answers:?}");
    assert_eq!(enrol(&stack.api, winners[0], &token.secret).await.0, 204);
    assert_contains(&enrol(&stack.api, "late", &token.secret).await.1, "join token is used");
    assert_eq!(stack.count("muster.nodes").await, 1);
}

async fn revoke_every_token(admin: &Api) {
    for token in admin.get::<TokenPage>("/v1/tokens").await.tokens.iter().rev() {
        assert_eq!(post(admin, &format!("/v1/tokens/{}/revoke", token.id), "").await.status(), 200);
    }
}

#[tokio::test]
async fn a_restart_revives_no_token_and_a_new_one_lets_the_operator_in() {
    let mut stack = Stack::start("").await;
    revoke_every_token(&stack.api).await;
    stack.sentinel.kill().await;
    stack.start_sentinel_again().await;
    for warning in ["--admin-token is revoked", "--join-token is revoked", "with a new --admin-token"] {
        assert_contains(&stack.sentinel.log(), warning);
    }
    assert_eq!(get(&stack.api, "/v1/me").await.status(), 401);

    let fresh = stack.api.with_token("a-new-admin-token".to_owned());
    let mut command = stack.sentinel_command();
    command.args([
        "--listen",
        "127.0.0.1:0",
        "--admin-token",
        &fresh.token,
        "--database-url",
        &stack.postgres.url(),
    ]);
    Process::start(&mut command).logs("listening on").await;
    assert_eq!(get(&fresh, "/v1/users").await.status(), 200);
}

#[tokio::test]
async fn up_outlives_its_node_and_replaces_its_revoked_tokens() {
    let home = Folder::empty();
    let up = async || {
        let arguments = ["up", "--listen", "127.0.0.1:0", "--slots", "1", "--name", "own"];
        let mut up = Process::start(muster(home.path()).args(arguments));
        up.logs("Muster is up").await;
        up
    };
    let mut first = up().await;
    first.logs("hearing pushes").await;
    home.muster(&["revoke", "own"]).await;
    first.logs("going on without a node").await;
    for token in home.muster(&["token", "list", "--json"]).await.json::<Vec<Token>>().iter().rev() {
        home.muster(&["token", "revoke", &token.id.to_string()]).await;
    }
    home.muster(&["jobs"]).await.assert_fails(1, "token is revoked");
    first.signal(Signal::SIGINT);
    first.finish().await;

    let mut second = up().await;
    assert_eq!(home.muster(&["token", "list", "--json"]).await.json::<Vec<Token>>().len(), 4);
    second.signal(Signal::SIGINT);
    assert_eq!(second.finish().await.code, Some(0));
}
