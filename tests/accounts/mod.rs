//! Users, tokens, limits, and who may ask what.

mod limits;
mod links;
mod revoking;
mod routes;
mod secrets;
mod tokens;

use muster_node_core::Call;
use muster_protocol::node::Enrolment;
use reqwest::{Method, Response};

use crate::support::{Api, Finished, Process, ScriptedNode, Stack};

/// `arguments` have spaces between.
pub(crate) async fn cli(stack: &Stack, user: &Api, arguments: &str) -> Finished {
    let arguments: Vec<_> = arguments.split(' ').collect();
    Process::run(stack.client(&arguments).env("MUSTER_TOKEN", &user.token)).await
}

async fn get(api: &Api, path: &str) -> Response {
    api.request(Method::GET, path).send().await.unwrap()
}

async fn post(api: &Api, path: &str, body: &str) -> Response {
    api.request(Method::POST, path).body(body.to_owned()).send().await.unwrap()
}

/// The status and the body.
async fn enrol(api: &Api, name: &str, join_token: &str) -> (u16, String) {
    let node = ScriptedNode::unenrolled(api, name, 1).await;
    let call = Call::Enrol(Enrolment { join_token: join_token.into(), name: name.into() });
    let (status, body) = node.send(node.request(&call)).await;
    (status, String::from_utf8(body).unwrap())
}

pub(crate) async fn node_of(stack: &Stack, owner: &Api, name: &str) -> ScriptedNode {
    assert_eq!(enrol(&stack.api, name, &stack.join_token(owner).await).await.0, 204);
    ScriptedNode::unenrolled(&stack.api, name, 1).await
}
