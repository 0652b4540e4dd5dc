// What a teammate is shown, and offered.
import { expect } from "@playwright/test";

import { button, confirm, ENDLESS, go, inspect, pageOf, test } from "./stack";

const COMMAND = 'iterations = 5\nmodel = { kind = "command", command = ["true"], outputs = ["y"] }';

async function team(stack) {
  const lead = await stack.user("lead");
  const analyst = await stack.user("analyst");
  await stack.muster("team", "create", "lab", "lead", "analyst");
  return { lead, analyst };
}

test("only its owner and an admin are offered a change to a job", async ({ stack, signIn, visit }) => {
  const admin = await signIn("--slots", "0");
  const { lead, analyst } = await team(stack);
  const id = await lead.submit(ENDLESS);
  const owner = await pageOf(lead, visit);
  const teammate = await pageOf(analyst, visit);
  const offers = (page) => page.locator(".page-head").getByRole("button");
  for (const page of [admin, owner, teammate]) await go(page, `/jobs/${id}`);
  for (const page of [admin, owner])
    await expect(offers(page)).toHaveText(["Open in the editor", "Share", "Cancel job"]);
  await expect(offers(teammate)).toHaveText(["Open in the editor"]);
  await confirm(owner, owner, "Cancel job");
  await expect(teammate.getByText("cancelled", { exact: true })).toBeVisible();
});

test("a job says whom to ask, and the fleet whom a node serves", async ({ stack, visit }) => {
  await stack.up("--slots", "0");
  const { lead, analyst } = await team(stack);
  const { secret } = await lead.json("token", "create", "--join");
  await lead.node("bench", "--join-token", secret, "--allow-commands");
  const page = await pageOf(analyst, visit);
  const waiting = page.getByText(/^Waiting:/);
  await go(page, `/jobs/${await analyst.submit(COMMAND)}`);
  await expect(waiting).toContainText(
    /on the Fleet page, or ask lead to run muster allow \w{12} --user analyst/,
  );
  await inspect(page, "waits-for-grant");
  for (const flag of ["--allow-commands", "--user"])
    await expect(waiting.getByText(flag, { exact: true })).toHaveCSS("white-space", "nowrap");

  await stack.muster("user", "cap", "analyst", "0");
  await expect(waiting).toContainText(
    /analyst has used this month's CPU time; the job goes on next month, or/,
  );
  await expect(waiting.locator("code")).toHaveText("muster user cap analyst HOURS");

  await go(page, "/fleet");
  const row = (page) => page.getByRole("row", { name: "bench" });
  await expect(row(page)).toContainText("lead");
  await expect(row(page)).not.toContainText("Allowed");
  await lead.muster("allow", "bench", "--user", "analyst", "--team", "lab");
  await expect(row(page)).toContainText("Allowed: analyst, team lab");
  await expect(row(page).getByRole("button")).toHaveCount(0);
  await inspect(page, "fleet-of-teammate");

  const owner = await pageOf(lead, visit);
  await go(owner, "/fleet");
  await expect(button(row(owner), "Drain")).toBeVisible();
  await expect(button(row(owner), "Revoke")).toBeVisible();
});
