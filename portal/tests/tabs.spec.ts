import { mkdirSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { button, example, heading, inspect, lend, paste, test } from "./stack";

const MODELS = {
  formula: example("viscometer.toml", 1_000_000),
  combat: example("combat/stat-weights.toml", 60),
  physics: example("physics/die.toml", 150),
  "rare-event": example("cantilever.toml"),
};
const forStrangers = (file, more = "") => `${file}\n[schedule]\nstrangers = true\n${more}`;

test("each model gives the native digest in a tab, with no account @firefox", async ({ stack, visit }) => {
  await stack.up("--slots", "0");
  const page = await visit("/");
  for (const [model, file] of Object.entries(MODELS)) {
    await paste(page, file);
    await button(page, "Run in this tab").click();
    await expect(page.getByTestId("digest")).toHaveText(await stack.nativeDigest(file));
    await inspect(page, `tab-${model}`);
  }
  expect(await stack.json("jobs")).toEqual([]);

  await paste(page, example("viscometer.toml", "1_000_000_000_000"));
  await button(page, "Run in this tab").click();
  await expect(page.getByRole("heading", { name: "Convergence" })).toBeVisible();
  await button(page, "Cancel").click();
  await expect(page.getByText("cancelled", { exact: true })).toBeVisible();
});

test("a file as Windows saves it opens in the editor", async ({ stack, visit }) => {
  await stack.up("--slots", "0");
  const [page, file] = [await visit("/"), example("shaft.toml", 1000)];
  const buffer = Buffer.from(`\ufeff${file.replaceAll("\n", "\r\n")}`, "utf16le");
  await page.getByLabel("Open a file").setInputFiles({ name: "job.toml", mimeType: "text/plain", buffer });
  await expect(page.getByRole("status")).toContainText("1,000 iterations");
  await button(page, "Run in this tab").click();
  await expect(page.getByTestId("digest")).toHaveText(await stack.nativeDigest(file));
});

test("each model gives the native digest on a fleet of tabs and one auditor @firefox", async ({
  stack,
  visit,
}) => {
  await stack.up("--slots", "1", "--audit-only", "--jit", "none");
  const idle = await visit(await stack.muster("invite"));
  await inspect(idle, "lend");
  expect(await stack.json("nodes")).toHaveLength(1);
  const tabs = [
    await lend(await visit(await stack.muster("invite")), "one"),
    await lend(await visit(await stack.muster("invite")), "two"),
  ];

  for (const file of Object.values(MODELS)) {
    const id = await stack.submit(forStrangers(file, "audit = 1.0"));
    const { digest, audit } = await stack.json("watch", id);
    expect([digest, audit.strangers_share, audit.unaudited_share]).toEqual([
      await stack.nativeDigest(file),
      1,
      0,
    ]);
    expect(
      (await stack.get(`/v1/jobs/${id}/contributions`)).filter(
        ({ stranger, iterations }) => !stranger && iterations > 0,
      ),
    ).toEqual([]);
  }
  await inspect(tabs[0], "lending");

  // The slider takes effect at once, and after a stop and a reload it is still the same node.
  const before = await stack.nodeNamed("one");
  expect([before.trusted, before.status]).toEqual([false, "online"]);
  await tabs[0].getByRole("slider").press("End");
  await expect
    .poll(async () => (await stack.nodeNamed("one")).slots)
    .toBe(await tabs[0].evaluate("navigator.hardwareConcurrency"));
  await button(tabs[0], "Stop").click();
  await expect.poll(async () => (await stack.nodeNamed("one")).status).toBe("offline");
  await tabs[0].reload();
  await button(tabs[0], "Lend this computer").click();
  await expect.poll(() => stack.nodeNamed("one")).toMatchObject({ id: before.id, status: "online" });
});

test("a data pack is attached in the editor, and a lent tab downloads it once", async ({ stack, visit }) => {
  const page = await visit((await stack.up("--slots", "1", "--audit-only", "--jit", "none")).signInLink);
  const tab = await lend(await visit(await stack.muster("invite")), "tab");
  const profile = example("combat/frost.simc", 20);
  const downloads = [];
  tab
    .context()
    .on("request", (request) => request.url().includes("/artifacts/") && downloads.push(request.url()));
  const buffer = Buffer.from('{"muster_pack": 1}');
  const digest = await stack.nativeDigest(profile, "--pack", stack.write("pack.json", buffer));
  for (let run = 0; run < 2; run++) {
    await paste(page, profile);
    await page
      .getByLabel("Attach files")
      .setInputFiles({ name: "pack.json", mimeType: "text/plain", buffer });
    await expect(button(page, "Remove")).toBeVisible();
    await page.getByLabel("Let strangers work on it").check();
    await button(page, "Run on the fleet").click();
    await expect(page.getByTestId("digest")).toHaveText(digest);
  }
  expect(downloads).toHaveLength(1);
});

test("a job with CSV files gives the native digest in a tab and on the fleet", async ({ stack, visit }) => {
  const page = await visit((await stack.up("--slots", "1")).signInLink);
  const files = {
    "parts.csv": "Width\n1.5\n2.25\n4\n",
    "tasks.csv": "Task,Least,Likely,Most\nDig,1,2,5\nBuild,3,4,9\n",
  };
  const file = `iterations = 5000\nmetrics.total = "width + work"
    inputs.width.data = { file = "data/parts.csv", column = "Width" }
    estimates.work = { file = "data/tasks.csv", min = "Least", mode = "Likely", max = "Most" }`;
  mkdirSync(join(stack.home, "data"));
  for (const [name, text] of Object.entries(files)) stack.write(`data/${name}`, text);
  const digest = await stack.nativeDigest(file);

  await expect(heading(page, "Jobs")).toBeVisible();
  await paste(page, file);
  await expect(page.getByRole("status")).toContainText('attach a file that is named "tasks.csv"');
  await page
    .getByLabel("Attach files")
    .setInputFiles(Object.keys(files).map((name) => join(stack.home, "data", name)));
  await expect(page.getByRole("status")).toContainText("5,000 iterations");
  for (const place of ["Run in this tab", "Run on the fleet"]) {
    await paste(page, file);
    await button(page, place).click();
    await expect(page.getByTestId("digest")).toHaveText(digest);
  }

  await paste(
    page,
    file.replace("iterations = 5000", '$&\ninputs.other.data = { file = "old/parts.csv", column = "Width" }'),
  );
  await expect(page.getByRole("status")).toContainText("rename one of the files");
});

test("closing or freezing a tab in the middle of a chunk loses nothing", async ({ stack, visit }) => {
  await stack.up("--slots", "1", "--audit-only", "--lease-secs", "4");
  const file = example("viscometer.toml", 60_000_000);
  const closed = await lend(await visit(await stack.muster("invite")), "closed");
  const frozen = await lend(await visit(await stack.muster("invite")), "frozen");
  const id = await stack.submit(forStrangers(file, "chunk_iterations = 15_000_000"));

  await expect(closed.getByText("busy", { exact: true })).toBeVisible();
  await closed.close();
  // A stopped process is as frozen as a tab gets, and it takes the workers with it.
  await expect(frozen.getByText("busy", { exact: true })).toBeVisible();
  const { processInfo } = await (
    await frozen.context().browser().newBrowserCDPSession()
  ).send("SystemInfo.getProcessInfo");
  const renderers = processInfo.filter(({ type }) => type === "renderer");
  renderers.forEach(({ id }) => process.kill(id, "SIGSTOP"));
  try {
    await expect.poll(() => stack.nodeNamed("frozen")).toMatchObject({ status: "offline", claims: 0 });
    expect((await stack.json("status", id)).status).toBe("running");
  } finally {
    renderers.forEach(({ id }) => process.kill(id, "SIGCONT"));
  }
  expect((await stack.json("watch", id)).digest).toBe(await stack.nativeDigest(file));
  expect((await stack.nodeNamed("frozen")).status).toBe("online");
});

test("the watchdog restarts a slot that hangs @slow", async ({ stack, visit }) => {
  await stack.up("--slots", "0");
  const [page, file] = [await visit("/"), example("viscometer.toml", 40_000_000)];
  await paste(page, file);
  const started = page.waitForEvent("worker", async (worker) => (await worker.evaluate("name")) === "slot");
  await button(page, "Run in this tab").click();
  await (await started).evaluate("postMessage = MessagePort.prototype.postMessage = () => {}");
  await expect(page.getByTestId("digest")).toHaveText(await stack.nativeDigest(file));
});
