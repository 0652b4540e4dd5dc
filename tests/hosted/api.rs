use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use muster_engine::{JobResult, Stopped};
use muster_protocol::Problem;
use muster_protocol::api::{Job, JobPage, JobStatus};
use reqwest::{Method, RequestBuilder};
use serde_json::Value;

use crate::support::{Api, Process, Stack, assert_contains, http, job, until};

async fn problem(request: RequestBuilder, status: u16) -> Problem {
    let response = request.send().await.unwrap();
    assert_eq!(response.status(), status);
    assert_eq!(response.headers()["content-type"], "application/problem+json");
    response.json().await.unwrap()
}

#[tokio::test]
async fn bad_requests_get_a_problem_that_names_the_cause() {
    let stack = Stack::start("").await;
    let post = |body: String| stack.api.request(Method::POST, "/v1/jobs").body(body);
    let bad_field = problem(post(job(10, "").replace("sigma = 0.5", "sigma = -1")), 422).await;
    assert_eq!((bad_field.field.as_deref(), bad_field.line), (Some("inputs.load.lognormal.sigma"), Some(3)));
    assert_contains(&problem(post("{".into()), 422).await.detail, "not valid JSON");
    assert_contains(&problem(post(" ".repeat(5 << 20)), 413).await.detail, "4 MiB");
    for (path, status) in [
        ("/v1/jobs/nonsense", 400),
        ("/v1/jobs?limit=0", 400),
        ("/v1/jobs?status=happy", 400),
        ("/v1/jobs/00000000-0000-0000-0000-000000000000/result", 404),
        ("/v2/jobs", 404),
        ("/v1/chunks/complete", 405),
    ] {
        problem(stack.api.request(Method::GET, path), status).await;
    }
    for path in ["/v1/jobs", "/v1/nodes", "/metrics"] {
        let url = format!("{}{path}", stack.api.url);
        problem(http().get(&url), 401).await;
        problem(http().get(&url).bearer_auth("join-token-of-the-tests"), 401).await;
    }
    assert_eq!(stack.count("muster.jobs").await, 0);
    assert_eq!(stack.count(&format!("muster.tokens WHERE hash = sha256('{}')", stack.api.token)).await, 1);
}

#[tokio::test]
async fn an_idempotency_key_makes_one_job() {
    let stack = Stack::start("").await;
    let post =
        |file: String| stack.api.request(Method::POST, "/v1/jobs").header("Idempotency-Key", "k").body(file);
    let submit = async || post(job(10, "")).send().await.unwrap().json::<Job>().await.unwrap().id;
    let (first, second) = tokio::join!(submit(), submit());
    assert_eq!(first, second);
    problem(post(job(11, "")), 409).await;
    assert_eq!(stack.count("muster.jobs").await, 1);
}

#[tokio::test]
async fn jobs_come_in_pages_and_owners_see_only_their_own() {
    let stack = Stack::start("").await;
    let other = stack.owner("other").await;
    let mut ids = vec![stack.api.submit(&job(1, "")).await];
    for _ in 0..4 {
        ids.insert(0, other.submit(&job(1, "")).await);
    }
    let listed = async |api: &Api| {
        let mut listed = Vec::new();
        let mut page = api.get::<JobPage>("/v1/jobs?limit=2").await;
        loop {
            listed.extend(page.jobs.iter().map(|job| job.id));
            let Some(next) = page.next else { return listed };
            page = api.get(&format!("/v1/jobs?limit=2&before={next}")).await;
        }
    };
    assert_eq!(listed(&stack.api).await, ids);
    assert_eq!(listed(&other).await, ids[..4]);
    problem(other.request(Method::POST, &format!("/v1/jobs/{}/cancel", ids[4])), 404).await;
    problem(other.request(Method::GET, "/metrics"), 403).await;
}

#[tokio::test]
async fn events_follow_a_job_from_waiting_to_its_end() {
    let stack = Stack::start("").await;
    let id = stack.api.submit(&job(1_000_000, "")).await;
    let response = stack.api.request(Method::GET, &format!("/v1/jobs/{id}/events")).send().await.unwrap();
    let mut jobs = response
        .bytes_stream()
        .eventsource()
        .map(|event| serde_json::from_str::<Job>(&event.unwrap().data).unwrap());
    let first = jobs.next().await.unwrap();
    assert_eq!((first.status, first.waiting.as_deref()), (JobStatus::Pending, Some("no node is online")));
    let _node = stack.node("node").await;
    let last = jobs.collect::<Vec<_>>().await.pop().unwrap();
    assert_eq!((last.status, last.progress.done), (JobStatus::Completed, 1_000_000));
}

#[tokio::test]
async fn a_trillion_iterations_need_no_rows_and_cancel_to_provisional_figures() {
    let stack = Stack::start("").await;
    let _node = stack.node("node").await;
    stack.write("huge.toml", job(1_000_000_000_000, ""));
    let id = stack.cli(&["submit", "huge.toml", "--detach"]).await.stdout.trim().to_owned();
    let mut watcher = Process::start(&mut stack.client(&["watch", &id]));
    stack.until_any("muster.jobs WHERE iterations_done > 2000000").await;
    assert!(stack.count("muster.claims").await < 300);
    assert_contains(&stack.cli(&["status", &id]).await.stdout, "ETA");

    assert_eq!(stack.cli(&["cancel", &id, "--json"]).await.json::<Job>().status, JobStatus::Cancelled);
    let watched = watcher.finish().await;
    watched.assert_fails(1, "was cancelled");
    assert_contains(&watched.stdout, "stopped by user, undecided");
    let result: JobResult = stack.cli(&["result", &id, "--json"]).await.json();
    assert!(result.provisional && result.digest.is_none() && result.iterations > 2_000_000);
    assert_eq!(result.stopped, Some(Stopped::Cancelled));
}

#[tokio::test]
async fn cancelling_frees_a_slot_in_the_middle_of_a_chunk() {
    let stack = Stack::start("").await;
    let _node = stack.node("node").await;
    let endless = stack.api.submit(&job(1 << 40, "schedule.chunk_iterations = 1e12")).await;
    until("progress", async || stack.api.job(endless).await.progress.done > 0).await;
    stack.api.cancel(endless).await;
    stack.api.assert_reference(stack.api.submit(&job(10, "")).await, &job(10, "")).await;
}

#[tokio::test]
async fn the_openapi_document_defines_all_that_it_refers_to() {
    let document: Value = Stack::start("").await.api.get("/openapi.json").await;
    assert!(document["paths"]["/v1/jobs"]["post"]["responses"]["201"].is_object());
    for reference in
        document.to_string().split("\"$ref\":\"#").skip(1).filter_map(|rest| rest.split('"').next())
    {
        assert!(document.pointer(reference).is_some(), "{reference}");
    }
}

#[tokio::test]
async fn a_request_can_wait_for_the_result() {
    let stack = Stack::start("--max-user-streams 1").await;
    let user = stack.owner("user").await;
    let file = job(1000, "");
    let id = user.submit(&file).await;
    let ask = async |wait: &str| {
        user.request(reqwest::Method::GET, &format!("/v1/jobs/{id}/result?wait={wait}")).send().await.unwrap()
    };
    for wrong in ["301", "-1", "NaN", "soon"] {
        assert_eq!(ask(wrong).await.status(), 400, "{wrong}");
    }
    let gives_up: muster_engine::JobResult = stack.api.get(&format!("/v1/jobs/{id}/result?wait=0.01")).await;
    assert!(gives_up.provisional);

    let meanwhile = async {
        stack.until_any("muster.streams").await;
        assert_eq!(ask("1").await.status(), 429);
        stack.node("node").await
    };
    let (result, _node) = tokio::join!(user.awaited_result(id), meanwhile);
    assert_eq!(result, crate::support::reference(&file));
}

#[tokio::test]
async fn a_wait_ends_with_its_job_though_another_sentinel_ended_that() {
    let stack = Stack::start("").await;
    let (mut far, _sentinel) = stack.another_sentinel().await;
    far.token = stack.owner("user").await.token;
    let id = far.submit(&job(1000, "")).await;
    let cancel = async {
        stack.until_any("muster.streams").await;
        stack.cli(&["cancel", &id.to_string()]).await.output();
    };
    let path = format!("/v1/jobs/{id}/result?wait=300");
    let started = std::time::Instant::now();
    let (result, ()) = tokio::join!(far.get::<muster_engine::JobResult>(&path), cancel);
    assert!(result.provisional && started.elapsed().as_secs() < 300, "it waited its whole time");
}
