// Each page notices that the sentinel is away, says so, and goes on when it is back.
import { expect } from "@playwright/test";

import { button, ENDLESS, example, excuseFailedRequests, go, heading, inspect, stat, test } from "./stack";

const banner = (page) => page.getByText(/^Not up to date: .* The portal goes on trying/);

test.afterEach(({ errors }) => excuseFailedRequests(errors));

async function anotherTab(page, path) {
  const tab = await page.context().newPage();
  await tab.goto(new URL(`#${path}`, page.url()).href);
  return tab;
}

test("what is first opened while the sentinel is stopped goes on when it is back @firefox", async ({
  stack,
  signIn,
  visit,
}) => {
  const jobs = await signIn("--slots", "2");
  const { digest } = await stack.json("watch", await stack.submit(example("shaft.toml", 1000)));
  const fleet = await anotherTab(jobs, "/fleet");
  const world = await anotherTab(jobs, `/worlds/${await stack.muster("world", "create")}`);
  const lender = await visit(await stack.muster("invite"));
  const writer = await anotherTab(jobs, "/tab");
  await expect(heading(world, "Live")).toBeVisible();
  await expect(button(lender, "Lend this computer")).toBeVisible();
  await expect(jobs.locator("tbody a")).toBeVisible();
  await expect(heading(writer, "Local runs")).toBeVisible();
  await stack.stop(stack.server);

  await jobs.locator("tbody a").click();
  await button(fleet, "Add a machine").click();
  await button(world, "Drop one").click();
  await go(writer, "/new");
  await button(lender, "Lend this computer").click();
  await button(lender, "Stop").click();
  await button(lender, "Lend this computer").click();
  const pages = [jobs, fleet, world, lender, writer];
  for (const page of pages) await expect(banner(page)).toBeVisible();
  await expect(heading(world, "As last seen")).toBeVisible();
  await expect(writer.getByText("Loading the engine")).toBeVisible();
  await inspect(fleet, "outage");

  await stack.up("--slots", "2");
  await expect(jobs.getByTestId("digest")).toHaveText(digest);
  await expect(lender.getByText("online", { exact: true })).toBeVisible();
  await expect(writer.getByText(/^A formula job/)).toBeVisible();
  await expect(stat(fleet, "Nodes online")).toHaveText("2");
  await expect(heading(world, "Live")).toBeVisible();
  for (const page of pages) await expect(page.getByText(/not up to date|cannot reach/i)).toHaveCount(0);
});

test("no page passes for live while the sentinel is frozen @slow", async ({ stack, signIn }) => {
  const job = await signIn("--slots", "2");
  const world = await anotherTab(job, `/worlds/${await stack.muster("world", "create")}`);
  await expect(heading(world, "Live")).toBeVisible();
  await go(job, `/jobs/${await stack.submit(ENDLESS)}`);
  await expect(heading(job, "Convergence")).toBeVisible();

  stack.server.kill("SIGSTOP");
  try {
    for (const page of [job, world]) await expect(banner(page)).toContainText("does not answer");
    await expect(heading(world, "As last seen")).toBeVisible();
  } finally {
    stack.server.kill("SIGCONT");
  }
  const done = await job.getByRole("progressbar").getAttribute("value");
  await expect(job.getByRole("progressbar")).not.toHaveAttribute("value", done);
  await expect(heading(world, "Live")).toBeVisible();
  for (const page of [job, world]) await expect(banner(page)).toBeHidden();
});

test("two nodes' progress comes through Centrifugo again after a restart @slow", async ({
  stack,
  signIn,
}) => {
  const flags = ["--slots", "0", ...(await stack.centrifugo())];
  const page = await signIn(...flags);
  const pushed = async () => {
    const socket = await page.waitForEvent("websocket");
    await socket.waitForEvent("framereceived", ({ payload }) => payload.includes('"progress"'));
  };
  await stack.node("north");
  await stack.node("south");
  const id = await stack.submit(ENDLESS);
  await Promise.all([pushed(), go(page, `/jobs/${id}`)]);
  await expect(page.getByRole("table", { name: "Nodes" })).toContainText(/north.*south|south.*north/);

  await stack.stop(stack.server);
  await expect(banner(page)).toBeVisible();
  const done = await page.getByRole("progressbar").getAttribute("value");
  await Promise.all([pushed(), stack.up(...flags)]);
  await expect(page.getByRole("progressbar")).not.toHaveAttribute("value", done);
  await expect(banner(page)).toBeHidden();
  await stack.muster("cancel", id);
  await expect(page.getByText("cancelled", { exact: true })).toBeVisible();
});
