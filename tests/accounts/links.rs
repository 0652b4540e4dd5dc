//! Links into the portal. `portal/tests` follows them in a browser.

use muster_protocol::accounts::{Link, NewToken, TokenPage};
use muster_protocol::api::User;
use reqwest::Method;
use serde_json::json;

use crate::support::{Api, Stack, assert_contains, http, job};

async fn secret_of(api: &Api, path: &str) -> String {
    let link: Link = api.request(Method::POST, path).send().await.unwrap().json().await.unwrap();
    link.path.rsplit('/').next().unwrap().to_owned()
}

async fn redeem(api: &Api, secret: &str) -> Option<Api> {
    let response = http()
        .post(format!("{}/v1/sign-ins/redeem", api.url))
        .json(&json!({ "secret": secret }))
        .send()
        .await
        .unwrap();
    Some(api.with_token(response.json::<NewToken>().await.ok()?.secret))
}

#[tokio::test]
async fn a_sign_in_link_works_once_and_ends_with_its_hour_or_its_token() {
    let stack = Stack::start("").await;
    let user = stack.owner("user").await;
    let secret = secret_of(&user, "/v1/sign-ins").await;
    assert_eq!(redeem(&user, &secret).await.unwrap().get::<User>("/v1/me").await.name, "user");
    assert!(redeem(&user, &secret).await.is_none());

    let secret = secret_of(&user, "/v1/sign-ins").await;
    sqlx::raw_sql("UPDATE muster.sign_ins SET expires_at = now()").execute(&stack.db).await.unwrap();
    assert!(redeem(&user, &secret).await.is_none());

    let secret = secret_of(&user, "/v1/sign-ins").await;
    let first = user.get::<TokenPage>("/v1/tokens").await.tokens[0].id;
    user.request(Method::POST, &format!("/v1/tokens/{first}/revoke")).send().await.unwrap();
    assert!(redeem(&user, &secret).await.is_none());
    assert_contains(&stack.cli(&["portal"]).await.stdout, &format!("{}/#/sign-in/", user.url));
}

#[tokio::test]
async fn a_read_only_link_reads_one_job_and_nothing_else() {
    let stack = Stack::start("").await;
    let _node = stack.node("a").await;
    let id = stack.api.submit(&job(10, "")).await;
    let other = stack.api.submit(&job(11, "")).await;
    stack.api.ended(id).await;
    let reader = stack.api.with_token(secret_of(&stack.api, &format!("/v1/jobs/{id}/share")).await);
    let status = async |method, path: String| reader.request(method, &path).send().await.unwrap().status();
    for part in ["", "/result", "/intent", "/receipt"] {
        assert_eq!(status(Method::GET, format!("/v1/jobs/{id}{part}")).await, 200);
        assert_eq!(status(Method::GET, format!("/v1/jobs/{other}{part}")).await, 401);
    }
    for (method, part) in
        [(Method::GET, "/contributions"), (Method::POST, "/cancel"), (Method::POST, "/share")]
    {
        assert_eq!(status(method, format!("/v1/jobs/{id}{part}")).await, 401);
    }
    assert_eq!(status(Method::GET, "/v1/jobs".to_owned()).await, 401);
    secret_of(&stack.api, &format!("/v1/jobs/{id}/share")).await;
    assert_eq!(status(Method::GET, format!("/v1/jobs/{id}")).await, 401);
}
