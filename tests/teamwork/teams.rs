use muster_protocol::JobId;
use muster_protocol::accounts::AccountPage;
use muster_protocol::api::{JobPage, JobStatus, NodePage};
use reqwest::Method;

use super::id_of;
use crate::accounts::{cli, node_of};
use crate::support::models::{command_job, hang_with_a_runaway, python, runaway_ends, runaway_starts};
use crate::support::{Api, ScriptedNode, Stack, assert_contains, chunked_job, eventually, intent, job};

struct Lab {
    stack: Stack,
    ana: Api,
    ben: Api,
    outsider: Api,
}

impl Lab {
    async fn start() -> Self {
        let stack = Stack::start("").await;
        let ana = stack.owner("ana").await;
        let ben = stack.owner("ben").await;
        let outsider = stack.owner("eve").await;
        assert_contains(
            stack.cli(&["team", "create", "lab", "admin", "ANA", "ben"]).await.output(),
            "admin, ana, ben",
        );
        Self { stack, ana, ben, outsider }
    }

    async fn submit_script(&self, user: &Api, body: &str) -> JobId {
        self.stack.write("job.toml", command_job(3, ""));
        self.stack.write("model.py", python(body));
        id_of(&cli(&self.stack, user, "submit job.toml --detach").await)
    }

    async fn admin(&self, arguments: &str) -> String {
        cli(&self.stack, &self.stack.api, arguments).await.output().to_owned()
    }
}

async fn waits_for(user: &Api, id: JobId, words: &str) -> String {
    eventually(words, async || user.job(id).await.waiting.filter(|why| why.contains(words))).await
}

#[tokio::test]
async fn a_job_says_whom_to_ask_and_runs_once_they_have_done_it() {
    let lab = Lab::start().await;
    let _node = lab.stack.command_node("pc").await;
    let id = lab.submit_script(&lab.ana, "").await;
    let of_outsider = lab.submit_script(&lab.outsider, "").await;
    let why = waits_for(&lab.ana, id, "ask admin to run `muster allow").await;
    assert_eq!(lab.stack.count("muster.claims").await, 0);

    let said = lab.admin(why.split('`').nth(1).unwrap().strip_prefix("muster ").unwrap()).await;
    assert_contains(&said, "takes commands from its owner, ana");
    lab.ana.result(id).await;
    lab.admin("allow pc --team lab").await;
    lab.ben.result(lab.submit_script(&lab.ben, "").await).await;
    assert_contains(
        cli(&lab.stack, &lab.ben, "nodes").await.output(),
        "everyone (commands: its owner, ana, team lab)",
    );
    assert_eq!(lab.outsider.job(of_outsider).await.status, JobStatus::Pending);
    assert_eq!(lab.outsider.get::<NodePage>("/v1/nodes").await.nodes, []);
    cli(&lab.stack, &lab.ben, "allow pc --user eve").await.assert_fails(2, "0 nodes match");
}

#[tokio::test]
async fn each_way_to_take_the_right_away_stops_the_work() {
    let lab = Lab::start().await;
    let _node = lab.stack.command_node("pc").await;
    let note = lab.stack.home().join("note");
    let id = lab.submit_script(&lab.ana, &hang_with_a_runaway(&note)).await;
    for [give, take] in [
        ["allow pc --user ana", "disallow pc --user ana"],
        ["allow pc --team lab", "disallow pc --team lab"],
        ["allow pc --team lab", "team remove lab ana"],
        ["team add lab ana", "team delete lab"],
    ] {
        lab.admin(give).await;
        runaway_starts(&note).await;
        lab.admin(take).await;
        assert_eq!(lab.stack.count("muster.claims WHERE status = 'live'").await, 0, "{take}");
        runaway_ends(&note).await;
        waits_for(&lab.ana, id, "ask admin").await;
    }
    cli(&lab.stack, &lab.stack.api, "disallow pc --user anna").await.assert_fails(1, "no grant to anna");
}

#[tokio::test]
async fn teammates_read_each_others_jobs_and_change_none() {
    let lab = Lab::start().await;
    let id = lab.submit_script(&lab.ana, "").await;
    assert_contains(cli(&lab.stack, &lab.ben, "jobs").await.output(), " ana");
    cli(&lab.stack, &lab.ben, &format!("get {id} seen")).await.output();
    assert_eq!(std::fs::read_to_string(lab.stack.home().join("seen/model.py")).unwrap(), python(""));
    for route in
        ["POST /cancel", "POST /extend", "POST /recompute", "POST /share", "DELETE /share", "DELETE "]
    {
        let (method, rest) = route.split_once(' ').unwrap();
        let request = lab.ben.request(method.parse().unwrap(), &format!("/v1/jobs/{id}{rest}")).body("{}");
        assert_eq!(request.send().await.unwrap().status(), 403, "{route}");
    }
    cli(&lab.stack, &lab.ben, &format!("rerun {id} --detach")).await.assert_fails(1, "add --allow-commands");
    let again = id_of(&cli(&lab.stack, &lab.ben, &format!("rerun {id} --detach --allow-commands")).await);
    assert_eq!(lab.ben.job(again).await.owner, "ben");

    cli(&lab.stack, &lab.ben, "team add lab eve").await.assert_fails(1, "only an admin");
    cli(&lab.stack, &lab.ben, "team remove lab ana").await.assert_fails(1, "only an admin");
    assert_contains(cli(&lab.stack, &lab.ben, "team remove lab ben").await.output(), "you have left");
    for stranger in [&lab.ben, &lab.outsider] {
        assert_eq!(stranger.get::<JobPage>("/v1/jobs?owner=ana").await.jobs, []);
        cli(&lab.stack, stranger, &format!("get {id} unseen")).await.assert_fails(1, "there is no job");
    }
}

#[tokio::test]
async fn a_grant_gives_no_node_the_jobs_that_its_owner_may_not_see() {
    let lab = Lab::start().await;
    let mut node = node_of(&lab.stack, &lab.ben, "laptop").await;
    node.beat(&[]).await;
    cli(&lab.stack, &lab.ben, "allow laptop --user eve").await.assert_fails(1, "must be your teammate");
    cli(&lab.stack, &lab.stack.api, "allow laptop --user eve").await.assert_fails(1, "only a node's owner");
    cli(&lab.stack, &lab.ben, "allow laptop --user ana").await.output();
    let id = lab.ana.submit(&job(100, "")).await;
    node.claims(1).await;
    assert_eq!(lab.stack.count("muster.claims WHERE is_strangers").await, 0);

    lab.admin("team remove lab ben").await;
    assert_eq!(lab.stack.count("muster.claims WHERE status = 'live'").await, 0);
    assert_eq!(node.get(&format!("/v1/jobs/{id}/work_context")).await.0, 404);
}

#[tokio::test]
async fn a_user_at_their_cap_waits_and_deleting_jobs_gives_no_time_back() {
    let lab = Lab::start().await;
    let mut node = ScriptedNode::enrol(&lab.stack.api, "a", 1).await;
    let file = chunked_job(1, 100);
    let mut run_for_an_hour = async |id: JobId| {
        let claim = node.claims(1).await.remove(0);
        assert_eq!(claim.job_id, id);
        let mut completion = ScriptedNode::work(&claim, &intent(&file));
        completion.busy_micros = 3_600_000_000;
        node.complete(&completion).await;
        lab.stack.api.result(id).await;
    };
    lab.admin("user cap ana 0.5").await;
    let first = lab.ana.submit(&file).await;
    run_for_an_hour(first).await;
    lab.ana
        .request(Method::DELETE, &format!("/v1/jobs/{first}"))
        .send()
        .await
        .unwrap()
        .error_for_status()
        .unwrap();
    lab.stack.until_any("muster.capped").await;
    let users = lab.stack.api.get::<AccountPage>("/v1/users").await.users;
    assert_eq!((users[1].name.as_str(), users[1].cpu_hours, users[1].cpu_hours_max), ("ana", 1.0, Some(0.5)));

    let second = lab.ana.submit(&file).await;
    run_for_an_hour(lab.ben.submit(&file).await).await;
    waits_for(&lab.ana, second, "ana has used this month's CPU time").await;
    lab.stack.execute("UPDATE muster.usage SET month = month - interval '1 month'").await;
    run_for_an_hour(second).await;
    assert_contains(
        &lab.admin("user cap ana none").await,
        "has used 1.000 CPU hours this month, and has no cap",
    );
}
