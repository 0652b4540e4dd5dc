// Finding a job among a team's.
import { expect } from "@playwright/test";

import { button, go, heading, HOSTILE, inspect, pageOf, test } from "./stack";

const DAY_MILLIS = 86_400_000;

const job = (name) => `name = "${name}"\niterations = 10\ninputs.x = 1\nmetrics.y = "x"`;
const names = (page) => page.getByRole("table", { name: "Jobs" }).getByRole("link");

async function search(page, boxes) {
  for (const [label, value] of Object.entries(boxes)) await page.getByLabel(label).fill(value);
  await button(page, "Search").click();
}

test("jobs are found by name, owner, status and id, and the address keeps the search @firefox", async ({
  stack,
  signIn,
  visit,
}) => {
  const page = await signIn("--slots", "0");
  const analyst = await stack.user("analyst");
  const outsider = await stack.user("outsider");
  await stack.muster("team", "create", "lab", "analyst");
  await stack.submit(job("Roof 100%41 & more?"));
  await analyst.muster("cancel", await analyst.submit(job("Roof, cancelled")));
  const floor = await analyst.submit(job("Floor"));
  await outsider.submit(job("Wall"));
  await expect(page.getByRole("row", { name: "Floor" })).toContainText("analyst");

  await search(page, { Name: "ROOF" });
  await expect(names(page)).toHaveText(["Roof, cancelled", "Roof 100%41 & more?"]);
  await search(page, { Name: "100%41 & more?" });
  await expect(names(page)).toHaveText(["Roof 100%41 & more?"]);
  await search(page, { Name: "", Owner: "Analyst" });
  await expect(names(page)).toHaveText(["Floor", "Roof, cancelled"]);
  await page.getByLabel("Status").selectOption("cancelled");
  await button(page, "Search").click();
  await expect(names(page)).toHaveText(["Roof, cancelled"]);
  await inspect(page, "search");

  await page.reload();
  await expect(page.getByLabel("Owner")).toHaveValue("Analyst");
  await expect(names(page)).toHaveText(["Roof, cancelled"]);
  await names(page).click();
  await expect(heading(page, "Roof, cancelled")).toBeVisible();
  expect(page.url()).not.toContain("owner");
  await page.goBack();
  await expect(page.getByLabel("Status")).toHaveValue("cancelled");
  await page.goBack();
  await expect(page.getByLabel("Status")).toHaveValue("");
  await expect(names(page)).toHaveText(["Floor", "Roof, cancelled"]);

  await search(page, { Name: "Wall" });
  await expect(heading(page, "No job matches this search")).toBeVisible();
  await search(page, { Owner: HOSTILE });
  await expect(heading(page, `There is no user named ${HOSTILE}`)).toBeVisible();
  await inspect(page, "search-empty");
  await button(page, "Clear").click();
  await expect(names(page)).toHaveCount(4);
  await search(page, { "Start of its id": floor.slice(0, 30) });
  await expect(names(page)).toHaveText(["Floor"]);

  const theirs = await pageOf(analyst, visit);
  await search(theirs, { Owner: "outsider" });
  await expect(heading(theirs, "You have no teammate named outsider")).toBeVisible();
  await search(theirs, { Owner: "analyst", Name: "Wall" });
  await expect(heading(theirs, "No job matches this search")).toBeVisible();
});

test("days are the viewer's own, and the last one counts", async ({ stack, visit }) => {
  await stack.up("--slots", "0");
  await stack.submit(job("Roof"));
  const [{ created_at }] = await stack.json("jobs");
  // At any time, the day in one of these differs from that in UTC.
  for (const timezoneId of ["Pacific/Kiritimati", "Pacific/Pago_Pago"]) {
    const page = await pageOf(stack, visit, { timezoneId });
    const day = (later) =>
      new Date(Date.parse(created_at) + later * DAY_MILLIS).toLocaleDateString("sv", {
        timeZone: timezoneId,
      });
    await search(page, { "First day": day(1) });
    await expect(heading(page, "No job matches this search")).toBeVisible();
    await search(page, { "First day": day(0), "Last day": day(0) });
    await expect(names(page)).toHaveText(["Roof"]);
    await search(page, { "First day": "", "Last day": day(-1) });
    await expect(heading(page, "No job matches this search")).toBeVisible();
    await go(page, "/jobs?from=2030-13-45&to=soon&status=odd");
    await expect(names(page)).toHaveText(["Roof"]);
  }
});

test("older pages keep the search, and a late answer replaces no newer one", async ({ stack, signIn }) => {
  const page = await signIn("--slots", "0");
  const headers = { Authorization: `Bearer ${stack.env.MUSTER_TOKEN}` };
  for (const name of ["Floor", ...Array.from({ length: 52 }, (_, index) => `Roof ${index}`)])
    await fetch(`${stack.url}/v1/jobs`, { method: "POST", headers, body: job(name) });
  await search(page, { Name: "Roof" });
  await expect(page).toHaveURL(/name=Roof/);
  await button(page, "Older").click();
  await expect(names(page)).toHaveText(["Roof 1", "Roof 0"]);
  await page.reload();
  await expect(names(page)).toHaveText(["Roof 1", "Roof 0"]);
  await button(page, "Newest").click();
  await expect(names(page)).toHaveCount(50);
  await expect(page.getByLabel("Name")).toHaveValue("Roof");

  const held = [];
  await page.route(/name=Floor/, (route) => held.push(route));
  await search(page, { Name: "Floor" });
  await expect.poll(() => held.length).toBe(1);
  await search(page, { Name: "Roof 51" });
  await expect(names(page)).toHaveText(["Roof 51"]);
  // The next poll is held too, or it would cover the late answer up.
  await page.route(/name=Roof/, (route) => held.push(route));
  await Promise.all([
    page.waitForEvent("requestfinished", (request) => /Floor/.test(request.url())),
    held[0].continue(),
  ]);
  await page.waitForRequest(/deployment/);
  expect(await names(page).allTextContents()).toEqual(["Roof 51"]);
});
