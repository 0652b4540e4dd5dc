use muster_protocol::WebhookId;
use muster_protocol::webhooks::{Address, NewWebhook, Webhook, WebhookList};
use reqwest::Method;

use super::calls::{create, print};
use crate::args::{self, WebhookCommand};
use crate::client::Client;
use crate::render::printable;
use crate::{hosted, ids, render};

pub(crate) async fn execute(command: WebhookCommand) -> anyhow::Result<()> {
    match command {
        WebhookCommand::Add(args::Address { address, call }) => {
            let json = create(&Client::new(call.server)?, "webhook", &Address { url: address }).await?;
            print(&json, call.format, |NewWebhook { webhook, secret }| {
                eprintln!(
                    "added webhook {}; this secret signs its calls, and is not shown again",
                    webhook.id
                );
                secret
            })
        }
        WebhookCommand::List(call) => {
            print(&Client::new(call.server)?.get("/v1/webhooks").await?, call.format, table)
        }
        WebhookCommand::Remove { id, call } => {
            let client = Client::new(call.server)?;
            let all = async || hosted::list(&client, "webhooks", "after", "", usize::MAX).await;
            let id: WebhookId = ids::find(&client, "webhook", &id, all).await?;
            client.send_once(&client.request(Method::DELETE, &format!("/v1/webhooks/{id}"))).await?;
            eprintln!("removed webhook {id}");
            Ok(())
        }
        WebhookCommand::Allow(args) => change(args, "allow").await,
        WebhookCommand::Disallow(args) => change(args, "disallow").await,
    }
}

async fn change(args::Address { address, call }: args::Address, verb: &str) -> anyhow::Result<()> {
    let client = Client::new(call.server)?;
    let request = client.request(Method::POST, &format!("/v1/webhooks/{verb}"));
    client.send_once(&request.json(&Address { url: address })).await?;
    print(&client.get("/v1/webhooks").await?, call.format, |list: WebhookList| allowed(&list))
}

fn allowed(list: &WebhookList) -> String {
    if list.allowed.is_empty() {
        return "no address is allowed; an admin adds one with `muster webhook allow URL`".to_owned();
    }
    format!("webhooks may go to {}", list.allowed.join(", "))
}

fn table(list: WebhookList) -> String {
    let row = |webhook: &Webhook| {
        let trouble = webhook.trouble.as_deref().map(printable).unwrap_or_default();
        vec![
            webhook.id.to_string(),
            webhook.owner.clone(),
            webhook.url.clone(),
            webhook.waiting.to_string(),
            trouble,
        ]
    };
    let webhooks = match list.webhooks[..] {
        [] => "no webhooks; `muster webhook add URL` adds one".to_owned(),
        _ => render::table(
            &["webhook", "user", "address", ">waiting", "trouble"],
            list.webhooks.iter().map(row),
        ),
    };
    format!("{webhooks}\n{}", allowed(&list))
}
