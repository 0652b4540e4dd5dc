// Follows a channel with the official client, and prints what happens as JSON lines.
// The argument is the sentinel's answer to GET /v1/jobs/{id}/beacon.
import console from "node:console";
import process from "node:process";
import { Centrifuge } from "centrifuge";
import WebSocket from "ws";

const access = JSON.parse(process.argv[2]);
const finish = (line, code) => process.stdout.write(`${JSON.stringify(line)}\n`, () => process.exit(code));

const client = new Centrifuge(access.url, { token: access.connection_token, websocket: WebSocket });
client.on("disconnected", ({ reason }) => finish({ refused: reason }, 1));
client
  .newSubscription(access.channel, { token: access.subscription_token })
  .on("subscribed", () => console.error("subscribed"))
  .on("unsubscribed", ({ reason }) => finish({ refused: reason }, 1))
  .on("publication", ({ data }) => (data.status === "running" ? console.log(JSON.stringify(data)) : finish(data, 0)))
  .subscribe();
client.connect();
