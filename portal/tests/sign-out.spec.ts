import { expect } from "@playwright/test";

import { button, excuseFailedRequests, go, heading, inspect, test } from "./stack";

const UNFINISHED = /Signing out is not finished/;

async function portalTokens(stack) {
  const tokens = await stack.json("token", "list");
  return tokens.filter(({ label }) => label === "portal");
}

const statuses = async (stack) => (await portalTokens(stack)).map(({ status }) => status).sort();
const stored = (page) => page.evaluate("JSON.stringify(localStorage)");
const secretIn = (page) => page.evaluate("JSON.parse(localStorage['muster.session']).token");

async function anotherTab(page, address) {
  const tab = await page.context().newPage();
  await tab.goto(address);
  return tab;
}

test.afterEach(({ errors }) => excuseFailedRequests(errors));

test("signing out ends a pasted token's use in every tab, and leaves it valid", async ({ stack, visit }) => {
  await stack.up("--slots", "0");
  const page = await visit("/#/jobs");
  await page.getByLabel("API token").fill(stack.env.MUSTER_TOKEN);
  await page.keyboard.press("Enter");
  await expect(heading(page, "No jobs yet")).toBeVisible();
  const other = await anotherTab(page, `${stack.url}/#/fleet`);
  await expect(button(other, "Invite browser tabs")).toBeVisible();

  await button(page, "Sign out").click();
  await expect(heading(other, "Sign in")).toBeVisible();
  await expect(button(other, "Invite browser tabs")).toBeHidden();
  expect(await stored(other)).not.toContain(stack.env.MUSTER_TOKEN);
  expect(await stack.json("jobs")).toEqual([]);
});

test("a second link revokes the first one's token, and signing out in any tab the second's", async ({
  stack,
  signIn,
}) => {
  const first = await signIn("--slots", "0");
  const second = await anotherTab(first, await stack.muster("portal"));
  await expect(heading(second, "No jobs yet")).toBeVisible();
  await expect.poll(() => statuses(stack)).toEqual(["active", "revoked"]);

  await go(first, "/fleet");
  await expect(button(first, "Invite browser tabs")).toBeVisible();
  await button(first, "Sign out").click();
  await expect(heading(second, "Sign in")).toBeVisible();
  await expect.poll(() => statuses(stack)).toEqual(["revoked", "revoked"]);
});

test("signing out while the sentinel is down says so, and ends when it is back", async ({
  stack,
  signIn,
}) => {
  const page = await signIn("--slots", "0");
  const other = await anotherTab(page, `${stack.url}/#/jobs`);
  await expect(heading(other, "No jobs yet")).toBeVisible();
  const secret = await secretIn(page);
  const [{ id }] = await portalTokens(stack);
  await stack.stop(stack.server);

  await button(page, "Sign out").click();
  for (const tab of [page, other]) {
    await expect(heading(tab, "Sign in")).toBeVisible();
    await expect(tab.getByText(UNFINISHED)).toContainText(`muster token revoke ${id}`);
  }
  await inspect(page, "sign-out-unfinished");
  await page.close();

  await stack.up("--slots", "0");
  await expect(other.getByText(UNFINISHED)).toBeHidden();
  expect(await statuses(stack)).toEqual(["revoked"]);
  expect(await stored(other)).not.toContain(secret);
});

test("a sign-out that a proxy refused is finished at the next visit", async ({ stack, signIn }) => {
  const page = await signIn("--slots", "0");
  const secret = await secretIn(page);
  await page.route("**/revoke", (route) => route.fulfill({ status: 404, body: "no such app" }));
  await button(page, "Sign out").click();
  await expect(page.getByText(UNFINISHED)).toContainText("status 404");
  await page.close();
  expect(await statuses(stack)).toEqual(["active"]);

  const later = await anotherTab(page, `${stack.url}/#/jobs`);
  await expect(heading(later, "Sign in")).toBeVisible();
  await expect.poll(() => stored(later)).not.toContain(secret);
  expect(await statuses(stack)).toEqual(["revoked"]);
});

test("a link's token is revoked if signing in with it fails half-way", async ({ stack, visit }) => {
  await stack.up("--slots", "0");
  const page = await visit("/#/jobs");
  await page.route("**/v1/me", (route) => route.abort());
  await page.goto(stack.signInLink);
  await expect(page.getByRole("alert")).toContainText("cannot reach the sentinel");
  await expect.poll(() => statuses(stack)).toEqual(["revoked"]);
});
