//! Who may ask what. Every route of the OpenAPI document needs a row here.

use std::collections::BTreeSet;

use muster_protocol::accounts::TokenPage;
use muster_protocol::api::Contribution;
use muster_protocol::{Hash, RequestParts};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{cli, node_of};
use crate::support::worlds::Live;
use crate::support::{ScriptedNode, Stack, chunked_job, free_port, http, intent};

/// The status for nobody, for another user, and for that user's node, which has no claim on the job.
/// Each path names something of the victim's, and each body is `{}`.
#[rustfmt::skip]
const ANSWERS: &[(&str, [u16; 3])] = &[
    ("GET /healthz",                       [200, 200, 200]),
    ("GET /readyz",                        [200, 200, 200]),
    ("GET /metrics",                       [401, 403, 401]),
    ("GET /v1/deployment",                 [200, 200, 200]),
    ("GET /v1/me",                         [401, 200, 401]),
    ("GET /v1/users",                      [401, 403, 401]),
    ("POST /v1/users",                     [401, 403, 401]),
    ("POST /v1/users/{name}/revoke",       [401, 403, 401]),
    ("PUT /v1/users/{name}/cap",           [401, 403, 401]),
    ("DELETE /v1/users/{name}/cap",        [401, 403, 401]),
    ("GET /v1/teams",                      [401, 200, 401]),
    ("POST /v1/teams",                     [401, 403, 401]),
    ("DELETE /v1/teams/{team}",            [401, 403, 401]),
    ("PUT /v1/teams/{team}/members/{name}", [401, 403, 401]),
    ("DELETE /v1/teams/{team}/members/{name}", [401, 403, 401]),
    ("PUT /v1/nodes/{id}/users/{name}",    [401, 404, 401]),
    ("DELETE /v1/nodes/{id}/users/{name}", [401, 404, 401]),
    ("PUT /v1/nodes/{id}/teams/{team}",    [401, 404, 401]),
    ("DELETE /v1/nodes/{id}/teams/{team}", [401, 404, 401]),
    ("GET /v1/webhooks",                   [401, 200, 401]),
    ("POST /v1/webhooks",                  [401, 400, 401]),
    ("DELETE /v1/webhooks/{id}",           [401, 404, 401]),
    ("POST /v1/webhooks/allow",            [401, 403, 401]),
    ("POST /v1/webhooks/disallow",         [401, 403, 401]),
    ("GET /v1/quote",                      [401, 400, 401]),
    ("GET /v1/tokens",                     [401, 200, 401]),
    ("POST /v1/tokens",                    [401, 201, 401]),
    ("POST /v1/tokens/{id}/revoke",        [401, 404, 401]),
    ("GET /v1/jobs",                       [401, 200, 401]),
    ("POST /v1/jobs",                      [401, 422, 401]),
    ("GET /v1/jobs/{id}",                  [401, 404, 401]),
    ("GET /v1/jobs/{id}/beacon",           [401, 404, 401]),
    ("GET /v1/jobs/{id}/contributions",    [401, 404, 401]),
    ("GET /v1/jobs/{id}/events",           [401, 404, 401]),
    ("GET /v1/jobs/{id}/intent",           [401, 404, 401]),
    ("GET /v1/jobs/{id}/iterations/{iteration}/round", [401, 404, 401]),
    ("GET /v1/jobs/{id}/result",           [401, 404, 401]),
    ("GET /v1/jobs/{id}/receipt",          [401, 404, 401]),
    ("GET /v1/jobs/{id}/revisions/{revision}", [401, 404, 401]),
    ("GET /v1/jobs/{id}/source",           [401, 404, 401]),
    ("GET /v1/jobs/{id}/diff/{other}",     [401, 404, 401]),
    ("POST /v1/jobs/{id}/rerun",           [401, 404, 401]),
    ("POST /v1/jobs/{id}/recompute",       [401, 404, 401]),
    ("POST /v1/jobs/{id}/extend",          [401, 404, 401]),
    ("POST /v1/jobs/{id}/cancel",          [401, 404, 401]),
    ("GET /v1/jobs/{id}/work_context",     [401, 401, 404]),
    ("GET /v1/jobs/{id}/artifacts/{hash}", [401, 401, 404]),
    ("GET /v1/artifacts/{hash}",           [401, 404, 401]),
    ("HEAD /v1/artifacts/{hash}",          [401, 404, 401]),
    ("PUT /v1/artifacts/{hash}",           [401, 400, 401]),
    ("GET /v1/nodes",                      [401, 200, 401]),
    ("POST /v1/nodes/{id}/drain",          [401, 404, 401]),
    ("POST /v1/nodes/{id}/revoke",         [401, 404, 401]),
    ("POST /v1/nodes/{id}/reinstate",      [401, 403, 401]),
    ("POST /v1/nodes/enrol",               [401, 401, 400]),
    ("POST /v1/nodes/heartbeat",           [401, 401, 400]),
    ("GET /v1/nodes/beacon",               [401, 401, 200]),
    ("GET /v1/nodes/stream",               [401, 401, 200]),
    ("POST /v1/chunks/complete",           [401, 401, 400]),
    ("POST /v1/sign-ins",                  [401, 201, 401]),
    ("POST /v1/sign-ins/redeem",           [400, 400, 400]),
    ("POST /v1/invitations",               [401, 403, 401]),
    ("POST /v1/invitations/check",         [400, 400, 400]),
    ("GET /v1/jobs/{id}/share",            [401, 404, 401]),
    ("POST /v1/jobs/{id}/share",           [401, 404, 401]),
    ("DELETE /v1/jobs/{id}/share",         [401, 404, 401]),
    ("DELETE /v1/jobs/{id}",               [401, 404, 401]),
    ("GET /v1/nodes/worlds",               [401, 401, 426]),
    ("GET /v1/worlds",                     [401, 200, 401]),
    ("POST /v1/worlds",                    [401, 201, 401]),
    ("GET /v1/worlds/{id}",                [401, 404, 401]),
    ("POST /v1/worlds/{id}/pause",         [401, 404, 401]),
    ("POST /v1/worlds/{id}/resume",        [401, 404, 401]),
    ("GET /v1/worlds/{id}/stream",         [401, 404, 401]),
    ("GET /v1/worlds/{id}/templates",      [401, 404, 401]),
    ("PUT /v1/worlds/{id}/templates/{name}", [401, 404, 401]),
    ("POST /v1/worlds/{id}/bodies",        [401, 404, 401]),
    ("GET /v1/worlds/{id}/bodies",         [401, 404, 401]),
    ("PUT /v1/worlds/{id}/bodies/{body}/force", [401, 404, 401]),
    ("POST /v1/worlds/{id}/bodies/{body}/impulse", [401, 404, 401]),
    ("PUT /v1/worlds/{id}/bodies/{body}/velocity", [401, 404, 401]),
    ("PUT /v1/worlds/{id}/bodies/{body}/pose", [401, 404, 401]),
    ("POST /v1/worlds/{id}/joints",        [401, 404, 401]),
    ("DELETE /v1/worlds/{id}/joints/{joint}", [401, 404, 401]),
    ("DELETE /v1/worlds/{id}/bodies/{body}", [401, 404, 401]),
    ("DELETE /v1/worlds/{id}",             [401, 404, 401]),
];

#[tokio::test]
async fn every_route_answers_nobody_another_user_and_a_node_as_expected() {
    let stack = Stack::start("--lease-secs 3600").await;
    let document: Value = stack.api.get("/openapi.json").await;
    let mut documented = BTreeSet::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        documented.extend(
            methods.as_object().unwrap().keys().map(|method| format!("{} {path}", method.to_uppercase())),
        );
    }
    let listed: BTreeSet<_> = ANSWERS.iter().map(|(route, _)| route.to_string()).collect();
    let unmatched: Vec<_> = documented.symmetric_difference(&listed).collect();
    assert!(unmatched.is_empty(), "routes without a row, or rows without a route: {unmatched:?}");

    let victim = stack.owner("victim").await;
    let other = stack.owner("other").await;
    let mut worker = node_of(&stack, &victim, "worker").await;
    let node = node_of(&stack, &other, "nosy").await;
    let job = victim.submit(&chunked_job(1, 100)).await;
    let hash = Hash::of(b"file");
    let claim = worker.claims(1).await.remove(0);
    victim.request(Method::PUT, &format!("/v1/artifacts/{hash}")).body("file").send().await.unwrap();
    let world = Live::create(&victim, json!({})).await;
    world.spawn(json!({})).await;
    world.command("POST /joints", json!({ "kind": "fixed", "body": 1 })).await;
    let nowhere = format!("http://127.0.0.1:{}", free_port());
    stack.cli(&["team", "create", "victims", "victim"]).await.output();
    stack.cli(&["webhook", "allow", &nowhere]).await.output();
    let webhook: Value = cli(&stack, &victim, &format!("webhook add --json {nowhere}")).await.json();
    let things = [
        ("teams/{team}", "victims".to_owned()),
        ("members/{name}", "victim".to_owned()),
        ("webhooks/{id}", webhook["id"].as_str().unwrap().to_owned()),
        ("diff/{other}", job.to_string()),
        ("worlds/{id}", world.id.to_string()),
        ("jobs/{id}", job.to_string()),
        ("nodes/{id}", worker.key.id().to_string()),
        ("tokens/{id}", victim.get::<TokenPage>("/v1/tokens").await.tokens[1].id.to_string()),
        ("users/{name}", "victim".to_owned()),
        ("artifacts/{hash}", hash.to_string()),
    ];
    let fill = |path: &str| {
        let small = [
            ("{revision}", "1"),
            ("{iteration}", "1"),
            ("{body}", "1"),
            ("{joint}", "2"),
            ("templates/{name}", "templates/t"),
        ];
        let path = small.into_iter().fold(path.to_owned(), |path, (place, id)| path.replace(place, id));
        things.iter().fold(path, |path, (place, id)| {
            path.replace(place, &format!("{}/{id}", place.split_once('/').unwrap().0))
        })
    };
    let request = |route: &str| {
        let (method, path) = route.split_once(' ').unwrap();
        http().request(method.parse().unwrap(), format!("{}{}", stack.api.url, fill(path))).body("{}")
    };

    for &(route, expected) in ANSWERS {
        let callers = [
            request(route),
            request(route).bearer_auth(&other.token),
            signed(request(route), &fill(route), &node),
        ];
        for (caller, expected) in callers.into_iter().zip(expected) {
            let response = caller.send().await.unwrap();
            assert_eq!(response.status(), expected, "{route}");
            if response.headers().get("content-type").is_some_and(|kind| kind == "application/json") {
                let body = response.text().await.unwrap();
                assert!(
                    things.iter().all(|(_, id)| !body.contains(id)),
                    "{route} tells of the victim: {body}"
                );
            }
        }
    }
    let harmed = "(SELECT FROM muster.jobs WHERE finished_at IS NOT NULL
                   UNION ALL SELECT FROM muster.nodes WHERE should_drain OR revoked_at IS NOT NULL
                   UNION ALL SELECT FROM muster.worlds WHERE is_paused OR body_count > 1
                   UNION ALL SELECT FROM muster.tokens WHERE revoked_at IS NOT NULL) AS harmed";
    assert_eq!(stack.count(harmed).await, 0);

    // Each 404 hid something that is there.
    assert_eq!(worker.get(&format!("/v1/jobs/{job}/work_context")).await.0, 200);
    worker.complete(&ScriptedNode::work(&claim, &intent(&chunked_job(1, 100)))).await;
    victim.ended(job).await;
    for (route, _) in ANSWERS.iter().filter(|(_, [_, other, _])| *other == 404) {
        let status = request(route).bearer_auth(&victim.token).send().await.unwrap().status();
        assert!(
            status.is_success() || [409, 422, 426].contains(&status.as_u16()),
            "{route} gave its owner {status}"
        );
    }
}

fn signed(request: RequestBuilder, route: &str, node: &ScriptedNode) -> RequestBuilder {
    let (method, path_and_query) = route.split_once(' ').unwrap();
    let deployment = node.deployment.id;
    let time = node.deployment.time;
    let headers =
        node.key.sign_request(RequestParts { deployment, method, path_and_query, time, body: b"{}" });
    headers.into_iter().fold(request, |request, (name, value)| request.header(name, value))
}

#[tokio::test]
async fn a_job_does_not_tell_the_names_of_other_owners_nodes() {
    let stack = Stack::start("").await;
    let file = chunked_job(1, 100);
    let user = stack.owner("user").await;
    let mut node = ScriptedNode::enrol(&stack.api, "private", 1).await;
    let path = format!("/v1/jobs/{}/contributions", user.submit(&file).await);
    let claim = node.claims(1).await.remove(0);
    node.complete(&ScriptedNode::work(&claim, &intent(&file))).await;
    assert_eq!(stack.api.get::<Vec<Contribution>>(&path).await[0].node_name, "private");
    assert_eq!(user.get::<Vec<Contribution>>(&path).await[0].node_name, "");
}
